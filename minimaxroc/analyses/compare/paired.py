"""Comparing scores on the rows that have both."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from math import comb

import numpy as np

from minimaxroc.analyses.inputs.direction import auto_direction, refuse_backwards
from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.inputs.study import FEW_SUBJECTS_NOTE, HANDFUL
from minimaxroc.analyses.job import Job
from minimaxroc.engine.area_bootstrap import area_replicates, unseen_margins
from minimaxroc.engine.areas import AUC, Area
from minimaxroc.engine.arrays import run_starts
from minimaxroc.engine.counting import TallyBuilder
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import key_signs
from minimaxroc.engine.differences import (
    TINY_CLASS,
    closing_auc_gap,
    small_sample,
    unseen_area_gap,
    unseen_auc_gap,
)
from minimaxroc.engine.paired import PairedRows
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.engine.subjects import UNLISTED
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import notify, progress
from minimaxroc.options.auc import MAX_PAIRS, CompareOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.tables import (
    GROUP,
    SUBJECT,
    ColumnRequest,
    Columns,
    ReadSummary,
    Rows,
    by_group,
    load_rows,
)

TOO_FEW = "too few rows for a test"


@dataclass(frozen=True)
class Comparisons:
    """An entry for each pair. With infinite degrees of freedom, the test is a z test.

    `rows` is the effective size of the smallest class. An unseen share of it could move the
    two areas apart by `unseen`, and, where the variance is in doubt, together by `closing`.
    """

    names: list[tuple[str, list[str]]]
    positives: Array
    negatives: Array
    missing: Array
    first: Array
    second: Array
    variance: Array
    unseen: Array
    freedom: Array
    rows: Array
    closing: Array
    handful: Array
    why_untested: Array
    training: Array

    @classmethod
    def joined(cls, parts: Sequence[Comparisons]) -> Comparisons:
        """As one family, so that the q-values allow for every pair."""
        names = [
            (column, [name for part in parts for name in part.names[index][1]])
            for index, (column, _) in enumerate(parts[0].names)
        ]
        columns = {
            f.name: np.concatenate([getattr(part, f.name) for part in parts])
            for f in fields(cls)[1:]
        }
        return replace(parts[0], names=names, **columns)


@dataclass(frozen=True)
class Pairing:
    """Rows whose scores are keys. `ranked_last` marks the rows that count without a score."""

    rows: Rows
    scores: list[str]
    gap_patterns: Array
    groups: dict[str, list[str]]
    group_order: Array
    ranked_last: tuple[bool, bool]
    workers: Workers
    # The codes of the groups whose rows a model was fitted to.
    fitted_groups: Array

    def compare(self, options: CompareOptions, area: Area = AUC) -> Comparisons:
        first, second = self._pairs(options.reference)
        found = []
        with progress("Comparing", len(self.group_order)) as advance:
            for group, rows in enumerate(by_group(self.rows, self.group_order)):
                name = (values[group] for values in self.groups.values())
                random_key = RandomKey((options.seed, "compare", *name))
                sizes, numbers = np.empty((4, len(first))), np.full((8, len(first)), np.nan)
                for pairs in self._sharing_rows(first, second):
                    a, b = first[pairs], second[pairs]
                    sides, counted = self._rows_of_pair(rows, a[0], b[0])
                    sizes[:, pairs] = counted[:, None]
                    if all(map(len, sides)):
                        numbers[:, pairs] = self._measure(
                            rows, sides, a, b, options, area, random_key
                        )
                found.append(np.vstack([sizes, numbers]))
                advance(1)
        by_pair = np.stack(found, axis=2).reshape(len(found[0]), -1)
        positives, negatives, missing, fewest = by_pair[:4]
        a, b, variance, unseen, freedom, closing, size, by_subject = by_pair[4:]
        if not options.weight:
            positives, negatives = positives.astype(np.int64), negatives.astype(np.int64)
        if missing.any() and not all(self.ranked_last):
            notify(
                "each pair is compared on the rows that have both scores; see the missing column."
            )
        names = [
            (name, [self.scores[index] for index in side.repeat(len(found)).tolist()])
            for name, side in (("score_a", first), ("score_b", second))
        ]
        names += [(column, values * len(first)) for column, values in self.groups.items()]
        return Comparisons(
            names, positives, negatives, missing.astype(np.int64), a, b, variance, unseen, freedom,
            rows=size,
            closing=closing,
            handful=fewest < HANDFUL,
            why_untested=np.where(by_subject == 1, FEW_SUBJECTS_NOTE, TOO_FEW),
            training=np.tile(np.isin(self.group_order, self.fitted_groups), len(first)),
        )  # fmt: skip

    def _pairs(self, reference: str | None) -> tuple[Array, Array]:
        count = len(self.scores)
        if count < 2:
            raise DataError(
                "compare needs two scores (-s A -s B), or groups to compare with --between."
            )
        check_pairs((count - 1 if reference else comb(count, 2)) * len(self.group_order))
        if reference is None:
            first, second = np.triu_indices(count, 1)
            return first, second
        index = Columns("the list of scores", self.scores).require(reference)
        return np.delete(np.arange(count), index), np.full(count - 1, index)

    def _sharing_rows(self, first: Array, second: Array) -> list[Array]:
        """Sets of pairs whose scores have their gaps in the same places."""
        patterns = np.sort([self.gap_patterns[first], self.gap_patterns[second]], axis=0)
        kinds = patterns[0] * (self.gap_patterns.max() + 1) + patterns[1]
        order = np.argsort(kinds, kind="stable")
        return np.split(order, run_starts(kinds[order])[1:])

    def _rows_of_pair(self, rows: Rows, a: int, b: int) -> tuple[list[Array], Array]:
        """Each class's rows; and the positives, negatives, missing and smaller class's rows."""
        amounts = np.ones(len(rows), np.int64) if rows.counts is None else rows.counts
        gaps = np.isnan(rows.scores[:, a]) | np.isnan(rows.scores[:, b])
        used = ~gaps | np.where(rows.positive, *self.ranked_last)
        sides = [np.flatnonzero(used & rows.positive), np.flatnonzero(used & ~rows.positive)]
        missing = gaps.sum() if amounts.dtype.kind == "f" else amounts[gaps].sum()
        totals = [amounts[side].sum() for side in sides]
        fewest = min(map(len, sides) if amounts.dtype.kind == "f" else totals)
        return sides, np.array([*totals, missing, fewest])

    def _measure(
        self,
        rows: Rows,
        sides: list[Array],
        first: Array,
        second: Array,
        options: CompareOptions,
        area: Area,
        random_key: RandomKey,
    ) -> list[Array]:
        """For each pair: the two areas, the variance, the unseen gap, the degrees of freedom, the
        closing gap, the smaller class's effective size, and whether subjects repeat."""
        scores, places = np.unique([first, second], return_inverse=True)
        (a, b), kept = places.reshape(2, -1), np.concatenate(sides)
        keys = np.ascontiguousarray(rows.scores[np.ix_(kept, scores)].T)
        counts = None if rows.counts is None else rows.counts[kept]
        subjects = rows.keys[SUBJECT][kept] if SUBJECT in rows.keys else None
        paired = PairedRows(keys, len(sides[0]), counts, subjects)
        smallest = paired.smaller_class
        shared = [np.full(len(a), smallest), np.full(len(a), paired.has_subjects)]
        if not options.bootstrap:
            values, variance = paired.delong(a, b, self.workers)
            unseen = unseen_auc_gap(values[a], values[b], smallest, options.confidence)
            closing = closing_auc_gap(values[a], values[b], smallest, options.confidence)
            is_t = paired.has_subjects and options.ci != "delong"
            freedom = np.full(len(a), max(smallest - 1, 1) if is_t else np.inf)
            return [values[a], values[b], variance, unseen, freedom, closing, *shared]
        samples = paired.samples()
        values = np.concatenate([area.of(sample.curve) for sample in samples])
        drawn = area_replicates(samples, [area], options.bootstrap, random_key, self.workers)[:, 0]
        variance = np.array([np.var(drawn[i] - drawn[j], ddof=1) for i, j in zip(a, b)])
        variance, freedom = small_sample(variance, smallest)
        margins = np.array([unseen_margins(sample, area, options.confidence) for sample in samples])
        unseen = unseen_area_gap(values[a] >= values[b], margins[a], margins[b])
        closing = unseen_area_gap(values[a] < values[b], margins[a], margins[b])
        closing *= smallest < TINY_CLASS
        return [values[a], values[b], variance, unseen, freedom, closing, *shared]


