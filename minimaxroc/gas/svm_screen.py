"""Rough linear SVMs with a bound on their error, so that few candidates need libsvm.

All candidates follow the interior-point path at once. The loss curves by at least 1 in every
coefficient, so at a duality gap g none is further than sqrt(2 g) from its optimum. The intercept
is not bounded so, and need not be: it moves every score alike.
"""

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


class SvmScreen:
    block_cells = 1 << 16

    def __init__(
        self, cost: float, base: Array, parent: LinearPredictor, labels: Array, size: int
    ) -> None:
        """`labels` are of all rows, of which the first `size` are trained on."""
        self._cost, self._base, self._signs = cost, base, signs_of(labels)
        self._shared = SharedColumns.of(base, self._signs[:size], 1)
        self._start = np.concatenate([[parent.intercept], parent.coefficients, [0]])

    def flattering_scores(self, candidates: Array) -> tuple[Array, Array]:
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
        """A row's margin, plus its `shortfall`, is 1 plus its `surplus`. Its `force` and its
        `reserve` add up to the cost; at the optimum, force x surplus = reserve x shortfall = 0."""
        shared, cost, active = self._shared, self._cost, np.arange(len(own))
        weights, gaps = np.tile(self._start, (len(own), 1)), np.full(len(own), np.inf)
        excess = self._start[:-1] @ shared.values - 1
        both = np.hypot(excess, 0.3) + 0.3
        surplus, shortfall = (
            np.tile((both + excess) / 2, (len(own), 1)),
            np.tile((both - excess) / 2, (len(own), 1)),
        )
        force = cost * shortfall / both
        for steps_left in reversed(range(MOST_STEPS)):
            reserve = cost - force
            gap = np.vecdot(force, surplus) + np.vecdot(reserve, shortfall)
            unbalanced = shared.pull(weights[active], force, own)
            # The last term allows for the best intercept, which is among the scores.
            gaps[active] = (
                gap
                + np.vecdot(unbalanced, unbalanced) / 2
                + 100 * abs(unbalanced[:, 0]) * (1 + abs(weights[active]).sum(axis=1))
            )
            going = gaps[active] > WANTED_GAP
            if not going.any() or not steps_left:
                break
            if not going.all():
                active, own, gap, force, reserve, surplus, shortfall = (
                    v[going] for v in (active, own, gap, force, reserve, surplus, shortfall)
                )
            aim = (AIM / (2 * own.shape[1]) * gap)[:, None]
            per_force, per_reserve = 1 / force, 1 / reserve
            give = shortfall * per_reserve
            curvature = 1 / (surplus * per_force + give)
            more_shortfall = aim * per_reserve - shortfall
            more_force = (aim * per_force - surplus - more_shortfall) * curvature
            step = shared.step(
                shared.pull(weights[active], force + more_force, own), curvature, own
            )
            more_surplus = shared.margins(step, own)
            more_force -= curvature * more_surplus
            more_shortfall += give * more_force
            more_surplus += more_shortfall
            falls = np.minimum(
                np.minimum(more_force * per_force, more_force * -per_reserve),
                np.minimum(more_surplus / surplus, more_shortfall / shortfall),
            )
            share = (DARING / np.maximum(-falls.min(axis=1), DARING))[:, None]
            weights[active] += share * step
            for values, change in (
                (force, more_force),
                (surplus, more_surplus),
                (shortfall, more_shortfall),
            ):
                values += np.multiply(change, share, out=change)
        return weights, gaps
