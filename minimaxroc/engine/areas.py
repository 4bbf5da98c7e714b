"""Areas under the ROC and precision-recall curves, and measures of early retrieval.

Each is a sum over a curve's steps: a function gives each piece's share, and shares add up.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array
from minimaxroc.settings import MAX_TOTAL


@dataclass(frozen=True)
class Area:
    """`finish` turns a curve's summed shares and its class totals into the area."""

    share: Callable[[Cuts], Array]
    finish: Callable[[Array, Array, Array], Array]

    def of(self, whole_curves: Cuts) -> Array:
        return self.total([self.measure(whole_curves)])

    def measure(self, cuts: Cuts) -> Array:
        return np.stack([cuts.segments, self.share(cuts), cuts.positives, cuts.negatives])

    def total(self, measured: Sequence[Array]) -> Array:
        segments, shares, positives, negatives = np.concatenate(measured, axis=1)
        first = run_starts(segments)
        positives, negatives = positives[first], negatives[first]
        area = self.finish(np.add.reduceat(shares, first), positives, negatives)
        return np.where((positives > 0) & (negatives > 0), area, np.nan)


def _twice_concordant(cuts: Cuts) -> Array:
    # Whole numbers, so the sum is exact while it is under 2**53.
    return cuts.sums(cuts.tp_steps.twice_midway * cuts.fp_steps.gain)


def _precision_steps(cuts: Cuts) -> Array:
    shares = cuts.tp_steps.reached + cuts.fp_steps.reached
    shares += 1e-300  # Where nothing is called, nothing is gained either.
    np.divide(cuts.tp_steps.reached, shares, out=shares)
    shares *= cuts.tp_steps.gain
    return cuts.sums(shares)


def _precision_integral(cuts: Cuts) -> Array:
    """Precision integrated exactly along each straight step of the ROC curve."""
    gain = cuts.tp_gain + cuts.fp_gain
    called = cuts.tp + cuts.fp - gain
    slope = cuts.tp_gain / np.where(gain > 0, gain, 1)
    growth = np.log1p(gain / np.where(called > 0, called, np.inf))
    return cuts.sums(slope * (cuts.tp_gain + (cuts.tp - cuts.tp_gain - slope * called) * growth))


def _between(cuts: Cuts, x: Array, y: Array, low: Array | float, high: Array | float) -> Array:
    """The area under y, joined by straight lines, for x from low to high."""
    width = cuts.gains(x)
    left, right = np.clip(x - width, low, high), np.clip(x, low, high)
    slope = cuts.gains(y) / np.where(width > 0, width, np.inf)
    return cuts.sums((right - left) * (y - slope * (x - (left + right) / 2)))


def _as_summed(shares: Array, positives: Array, negatives: Array) -> Array:
    return shares


def _per_positive(shares: Array, positives: Array, negatives: Array) -> Array:
    return ratio(shares, positives)


AUC = Area(_twice_concordant, lambda shares, p, n: ratio(shares, 2 * p * n))
AVERAGE_PRECISION = Area(_precision_steps, _per_positive)
INTERPOLATED_PR_AUC = Area(_precision_integral, _per_positive)


def partial_auc(low: float, high: float, *, over_tpr: bool) -> Area:
    def share(cuts: Cuts) -> Array:
        x, y = (cuts.tpr, 1 - cuts.fpr) if over_tpr else (cuts.fpr, cuts.tpr)
        return _between(cuts, x, y, low, high)

    return Area(share, _as_summed)


def mcclish(area: Array, low: float, high: float, *, over_tpr: bool) -> Array:
    """A partial AUC rescaled so that chance is 0.5 and a perfect score 1."""
    middle = (low + high) / 2
    chance = (high - low) * (1 - middle if over_tpr else middle)
    return np.asarray((1 + (area - chance) / (high - low - chance)) / 2)


def roc_n(false_positives: float) -> Area:
    """The mean sensitivity up to the nth false positive."""
    return Area(
        lambda cuts: _between(cuts, cuts.fp, cuts.tp, 0, false_positives),
        lambda shares, p, n: ratio(shares, p * np.minimum(n, false_positives)),
    )


def _found_by_rank(cumulative_weight: Callable[[Array], Array], cuts: Cuts) -> Array:
    """Positives weighted by their place in the list. Tied rows share their places evenly."""
    called = cuts.tp + cuts.fp
    gain = cuts.gains(called)
    depth = ratio(called, cuts.spread(cuts.positives + cuts.negatives))
    return cuts.sums(
        cuts.tp_gain / np.where(gain > 0, gain, 1) * cuts.gains(cumulative_weight(depth))
    )


def bedroc(alpha: float) -> Area:
    def cumulative_weight(depth: Array) -> Array:
        return np.asarray(-np.expm1(-alpha * depth))

    def finish(shares: Array, positives: Array, negatives: Array) -> Array:
        share = ratio(positives, positives + negatives)
        best = cumulative_weight(share)
        worst = best * np.exp(-alpha * (1 - share))
        return np.clip(ratio(shares - worst, best - worst), 0, 1)

    return Area(partial(_found_by_rank, cumulative_weight), finish)


def enrichment_factor(fraction: float) -> Area:
    """The share of positives in the top fraction of the list, over their share in all of it."""
    return Area(
        partial(_found_by_rank, lambda depth: np.minimum(depth, fraction)),
        lambda shares, p, n: ratio(shares * (p + n), fraction * p),
    )


class AreaKind(NamedTuple):
    """A measure that --metric can name. Its parameter, if it has one, lies within `limits`."""

    build: Callable[[float], Area]
    column: Callable[[float], str] | None = None
    limits: tuple[float, float] | None = None
    default: float | None = None
    highest: float = 1


AREAS = {
    "auc": AreaKind(lambda _: AUC),
    "average_precision": AreaKind(lambda _: AVERAGE_PRECISION),
    "interpolated_pr_auc": AreaKind(lambda _: INTERPOLATED_PR_AUC),
    "roc": AreaKind(roc_n, "roc{:.0f}".format, (1, MAX_TOTAL)),
    "bedroc": AreaKind(bedroc, "bedroc_{:g}".format, (0.01, 10_000), 20),
    "enrichment": AreaKind(
        enrichment_factor, lambda x: f"enrichment_factor_{100 * x:g}pct", (1e-9, 1), 0.01, np.inf
    ),
}
