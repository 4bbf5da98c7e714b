"""A threshold in the fewest digits that give the same calls."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from decimal import ROUND_DOWN, ROUND_HALF_EVEN, ROUND_UP, Context, Decimal

from minimaxroc.engine.curves import Curves
from minimaxroc.results import Array

# A frozen cut was not chosen on this table, whose gaps may be far wider than those that set it.
FROZEN_DIGITS = 4


def class_scores(curves: Curves, segment: int) -> list[Array]:
    return [side.scores[side.starts[segment] : side.ends[segment]] for side in curves.tally.sides]


def rounded(
    threshold: float,
    rule: str,
    classes: Sequence[Array],
    *,
    frozen: bool = False,
    limit: Callable[[str, float], float] = lambda rule, threshold: threshold,
) -> float:
    """`classes` hold the scores, each in rising order.

    `limit` is what a typed threshold is compared as, which differs for single-precision scores.
    """
    if not math.isfinite(threshold):
        return threshold
    bisect = bisect_left if rule in (">=", "<") else bisect_right

    def places(cut: float) -> list[int]:
        return [bisect(scores, limit(rule, cut), key=float) for scores in classes]

    own = places(threshold)
    for digits in range(FROZEN_DIGITS if frozen else 1, 17):
        for rounding in ROUND_HALF_EVEN, ROUND_DOWN, ROUND_UP:
            short = float(Context(digits, rounding).plus(Decimal(repr(threshold))))
            if math.isfinite(short) and places(short) == own:
                return short
    return threshold
