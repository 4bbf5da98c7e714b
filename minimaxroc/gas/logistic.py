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


def misses(margins: Array) -> Array:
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
        miss = misses(margins)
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
