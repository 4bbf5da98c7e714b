"""The exact bootstrap of the minimax cut, in O(log n) a replicate and without resampling rows.

se - sp rises along the cuts, so each replicate is a few bisections. A resample's count at a probe
is binomial, given its counts at the nearest cuts already drawn; no other counts are ever needed.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array


class _Points(NamedTuple):
    """A cut of each replicate, and that replicate's counts there."""

    cut: Array
    tp: Array
    fp: Array


class _Resamples:
    def __init__(self, curve: Cuts, replicates: int, random: np.random.Generator) -> None:
        self._curve, self._random = curve, random
        ends = np.array([[0, 0, 0], [len(curve) - 1, curve.tp[-1], curve.fp[-1]]])
        self._drawn = [np.repeat(end[:, None], replicates, axis=1) for end in ends]

    def bracket(self, reached: Callable[[_Points], Array]) -> tuple[_Points, _Points]:
        """The last cut short of a rising test, and the next. The curve's ends bound both."""
        low, high = self._drawn[0], self._drawn[1]
        for known in self._drawn[2:]:
            low, high = self._narrowed(low, high, known, reached)
        while (high[0] - low[0] > 1).any():
            middle = (low[0] + high[0]) // 2
            probe = [middle]
            for side, observed in (1, self._curve.tp), (2, self._curve.fp):
                span = observed[high[0]] - observed[low[0]]
                share = ratio(observed[middle] - observed[low[0]], np.maximum(span, 1))
                probe.append(low[side] + self._random.binomial(high[side] - low[side], share))
            self._drawn.append(np.stack(probe))
            low, high = self._narrowed(low, high, self._drawn[-1], reached)
        return _Points(*low), _Points(*high)

    @staticmethod
    def _narrowed(
        low: Array, high: Array, known: Array, reached: Callable[[_Points], Array]
    ) -> tuple[Array, Array]:
        inside, there = (known[0] > low[0]) & (known[0] < high[0]), reached(_Points(*known))
        return np.where(inside & ~there, known, low), np.where(inside & there, known, high)

    def strictest_like(self, points: _Points) -> _Points:
        """The first cut with as many true positives."""
        before, first = self.bracket(lambda at: at.tp >= points.tp)
        return _Points(*np.where(points.tp == 0, before, first))


def minimax_replicates(
    curve: Cuts, replicates: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Each replicate's minimax key, and the key of its next cut (NaN if there is none)."""
    positives, negatives = curve.positives[0], curve.negatives[0]
    resamples = _Resamples(curve, replicates, random)
    short, crossed = resamples.bracket(
        lambda at: at.tp * float(negatives) >= (negatives - at.fp) * float(positives)
    )
    # Either side of the crossing the worst case is flat for a while, and the tie rule wants the
    # best corner of each stretch. Unscored rows are never called.
    strict = resamples.strictest_like(short)
    scored = len(curve) - int(np.isnan(curve.key[-1]))
    level, past = resamples.bracket(lambda at: (at.fp > crossed.fp) | (at.cut >= scored))
    ends_level = (past.fp == crossed.fp) & (past.cut < scored)
    loose = resamples.strictest_like(_Points(*np.where(ends_level, past, level)))

    pairs = _Points(*np.stack([strict, loose], axis=2).reshape(3, -1))
    each = np.arange(replicates)
    totals = np.full(replicates, positives), np.full(replicates, negatives)
    chosen = Best(CRITERIA["minimax"])(
        Cuts(curve.key[pairs.cut], *pairs[1:], each, 2 * each, *totals)
    )
    called = chosen.tp + chosen.fp
    _, following = resamples.bracket(lambda at: at.tp + at.fp > called)
    return chosen.key, np.where(called < positives + negatives, curve.key[following.cut], np.nan)
