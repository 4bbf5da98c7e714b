"""Quantiles, p-values and intervals for rates."""

import math
from statistics import NormalDist

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.results import Array

SMALL_CLASS = 30
# With fewer misranked or miscalled rows than this, a variance is too often far too small.
FEW_ERRORS = 3


def normal_quantile(confidence: float) -> float:
    return NormalDist().inv_cdf((1 + confidence) / 2)


def quantile(confidence: float, freedom: Array | None = None) -> Array:
    """Of the normal distribution, or where degrees of freedom are finite, of Student's."""
    normal = normal_quantile(confidence)
    if freedom is None or np.isinf(freedom).all():
        return np.array(normal)
    from scipy.special import stdtrit

    student: Array = stdtrit(freedom, (1 + confidence) / 2)
    return np.where(np.isinf(freedom), normal, student)


def two_sided_p(statistic: Array, freedom: Array | None = None) -> Array:
    """From the normal distribution, or where degrees of freedom are finite, from Student's."""
    normal = np.fromiter(map(math.erfc, (np.abs(statistic) / math.sqrt(2)).tolist()), np.float64)
    if freedom is None or np.isinf(freedom).all():
        return normal
    from scipy.special import stdtr

    return np.where(np.isinf(freedom), normal, 2 * stdtr(freedom, -np.abs(statistic)))


def benjamini_hochberg(p_values: Array) -> Array:
    tested = np.flatnonzero(~np.isnan(p_values))
    largest_first = tested[np.argsort(-p_values[tested])]
    scaled = p_values[largest_first] * (len(tested) / np.arange(len(tested), 0, -1))
    q_values = np.full(len(p_values), np.nan)
    q_values[largest_first] = np.minimum.accumulate(scaled)
    return q_values


def clopper_pearson(hits: Array, misses: Array, confidence: float) -> tuple[Array, Array]:
    from scipy.special import betaincinv

    tail = (1 - confidence) / 2
    low = np.where(hits > 0, betaincinv(hits, misses + 1, tail), 0)
    high = np.where(misses > 0, betaincinv(hits + 1, misses, 1 - tail), 1)
    defined = hits + misses > 0
    return np.where(defined, low, np.nan), np.where(defined, high, np.nan)


def unseen_share(rows: Array | float, confidence: float) -> Array:
    """The largest share of a class that so many rows could miss altogether: about 3 / rows."""
    return np.asarray(-np.expm1(ratio(math.log(1 - confidence), rows)))


def rate_ratio_interval(
    hits: Array, total: Array, other_hits: Array, other_total: Array, confidence: float
) -> tuple[Array, Array]:
    """The log method, widened for small classes, where it covers too little."""
    low, high = _log_method(hits, total, other_hits, other_total, confidence)
    with np.errstate(divide="ignore", invalid="ignore"):
        rate, below, above = _log_margins(hits, total, confidence)
        other, other_below, other_above = _log_margins(other_hits, other_total, confidence)
        exact_low = np.exp(rate - other - np.hypot(below, other_above))
        exact_high = np.exp(rate - other + np.hypot(above, other_below))
    small = np.minimum(total, other_total) < SMALL_CLASS
    low, high = np.where(small, [np.fmin(low, exact_low), np.fmax(high, exact_high)], [low, high])
    return np.where(hits == 0, 0, low), np.where(other_hits == 0, np.inf, high)


def _log_method(
    hits: Array, total: Array, other_hits: Array, other_total: Array, confidence: float
) -> tuple[Array, Array]:
    """Where a cell is empty the method has no answer, so a half is added to each."""
    empty = (hits == 0) | (other_hits == 0) | ((hits == total) & (other_hits == other_total))
    a, b = hits + empty / 2, other_hits + empty / 2
    m, n = total + empty, other_total + empty
    variance = np.maximum(ratio(1, a) - ratio(1, m) + ratio(1, b) - ratio(1, n), 0)
    factor = np.exp(np.minimum(normal_quantile(confidence) * np.sqrt(variance), 700))
    estimate = ratio(a * n, b * m)
    return estimate / factor, estimate * factor


def _log_margins(hits: Array, total: Array, confidence: float) -> tuple[Array, Array, Array]:
    """A rate's logarithm, and how far below and above it Clopper-Pearson's limits lie."""
    rate, (low, high) = (
        np.log(hits / total),
        np.log(clopper_pearson(hits, total - hits, confidence)),
    )
    return rate, rate - low, high - rate


def guaranteed_rate(rate: Array, size: Array, alpha: float) -> Array:
    """A floor that holds at every cut at once (one-sided DKW), with alpha split between classes."""
    return np.asarray(np.maximum(0, rate - np.sqrt(ratio(math.log(2 / alpha), 2 * size))))
