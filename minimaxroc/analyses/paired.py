"""Comparing scores on the rows that have both."""

from dataclasses import dataclass, replace
from math import comb

import numpy as np

from minimaxroc.analyses.job import Job
from minimaxroc.analyses.reading import Input, notify_left_out
from minimaxroc.engine.area_bootstrap import area_replicates
from minimaxroc.engine.areas import AUC, Area
from minimaxroc.engine.arrays import run_starts
from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.engine.paired import PairedRows
from minimaxroc.engine.resampling import Stream
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify, progress
from minimaxroc.options.auc import MAX_PAIRS, CompareOptions
from minimaxroc.options.inputs import InputOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.tables.census import absent_ids, unlisted
from minimaxroc.tables.columns import Columns
from minimaxroc.tables.reader import GROUP, Contents, Reader, Rows
from minimaxroc.tables.rows import best_of_each, by_group, collect
from minimaxroc.tables.selection import Needs


@dataclass(frozen=True)
class Comparisons:
    """An entry for each pair. With no degrees of freedom, the test is a z test."""

    names: list[tuple[str, list[str]]]
    positives: Array
    negatives: Array
    missing: Array
    first: Array
    second: Array
    variance: Array
    freedom: Array | None = None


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

    def compare(self, options: CompareOptions, area: Area = AUC) -> Comparisons:
        first, second = self._pairs(options.reference)
        found = []
        with progress("Comparing", len(self.group_order)) as advance:
            for group, rows in enumerate(by_group(self.rows, self.group_order)):
                stream = Stream(
                    (options.seed, "compare", *(values[group] for values in self.groups.values()))
                )
                found.append(self._in_group(rows, first, second, area, options.bootstrap, stream))
                advance(1)
        numbers = np.stack(found, axis=2).reshape(6, -1)
        counts = numbers[:2] if options.weight else numbers[:2].astype(np.int64)
        if numbers[2].any():
            notify(
                "each pair is compared on the rows that have both scores; see the missing column."
            )
        names = [
            (name, [self.scores[index] for index in side.repeat(len(found)).tolist()])
            for name, side in (("score_a", first), ("score_b", second))
        ]
        names += [(column, values * len(first)) for column, values in self.groups.items()]
        return Comparisons(names, counts[0], counts[1], numbers[2].astype(np.int64), *numbers[3:])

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

    def _in_group(
        self, rows: Rows, first: Array, second: Array, area: Area, replicates: int, stream: Stream
    ) -> Array:
        """For each pair: positives, negatives, missing, the two areas, and the variance."""
        found = np.full((6, len(first)), np.nan)
        amounts = np.ones(len(rows), np.int64) if rows.counts is None else rows.counts
        counts_anyway = np.where(rows.positive, *self.ranked_last)
        # Pairs whose scores have their gaps in the same places share their rows, and their ranking.
        patterns = np.sort([self.gap_patterns[first], self.gap_patterns[second]], axis=0)
        kinds = patterns[0] * len(self.scores) + patterns[1]
        order = np.argsort(kinds, kind="stable")
        for pairs in np.split(order, run_starts(kinds[order])[1:]):
            gaps = np.isnan(rows.scores[:, first[pairs[0]]]) | np.isnan(
                rows.scores[:, second[pairs[0]]]
            )
            used = ~gaps | counts_anyway
            sides = [np.flatnonzero(used & rows.positive), np.flatnonzero(used & ~rows.positive)]
            missing = gaps.sum() if amounts.dtype.kind == "f" else amounts[gaps].sum()
            found[:3, pairs] = [[amounts[sides[0]].sum()], [amounts[sides[1]].sum()], [missing]]
            if not all(map(len, sides)):
                continue
            scores, places = np.unique([first[pairs], second[pairs]], return_inverse=True)
            (a, b), kept = places.reshape(2, -1), np.concatenate(sides)
            keys = np.ascontiguousarray(rows.scores[np.ix_(kept, scores)].T)
            paired = PairedRows(
                keys, len(sides[0]), None if rows.counts is None else rows.counts[kept]
            )
            if replicates:
                samples = paired.samples()
                values = np.concatenate([area.of(sample.curve) for sample in samples])
                drawn = area_replicates(samples, [area], replicates, stream, self.workers)[:, 0]
                variance = np.array([np.var(drawn[i] - drawn[j], ddof=1) for i, j in zip(a, b)])
                variance += 0 if min(side.rows for side in samples[0].units) > 1 else np.nan
            else:
                values, variance = paired.delong(a, b, self.workers)
            found[3:, pairs] = values[a], values[b], variance
        return found


def check_pairs(count: int) -> None:
    if count > MAX_PAIRS:
        raise DataError(
            f"that makes {count:,} pairs, and the limit is {MAX_PAIRS:,}. Compare fewer, or each "
            "with a --reference."
        )


def load_pairing(job: Job, options: CompareOptions) -> Pairing:
    if options.reference and options.score and not options.between:
        options = replace(options, score=(*options.score, options.reference))
    reader = Input.open(job, options, Needs()).reader()
    rows, contents = collect(reader, common_rows=options.common_rows)
    return pairing_of(reader, rows, contents, options, job.workers)


def pairing_of(
    reader: Reader, rows: Rows, contents: Contents, options: InputOptions, workers: Workers
) -> Pairing:
    if options.best_per:
        rows, contents = best_of_each(rows, reader, contents)
    rows = _with_unlisted(rows, reader, contents, options)
    notify_left_out(contents)
    if rows.positive.all() or not rows.positive.any():
        raise DataError("the input has one class, and two are needed.")
    lower = contents.lower
    if options.direction == "auto":
        lower = lower | np.array(
            list(workers.map(lambda scores: _is_backwards(scores, rows), list(rows.scores.T)))
        )
    worst = options.missing == "worst"
    return Pairing(
        rows=replace(rows, scores=rows.scores * np.where(lower, 1.0, -1.0)),
        scores=contents.scores,
        gap_patterns=contents.gap_patterns,
        groups=dict(zip(reader.groups.columns, reader.groups.names())),
        group_order=reader.group_order(),
        ranked_last=(
            worst or bool(options.total_positives),
            worst or bool(options.total_negatives),
        ),
        workers=workers,
    )


def _is_backwards(scores: Array, rows: Rows) -> bool:
    kept = np.flatnonzero(~np.isnan(scores))
    counts = None if rows.counts is None else rows.counts[kept]
    return bool(
        len(kept)
        and AUC.of(curves_of_rows(-scores[None, kept], rows.positive[kept], counts))[0] < 0.5
    )


def _with_unlisted(rows: Rows, reader: Reader, contents: Contents, options: InputOptions) -> Rows:
    """Adds a row without scores, and with a count, for each class's members that the table lacks."""
    counts = np.ones(len(rows), np.int64) if rows.counts is None else rows.counts
    absent = np.stack(absent_ids(contents, reader.groups, options))
    for side, (total, name) in enumerate(
        [(options.total_positives, "positives"), (options.total_negatives, "negatives")]
    ):
        if total is not None:
            absent[side] += unlisted(
                total, absent[side] + counts[rows.positive != bool(side)].sum(), name
            )
    sides, groups = np.nonzero(absent)
    if not len(sides):
        return rows
    keys = (
        {GROUP: np.append(rows.keys[GROUP], reader.group_order()[groups])}
        if GROUP in rows.keys
        else {}
    )
    scores = np.vstack([rows.scores, np.full((len(sides), rows.scores.shape[1]), np.nan)])
    return Rows(
        scores, np.append(rows.positive, sides == 0), np.append(counts, absent[sides, groups]), keys
    )
