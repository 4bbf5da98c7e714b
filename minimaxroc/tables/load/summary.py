"""What a whole read found, whether it ends in a tally or in rows."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from minimaxroc.engine.segments import Segments
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify, reasons_listed
from minimaxroc.results import Array, Classes, Transforms
from minimaxroc.settings import Condition
from minimaxroc.tables.core.keys import Groups, composite
from minimaxroc.tables.core.numbers import stored_value
from minimaxroc.tables.dialects import clinvar
from minimaxroc.tables.load.subjects import Repeats
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_matching import MatchedIds

# Kept in `left_out`, so that tallies carry it, though their rows are there by reason too.
FILTERED_VARIANTS = "true variants among those not meeting --where"


@dataclass(frozen=True)
class ReadSummary:
    """A read's scores, classes and groups, and what it left out.

    `kept` marks the scores among the columns that the batches hold, and `precision` has the bytes
    that each was stored in. `absent` has a row for each class: each group's labelled IDs that had
    no row. `model` is the fingerprint of the saved model that made the scores, if one did, and
    `row_hash` that of the features and labels it was given.
    """

    spec: ReadSpec
    scores: list[str]
    kept: Array
    lower: Array
    precision: Array
    optional: list[str]
    gap_patterns: Array
    transforms: Transforms
    common_rows: bool
    classes: Classes
    asked: Classes
    label_counts: Counter[str]
    groups: Groups
    matched: MatchedIds | None
    absent: Array
    left_out: Counter[str]
    # The conditions that chose the transcripts, and so are part of each score.
    where: tuple[Condition, ...] = ()
    # The column that the most rows lacked, before --common-rows gave every score its gaps.
    most_missing: str | None = None
    has_misses: bool = False
    repeats: Repeats = None
    model: int | None = None
    row_hash: int | None = None
    # The codes of the groups that a model was fitted to.
    fitted_groups: tuple[int, ...] = ()
    # Where `scores` are like p_{class}: each class's own columns.
    class_scores: dict[str, list[str]] = field(default_factory=dict)

    @property
    def segments(self) -> Segments:
        return Segments(len(self.scores), max(len(self.groups), 1))

    @property
    def ranks_last(self) -> tuple[bool, bool]:
        """Whether the positives, and the negatives, that have no score still count."""
        is_worst, totals = self.spec.scores.missing == "worst", self.spec.truth.totals
        return is_worst or self.has_misses or bool(totals[0]), is_worst or bool(totals[1])

    def refuse_empty_scores(self, has_value: Array) -> None:
        """If every row ranks last, a score that none of them has would still be given a result."""
        if all(self.ranks_last) and not has_value.all():
            empty = listed([f'"{self.scores[score]}"' for score in np.flatnonzero(~has_value)])
            raise DataError(
                f"no row has a value for {empty}, so there is nothing to rank. "
                "Choose another score with -s."
            )

    @property
    def is_fitted_group(self) -> Array:
        """In the order of the segments."""
        if not self.groups.columns:
            return np.array([bool(self.fitted_groups)])
        return np.isin(self.groups.segment_order(), self.fitted_groups)

    def limit(self, score: int, rule: str, threshold: float) -> float:
        return limit_for(rule, threshold, self.precision[score], self.transforms)

    def coarser(self, columns: int) -> tuple[ReadSummary, Array]:
        """With groups of only the first so many columns; and each old group's place."""
        groups, parts = Groups(self.groups.columns[:columns]), self.groups.names()[:columns]
        coarse = replace(self, groups=groups, fitted_groups=())
        if not columns:
            return coarse, np.zeros(self.segments.groups, np.int64)
        codes = groups.add(composite([pa.array(part, pa.binary()) for part in parts]))
        return coarse, np.argsort(groups.order())[codes]

    def leaving_out(self, rows: int, reason: str) -> ReadSummary:
        return replace(self, left_out=self.left_out + Counter({reason: rows}))

    def notify_left_out(self, fate: str = "left out") -> list[str]:
        by_reason = self.left_out.copy()
        variants = by_reason.pop(FILTERED_VARIANTS, 0)
        ranked = sorted(by_reason.items(), key=lambda item: (-item[1], item[0]))
        reasons = [f"{counted(rows, 'row')} {reason}" for reason, rows in ranked if rows]
        if reasons:
            notify(f"{fate}: {reasons_listed(reasons, 20)}.")
        # ClinVar's variants are a sample to judge a score on, and not a truth to be recalled.
        if variants and not clinvar.usual_classes(self.classes.label or ""):
            notify(
                f"--where left out {counted(variants, 'true variant')}. They do not count as "
                "missed, so recall (sensitivity) is measured only among the rest."
            )
        return reasons

    def unlisted(self, side: int, listed: Array) -> Array:
        """How many of a class (0 is the positives) have no row, given how many have one.

        Both have a column for each group.
        """
        total, name = self.spec.truth.totals[side], ("positives", "negatives")[side]
        if total is None:
            return np.asarray(self.absent[side] + np.zeros(listed.shape, np.int64))
        if self.segments.groups > 1:
            raise DataError(
                f"--total-{name} is for the whole table, and these tallies have groups."
            )
        if total < (known := (listed + self.absent[side]).max()):
            raise DataError(f"--total-{name} is {total:,}, but the input has {known:,} {name}.")
        return np.asarray(total - listed)


def limit_for(rule: str, threshold: float, precision: int, transforms: Transforms) -> float:
    """What to compare with, so that a score that was stored as 0.7 in fewer bytes equals 0.7."""
    if precision == 8 or not abs(threshold) < (300 if transforms.log10 else np.inf):
        return threshold
    stored = stored_value(10**threshold if transforms.log10 else threshold, precision)
    if not 0 < abs(stored) < np.inf:
        return threshold
    stored = float(np.log10(stored)) if transforms.log10 else stored
    return min(threshold, stored) if rule in (">=", "<") else max(threshold, stored)


def absent_ids(
    matched: MatchedIds | None, groups: Groups, spec: ReadSpec
) -> tuple[Array, Counter[str]]:
    """A summary's `absent`; and those that are left out, as they have no group or weight."""
    size, missing = max(len(groups), 1), spec.scores.missing
    nobody = np.zeros((2, size), np.int64)
    if spec.request.shard or not (matched and (absent := matched.absent & ~matched.doubtful).any()):
        return nobody, Counter()
    found = f"{counted(int(absent.sum()), 'labelled ID')} had no row"
    if missing == "error":
        raise DataError(f"{found}. Use --missing drop or worst to go on without them.")
    if matched.groups is None or spec.rows.weight or spec.truth.each_class:
        if missing == "worst":
            lacking = "groups, unless --labels has the --by column"
            lacking = "weights" if spec.rows.weight else lacking
            if spec.truth.each_class:
                raise DataError(f"{found}, and --each-class cannot rank them last.")
            raise DataError(f"{found}, and cannot be ranked last without their {lacking}.")
        return nobody, Counter({"labelled, but not in the table": int(absent.sum())})
    fate = "ranked last" if missing == "worst" else "counted as missing"
    untested = " Some might have failed --where, but there is no row to test."
    notify(f"{found}: {fate}.{untested if spec.rows.where or spec.rows.saved_where else ''}")
    ranks = np.argsort(groups.segment_order())[matched.groups]
    by_class = (absent & matched.positive, absent & ~matched.positive)
    return np.array([np.bincount(ranks[chosen], minlength=size) for chosen in by_class]), Counter()
