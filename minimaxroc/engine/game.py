"""The game between the one who sets the threshold and nature, who sets the prevalence."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts
from minimaxroc.engine.criteria import CRITERIA, Confusion, Criterion
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array

Ends = tuple[Fraction, Fraction]


def measure_crossing(cuts: Cuts) -> Array:
    """The best min(se, sp) on each piece, its points joined by straight lines, up to se = sp."""
    passed = np.add.reduceat(_is_short(cuts), cuts.starts, dtype=np.int64)
    before = cuts.starts + np.maximum(passed - 1, 0)
    after = np.minimum(before + 1, cuts.lasts)
    tp, tn = cuts.tp[before] * 1.0, cuts.negatives - cuts.fp[before] * 1.0
    rise, run = cuts.tp[after] - tp, cuts.fp[after] - cuts.fp[before] * 1.0
    crossing = ratio(rise * tn + run * tp, rise * cuts.negatives + run * cuts.positives)
    is_met = (after > before) & ~np.isnan(cuts.key[after])
    value = np.where(is_met, crossing, ratio(tp, cuts.positives))
    return np.stack([cuts.segments, np.where(passed > 0, value, np.nan)])


def crosses(first: Cuts, last: Cuts) -> Array:
    return np.asarray(_is_short(first) & ~_is_short(last))


def _is_short(cuts: Cuts) -> Array:
    return np.asarray((cuts.tpr + cuts.fpr < 1) & ~np.isnan(cuts.key))


def minimax_accuracy(measured: Sequence[Array]) -> Array:
    segments, values = np.concatenate(measured, axis=1)
    return np.asarray(np.fmax.reduceat(values, run_starts(segments)))


class Mix(NamedTuple):
    """Use the loose key with this probability, and otherwise the strict one."""

    value: float
    strict: float
    loose: float
    probability: float
    prevalence: float


@dataclass(frozen=True)
class Game:
    """A cut's worth is linear in nature's choice, so only the two ends of her range matter."""

    prevalence: Ends = (Fraction(0), Fraction(1))
    cost_ratio: Ends = (Fraction(1), Fraction(1))
    payoff: tuple[Fraction, Fraction, Fraction, Fraction] | None = None

    @property
    def skews(self) -> list[Fraction]:
        return [q * r / (q * r + 1 - q) for q, r in zip(self.prevalence, self.cost_ratio)]

    @property
    def criterion(self) -> Criterion:
        if self.skews == [0, 1] and self.payoff is None:
            return CRITERIA["minimax"]
        scale = max(map(abs, self.payoff or [Fraction(1)]))
        return Criterion(
            lambda m: np.minimum(*self._worths(m)),
            lambda m: np.minimum(*self._worths(m)) / m.number(scale),
        )

    def _worths(self, m: Confusion) -> list[Any]:
        tp, fp, fn, tn = map(m.number, self.payoff or map(Fraction, (1, 0, 0, 1)))
        on_positives, on_negatives = tp * m.se + fn * (1 - m.se), tn * m.sp + fp * (1 - m.sp)
        return [m.number(w) * on_positives + m.number(1 - w) * on_negatives for w in self.skews]

    def solve(self, hull: Cuts) -> Mix:
        """The best random mix of cuts, from one curve's convex hull."""
        at_low, at_high = self._worths(Confusion(hull, exact=True))
        worths, lead = np.minimum(at_low, at_high), at_high - at_low
        best = max(range(len(hull)), key=worths.__getitem__)
        # Nature's reply: how far along her range the best cut is worth least. It is at an end,
        # or where the two cuts of a hull edge are worth the same.
        strict, loose, probability, value = best, best, Fraction(0), worths[best]
        replies = [Fraction(0), Fraction(1)]
        for edge in range(len(hull) - 1):
            turn = lead[edge + 1] - lead[edge]
            if turn == 0:
                continue
            if lead[edge] <= 0 <= lead[edge + 1]:
                balance = (at_low[edge] - at_low[edge + 1]) / turn
                replies.append(Fraction(min(max(balance, 0), 1)))
                chance = -lead[edge] / turn
                mixed = at_low[edge] + chance * (at_low[edge + 1] - at_low[edge])
                if mixed > value:
                    strict, loose, probability, value = edge, edge + 1, chance, mixed
        holding = [reply for reply in replies if max(at_low + reply * lead) == value]
        reply = (min(holding) + max(holding)) / 2
        prevalence = self._prevalence_at(self.skews[0] + reply * (self.skews[1] - self.skews[0]))
        return Mix(float(value), hull.key[strict], hull.key[loose], float(probability), prevalence)

    def _prevalence_at(self, skew: Fraction) -> float:
        """A prevalence in range that, with a cost ratio in range, gives this skew."""
        cost = sum(self.cost_ratio) / 2
        prevalence = skew / (skew + cost * (1 - skew))
        return float(min(max(prevalence, self.prevalence[0]), self.prevalence[1]))
