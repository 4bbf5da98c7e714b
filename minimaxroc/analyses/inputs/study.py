"""A study: the curves of every score and group, turned the right way, with their names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.direction import auto_direction
from minimaxroc.analyses.inputs.resolve import Input, resolve
from minimaxroc.analyses.job import Job
from minimaxroc.engine.counting import pool_groups
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.resampling import RandomKey, Sample
from minimaxroc.engine.segments import Segments
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.results import Array, result_table, unused_name
from minimaxroc.tables import ReadSummary, RowStream

if TYPE_CHECKING:
    from minimaxroc.saved import Saved

# What resampling holds for each cut of a curve.
BYTES_A_CUT = 128


@dataclass(frozen=True)
class Study:
    """A curve for each segment, and what is known of the read. `missing` counts unscored rows."""

    source: Input
    summary: ReadSummary
    curves: Curves
    missing: Array
    seed: int
    left_out: tuple[str, ...] = ()

    @property
    def scores(self) -> list[str]:
        return self.summary.scores

    @property
    def segments(self) -> Segments:
        return self.summary.segments

    @property
    def saved(self) -> "Saved | None":
        return self.source.using.saved if self.source.using else None

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each --by column, every group's value."""
        return dict(zip(self.summary.groups.columns, self.summary.groups.names()))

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
        for column, values in zip(self.groups, groups):
            naming[unused_name(column, {*naming, *columns})] = values.take(group)
        return result_table(naming | dict(columns))

    def notes(self) -> Array:
        """For each segment: why its numbers are undefined, or less than they seem."""
        curves, notes = self.curves, np.full(len(self.curves), "", object)
        notes = noted(notes, (curves.positives == 0) & (curves.negatives > 0), "no positives")
        notes = noted(notes, (curves.negatives == 0) & (curves.positives > 0), "no negatives")
        notes = noted(notes, curves.positives + curves.negatives == 0, "no scored rows")
        notes = noted(notes, curves.defined & curves.is_constant(), "all scores are equal")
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

    def pooled(self, scores: Array) -> Curves:
        """The curves of some scores on the whole table."""
        groups = self.segments.groups
        curves = self.curves.select(self.segments.of_scores(scores))
        if groups == 1:
            return curves
        tally = pool_groups(curves.tally, groups, self.source.budget)
        nothing = np.zeros_like(tally.positives.scored)
        return Curves(tally, curves.lower[::groups], nothing, nothing, curves.workers)

    def sample(self, segment: int) -> Sample:
        """One curve with its rows, for resampling."""
        sides = self.curves.tally.sides
        entries = sum(int(side.ends[segment] - side.starts[segment]) for side in sides)
        if entries * BYTES_A_CUT > self.source.budget.memory:
            own = self.curves.select(np.array([segment]))
            if sum(own.map(len)) * BYTES_A_CUT > self.source.budget.memory:
                raise DataError("resampling holds a whole curve, and this one exceeds --memory.")
        return Sample.of_tally(self.curves, segment)

    def random_key(self, purpose: str, segment: int) -> RandomKey:
        return RandomKey((self.seed, purpose, self.name(segment)))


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
    job: Job, options: InputOptions, step: Callable[[RowStream], RowStream] = lambda stream: stream
) -> Study:
    source = resolve(job, options)
    tally, summary = source.tally(step)
    segments, unscored, ranked_last = summary.segments, [], []
    for index, (side, counts) in enumerate(zip(tally.sides, source.spec.ranks_last)):
        unlisted = summary.unlisted(index, segments.by_score(side.scored + side.unscored_rows))
        unscored.append(side.unscored_rows + unlisted.ravel())
        ranked_last.append((side.unscored if tally.weighted else unscored[-1]) * counts)
    lower = segments.from_scores(summary.lower)
    curves = Curves(tally, lower, ranked_last[0], ranked_last[1], job.workers)
    dropped = np.dot(np.logical_not(source.spec.ranks_last), unscored)
    left_out = summary.notify_left_out() + _notify_dropped(summary, dropped)
    for name, totals in ("positives", curves.positives), ("negatives", curves.negatives):
        if not totals.any():
            scored = " with a score" if dropped.any() else ""
            raise DataError(f"the input has no {name}{scored}, and two classes are needed.")
    study = Study(source, summary, curves, np.add(*unscored), options.seed, tuple(left_out))
    if source.spec.scores.direction != "auto":
        return study
    lower = auto_direction(
        study.pooled(np.arange(segments.scores)).tally, summary.lower, job.workers
    )
    return replace(study, curves=replace(curves, lower=segments.from_scores(lower)))


def _notify_dropped(summary: ReadSummary, dropped: Array) -> list[str]:
    scores, by_score = summary.scores, summary.segments.by_score(dropped).sum(axis=1).tolist()
    reasons = [f"{counted(n, 'row')} with no {score}" for score, n in zip(scores, by_score) if n]
    if reasons:
        notify(f"left out as missing: {listed(reasons)}.")
    return reasons
