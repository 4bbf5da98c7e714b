"""The rule that chooses a panel's threshold from its training scores."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from minimaxroc.engine.criteria import CRITERIA, Best, midpoint
from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.engine.game import Game
from minimaxroc.engine.rules import best_rule, following
from minimaxroc.results import Array


@dataclass(frozen=True)
class CutRule:
    """One of `threshold`'s rules, as plain data that can be sent to a cluster."""

    criterion: str = "minimax"
    floors: tuple[tuple[str, Fraction], ...] = ()
    game: Game = Game()

    def threshold(self, scores: Array, positive: Array) -> float:
        """Halfway to the next score; NaN if no cut meets the floors."""
        low, high = self.game.prevalence
        best = Best(
            self.game.criterion if self.criterion == "minimax" else CRITERIA[self.criterion],
            tuple((CRITERIA[metric], least) for metric, least in self.floors),
            low if low == high else None,
        )
        curve = curves_of_rows(-scores[None], positive)
        chosen = best_rule(self.criterion, best).choose(curve)
        if np.isnan(chosen.key[0]):
            return np.nan
        return -float(midpoint(chosen.key, following(chosen).choose(curve).key)[0]) + 0.0

    def describe(self) -> str:
        def ends(low: Fraction, high: Fraction) -> str:
            return f"{float(low):g}" if low == high else f"{float(low):g} to {float(high):g}"

        parts = [f"the criterion {self.criterion}"]
        parts += [f"{metric} at least {float(least):g}" for metric, least in self.floors]
        if self.game.prevalence != Game().prevalence:
            parts.append(f"prevalence {ends(*self.game.prevalence)}")
        if self.game.cost_ratio != Game().cost_ratio:
            parts.append(f"cost ratio {ends(*self.game.cost_ratio)}")
        return ", ".join(parts)


MINIMAX = CutRule()
