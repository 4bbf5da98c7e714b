"""The uncertainty of an AUC: DeLong's variance, its intervals, and the Mann-Whitney test."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.arrays import ratio, run_starts, starts_of
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import BLOCK_CUTS, Cuts, Steps, accumulate
from minimaxroc.engine.inference import normal_quantile, quantile, two_sided_p
from minimaxroc.results import Array

# A difference this small beside its terms is their rounding.
CANCELLED = 1e-14


@dataclass(frozen=True)
class Spread:
    """What an AUC's uncertainty rests on.

    Sizes are effective ones, which for independent, unweighted rows are the counts. `freedom` is
    finite where the variance is from subjects.
    """

    variance: Array
    positives: Array
    negatives: Array
    rank_variance: Array
    freedom: Array | None = None


def placements(cuts: Cuts) -> tuple[Array, Array]:
    """For a positive at each cut, the share of negatives that it beats; for a negative, the share
    of positives that beat it. Ties count a half."""
    beaten = 1 - ratio(cuts.fp_steps.twice_midway, cuts.spread(2 * cuts.negatives))
    return beaten, ratio(cuts.tp_steps.twice_midway, cuts.spread(2 * cuts.positives))


def row_deviations(
    ordered: Array, positive: Array, counts: Array | None, sizes: Array
) -> tuple[Array, Array]:
    """Each curve's AUC, and how far each row's placement is from it.

    The rows are sorted by key within each curve, NaN last.
    """
    # Weights that are summed in pieces would not end on their total exactly.
    is_exact = counts is None or counts.dtype.kind != "f"
    if is_exact and len(sizes) == 1 and len(ordered) > BLOCK_CUTS:
        return _long_row_deviations(ordered, positive, counts)
    cuts = accumulate(ordered, positive, counts, sizes)
    auc = AUC.of(cuts)
    return auc, _row_placements(cuts, ordered, positive, sizes) - auc.repeat(sizes)


def _long_row_deviations(
    ordered: Array, positive: Array, counts: Array | None
) -> tuple[Array, Array]:
    """One curve, in pieces that fit the cache and split no tie."""
    starts = np.unique(ordered.searchsorted(ordered[::BLOCK_CUTS]))
    pieces = [slice(*ends) for ends in pairwise([*starts.tolist(), len(ordered)])]
    classes = (own if counts is None else own * counts for own in (positive, ~positive))
    tp, fp = (np.cumsum([0, *(own[piece].sum() for piece in pieces)]) for own in classes)
    areas, placed = [], np.empty(len(ordered))
    for index, piece in enumerate(pieces):
        rows, sizes = (ordered[piece], positive[piece]), np.array([piece.stop - piece.start])
        cuts = accumulate(*rows, None if counts is None else counts[piece], sizes)
        cuts = replace(
            cuts,
            tp=cuts.tp + tp[index],
            fp=cuts.fp + fp[index],
            positives=tp[-1:],
            negatives=fp[-1:],
        )
        areas.append(AUC.measure(cuts))
        placed[piece] = _row_placements(cuts, *rows, sizes)
    auc = AUC.total(areas)
    return auc, np.subtract(placed, auc, out=placed)


def _row_placements(cuts: Cuts, ordered: Array, positive: Array, sizes: Array) -> Array:
    advances = np.ones(len(ordered), np.int64)
    advances[1:] = (ordered[1:] != ordered[:-1]) & ~np.isnan(ordered[:-1])
    # Each curve also has an opening cut, which no row reaches.
    filled = np.flatnonzero(sizes)
    advances[starts_of(sizes)[filled]] = 1 + np.diff(filled, prepend=0)
    cut = np.cumsum(advances, out=advances)
    of_positive, of_negative = placements(cuts)
    return np.where(positive, of_positive.take(cut), of_negative.take(cut))


def measure_spread(cuts: Cuts) -> Array:
    """For each class in each piece: the weight, mean and scatter of its placements."""
    tp, fp = cuts.tp_steps, cuts.fp_steps
    weight, ahead, scatter = _moments(cuts, tp, cuts.tp_squares, fp, cuts.negatives)
    of_positives = weight, 1 - ahead, scatter
    of_negatives = _moments(cuts, fp, cuts.fp_squares, tp, cuts.positives)
    pieces = cuts.segments, cuts.positives, cuts.negatives
    return np.stack([*pieces, *of_positives, *of_negatives, _rank_scatter(cuts)])


def _moments(
    cuts: Cuts, own: Steps, squares: Array | None, other: Steps, others: Array
) -> tuple[Array, Array, Array]:
    """Over one class's rows: the weight, mean and scatter of the other's share that is ahead."""
    if squares is None:
        weight, each = own.reached[cuts.lasts] - own.reached[cuts.starts], own.gain
    else:
        weight, each = cuts.sums(squares), squares
    terms = each * other.twice_midway
    first = cuts.sums(terms)
    terms *= other.twice_midway
    second = cuts.sums(terms)
    mean = first / np.where(weight > 0, weight, 1)
    scatter = second - mean * first
    scatter = np.where(scatter > CANCELLED * second, scatter, 0)
    return weight, ratio(mean, 2 * others), ratio(scatter, (2.0 * others) ** 2)


def _rank_scatter(cuts: Cuts) -> Array:
    # Summed, tied x before x after is (N^3 - the sum of tied^3) / 3, with nothing to cancel.
    tp, fp = cuts.tp_steps, cuts.fp_steps
    if cuts.is_untied:
        before, after = (tp.reached[at] + fp.reached[at] for at in (cuts.starts, cuts.lasts))
        rows = after - before
        total = rows * before * after + (rows**3 - rows) / 3
    else:
        called, terms = tp.reached + fp.reached, tp.gain + fp.gain
        terms *= called
        terms[1:] *= called[:-1]
        total = cuts.sums(terms)
    return ratio(total, (2.0 * (cuts.positives + cuts.negatives)) ** 2)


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
    areas, spreads = curves.scan(AUC.measure, measure_spread, for_areas=True)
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
    margin = quantile(confidence, spread.freedom) * np.sqrt(spread.variance) / (inner * (1 - inner))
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
    inside, step = np.stack([auc, auc]), np.stack([-auc, 1 - auc])
    for _ in range(54):
        step /= 2
        t = inside + step
        rest = 1 - t
        allowed = scale * t * rest * (1 + others * (rest / (1 + rest) + t / (1 + t)))
        inside += step * ((auc - t) ** 2 <= allowed)
    return inside[0], inside[1]


def mann_whitney_p(auc: Array, spread: Spread) -> Array:
    """Two-sided, by the normal approximation with tie and continuity corrections."""
    pairs, everyone = spread.positives * spread.negatives, spread.positives + spread.negatives
    # The variance of the midranks holds the tie correction, with nothing to cancel.
    variance = ratio(spread.rank_variance * everyone**2, (everyone - 1) * pairs)
    distance = np.maximum(np.abs(auc - 0.5) - ratio(0.5, pairs), 0)
    return two_sided_p(np.where(distance == 0, 0, ratio(distance, np.sqrt(variance))))
