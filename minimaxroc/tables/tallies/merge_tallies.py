"""Tallies in place of tables: merged exactly, and refused where they disagree."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, compress

import numpy as np
import pyarrow as pa

from minimaxroc.engine.counting import Budget, TallyBuilder
from minimaxroc.engine.segments import Segments
from minimaxroc.engine.tally import Tally
from minimaxroc.errors import DataError
from minimaxroc.feedback import listed
from minimaxroc.results import Array, Classes
from minimaxroc.saved import conditions_of
from minimaxroc.settings import MAX_TOTAL, flag
from minimaxroc.tables.core.cells import decoded, encode
from minimaxroc.tables.core.classes import ClassRule, spelling
from minimaxroc.tables.core.columns import Columns, plain
from minimaxroc.tables.core.keys import JOINER, Groups, coded_key
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.dialects import usual_classes
from minimaxroc.tables.load.reader import NoRows
from minimaxroc.tables.load.score_columns import lower_scores
from minimaxroc.tables.load.subjects import Repeats
from minimaxroc.tables.load.summary import ReadSummary, absent_ids
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.tallies.tally_file import Header, read_header, unpacked
from minimaxroc.tables.truth.id_matching import MatchedIds

_NEED_ROWS = (
    "labels", "id", "transpose", "where", "positive_ids", "negative_ids", "negatives", "best_per",
    "weight", "count", "sep", "decimal", "header", "no_header", "skip", "na", "encoding", "sheet",
    "row_names", "comment_rows", "subject", "pivot", "each_class",
)  # fmt: skip


def merge_tallies(
    tables: Iterator[Table], spec: ReadSpec, budget: Budget
) -> tuple[Tally, ReadSummary]:
    merger = None
    for table in tables:
        if not table.is_tally:
            raise DataError(f"{table.name} is a table; tallies and tables cannot be mixed.")
        header = read_header(table)
        if header.scores:
            merger = merger or _TallyMerger(table.name, header, spec, budget)
            merger.add(table, header)
    if merger is None:
        raise NoRows("every tally is of an empty table.")
    return merger.finish()


def _making(header: Header) -> dict[str, object]:
    """What tallies must share to be merged."""
    ids = header.labelled
    return {
        "classes": _named(header.asked if header.labelled is None else header.classes),
        "label column": plain(header.asked.label or ""),
        "--by": list(map(plain, header.groups)),
        "--normalize": header.transforms.normalize,
        "--pseudocount": header.transforms.pseudocount,
        "the columns of --normalize": header.transforms.normalized_columns,
        "--abs, --log10 or --multi": header.transforms,
        "the direction of --multi extreme": sorted(header.lower),
        "the transcripts that --where chose": header.where,
        "--common-rows": header.common_rows,
        "the scores of --common-rows": header.common_rows and sorted(header.scores),
        "the model of --using": header.model,
        "the truth": ids and (ids.count, ids.fingerprint, ids.groups is None),
    }


def _named(classes: Classes) -> tuple[object, ...]:
    sides = (classes.positive, classes.negative)
    return *(set(map(spelling, values)) for values in sides), classes.rest_negative


def _check_spec(name: str, header: Header, spec: ReadSpec) -> None:
    truth, scores = spec.truth, spec.scores
    given = vars(spec.format) | vars(truth) | vars(spec.rows) | vars(scores.transforms)
    given |= {"common_rows": scores.common_rows}
    # A saved file's own settings were for the tally to apply.
    given |= {"na": ()} if spec.request.tallied or spec.truth.label_hint else {}
    for option in _NEED_ROWS:
        if not isinstance(given[option], int | tuple | None) or given[option]:
            raise DataError(f"{name} is a tally, and {flag(option)} needs rows. Give it to tally.")
    recorded = {
        "label": truth.label and plain(truth.label) == plain(header.classes.label or ""),
        "abs": header.transforms.abs,
        "log10": header.transforms.log10,
        "multi": header.transforms.multi == scores.transforms.multi,
        "normalize": header.transforms.normalize == scores.transforms.normalize,
        "pseudocount": header.transforms.pseudocount == scores.transforms.pseudocount,
        "common_rows": header.common_rows,
        "rest_negative": header.classes.rest_negative,
    }
    for side in "positive", "negative":
        asked = set(map(spelling, given[side]))
        made = (getattr(classes, side) for classes in (header.asked, header.classes))
        recorded[side] = any(asked == set(map(spelling, values)) for values in made)
    given["pseudocount"] = scores.transforms.pseudocount is not None
    for option, is_recorded in recorded.items():
        if given[option] and not is_recorded:
            raise DataError(f"{name} was not tallied with this {flag(option)}. Give it to tally.")


class _TallyMerger:
    """The sum of the tallies added so far."""

    def __init__(self, name: str, first: Header, spec: ReadSpec, budget: Budget) -> None:
        _check_spec(name, first, spec)
        self._name, self._first, self._spec = name, first, spec
        self._asked = spec.scores.score or spec.request.tallied
        columns = Columns(name, first.scores)
        chosen = chain(*map(columns.matching, self._asked or ["*"]))
        excluded = set(chain(*map(columns.matching, spec.scores.exclude)))
        self._scores = [first.scores[i] for i in dict.fromkeys(chosen) if i not in excluded]
        if not self._scores or len(set(self._scores)) < len(self._scores):
            raise DataError(f"{name} has no scores left, or two of one name. {columns.listing()}")
        self._codes = {score: code for code, score in enumerate(self._scores)}
        grouping = Columns(f"{name}, among its groups,", first.groups)
        self._by = [grouping.require(by) for by in spec.rows.by] or list(range(len(first.groups)))
        self._groups = Groups([first.groups[index] for index in self._by])
        self._builder = TallyBuilder(1, self._segment_order, budget=budget)
        self._label_counts: Counter[str] = Counter()
        self._left_out: Counter[str] = Counter()
        self._patterns = np.zeros(len(self._scores), np.int64)
        self._everywhere = np.ones(len(self._scores), bool)
        self._labelled: MatchedIds | None = None
        self._total = self._row_hash = 0
        self._repeats: set[Repeats] = set()
        self._precision = np.full(len(self._scores), 8)

    @property
    def _segments(self) -> Segments:
        return Segments(len(self._scores), max(len(self._groups), 1))

    def _segment_order(self) -> Array:
        return self._segments.code_order(self._groups.segment_order())

    def add(self, table: Table, header: Header) -> None:
        for what, made in _making(header).items():
            if made != _making(self._first)[what]:
                raise DataError(
                    f"{table.name} and {self._name} disagree on {what}; tally both alike."
                )
        self._label_counts.update(header.label_counts)
        self._left_out.update(header.left_out)
        stored = [header.precision.get(score, 8) for score in self._scores]
        self._precision = np.minimum(self._precision, stored)
        own = dict(zip(header.scores, header.gap_patterns))
        patterns = np.array([own.get(score, -1) for score in self._scores])
        self._everywhere &= patterns >= 0
        pairs = np.column_stack([self._patterns, patterns])
        self._patterns = np.unique(pairs, axis=0, return_inverse=True)[1].ravel()
        self._add_labelled(table.name, header)
        self._total += header.rows
        self._row_hash += header.row_hash or 0
        self._repeats.add(header.repeats)
        if self._total > MAX_TOTAL:
            raise DataError("the counts add up to more than the limit of 10^15.")
        found = np.zeros(len(self._scores))
        for load in table.chunks(range(len(table.columns))):
            found += self._add_counts(load(), len(header.groups))
        if (found != header.rows * (patterns >= 0)).any():
            raise DataError(f"{table.name} is a damaged tally: its counts do not add up.")

    def _add_counts(self, chunk: Chunk, group_columns: int) -> Array:
        """Gives the total for each score."""
        names, name_codes = encode(chunk.cells(0))
        stripped = {score.strip(): code for score, code in self._codes.items()}
        codes = np.array([stripped.get(name, -1) for name in decoded(names)])[name_codes]
        numbers, errors = chunk.numbers(1 + group_columns + np.arange(3), None)
        values, counts = numbers[:, :1], numbers[:, 1:]
        if (
            errors is not None
            or not ((counts >= 0) & (counts % 1 == 0)).all()
            or counts.max() > MAX_TOTAL
        ):
            raise DataError(
                f"{chunk.table.name} is a damaged tally: a count is not a whole number."
            )
        used = codes >= 0
        totals = np.bincount(codes[used], counts.sum(axis=1)[used], len(self._scores))
        if not (self._asked or self._spec.scores.exclude or np.isnan(values[~used]).all()):
            raise DataError(
                f"{chunk.table.name} has scores that {self._name} lacks; choose with -s."
            )
        if self._by:
            keys = coded_key([chunk.cells(1 + index) for index in self._by])
            codes = self._segments.code(codes, self._groups.add(keys.values)[keys.codes])
        rows, side = np.nonzero((counts > 0) & used[:, None])
        segments = codes[rows] if self._by or len(self._scores) > 1 else None
        self._builder.add(values[rows], side == 0, segments, counts[rows, side].astype(np.int64))
        return totals

    def _add_labelled(self, name: str, header: Header) -> None:
        ids = header.labelled
        if ids is None:
            return
        flags = (ids.positive, ids.absent, ids.doubtful)
        positive, absent, doubtful = (unpacked(data, "?", ids.count, name) for data in flags)
        if self._labelled is not None:
            if not np.array_equal(positive, self._labelled.positive):
                raise DataError(f"{name} and {self._name} disagree on the truth; tally both alike.")
            self._labelled = replace(self._labelled, absent=self._labelled.absent & absent)
            return
        groups = None if ids.groups is None else unpacked(ids.groups, "<u4", ids.count, name)
        if groups is not None and self._by:
            parts = [key.split(JOINER) for key in ids.group_keys]
            if groups.max(initial=0) >= len(parts) or any(
                len(p) != len(header.groups) for p in parts
            ):
                raise DataError(f"{name} is a damaged tally: its IDs do not match its groups.")
            keys = [JOINER.join(part[index] for index in self._by) for part in parts]
            groups = self._groups.add(pa.array(keys, pa.binary()))[groups]
        elif groups is not None:
            groups = np.zeros(ids.count, np.int64)
        self._labelled = MatchedIds(positive, absent, doubtful, groups, ids.fingerprint)

    def _repeats_here(self) -> Repeats:
        if self._spec.rows.independent or not any(self._repeats):
            return None
        is_coarser = len(self._by) < len(self._first.groups)
        return "within" if is_coarser or "within" in self._repeats else "across"

    def finish(self) -> tuple[Tally, ReadSummary]:
        first, spec, tally = self._first, self._spec, self._builder.finish()
        shard, asked = spec.request.shard, spec.scores
        has_scores = self._segments.by_score(tally.positives.scored + tally.negatives.scored).any(1)
        kept = has_scores | ~np.isin(self._scores, first.optional) | (self._everywhere & shard)
        if lacking := list(compress(self._scores, kept & ~self._everywhere)):
            raise DataError(f"not every tally has the scores {listed(lacking)}; tally all alike.")
        if not kept.any():
            raise DataError("the tallies hold no scores.")
        tally = tally.select(self._segments.of_scores(np.flatnonzero(kept)))
        if asked.missing == "error" and (tally.positives.unscored + tally.negatives.unscored).any():
            raise DataError(
                "the tallies have missing scores. Use --missing drop or worst to go on."
            )
        classes, scores = first.classes, list(compress(self._scores, kept))
        if first.asked.label is not None:
            whole = not shard and not any(spec.truth.totals)
            where = f'the tallies\' column "{first.asked.label}"'
            rule = ClassRule(first.asked, usual=usual_classes(first.asked.label))
            classes = rule.verify(self._label_counts, where, whole=whole)
        lower = lower_scores(
            Columns(self._name, scores), np.arange(len(scores)), asked, first.lower
        )
        if first.transforms.multi == "extreme":
            tallied = np.isin(scores, first.lower)
            if (lower != tallied).any() or asked.direction == "auto":
                raise DataError(f"{self._name} took --multi extreme in another direction.")
            lower = tallied
        absent, unplaced = absent_ids(self._labelled, self._groups, spec)
        return tally, ReadSummary(
            spec=spec,
            scores=scores,
            kept=np.ones(len(scores), bool),
            lower=lower,
            precision=self._precision[kept],
            optional=list(compress(scores, np.isin(scores, first.optional))),
            gap_patterns=self._patterns[kept],
            transforms=first.transforms,
            where=conditions_of(first.where),
            common_rows=first.common_rows,
            classes=classes,
            asked=first.asked,
            label_counts=self._label_counts,
            groups=self._groups,
            matched=self._labelled,
            absent=absent,
            left_out=self._left_out + unplaced,
            has_misses=first.has_misses,
            repeats=self._repeats_here(),
            model=first.model,
            row_hash=None if first.row_hash is None else self._row_hash % 2**63,
        )