def check_pairs(count: int) -> None:
    if count > MAX_PAIRS:
        raise DataError(
            f"that makes {count:,} pairs, and the limit is {MAX_PAIRS:,}. Compare fewer, or each "
            "with a --reference."
        )


def load_pairing(job: Job, options: CompareOptions) -> tuple[Pairing, ReadSummary]:
    source = resolve(job, options, ColumnRequest(subjects=True))
    if source.using and len(source.using.owners) == 1:
        raise UsageError("One saved file gives one score. Add -s, another --using, or --between.")
    rows, summary = load_rows(source.stream())
    summary.refuse_empty_scores(~np.asarray(np.isnan(rows.scores).all(axis=0)))
    if options.direction == "auto":
        summary = replace(summary, lower=auto_direction(_scored(rows, summary, job.workers)))
    elif summary.spec.scores.direction is None and (any(summary.ranks_last) or source.using):
        refuse_backwards(_scored(rows, summary, job.workers), summary.scores, ~summary.lower)
    return pairing_of(rows, summary, job.workers), summary


def check_directions(pairing: Pairing, summary: ReadSummary) -> None:
    rows = replace(pairing.rows, scores=pairing.rows.scores * key_signs(summary.lower))
    scored = _scored(rows, summary, pairing.workers)
    refuse_backwards(scored, summary.scores, ~summary.lower, summary.transforms.multi)


