"""A study: the curves of every score and group, turned the right way, with their names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.resolve import Input, notify_left_out
from minimaxroc.analyses.job import Job
from minimaxroc.engine.areas import AUC
from minimaxroc.engine.counting import Budget, pool_groups
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.delong import auc_with_spread, envelope_interval
from minimaxroc.engine.resampling import RandomKey, Sample
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.results import Array, result_table, unused_name
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.count import Counts, absent_ids, unlisted

if TYPE_CHECKING:
    from minimaxroc.saved import Saved

# What resampling holds for each cut of a curve.
BYTES_A_CUT = 128


@dataclass(frozen=True)
class Study:
    """Segment i is score i // group_count in group i % group_count."""

    tallied: Counts
    curves: Curves
    missing: Array
    options: InputOptions
    budget: Budget
    saved: "Saved | None" = None
    left_out: tuple[str, ...] = ()

    @property
    def scores(self) -> list[str]:
        return self.tallied.contents.scores

    @property
    def group_count(self) -> int:
        return len(self.curves) // len(self.scores)

    @cached_property
    def groups(self) -> dict[str, list[str]]:
        """For each --by column, every group's value."""
        return dict(zip(self.tallied.groups.columns, self.tallied.groups.names()))

    def name(self, segment: int) -> str:
        score, group = divmod(segment, self.group_count)
        parts = [f"{column} = {values[group] or 'NA'}" for column, values in self.groups.items()]
        return ", ".join([self.scores[score], *parts])

    @cached_property
    def _dictionaries(self) -> list[pa.Array]:
        groups = ([value or None for value in values] for values in self.groups.values())
        return [pa.array(values, pa.string()) for values in (self.scores, *groups)]

    def table(self, segments: Array, columns: Mapping[str, Any]) -> pa.Table:
        """The columns, after the score and group of each row."""
        score, group = np.divmod(segments.astype(np.int32), np.int32(self.group_count))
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
        patterns = self.tallied.contents.gap_patterns
        if self.options.missing == "drop" and not self.tallied.common_rows and np.ptp(patterns):
            with_gaps = (self.missing > 0).reshape(len(self.scores), -1).any(axis=0)
            differing = np.tile(with_gaps, len(self.scores)) & curves.defined
            notes = noted(
                notes, differing, "scores are judged on different rows; see --common-rows"
            )
        return notes

    def pooled(self, scores: Array) -> Curves:
        """The curves of some scores on the whole table."""
        groups = self.group_count
        curves = self.curves.select((scores[:, None] * groups + np.arange(groups)).ravel())
        if groups == 1:
            return curves
        tally = pool_groups(curves.tally, groups, self.budget)
        nothing = np.zeros_like(tally.positives.scored)
        return Curves(tally, curves.lower[::groups], nothing, nothing, curves.workers)

    def sample(self, segment: int) -> Sample:
        """One curve with its rows, for resampling."""
        sides = self.curves.tally.sides
        entries = sum(int(side.ends[segment] - side.starts[segment]) for side in sides)
        if entries * BYTES_A_CUT > self.budget.memory:
            own = self.curves.select(np.array([segment]))
            if sum(own.map(len)) * BYTES_A_CUT > self.budget.memory:
                raise DataError("resampling holds a whole curve, and this one exceeds --memory.")
        return Sample.of_tally(self.curves, segment)

    def random_key(self, purpose: str, segment: int) -> RandomKey:
        return RandomKey((self.options.seed, purpose, self.name(segment)))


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


def load_study(job: Job, options: InputOptions) -> Study:
    return study_of(Input.open(job, options, ColumnRequest()))


def study_of(source: Input) -> Study:
    tallied, options = source.tallied(), source.options
    tally, contents = tallied.tally, tallied.contents
    positives, negatives = _unscored(tallied, options)
    lower = contents.lower.repeat(len(tally) // len(contents.scores))
    curves = Curves(tally, lower, positives.ranked_last, negatives.ranked_last, source.job.workers)
    dropped = positives.dropped + negatives.dropped
    left_out = notify_left_out(contents) + _notify_dropped(contents.scores, dropped)
    for name, totals in ("positives", curves.positives), ("negatives", curves.negatives):
        if not totals.any():
            scored = " with a score" if dropped.any() else ""
            raise DataError(f"the input has no {name}{scored}, and two classes are needed.")
    missing = positives.rows + negatives.rows
    study = Study(tallied, curves, missing, options, source.budget, source.saved, tuple(left_out))
    return _turned(study) if options.direction == "auto" else study


class _Unscored(NamedTuple):
    """For each segment: a class's rows with no score, and what became of them."""

    rows: Array
    dropped: Array
    ranked_last: Array


def _unscored(tallied: Counts, options: InputOptions) -> Iterator[_Unscored]:
    tally, scores = tallied.tally, len(tallied.contents.scores)
    absent = absent_ids(tallied.contents, tallied.groups, options)
    for side, absentees, total, name in (
        (tally.positives, absent.positives, options.total_positives, "positives"),
        (tally.negatives, absent.negatives, options.total_negatives, "negatives"),
    ):
        rows = np.tile(absentees, scores) + side.unscored_rows
        if total is not None:
            if len(tally) > scores:
                raise DataError(
                    f"--total-{name} is for the whole table, and these tallies have groups."
                )
            rows += unlisted(total, side.scored + rows, name)
        ranks_last = options.missing == "worst" or total is not None
        amounts = side.unscored if tally.weighted else rows
        yield _Unscored(rows, rows * (not ranks_last), amounts * ranks_last)


def _notify_dropped(scores: list[str], dropped: Array) -> list[str]:
    by_score = dropped.reshape(len(scores), -1).sum(axis=1).tolist()
    reasons = [f"{counted(n, 'row')} with no {score}" for score, n in zip(scores, by_score) if n]
    if reasons:
        notify(f"left out as missing: {listed(reasons)}.")
    return reasons


def _turned(study: Study) -> Study:
    pooled = study.pooled(np.arange(len(study.scores))).scored_only()
    backwards = AUC.total(list(pooled.map(AUC.measure))) < 0.5
    lower = pooled.lower | backwards
    return replace(study, curves=replace(study.curves, lower=lower.repeat(study.group_count)))


def refuse_backwards(study: Study, auc: Array) -> None:
    """A threshold on a score that points the wrong way would look like a finding."""
    if study.options.direction is not None:
        return
    curves, by_score = study.curves, (len(study.scores), -1)
    leaning = np.nan_to_num(auc - 0.5) * curves.positives * curves.negatives
    suspects = np.flatnonzero(
        (leaning.reshape(by_score).sum(axis=1) < 0) & ~study.tallied.contents.lower
    )
    if not len(suspects):
        return
    pooled, spread = auc_with_spread(study.pooled(suspects))
    low, high = envelope_interval(pooled, spread, 0.95)
    if len(backwards := np.flatnonzero(high < 0.5)):
        first = backwards[0]
        name, more = study.scores[suspects[first]], len(backwards) - 1
        others = f" The same goes for {counted(more, 'other score')}." if more else ""
        raise DataError(
            f'"{name}" points the wrong way: its AUC is {pooled[first]:.3f} '
            f"(95% interval {low[first]:.3f} to {high[first]:.3f}).{others}\n"
            "If low scores are positive, add --direction lower (or --lower COL, or --direction "
            "auto); if the classes are swapped, name the other with --positive."
        )
