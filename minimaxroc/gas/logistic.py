"""Ridge logistic regression, by damped Newton steps on many candidates at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.gas.model import (
    LinearPredictor,
    Predictor,
    Trials,
    linear_trials,
    null_predictor,
    signs_of,
)
from minimaxroc.results import Array

# The plain GLM has no optimum on separated or collinear data. This much gives it one, and moves
# any other fit in about its eighth digit.
LEAST_RIDGE = 1e-8
CONVERGED = 1e-12
MOST_STEPS = 100
MOST_HALVINGS = 60


@dataclass(frozen=True)
class Logistic:
    ridge: float
    block_cells: int = 1 << 16

    def penalties(self, columns: int) -> Array:
        """For the intercept, and then for each column."""
        return np.append(0, np.full(columns, max(self.ridge, LEAST_RIDGE)))

    def fit(
        self, base: Array, candidates: Array, positive: Array, start: Predictor | None
    ) -> Trials:
        size, signs = len(positive), signs_of(positive)
        first = start if isinstance(start, LinearPredictor) else null_predictor(positive)
        penalties = self.penalties(len(base) + 1)
        weights = np.zeros((len(candidates), len(penalties)))
        weights[:, : 1 + len(first.coefficients)] = np.append(first.intercept, first.coefficients)
        shared = np.vstack([signs, base[:, :size] * signs])
        _Newton(shared, penalties, len(candidates)).descend(weights, candidates[:, :size] * signs)

        def loss(scores: Array) -> Array:
            return np.asarray(log_loss(scores[:, :size] * signs) + weights**2 @ penalties / 2)

        return linear_trials(weights, base, candidates, loss)


def log_loss(margins: Array) -> Array:
    """Summed along each row. A margin is a score, negated for a negative."""
    sizes = np.abs(margins)
    wrong = (sizes - margins).sum(axis=1, dtype=np.float64) / 2
    np.log1p(np.exp(np.negative(sizes, out=sizes), out=sizes), out=sizes)
    return np.asarray(wrong + sizes.sum(axis=1, dtype=np.float64))


@dataclass(frozen=True)
class _Newton:
    """Every column is multiplied by its row's sign, so that a weighted sum is the row's margin."""

    shared: Array
    penalties: Array
    candidates: int

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        """The products of each two shared columns, and where each belongs in a Hessian."""
        first, second = np.triu_indices(len(self.shared))
        places = np.empty((len(self.shared),) * 2, np.intp)
        places[first, second] = places[second, first] = np.arange(len(first))
        return self.shared[first] * self.shared[second], places

    def descend(self, weights: Array, own: Array) -> None:
        """Moves the weights, which all start alike, to their optima."""
        active = np.arange(len(own))
        margins = weights[:1, :-1] @ self.shared
        for _ in range(MOST_STEPS):
            step, decrement = self._step(weights[active], margins, own)
            going = decrement > CONVERGED
            if not going.all():
                weights[active[~going]] += step[~going]
                margins = margins if len(margins) == 1 else margins[going]
                active, own, step = active[going], own[going], step[going]
                if not len(active):
                    return
            change = step[:, :-1] @ self.shared
            change += step[:, -1:] * own
            self._damp(weights[active], margins, step, change)
            weights[active] += step
            margins = np.add(change, margins, out=change)

    def _step(self, weights: Array, margins: Array, own: Array) -> tuple[Array, Array]:
        with np.errstate(over="ignore"):
            miss = np.exp(margins)
        np.reciprocal(np.add(miss, 1, out=miss), out=miss)
        gradient = -weights * self.penalties
        gradient[:, :-1] += miss @ self.shared.T
        gradient[:, -1] += np.vecdot(own, miss)
        curvature = np.multiply(miss, 1 - miss, out=miss)
        weighted = own * curvature
        hessian = np.empty((*weights.shape, weights.shape[1]))
        if len(curvature) > len(self.shared) or (
            len(curvature) > 1 and self.candidates > len(self.shared)
        ):
            products, places = self._pairs
            hessian[:, :-1, :-1] = (curvature @ products.T)[:, places]
        else:
            hessian[:, :-1, :-1] = (curvature[:, None] * self.shared) @ self.shared.T
        hessian[:, -1, :-1] = hessian[:, :-1, -1] = weighted @ self.shared.T
        hessian[:, -1, -1] = np.vecdot(weighted, own)
        # The last term keeps the matrix regular when every row is fitted beyond doubt.
        hessian += np.diag(self.penalties + 1e-15 * own.shape[1])
        step = np.linalg.solve(hessian, gradient[:, :, None])[:, :, 0]
        return step, np.vecdot(step, gradient)

    def _damp(self, weights: Array, margins: Array, step: Array, change: Array) -> None:
        """Halves each step until it lowers the loss. One that moves no margin by over 1 must."""
        reach = np.maximum(change.max(axis=1), -change.min(axis=1))
        bold = np.flatnonzero(reach > 1)
        if not len(bold):
            return
        margins = np.broadcast_to(margins, change.shape)

        def loss(own_weights: Array, own_margins: Array) -> Array:
            return np.asarray(log_loss(own_margins) + own_weights**2 @ self.penalties / 2)

        before = loss(weights[bold], margins[bold])
        for _ in range(MOST_HALVINGS):
            worse = loss(weights[bold] + step[bold], margins[bold] + change[bold]) > before
            bold, before = bold[worse], before[worse]
            if not len(bold):
                return
            step[bold] /= 2
            change[bold] /= 2
