"""The test and the interval of the difference between two areas."""

from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.inference import (
    FEW_ERRORS,
    quantile,
    two_sided_p,
    unseen_share,
)
from minimaxroc.results import Array

ROUNDING = 1e-14
# In a smaller class, a variance is too unsure for a z test.
TINY_CLASS = 10


class Difference(NamedTuple):
    estimate: Array
    low: Array
    high: Array
    statistic: Array
    p_value: Array


def judge_difference(
    difference: Array,
    variance: Array,
    freedom: Array | None,
    unseen: Array | float,
    confidence: float,
) -> Difference:
    """A z test, or with degrees of freedom a t test. No margin is under `unseen`, except that
    the interval excludes zero just when the test does."""
    # Rounding must not turn two curves that agree on every row into a finding.
    constant = variance < ROUNDING**2
    same = constant & (abs(difference) < ROUNDING)
    difference = np.where(same, 0, difference)
    error = np.where(constant, np.nan, np.sqrt(variance))
    statistic = np.where(same, 0, ratio(difference, error))
    margin = np.where(same, 0, quantile(confidence, freedom) * error)
    wider = np.maximum(margin, unseen)
    low = difference - np.where(difference > margin, margin, wider)
    high = difference + np.where(difference < -margin, margin, wider)
    return Difference(difference, low, high, statistic, two_sided_p(statistic, freedom))


def held_to_level(
    plain: Difference, variance: Array, unseen: Array, rows: Array, confidence: float
) -> Difference:
    """The test again, where a class of so few `rows` can make the variance look too small.

    A tiny class gets a t test. And p is at least the chance that the class missed a share large
    enough to explain the difference, given the gap that its `unseen` share makes.
    """
    freedom, size = np.where(rows < TINY_CLASS, rows - 1, np.inf), abs(plain.estimate)
    share = ratio(unseen_share(rows, confidence) * size, unseen)
    missed = np.where(unseen > 0, (1 - np.clip(share, 0, 1)) ** rows, 0)
    p_value = np.maximum(plain.p_value, np.fmax(two_sided_p(plain.statistic, freedom), missed))
    # The interval still excludes zero just when the test does.
    margin = np.fmax(quantile(confidence, freedom) * np.sqrt(variance), unseen)
    low = np.where(plain.low > 0, np.minimum(plain.low, plain.estimate - margin), plain.low)
    high = np.where(plain.high < 0, np.maximum(plain.high, plain.estimate + margin), plain.high)
    return plain._replace(low=low, high=high, p_value=p_value)


def unseen_auc_gap(first: Array, second: Array, rows: Array | float, confidence: float) -> Array:
    """How far apart an unseen share of a class of `rows` could move two AUCs. Where enough rows
    are misranked, the variance allows for that, and this is zero."""
    reach = np.maximum(np.minimum(first, second), 1 - np.maximum(first, second))
    return np.where((1 - reach) * rows < FEW_ERRORS, reach * unseen_share(rows, confidence), 0)


def closing_auc_gap(first: Array, second: Array, rows: Array | float, confidence: float) -> Array:
    """How far together it could move them, where there is such a gap."""
    reach = np.maximum(np.maximum(first, second), 1 - np.minimum(first, second))
    is_doubtful = unseen_auc_gap(first, second, rows, confidence) > 0
    return np.where(is_doubtful, reach * unseen_share(rows, confidence), 0)


def unseen_area_gap(first_leads: Array, first: Array, second: Array) -> Array:
    """The same for any area, given a row for each pair with each side's fall and rise."""
    (fall, _), (_, rise) = np.where(first_leads, [second.T, first.T], [first.T, second.T])
    return np.asarray(np.maximum(fall, rise))


def small_sample(variance: Array, rows: Array | float) -> tuple[Array, Array]:
    """A bootstrap variance without its bias, and degrees of freedom, from the smallest class."""
    freedom = np.where(rows > 1 + 1e-9, rows - np.ones_like(variance), np.nan)
    return variance * rows / freedom, freedom
