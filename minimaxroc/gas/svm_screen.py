"""Rough linear SVMs with a bound on their error, so that few candidates need libsvm.

All candidates follow the interior-point path at once. The loss curves by at least 1 in every
coefficient, so at a duality gap g none is further than sqrt(2 g) from its optimum. The intercept
is not bounded so, and need not be: it moves every score alike.
"""

from typing import NamedTuple

import numpy as np

from minimaxroc.gas.model import LinearPredictor, signs_of
from minimaxroc.gas.newton import SharedColumns
from minimaxroc.results import Array

MOST_STEPS = 30
WANTED_GAP = 1e-5
# Each step aims at this share of the gap, and stops this far towards the nearest bound.
AIM, DARING = 0.1, 0.98
# libsvm stops when no margin is 0.001 from optimal, so its scores are allowed ten times that.
LIBSVM_ERROR = 0.01


class _Point(NamedTuple):
    """A place on the path, or a move along it: arrays of candidates by rows.

    A row's margin, plus its `shortfall`, is 1 plus its `surplus`. Its `force` and its reserve add
    up to the cost; at the optimum, force x surplus = reserve x shortfall = 0.
    """

    force: Array
    surplus: Array
    shortfall: Array

    def take(self, candidates: Array) -> _Point:
        return _Point(*(values[candidates] for values in self))


class SvmScreen:
    block_cells = 1 << 16

    def __init__(
        self, cost: float, base: Array, parent: LinearPredictor, labels: Array, size: int
    ) -> None:
        """`labels` are of all rows, of which the first `size` are trained on."""
        self._cost, self._base, self._signs = cost, base, signs_of(labels)
        self._shared = SharedColumns.of(base, self._signs[:size], 1)
        self._start = np.concatenate([[parent.intercept], parent.coefficients, [0]])

    def optimistic_scores(self, candidates: Array) -> tuple[Array, Array]:
        size, values = self._shared.values.shape[1], candidates.astype(np.float64)
        with np.errstate(all="ignore"):
            try:
                weights, gaps = self._follow_path(values[:, :size] * self._signs[:size])
            except np.linalg.LinAlgError:
                return np.empty(0, np.int64), candidates[:0]
        bounded = np.flatnonzero(gaps < 1)
        weights, values = weights[bounded], values[bounded]
        lengths = np.sqrt(values**2 + (self._base**2).sum(axis=0))
        errors = np.sqrt(2 * gaps[bounded])[:, None] * lengths + LIBSVM_ERROR
        scores = weights[:, 1:-1] @ self._base + weights[:, -1:] * values
        return bounded, (scores + errors * self._signs).astype(np.float32)

    def _follow_path(self, own: Array) -> tuple[Array, Array]:
        """Each candidate's weights, and its duality gap there."""
        weights, gaps = np.tile(self._start, (len(own), 1)), np.full(len(own), np.inf)
        active: Array = np.arange(len(own))
        shared, point = self._shared, self._first_point(len(own))
        for steps_left in reversed(range(MOST_STEPS)):
            reserve = self._cost - point.force
            slack = np.vecdot(point.force, point.surplus) + np.vecdot(reserve, point.shortfall)
            gaps[active] = self._gap(weights[active], point.force, own, slack)
            going = gaps[active] > WANTED_GAP
            if not going.any() or not steps_left:
                break
            if not going.all():
                active, own, point = active[going], own[going], point.take(going)
                reserve, slack = reserve[going], slack[going]

            # Kept inline: freed together on a return, these arrays are paged in again every step.
            aim = (AIM / (2 * own.shape[1]) * slack)[:, None]
            per_force, per_reserve = 1 / point.force, 1 / reserve
            give = point.shortfall * per_reserve
            curvature = 1 / (point.surplus * per_force + give)
            # First the move if the weights stood still, and then what their step adds.
            more_shortfall = aim * per_reserve - point.shortfall
            more_force = (aim * per_force - point.surplus - more_shortfall) * curvature
            pull = shared.pull(weights[active], point.force + more_force, own)
            step = shared.step(pull, curvature, own)
            more_surplus = shared.margins(step, own)
            more_force -= curvature * more_surplus
            more_shortfall += give * more_force
            more_surplus += more_shortfall

            move = _Point(more_force, more_surplus, more_shortfall)
            share = _safe_share(point, move, per_force, per_reserve)
            weights[active] += share * step
            for values, change in zip(point, move):
                values += np.multiply(change, share, out=change)
        return weights, gaps

    def _first_point(self, candidates: int) -> _Point:
        """The parent's fit, moved inside every bound."""
        excess = self._start[:-1] @ self._shared.values - 1
        both = np.hypot(excess, 0.3) + 0.3
        surplus = np.tile((both + excess) / 2, (candidates, 1))
        shortfall = np.tile((both - excess) / 2, (candidates, 1))
        return _Point(self._cost * shortfall / both, surplus, shortfall)

    def _gap(self, weights: Array, force: Array, own: Array, slack: Array) -> Array:
        unbalanced = self._shared.pull(weights, force, own)
        # This allows for the best intercept, which is among the scores.
        for_intercept = 100 * abs(unbalanced[:, 0]) * (1 + abs(weights).sum(axis=1))
        return np.asarray(slack + np.vecdot(unbalanced, unbalanced) / 2 + for_intercept)


def _safe_share(point: _Point, move: _Point, per_force: Array, per_reserve: Array) -> Array:
    """How much of its move each candidate can make, and stay inside every bound."""
    falls = np.minimum(
        np.minimum(move.force * per_force, move.force * -per_reserve),
        np.minimum(move.surplus / point.surplus, move.shortfall / point.shortfall),
    )
    return np.asarray(DARING / np.maximum(-falls.min(axis=1), DARING))[:, None]
