"""A study's rows by subject, for the curves in which one repeats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from minimaxroc.engine.arrays import blocks_of, ratio, stable_order
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.delong import Spread
from minimaxroc.engine.inference import two_sided_p
from minimaxroc.engine.resampling import Sample, subject_sample
from minimaxroc.engine.segments import Segments
from minimaxroc.engine.subjects import (
    UNLISTED,
    SubjectClasses,
    Subjects,
    effective_size,
    subject_areas,
)
from minimaxroc.results import Array
from minimaxroc.tables import GROUP, SUBJECT, ReadSummary, RowStream, best_rows, collect

BLOCK_CELLS = 1 << 17


def to_be_pooled(stream: RowStream) -> RowStream:
    """Has the rows kept if a subject is in two groups, as it will repeat once they are one."""

    def finish() -> ReadSummary:
        summary = stream.finish()
        return replace(summary, repeats="within") if summary.repeats else summary

    return replace(stream, finish=finish)


@dataclass(frozen=True)
class SubjectRows:
    """A study's rows, with a row for each class's members that the table lacks.

    `extra` has those rows' places and, for each score, their counts. With --best-per, `chosen` has
    the places of each score's rows. `codes` names each row's subject, whatever its group.
    """

    scores: Array
    positive: Array
    amounts: Array | None
    groups: Array
    codes: Array
    subjects: Subjects
    extra: tuple[Array, Array]
    chosen: list[Array] | None
    ranks_last: tuple[bool, bool]
    # Scores by rows: marks those of the groups that --min-class left out of a pool.
    dropped: Array | None = None

    @classmethod
    def of(cls, stream: RowStream, unlisted: Array) -> SubjectRows:
        """`unlisted` is classes by scores by groups."""
        rows, summary = collect(stream)
        bests = best_rows(stream, rows, summary)[0] if summary.spec.rows.best_per else None
        ranks = np.argsort(summary.groups.segment_order())
        groups = ranks[rows.keys[GROUP]] if GROUP in rows.keys else np.zeros(len(rows), np.int64)
        sides, lacking = np.nonzero(unlisted.any(axis=1))
        codes, scores = rows.keys[SUBJECT], np.ascontiguousarray(rows.scores.T)
        if len(sides):
            codes = np.append(codes, np.full(len(sides), UNLISTED))
            groups = np.append(groups, lacking)
            scores = np.hstack([scores, np.full((len(scores), len(sides)), np.nan)])
        extra = len(rows) + np.arange(len(sides))
        ones = np.ones(len(sides), np.int64)
        return cls(
            scores=scores,
            positive=np.append(rows.positive, sides == 0),
            amounts=None if rows.counts is None else np.append(rows.counts, ones),
            groups=groups,
            codes=codes,
            subjects=Subjects.of(codes, groups, len(ranks)),
            extra=(extra, unlisted[sides, :, lacking].T),
            chosen=bests,
            ranks_last=summary.ranks_last,
        )

    def pooled(self, places: Array, dropped: Array | None) -> SubjectRows:
        """Each group's rows in its new place, where a subject of two groups becomes one."""
        groups = places[self.groups]
        return replace(
            self,
            groups=groups,
            subjects=Subjects.of(self.codes, groups, int(places.max()) + 1),
            dropped=None if dropped is None else self.segments.by_score(dropped)[:, self.groups],
        )

    @property
    def segments(self) -> Segments:
        return Segments(len(self.scores), self.subjects.group_count)

    def _amounts(self, scores: slice) -> Array:
        """Zero for the rows that a score's curves leave out."""
        values = self.scores[scores]
        is_used = ~np.isnan(values)
        for side, ranks_last in zip([self.positive, ~self.positive], self.ranks_last):
            if ranks_last:
                is_used |= side
        for own, best in zip(is_used, self.chosen[scores] if self.chosen else []):
            own &= np.isin(np.arange(len(own)), np.append(best, self.extra[0]), kind="table")
        if self.dropped is not None:
            is_used &= ~self.dropped[scores]
        if self.amounts is None and not len(self.extra[0]) and is_used.all():
            return np.broadcast_to(1, values.shape)
        amounts = is_used * (1 if self.amounts is None else self.amounts)
        amounts[:, self.extra[0]] *= self.extra[1][scores]
        return np.asarray(amounts)

    def _each(
        self, curves: Curves, measure: Callable[[slice, SubjectClasses], list[Array]]
    ) -> Array:
        """Some numbers for each segment, a block of scores at a time."""

        def block(scores: slice) -> Array:
            found = np.array(measure(scores, self._classes(scores)))
            return found.reshape(len(found), -1)

        blocks = blocks_of(len(self.scores), len(self.groups), BLOCK_CELLS)
        return np.hstack(list(curves.workers.map(block, blocks)))

    @cached_property
    def _classes(self) -> Callable[[slice], SubjectClasses]:
        """The last is remembered: a lone score has several measures, and groups take turns."""
        return lru_cache(1)(
            lambda scores: SubjectClasses(self.subjects, self.positive, self._amounts(scores))
        )

    def _keys(self, curves: Curves, scores: slice) -> Array:
        return np.asarray(self.scores[scores] * self.segments.by_score(curves.signs)[scores, :1])

    def counts(self, curves: Curves) -> tuple[Array, Array, Array]:
        """For each segment: whether a subject repeats; how many its smaller class has, and both."""

        def measure(scores: slice, classes: SubjectClasses) -> list[Array]:
            rows = classes.by_class(classes.amounts > 0) if curves.tally.weighted else classes.held
            total = self.subjects.totals(rows.sum(axis=0))
            return [total > classes.counts[2], classes.counts.min(axis=0), classes.counts[2]]

        repeated, fewest, subjects = self._each(curves, measure)
        return repeated > 0, fewest, subjects

    def spread(self, curves: Curves, auc: Array, by_row: Spread) -> tuple[Spread, Array]:
        """Also the p-value of each AUC."""

        def measure(scores: slice, classes: SubjectClasses) -> list[Array]:
            areas = subject_areas(self._keys(curves, scores), classes, self.groups)
            return [*areas, *classes.sizes, classes.freedom, classes.counts[2]]

        variance, null_variance, *sizes, freedom, subjects = self._each(curves, measure)
        positives, negatives = (
            effective_size(rows * ratio(by_row.variance, variance), auc, size, rows)
            for size, rows in zip(sizes, (by_row.positives, by_row.negatives))
        )
        statistic = np.where(auc == 0.5, 0, ratio(auc - 0.5, np.sqrt(null_variance)))
        spread = Spread(variance, positives, negatives, by_row.rank_variance, freedom)
        return spread, two_sided_p(statistic, np.maximum(subjects - 1, 1))

    def rate_sizes(self, curves: Curves, keys: Array, rows: Array, confidence: float) -> Array:
        """Each class's effective size at a cut of each segment, given that of its rows."""
        limits, rows = self.segments.by_score(keys), rows.reshape(2, *self.segments)

        def measure(scores: slice, classes: SubjectClasses) -> list[Array]:
            called = self._keys(curves, scores) <= limits[scores][:, self.groups]
            return list(classes.rate_sizes(called, rows[:, scores], confidence))

        return self._each(curves, measure)

    def sample(self, curves: Curves, segment: int) -> Sample:
        score, group = self.segments.split(segment)
        order, groups = self._by_group
        rows = order[slice(*groups.searchsorted([group, group + 1]))]
        own = slice(*self.subjects.groups.searchsorted([group, group + 1]))
        owners, unlisted = self.subjects.owners[rows] - own.start, self.subjects.unlisted[own]
        subjects = Subjects(owners, np.zeros(len(unlisted), np.int64), unlisted, 1)
        amounts = self._classes(slice(score, score + 1)).amounts[0]
        classes = SubjectClasses(subjects, self.positive[rows], amounts[rows])
        keys = self.scores[score, rows] * curves.signs[segment]
        return subject_sample(curves.whole(segment), keys, classes)

    @cached_property
    def _by_group(self) -> tuple[Array, Array]:
        """The rows' order by group, and their groups in it."""
        order = stable_order(self.groups)
        return order, self.groups[order]
