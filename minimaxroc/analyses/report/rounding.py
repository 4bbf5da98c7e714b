"""A threshold in the fewest digits that give the same calls."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_UP, Context, Decimal

from minimaxroc.results import Array


def rounded(threshold: float, rule: str, classes: Sequence[Array]) -> float:
    """`classes` hold the scores, each in rising order."""
    if not math.isfinite(threshold):
        return threshold
    bisect = bisect_left if rule in (">=", "<") else bisect_right

    def places(cut: float) -> list[int]:
        return [bisect(scores, cut, key=float) for scores in classes]

    own = places(threshold)
    for digits in range(1, 17):
        for rounding in ROUND_HALF_EVEN, ROUND_DOWN, ROUND_UP:
            short = float(Context(digits, rounding).plus(Decimal(repr(threshold))))
            if math.isfinite(short) and places(short) == own:
                return short
    return threshold
