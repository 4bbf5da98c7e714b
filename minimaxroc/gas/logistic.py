"""Ridge logistic regression, by damped Newton steps on many candidates at once."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from minimaxroc.gas.logistic_screen import LogisticScreen
from minimaxroc.gas.model import (
    LinearPredictor,
    Predictor,
    ScreenMaker,
    Trials,
    linear_trials,
    null_predictor,
    signs_of,
)
from minimaxroc.gas.newton import SharedColumns
from minimaxroc.results import Array

# The plain GLM has no optimum on separated or collinear data. This much gives it one, and moves
# any other fit in about its eighth digit.
LEAST_RIDGE = 1e-8
CONVERGED = 1e-12
ROUNDING = 1e-6
MOST_STEPS = 100
MOST_HALVINGS = 60


@dataclass(frozen=True)
class Logistic:
    ridge: float
    block_cells: int = 1 << 16

    @property
    def screen(self) -> ScreenMaker:
        return partial(LogisticScreen, max(self.ridge, LEAST_RIDGE))

    def fit(
        self, base: Array, candidates: Array, positive: Array, start: Predictor | None
    ) -> Trials:
        size, signs = len(positive), signs_of(positive)
        first = start if isinstance(start, LinearPredictor) else null_predictor(positive)
        shared = SharedColumns.of(base, signs, max(self.ridge, LEAST_RIDGE))
        weights = np.zeros((len(candidates), len(shared.penalties)))
        weights[:, : 1 + len(first.coefficients)] = np.append(first.intercept, first.coefficients)
        _descend(shared, weights, candidates[:, :size] * signs)

        def loss(scores: Array) -> Array:
            return _loss(shared, weights, scores[:, :size] * signs)

        return linear_trials(weights, base, candidates, loss)

    def loss_floors(
        self, base: Array, candidates: Array, positive: Array, parent: Predictor
    ) -> Array:
        """Bounds the loss of each candidate's fit, by one Newton step from its parent's.

        The chances that the step predicts to first order are a solution of the dual problem, if
        they lie from 0 to 1. The gap to it is their divergence from the parent's, plus the step's
        penalty, and (1 + u) log(1 + u) - u is at most u^2 / 2 - u^3 / 6 + u^4 / 3.
        """
        assert isinstance(parent, LinearPredictor)
        signs = signs_of(positive)
        shared = SharedColumns.of(base, signs, max(self.ridge, LEAST_RIDGE))
        weights = np.zeros((len(candidates), len(shared.penalties)))
        weights[:, :-1] = np.append(parent.intercept, parent.coefficients)
        own, margins = candidates[:, : len(signs)] * signs, weights[:1, :-1] @ shared.values
        miss = _misses(margins)
        hit, step = 1 - miss, shared.step(shared.pull(weights, miss, own), miss * (1 - miss), own)
        change = shared.margins(step, own)
        is_inside = ((change * hit).max(axis=1) < 1) & ((change * miss).min(axis=1) > -1)
        terms = change * ((hit**3 + miss**3) / 3)
        terms += (hit - miss) / 6
        terms *= change
        terms += 1 / 2
        terms *= change
        terms *= change
        gained = terms @ (hit * miss)[0] + step**2 @ shared.penalties / 2
        floors: Array = _loss(shared, weights[:1], margins) - gained - ROUNDING
        return np.where(is_inside, floors, -np.inf)


def _misses(margins: Array) -> Array:
    """The chance that the model gives each row's other class."""
    with np.errstate(over="ignore"):
        miss = np.exp(margins)
    return np.asarray(np.reciprocal(np.add(miss, 1, out=miss), out=miss))


def log_loss(margins: Array) -> Array:
    """Summed along each row. A margin is a score, negated for a negative."""
    sizes = np.abs(margins)
    wrong = (sizes - margins).sum(axis=1, dtype=np.float64) / 2
    np.log1p(np.exp(np.negative(sizes, out=sizes), out=sizes), out=sizes)
    return np.asarray(wrong + sizes.sum(axis=1, dtype=np.float64))


def _loss(shared: SharedColumns, weights: Array, margins: Array) -> Array:
    return np.asarray(log_loss(margins) + weights**2 @ shared.penalties / 2)


def _descend(shared: SharedColumns, weights: Array, own: Array) -> None:
    """Moves the weights, which all start alike, to their optima."""
    active: Array = np.arange(len(own))
    margins = weights[:1, :-1] @ shared.values
    for _ in range(MOST_STEPS):
        miss = _misses(margins)
        pull = shared.pull(weights[active], miss, own)
        step = shared.step(pull, np.multiply(miss, 1 - miss, out=miss), own)
        going = np.vecdot(step, pull) > CONVERGED
        if not going.all():
            weights[active[~going]] += step[~going]
            if not going.any():
                return
            margins = margins if len(margins) == 1 else margins[going]
            active, own, step = active[going], own[going], step[going]
        change = shared.margins(step, own)
        _damp(shared, weights[active], margins, step, change)
        weights[active] += step
        margins = np.add(change, margins, out=change)


def _damp(
    shared: SharedColumns, weights: Array, margins: Array, step: Array, change: Array
) -> None:
    """Halves each step until it lowers the loss. One that moves no margin by over 1 must."""
    bold = np.flatnonzero(np.maximum(change.max(axis=1), -change.min(axis=1)) > 1)
    if not len(bold):
        return
    margins = np.broadcast_to(margins, change.shape)
    before = _loss(shared, weights[bold], margins[bold])
    for _ in range(MOST_HALVINGS):
        worse = _loss(shared, weights[bold] + step[bold], margins[bold] + change[bold]) > before
        bold, before = bold[worse], before[worse]
        if not len(bold):
            return
        step[bold] /= 2
        change[bold] /= 2
