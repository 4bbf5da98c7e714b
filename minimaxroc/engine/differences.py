"""The test and the interval of the difference between two areas."""

from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.inference import (
    normal_quantile,
    student_quantile,
    two_sided_p,
    unseen_share,
)
from minimaxroc.results import Array

ROUNDING = 1e-14
# With fewer misranked rows than this, DeLong's variance is too often far too small.
FEW_ERRORS = 3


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
    quantile = (
        normal_quantile(confidence) if freedom is None else student_quantile(confidence, freedom)
    )
    margin = np.where(same, 0, quantile * error)
    wider = np.maximum(margin, unseen)
    low = difference - np.where(difference > margin, margin, wider)
    high = difference + np.where(difference < -margin, margin, wider)
    return Difference(difference, low, high, statistic, two_sided_p(statistic, freedom))


def unseen_auc_gap(first: Array, second: Array, rows: Array | float, confidence: float) -> Array:
    """How far apart an unseen share of a class of `rows` could move two AUCs. Where enough rows
    are misranked, the variance allows for that, and this is zero."""
    reach = np.maximum(np.minimum(first, second), 1 - np.maximum(first, second))
    return np.where((1 - reach) * rows < FEW_ERRORS, reach * unseen_share(rows, confidence), 0)


def unseen_area_gap(first_leads: Array, first: Array, second: Array) -> Array:
    """The same for any area, given a row for each pair with each side's fall and rise."""
    (fall, _), (_, rise) = np.where(first_leads, [second.T, first.T], [first.T, second.T])
    return np.asarray(np.maximum(fall, rise))


def small_sample(variance: Array, rows: Array | float) -> tuple[Array, Array]:
    """A bootstrap variance without its bias, and degrees of freedom, from the smallest class."""
    freedom = np.where(rows > 1 + 1e-9, rows - np.ones_like(variance), np.nan)
    return variance * rows / freedom, freedom
