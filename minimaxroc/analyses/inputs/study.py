"""A study: the curves of every score and group, turned the right way, with their names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.direction import auto_direction, refuse_backwards
from minimaxroc.analyses.inputs.dropped import notify_dropped
from minimaxroc.analyses.inputs.resolve import Input, resolve
from minimaxroc.analyses.inputs.subjects import SubjectRows
from minimaxroc.analyses.job import Job
from minimaxroc.engine.arrays import run_starts
from minimaxroc.engine.counting import pool_groups
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.delong import Spread, mann_whitney_p
from minimaxroc.engine.rank_test import exact_p, needs_exact
from minimaxroc.engine.resampling import RandomKey, Sample
from minimaxroc.engine.segments import Segments
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.results import Array, result_table, unused_name
from minimaxroc.tables import (
    SUBJECT,
    ColumnRequest,
    ReadSummary,
    RowKeeper,
    RowStream,
    against_the_rest,
)

if TYPE_CHECKING:
    from minimaxroc.saved import Saved

# What resampling holds for each cut of a curve.
BYTES_A_CUT = 128
# What a variance by subject holds for each row, beside its scores.
BYTES_A_ROW = 48
HANDFUL = 5
HANDFUL_NOTE = f"a class has under {HANDFUL} rows"
FEW_SUBJECTS_NOTE = "a class has under 2 subjects"
TRAINING_NOTE = "training figures: the model was fitted to these rows"


@dataclass(frozen=True)
class Study:
    """A curve for each segment, and what is known of the read. `missing` counts unscored rows."""

    source: Input
    summary: ReadSummary
    curves: Curves
    missing: Array
    seed: int
    left_out: tuple[str, ...] = ()
    subjects: SubjectRows | None = None
    # Marks the segments that --min-class has emptied.
    dropped: Array | None = None
    # Its groups were pooled without the rows that say which subjects repeat.
    lacks_rows: bool = False

    @property
    def scores(self) -> list[str]:
        return self.summary.scores

    @property
    def segments(self) -> Segments:
        return self.summary.segments

    @property
    def saved(self) -> Saved | None:
        return self.source.using.saved if self.source.using else None

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each --by column, every group's value."""
        return dict(zip(self.summary.groups.columns, self.summary.groups.names()))

    @property
    def each_class(self) -> bool:
        """If so, the first of the `groups` is the class that is set against the rest."""
        return self.summary.spec.truth.each_class

    def _class_score(self, segment: int) -> str:
        score, group = self.segments.split(segment)
        return str(self.summary.class_scores[next(iter(self.groups.values()))[group]][score])

    def name(self, segment: int) -> str:
        score, group = self.segments.split(segment)
        parts = [f"{column} = {values[group] or 'NA'}" for column, values in self.groups.items()]
        return ", ".join([self.scores[score], *parts])

    @cached_property
    def _dictionaries(self) -> list[pa.Array]:
        groups = ([value or None for value in values] for values in self.groups.values())
        return [pa.array(values, pa.string()) for values in (self.scores, *groups)]

    def table(self, segments: Array, columns: Mapping[str, Any]) -> pa.Table:
        """The columns, after the score and group of each row."""
        score, group = self.segments.split(segments.astype(np.int32))
        scores, *groups = self._dictionaries
        naming = {"score": pa.DictionaryArray.from_arrays(score, scores, safe=False)}
        if self.summary.class_scores:
            own = pa.array(map(self._class_score, range(len(self.curves))), pa.string())
            naming["score"] = own.take(segments).dictionary_encode()
        for column, values in zip(self.groups, groups):
            naming[unused_name(column, {*naming, *columns})] = values.take(group)
        return result_table(naming | dict(columns))

    @cached_property
    def subject_counts(self) -> tuple[Array, Array, Array]:
        if self.subjects is not None:
            return self.subjects.counts(self.curves)
        # Tallies only say that one repeated.
        repeats = self.source.spec.request.subjects and self.summary.repeats == "within"
        unknown = np.zeros(len(self.curves))
        return np.full(len(self.curves), repeats), unknown, unknown

    @property
    def repeated(self) -> Array:
        """Marks the curves in which a subject has several rows."""
        return self.subject_counts[0]

    @cached_property
    def testable(self) -> Array:
        """Marks the curves that can have an interval, a test or folds."""
        has_enough = ~self.repeated | (self.subject_counts[1] > 1)
        return np.asarray(self.curves.defined & has_enough & (not self.lacks_rows))

    @cached_property
    def handful(self) -> Array:
        return np.asarray(self.curves.defined & (np.minimum(*self.curves.row_counts()) < HANDFUL))

    @property
    def training(self) -> Array:
        """Marks the curves of the very rows that a saved model was fitted to."""
        fitted = getattr(self.saved, "row_hash", None)
        is_whole = fitted is not None and fitted == self.summary.row_hash
        return np.asarray(self.segments.from_groups(self.summary.is_fitted_group) | is_whole)

    def spread(self, auc: Array, by_row: Spread) -> tuple[Spread, Array]:
        """Each AUC's uncertainty, by subject where one repeats, and its p-value."""
        p_values, spread = mann_whitney_p(auc, by_row), by_row
        if not self.curves.tally.weighted:
            for segment in np.flatnonzero(needs_exact(p_values, by_row) & ~self.repeated).tolist():
                p_values[segment] = max(p_values[segment], exact_p(self.curves.whole(segment)))
        if self.subjects is not None:
            own, own_p = self.subjects.spread(self.curves, auc, by_row)
            by_row = replace(by_row, freedom=np.full(len(auc), np.inf))
            pairs = zip(vars(own).values(), vars(by_row).values())
            spread = Spread(*(np.where(self.repeated, *pair) for pair in pairs))
            p_values = np.where(self.repeated, own_p, p_values)
        spread = replace(spread, variance=np.where(self.testable, spread.variance, np.nan))
        return spread, np.where(self.testable, p_values, np.nan)

    def notes(self) -> Array:
        """For each segment: why its numbers are undefined, or less than they seem."""
        curves, notes = self.curves, np.full(len(self.curves), "", object)
        notes = noted(notes, (curves.positives == 0) & (curves.negatives > 0), "no positives")
        notes = noted(notes, (curves.negatives == 0) & (curves.positives > 0), "no negatives")
        notes = noted(notes, _scored(curves) == 0, "no scored rows")
        notes = noted(notes, curves.defined & curves.is_constant(), "all scores are equal")
        notes = noted(notes, self.handful, HANDFUL_NOTE)
        if not self.lacks_rows:
            notes = noted(notes, curves.defined & ~self.testable, self.why_untestable)
        notes = noted(notes, self.training, TRAINING_NOTE)
        patterns = self.summary.gap_patterns
        if (
            self.summary.spec.scores.missing == "drop"
            and not self.summary.common_rows
            and np.ptp(patterns)
        ):
            with_gaps = self.segments.by_score(self.missing > 0).any(axis=0)
            differing = self.segments.from_groups(with_gaps) & curves.defined
            notes = noted(
                notes, differing, "scores are judged on different rows; see --common-rows"
            )
        return notes

    @property
    def why_untestable(self) -> str:
        return FEW_SUBJECTS_NOTE if self.subjects else "subjects repeat, and tallies lack them"

    def ranked(self, merit: Array, segments: Array) -> Array:
        """The order of some segments: the best first, but a handful of rows never leads."""
        return np.lexsort((-merit[segments], self.handful[segments] | np.isnan(merit[segments])))

    def pooled(self, scores: Array) -> Curves:
        """The curves of some scores on the whole table, without the rows that have no score."""
        groups = self.segments.groups
        curves = self.curves.select(self.segments.of_scores(scores))
        tally, pools = (
            curves.tally,
            Segments(len(scores), groups).from_scores(np.arange(len(scores))),
        )
        tally = tally if groups == 1 else pool_groups(tally, pools, self.source.budget)
        return Curves.of_scored(tally, curves.lower[::groups], curves.workers)

    def coarser(self, columns: int) -> tuple[Study, Array]:
        """The study by only its first so many --by columns; and each segment's place in it."""
        summary, places = self.summary.coarser(columns)
        score, group = self.segments.split(np.arange(len(self.curves)))
        pools, curves = summary.segments.at(score, places[group]), self.curves

        def summed(values: Array) -> Array:
            return np.asarray(np.add.reduceat(values, run_starts(pools)))

        last = summed(curves.last_positives), summed(curves.last_negatives)
        tally = curves.tally
        if tally.weighted:
            # Intervals need the weights of the unscored rows too, which follow each segment.
            sides = [replace(side, ends=side.ends + side.unscored_rows) for side in tally.sides]
            tally = replace(tally, positives=sides[0], negatives=sides[1])
        tally = pool_groups(tally, pools, self.source.budget)
        subjects = self.subjects and self.subjects.pooled(places, self.dropped)
        return replace(
            self,
            summary=summary if subjects else replace(summary, repeats=None),
            curves=Curves(tally, curves.lower[run_starts(pools)], *last, curves.workers),
            missing=summed(self.missing),
            subjects=subjects,
            dropped=None if self.dropped is None else summed(~self.dropped * 1) == 0,
            lacks_rows=bool(summary.repeats) and not subjects,
        ), pools

    def large_enough(self, least: int) -> Study:
        """Without the rows of the groups that have fewer of a class."""
        if not least:
            return self
        if not self.groups:
            raise UsageError("--min-class needs groups, as from --by.")
        small = np.minimum(*self.curves.row_counts()) < least
        if small.all():
            raise DataError(f"no group has --min-class {least:,} rows of each class.")
        if small.any():
            notify(f"left out by --min-class: {counted(int(small.sum()), 'result')}.")
        return replace(
            self, curves=self.curves.emptied(small), missing=self.missing * ~small, dropped=small
        )

    @property
    def shown(self) -> Array:
        """The segments that are not dropped."""
        return (
            np.arange(len(self.curves)) if self.dropped is None else np.flatnonzero(~self.dropped)
        )

    def without_dropped(self, table: pa.Table) -> pa.Table:
        """Given as many rows for each segment."""
        if self.dropped is None:
            return table
        return table.filter(~self.dropped.repeat(len(table) // len(self.curves)))

    def sample(self, segment: int) -> Sample:
        """One curve with its rows, for resampling."""
        if self.subjects is not None and self.repeated[segment]:
            return self.subjects.sample(self.curves, segment)
        sides = self.curves.tally.sides
        entries = sum(int(side.ends[segment] - side.starts[segment]) for side in sides)
        if entries * BYTES_A_CUT > self.source.budget.memory:
            own = self.curves.select(np.array([segment]))
            if sum(own.map(len)) * BYTES_A_CUT > self.source.budget.memory:
                raise DataError("resampling holds a whole curve, and this one exceeds --memory.")
        return Sample.of_tally(self.curves, segment)

    def random_key(self, purpose: str, segment: int) -> RandomKey:
        return RandomKey((self.seed, purpose, self.name(segment)))


def _scored(curves: Curves) -> Array:
    """How much of each curve has a score, rather than ranking last for lack of one."""
    return np.asarray(np.add(*(side.scored for side in curves.tally.sides)))


def noted(notes: Array, where: Array, text: str | Array) -> Array:
    if not where.any():
        return notes
    return np.where(where, notes + np.where(notes == "", "", "; ").astype(object) + text, notes)


def blanked(values: Array, where: Array | None) -> pa.Array:
    """Null at the marked rows, and at NaN, which Arrow keeps when it is given a mask."""
    if where is not None and values.dtype.kind == "f":
        where = where | np.isnan(values)
    kind = pa.string() if values.dtype == object else None
    return pa.array(values, kind, mask=where, from_pandas=True)


def load_study(
    job: Job,
    options: InputOptions,
    *,
    subjects: bool,
    step: Callable[[RowStream], RowStream] = lambda stream: stream,
) -> Study:
    """`subjects` are wanted for an interval, a test or folds."""
    source = resolve(
        job, options, ColumnRequest(subjects=subjects, follows_groups=options.follows_groups)
    )
    keeper = RowKeeper(
        lambda s: source.budget.memory // (16 * s.width + BYTES_A_ROW) * (SUBJECT in s.keys),
        lambda summary: summary.repeats == "within",
    )

    def by_class(stream: RowStream) -> RowStream:
        return against_the_rest(stream, source.budget) if stream.spec.truth.each_class else stream

    tally, summary = source.tally(lambda stream: keeper(step(by_class(stream))))
    if summary.repeats == "within" and keeper.was_used and keeper.stream is None:
        raise DataError("repeated subjects are held in memory, and these exceed --memory.")
    segments, unscored, ranked_last, unlisted = summary.segments, [], [], []
    for index, (side, counts) in enumerate(zip(tally.sides, summary.ranks_last)):
        unlisted.append(
            summary.unlisted(index, segments.by_score(side.scored + side.unscored_rows))
        )
        unscored.append(side.unscored_rows + unlisted[-1].ravel())
        ranked_last.append((side.unscored if tally.weighted else unscored[-1]) * counts)
    lower = segments.from_scores(summary.lower)
    curves = Curves(tally, lower, ranked_last[0], ranked_last[1], job.workers)
    dropped = np.logical_not(summary.ranks_last)[:, None] * unscored
    left_out = summary.notify_left_out() + notify_dropped(summary, dropped)
    for name, totals in ("positives", curves.positives), ("negatives", curves.negatives):
        if not totals.any():
            scored = " with a score" if dropped.any() else ""
            raise DataError(f"the input has no {name}{scored}, and two classes are needed.")
    summary.refuse_empty_scores(segments.by_score(_scored(curves)).sum(axis=1) > 0)
    rows = SubjectRows.of(keeper.stream, np.array(unlisted)) if keeper.stream else None
    study = Study(source, summary, curves, np.add(*unscored), options.seed, tuple(left_out), rows)
    multi = summary.transforms.multi
    if source.spec.scores.direction is None and (np.any(ranked_last) or multi == "extreme"):
        # With rows that rank last, or the wrong end of each cell, 1 - AUC would be wrong too.
        pooled = study.pooled(np.arange(segments.scores))
        refuse_backwards(pooled, summary.scores, ~summary.lower, multi)
    if source.spec.scores.direction != "auto":
        return study
    lower = auto_direction(study.pooled(np.arange(segments.scores)))
    return replace(study, curves=replace(curves, lower=segments.from_scores(lower)))
