"""The features as a model sees them: filled, centred and scaled by the training rows alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import blocks_of
from minimaxroc.parallel import SERIAL, Workers
from minimaxroc.results import Array

BLOCK_CELLS = 1 << 17
TRIM_SDS, TRIM_ROUNDS = 2, 3
NO_ROWS = np.empty(0, np.int64)


@dataclass(frozen=True)
class Features:
    """`values` is columns by samples, NaN where missing. Feature i is columns starts[i] to
    starts[i + 1]: one for a number, and one for each category but the first. The first `kept`
    features are always in the model. If `trimmed`, a model sees outliers pulled in to a limit,
    except in those. A gap takes its column's median; or where `worst` is -1 its minimum, and where
    it is 1 its maximum."""

    values: Array
    starts: Array
    kept: int = 0
    trimmed: bool = False
    worst: Array | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    def columns_of(self, features: Sequence[int]) -> list[int]:
        return [c for i in features for c in range(self.starts[i], self.starts[i + 1])]

    def select(self, features: Sequence[int]) -> Features:
        starts = np.append(0, np.cumsum(np.diff(self.starts)[list(features)]))
        columns = self.columns_of(features)
        worst = None if self.worst is None else self.worst[columns]
        return replace(self, values=self.values[columns], starts=starts, worst=worst)

    def shuffled(self, donors: Array) -> Features:
        """Each sample keeps its kept features, and has the others of its donor."""
        values, kept = self.values.take(donors, axis=1), self.starts[self.kept]
        values[:kept] = self.values[:kept]
        return replace(self, values=values)


class Scaling(NamedTuple):
    """An entry for each column."""

    median: Array
    centre: Array
    scale: Array
    low: Array
    high: Array

    def take(self, columns: Sequence[int] | Array | slice) -> Scaling:
        return Scaling(*(values[columns] for values in self))

    def apply(self, values: Array) -> Array:
        if (gaps := np.isnan(values)).any():
            values = np.where(gaps, self.median[:, None], values)
        if np.isfinite(self.low).any() or np.isfinite(self.high).any():
            values = values.clip(self.low[:, None], self.high[:, None])
        scaled = values - self.centre[:, None]
        scaled /= self.scale[:, None]
        return np.asarray(scaled)


class Design:
    """The `training` rows come first, and any held-out rows after them.

    `rough` is every column in single precision, for models that can screen candidates.
    """

    def __init__(
        self,
        features: Features,
        labels: Array,
        training: Array,
        held_out: Array = NO_ROWS,
        *,
        rough: bool = False,
        workers: Workers = SERIAL,
    ) -> None:
        self.features, self.rows = features, np.concatenate([training, held_out])
        self.positive, self.held_positive = labels[training], labels[held_out]
        width = len(features.values)
        self.scaling = Scaling(*(np.full(width, v) for v in (np.nan, 0.0, 1.0, -np.inf, np.inf)))
        self.varies = np.empty(width, bool)
        self.rough = np.empty((width if rough else 0, len(self.rows)), np.float32)
        self._is_whole = np.array_equal(self.rows, np.arange(features.values.shape[1]))
        self._usual_categories = _usual_categories(features, training)
        list(workers.map(self._measure, blocks_of(width, len(self.rows), BLOCK_CELLS)))

    def _raw(self, columns: Sequence[int] | Array | slice) -> Array:
        values = self.features.values[columns]
        return values if self._is_whole else values.take(self.rows, axis=1)

    def _measure(self, columns: slice) -> None:
        values, size = self._raw(columns), len(self.positive)
        if np.isnan(values).any():
            self.scaling.median[columns] = median = self._fills(columns, values)
            values = np.where(np.isnan(values), median[:, None], values)
        if self.features.trimmed:
            low, high = _limits(values[:, :size])
            kept = max(self.features.starts[self.features.kept] - columns.start, 0)
            low[:kept], high[:kept] = -np.inf, np.inf
            self.scaling.low[columns], self.scaling.high[columns] = low, high
            values = values.clip(low[:, None], high[:, None])
        training = values[:, :size]
        span = training.max(axis=1) - training.min(axis=1)
        self.varies[columns] = varies = span > 1e-300
        self.scaling.centre[columns] = centre = training.mean(axis=1)
        # In units of the span, the squares of tiny or huge values stay in range.
        units = values - centre[:, None]
        units *= (varies / np.where(varies, span, 1))[:, None]
        spread = np.sqrt(np.einsum("ij,ij->i", units[:, :size], units[:, :size]) / size)
        self.scaling.scale[columns] = np.where(varies, spread * span, 1)
        if len(self.rough):
            with np.errstate(over="ignore"):
                self.rough[columns] = np.multiply(
                    units, 1 / np.where(varies, spread, 1)[:, None], out=units
                )

    def scaled(self, columns: Sequence[int] | Array) -> Array:
        """Columns that never vary in training are zero throughout."""
        scaled = self.scaling.take(columns).apply(self._raw(columns))
        scaled[~self.varies[columns]] = 0
        return scaled

    def full_scaling(self, columns: Sequence[int]) -> Scaling:
        """With a median for every column, as new rows may have gaps where these had none."""
        return self.scaling.take(columns)._replace(median=self._fills(columns, self._raw(columns)))

    def _fills(self, columns: Sequence[int] | slice, values: Array) -> Array:
        usual, training = self._usual_categories[columns], values[:, : len(self.positive)]
        fills = medians(training)
        if self.features.worst is not None:
            worst = self.features.worst[columns]
            least, most = np.fmin.reduce(training, axis=1), np.fmax.reduce(training, axis=1)
            fills = np.where(
                (worst == 0) | np.isnan(least), fills, np.where(worst < 0, least, most)
            )
        return np.where(np.isnan(usual), fills, usual)


def _usual_categories(features: Features, rows: Array) -> Array:
    """The columns of each categorical feature's commonest category; NaN for other features."""
    usual = np.full(len(features.values), np.nan)
    for feature in np.flatnonzero(np.diff(features.starts) > 1).tolist():
        columns = features.columns_of([feature])
        values = features.values[columns][:, rows]
        counts = np.nansum(values, axis=1)
        first = np.count_nonzero(~np.isnan(values[0])) - counts.sum()
        usual[columns] = np.arange(len(columns)) == np.argmax([first, *counts]) - 1
    return usual


def _limits(values: Array) -> tuple[Array, Array]:
    """Each row's mean and so many SDs either side, taken again once its outliers are pulled in."""
    trimmed, ends = values, (values.min(axis=1, keepdims=True), values.max(axis=1, keepdims=True))
    # A yes or no has no outliers, however rare either is.
    is_graded = ((values > ends[0]) & (values < ends[1])).any(axis=1)
    for _ in range(TRIM_ROUNDS):
        centre, spread = trimmed.mean(axis=1), trimmed.std(axis=1)
        reach = np.where(is_graded & (spread > 0), TRIM_SDS * spread, np.inf)
        trimmed = values.clip((centre - reach)[:, None], (centre + reach)[:, None])
    return centre - reach, centre + reach


def medians(values: Array) -> Array:
    """Of each row, without its NaNs; zero where there is nothing else."""
    ordered = np.sort(values, axis=1)
    present, rows = np.count_nonzero(~np.isnan(ordered), axis=1), np.arange(len(values))
    middle = ordered[rows, (present - 1) // 2] / 2 + ordered[rows, present // 2] / 2
    return np.asarray(np.where(present > 0, middle, 0.0))
