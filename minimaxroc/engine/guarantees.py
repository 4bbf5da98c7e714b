"""Floors on a rate that hold on new data: the Neyman-Pearson order statistic."""

import math
from fractions import Fraction

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import Confusion, Criterion
from minimaxroc.results import Array


def rows_to_get_right(rows: Array, least: Fraction, alpha: float) -> Array:
    """The fewest whose one-sided Clopper-Pearson bound reaches the floor; rows + 1 if none does."""
    from scipy.special import betainc

    sizes, places = np.unique(rows, return_inverse=True)
    low, high = np.zeros(len(sizes)) - (least == 0), sizes + 1.0
    while (open_ := high - low > 1).any():
        middle = np.where(open_, (low + high) // 2, 1)
        # The chance of so many or more, if the true rate were only the floor.
        holds = (betainc(middle, sizes - middle + 1, float(least)) <= alpha) | (least == 0)
        low, high = np.where(open_ & ~holds, middle, low), np.where(open_ & holds, middle, high)
    return np.asarray(high[places])


def rows_needed(least: Fraction, alpha: float) -> int:
    """The smallest class in which even a perfect cut bears the floor out."""
    return math.ceil(math.log(alpha) / math.log(least)) if least else 0


def guaranteed_floor(side: int, least: Fraction, alpha: float) -> tuple[Criterion, Fraction]:
    """For `Best`. Side 0 is the sensitivity, and 1 the specificity."""

    def margin(table: Confusion) -> Array:
        rows = table.rows[side]
        return np.asarray(
            (table.se, table.sp)[side] - ratio(rows_to_get_right(rows, least, alpha), rows)
        )

    return Criterion(margin), Fraction(0)
