"""The exact Mann-Whitney test, for a small class against a large one among heavy ties.

There the normal curve fails: if one of two cases has the only read, it gives p = 1e-7.
"""

import math

import numpy as np

from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.delong import Spread
from minimaxroc.results import Array

MOST_RANKS = 400
MOST_EXPECTED = 15


def needs_exact(p_values: Array, spread: Spread) -> Array:
    """Where the small class has few rows outside the largest tie, and the test may reject."""
    small, large = np.sort([spread.positives, spread.negatives], axis=0)
    untied = 12 * spread.rank_variance
    is_skewed = (untied < 0.9) & (small * untied < MOST_EXPECTED) & (large >= 2 * small)
    return np.asarray(is_skewed & (p_values < 0.1))


def exact_p(curve: Cuts) -> float:
    """Two-sided, over every way to deal the labels. Beyond 200 rows, ranks are rounded."""
    own = min(curve.tp_gain, curve.fp_gain, key=np.sum)[1:]
    sizes, drawn = (curve.tp_gain + curve.fp_gain)[1:], int(own.sum())
    total, twice_ranks = int(sizes.sum()), 2 * np.cumsum(sizes) - sizes
    ranks = np.rint(twice_ranks * min(MOST_RANKS / (2 * total), 1)).astype(np.int64)
    observed, expected = int(ranks @ own), drawn * (ranks @ sizes) / total
    sizes = np.bincount(ranks, sizes).astype(np.int64)
    tie = int(sizes.argmax())
    most = min(drawn, total - int(sizes[tie]), 4 * MOST_EXPECTED)
    # By how many rows are taken from outside the largest tie, and the sum of their ranks.
    ways = np.zeros((most + 1, most * len(sizes) + 1))
    ways[0, 0] = 1
    for rank in np.setdiff1d(np.flatnonzero(sizes), [tie]).tolist():
        before = ways.copy()
        for taken in range(1, min(most, sizes[rank]) + 1):
            moved = before[:-taken, : ways.shape[1] - taken * rank]
            weight = math.comb(int(sizes[rank]), taken) * (drawn / total) ** taken
            ways[taken:, taken * rank :] += moved * weight
    # The rest are drawn from the tie. Only the ratios of these weights matter.
    inside = drawn - np.arange(most + 1)
    steps = inside[:-1] / np.maximum(sizes[tie] - inside[:-1] + 1, 1) * (total / drawn)
    ways *= (np.append(1, np.cumprod(steps)) * (inside <= sizes[tie]))[:, None]
    distances = abs(np.arange(ways.shape[1]) + (inside * tie)[:, None] - expected)
    return float(ways[distances >= abs(observed - expected) - 1e-9].sum() / ways.sum())
