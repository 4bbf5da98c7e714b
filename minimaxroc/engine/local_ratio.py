"""The likelihood ratio in a window around each of a curve's scores, and in its resamples."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from minimaxroc.engine.resampling import RandomKey, Sample, bootstrap
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

WINDOW_ROWS = 100
WINDOW_SHARE = 0.03
MOST_CENTRES = 1000


def scored_keys(sample: Sample) -> Array:
    """The distinct keys. The cut of key i is i + 1."""
    keys = sample.curve.key[1:]
    return np.asarray(keys[~np.isnan(keys)])


@dataclass(frozen=True)
class Windows:
    """The window around a key in `centres` has the rows between two cuts, `starts` and `ends`."""

    centres: Array
    starts: Array
    ends: Array

    @classmethod
    def of(cls, sample: Sample, population: Array | None) -> Windows | None:
        """`population` has sorted keys. None if too few rows, or distinct keys, are finite."""
        keys, curve = scored_keys(sample), sample.curve
        finite, amounts = keys[np.isfinite(keys)], (curve.tp + curve.fp)[: len(keys) + 1]
        rows = amounts
        if sample.subjects:
            # A hundred rows from three people would not smooth anything.
            shares = (curve.tpr, curve.fpr)
            rows = np.dot(sample.subjects, shares)[: len(keys) + 1].round(6)
        elif curve.weighted:
            rows = np.add(*(ranking.reached for ranking in sample.rankings))[: len(keys) + 1]
        if len(finite) < 2 or rows[-1] < WINDOW_ROWS:
            return None
        # An infinite score has no neighbours, so it joins the most extreme finite one.
        first, last = finite[0], finite[-1]
        keys = centres = keys.clip(first, last)
        if len(keys) > MOST_CENTRES:
            centres = keys[rows.searchsorted(np.linspace(rows[1], rows[-1], MOST_CENTRES)) - 1]
        centres = np.unique(centres)

        def within(ordered: Array, half: Array) -> tuple[Array, Array]:
            return ordered.searchsorted(centres - half), ordered.searchsorted(
                centres + half, "right"
            )

        def holds_enough(half: Array) -> Array:
            inside = np.minimum(half, centres - first) + np.minimum(half, last - centres)
            inside = np.where(half > 0, inside / half / 2, 1)
            starts, ends = within(keys, half)
            if population is None:
                share = (amounts[ends] - amounts[starts]) / amounts[-1]
            else:
                share = np.diff(within(population, half), axis=0)[0] / len(population)
            has_rows = rows[ends] - rows[starts] >= WINDOW_ROWS * inside
            return np.asarray(has_rows & (share >= WINDOW_SHARE * inside))

        with np.errstate(over="ignore", invalid="ignore"):
            half = _least(holds_enough, np.full(len(centres), last - first))
            # Rounded scores that are equally far in decimals may not be so in doubles.
            return cls(centres, *within(keys, half * (1 + 1e-9)))


def _least(holds: Callable[[Array], Array], most: Array) -> Array:
    """Halves on the doubles' bits, which rise with them, so it is exact at any scale."""
    low, high = np.zeros(len(most), np.int64), most.view(np.int64)
    while (low < high).any():
        middle = low + (high - low) // 2
        held = holds(middle.view(np.float64))
        low, high = np.where(held, low, middle + 1), np.where(held, middle, high)
    return high.view(np.float64)


def ratios_between(sample: Sample, tp: Array, fp: Array, starts: Array, ends: Array) -> Array:
    """Of running counts, over the classes' sizes in the data. An empty stretch has NaN."""
    positives, negatives = (c.take(ends, axis=-1) - c.take(starts, axis=-1) for c in (tp, fp))
    with np.errstate(divide="ignore", invalid="ignore"):
        odds = positives / negatives
    return np.asarray(odds * (sample.curve.negatives[0] / sample.curve.positives[0]))


@dataclass(frozen=True)
class Resampler:
    sample: Sample
    replicates: int
    random_key: RandomKey
    workers: Workers

    def ratios[Outcome](
        self, starts: Array, ends: Array, statistic: Callable[[Array], Outcome]
    ) -> list[Outcome]:
        """The statistic of each batch of unstratified replicates, given its stretches' ratios."""
        cuts = np.unique(np.concatenate([[0, len(self.sample.curve) - 1], starts, ends]))
        coarse, places = self.sample.only_at(cuts), cuts.searchsorted([starts, ends])

        def of_draw(drawn: list[Array]) -> Outcome:
            tp, fp = coarse.running(np.hsplit(drawn[0], coarse.strata_ends[:-1]))
            return statistic(ratios_between(self.sample, tp, fp, *places))

        pooled = coarse.unstratified()
        return bootstrap(pooled, of_draw, self.replicates, self.random_key, self.workers)