def _scored(rows: Rows, summary: ReadSummary, workers: Workers) -> Curves:
    builder = TallyBuilder(len(summary.scores), weighted=bool(summary.spec.rows.weight))
    builder.add(rows.scores, rows.positive, None, rows.counts)
    return Curves.of_scored(builder.finish(), summary.lower, workers)


def pairing_of(rows: Rows, summary: ReadSummary, workers: Workers) -> Pairing:
    rows = _with_unlisted(rows, summary)
    summary.notify_left_out()
    if rows.positive.all() or not rows.positive.any():
        raise DataError("the input has one class, and two are needed.")
    return Pairing(
        rows=replace(rows, scores=rows.scores * key_signs(summary.lower)),
        scores=summary.scores,
        gap_patterns=summary.gap_patterns,
        groups=dict(zip(summary.groups.columns, summary.groups.names())),
        group_order=summary.groups.segment_order(),
        ranked_last=summary.ranks_last,
        workers=workers,
        fitted_groups=summary.groups.segment_order()[
            summary.is_fitted_group | (summary.row_hash is not None)
        ],
    )


def _with_unlisted(rows: Rows, summary: ReadSummary) -> Rows:
    """Adds a row with a count and no scores for the members of each class that the table lacks."""
    counts = np.ones(len(rows), np.int64) if rows.counts is None else rows.counts
    listed = (counts[members].sum(keepdims=True) for members in (rows.positive, ~rows.positive))
    absent = np.stack([summary.unlisted(side, own) for side, own in enumerate(listed)])
    sides, groups = np.nonzero(absent)
    if not len(sides):
        return rows
    keys = {}
    if SUBJECT in rows.keys:
        keys[SUBJECT] = np.append(rows.keys[SUBJECT], np.full(len(sides), UNLISTED))
    if GROUP in rows.keys:
        keys[GROUP] = np.append(rows.keys[GROUP], summary.groups.segment_order()[groups])
    scores = np.vstack([rows.scores, np.full((len(sides), rows.scores.shape[1]), np.nan)])
    counts = np.append(counts, absent[sides, groups])
    return Rows(scores, np.append(rows.positive, sides == 0), counts, keys)
