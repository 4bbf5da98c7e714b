"""The uncertainty of an AUC: DeLong's variance, its intervals, and the Mann-Whitney test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.arrays import ratio, run_starts
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.inference import normal_quantile, two_sided_p
from minimaxroc.results import Array


@dataclass(frozen=True)
class Spread:
    """Sizes are Kish's effective ones, which for unweighted rows are the counts."""

    variance: Array
    positives: Array
    negatives: Array
    rank_variance: Array


def placements(cuts: Cuts) -> tuple[Array, Array]:
    """For a positive at each cut, the share of negatives that it beats; for a negative, the share
    of positives that beat it. Ties count a half."""
    beaten = 1 - ratio(cuts.fp - cuts.fp_gain / 2, cuts.spread(cuts.negatives))
    return beaten, ratio(cuts.tp - cuts.tp_gain / 2, cuts.spread(cuts.positives))


def measure_spread(cuts: Cuts) -> Array:
    """Each piece's moments about its own mean, which can be pooled without cancellation."""
    moments = [cuts.segments, cuts.positives, cuts.negatives]
    sides = (cuts.tp_squares, cuts.tp_gain), (cuts.fp_squares, cuts.fp_gain)
    for placement, (squares, gain) in zip(placements(cuts), sides):
        weights = gain if squares is None else squares
        total = cuts.sums(weights)
        mean = cuts.sums(weights * placement) / np.where(total > 0, total, 1)
        placement -= cuts.spread(mean)
        moments += [total, mean, cuts.sums(weights * placement * placement)]
    everyone = cuts.spread(cuts.positives + cuts.negatives)
    tied = cuts.tp_gain + cuts.fp_gain
    midrank = ratio(cuts.tp + cuts.fp - tied / 2, everyone) - 0.5
    return np.stack([*moments, cuts.sums(tied * midrank * midrank)])


def total_spread(measured: Sequence[Array], auc: Array) -> Spread:
    segments, positives, negatives, *moments, ranks = np.concatenate(measured, axis=1)
    first = run_starts(segments)
    auc = np.repeat(auc, np.diff(first, append=len(segments)))
    variances, sizes = [], []
    for total, (weight, mean, squares) in (positives, moments[:3]), (negatives, moments[3:]):
        scatter = np.add.reduceat(squares + weight * (mean - auc) ** 2, first)
        variance, size = class_variance(scatter, total[first], np.add.reduceat(weight, first))
        variances.append(variance)
        sizes.append(size)
    variance = variances[0] + variances[1]
    rank_variance = ratio(np.add.reduceat(ranks, first), (positives + negatives)[first])
    return Spread(variance, sizes[0], sizes[1], rank_variance)


def auc_with_spread(curves: Curves) -> tuple[Array, Spread]:
    areas, spreads = curves.scan(AUC.measure, measure_spread)
    auc = AUC.total(areas)
    return auc, total_spread(spreads, auc)


def class_variance(scatter: Array, total: Array, squares: Array) -> tuple[Array, Array]:
    """One class's part in DeLong's variance, and its effective size."""
    size = total * ratio(total, squares)
    freedom = np.where(size > 1 + 1e-9, size - 1, np.nan)
    return ratio(scatter * size, total * total * freedom), size


def delong_interval(auc: Array, spread: Spread, confidence: float) -> tuple[Array, Array]:
    margin = normal_quantile(confidence) * np.sqrt(spread.variance)
    return np.clip(auc - margin, 0, 1), np.clip(auc + margin, 0, 1)


def envelope_interval(auc: Array, spread: Spread, confidence: float) -> tuple[Array, Array]:
    """The outer limits of DeLong's interval on the logit scale, and of Newcombe's."""
    low, high = newcombe_interval(auc, spread.positives, spread.negatives, confidence)
    usable = (spread.variance > 0) & (auc > 0) & (auc < 1)
    inner = np.where(usable, auc, np.nan)
    margin = normal_quantile(confidence) * np.sqrt(spread.variance) / (inner * (1 - inner))
    odds_factor = np.exp(np.minimum(margin, 700))
    logit_low = inner / (inner + (1 - inner) * odds_factor)
    logit_high = inner / (inner + (1 - inner) / odds_factor)
    return np.fmin(low, logit_low), np.fmax(high, logit_high)


def newcombe_interval(
    auc: Array, positives: Array, negatives: Array, confidence: float
) -> tuple[Array, Array]:
    """Newcombe's method 5: the two roots of (auc - t)^2 = z^2 variance(t), by bisection."""
    scale = ratio(normal_quantile(confidence) ** 2, positives * negatives)
    others = (positives + negatives) / 2 - 1
    inside = np.stack([auc, auc])
    outside = np.stack([np.zeros_like(auc), np.ones_like(auc)])
    for _ in range(54):
        t = (inside + outside) / 2
        allowed = scale * t * (1 - t) * (1 + others * ((1 - t) / (2 - t) + t / (1 + t)))
        covered = (auc - t) ** 2 <= allowed
        inside, outside = np.where(covered, t, inside), np.where(covered, outside, t)
    return inside[0], inside[1]


def mann_whitney_p(auc: Array, spread: Spread) -> Array:
    """Two-sided, by the normal approximation with tie and continuity corrections."""
    pairs, everyone = spread.positives * spread.negatives, spread.positives + spread.negatives
    # The variance of the midranks holds the tie correction, with nothing to cancel.
    variance = ratio(spread.rank_variance * everyone**2, (everyone - 1) * pairs)
    distance = np.maximum(np.abs(auc - 0.5) - ratio(0.5, pairs), 0)
    return two_sided_p(np.where(distance == 0, 0, ratio(distance, np.sqrt(variance))))
