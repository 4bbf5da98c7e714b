"""Logistic forward selection on many subsamples at once, as each alone is too small for NumPy.

Arrays have a row for each subsample. Columns are multiplied by their row's sign, so that a weighted
sum is the row's margin, and are zero at the rows that a subsample leaves out.
"""

import numpy as np

from minimaxroc.engine.arrays import blocks_of
from minimaxroc.gas.logistic import CONVERGED, MOST_HALVINGS, MOST_STEPS, log_loss, misses
from minimaxroc.gas.ranker import NEAR_LOSS
from minimaxroc.results import Array

ROUNDING = 1e-6
FITTED_CELLS = 1 << 18


def forward(base: Array, candidates: Array, ridge: float, size: int) -> list[list[int]]:
    """Each subsample's candidates in the order added, always the one that gives the least loss.

    The first column of `base` is the intercept's. A candidate that is zero throughout is not used.
    """
    each, unused, squares = np.arange(len(base)), candidates.any(axis=2), candidates**2
    weights, loss = _fitted(base, np.zeros(base.shape[:2]), ridge)
    chosen: list[list[int]] = [[] for _ in each]
    for _ in range(min(size, unused.sum(axis=1).max())):
        gains = np.where(unused, most_gains(base, weights, candidates, squares, ridge), -np.inf)
        losses, fits = np.full(unused.shape, np.inf), np.zeros((*unused.shape, base.shape[1] + 1))
        # First the likeliest candidate is fitted, and then any that could still match it.
        tried = np.zeros(unused.shape, bool)
        tried[each, np.where(np.isfinite(gains), gains, -1).argmax(axis=1)] = True
        while (tried := tried & unused & np.isinf(losses)).any():
            pairs = np.argwhere(tried)
            for part in blocks_of(len(pairs), base[0].size, FITTED_CELLS):
                own, added = pairs[part].T
                columns = np.concatenate([base[own], candidates[own, added][:, None]], axis=1)
                start = np.column_stack([weights[own], np.zeros(len(own))])
                fits[own, added], losses[own, added] = _fitted(columns, start, ridge)
            tried = loss[:, None] - gains <= losses.min(axis=1, keepdims=True) + NEAR_LOSS
        best = (losses <= losses.min(axis=1, keepdims=True) + NEAR_LOSS).argmax(axis=1)
        for subsample in np.flatnonzero(unused[each, best]):
            chosen[subsample].append(int(best[subsample]))
        base = np.concatenate([base, candidates[each, best][:, None]], axis=1)
        unused[each, best] = False
        # A subsample with no candidate left has fitted none, and keeps its loss.
        weights, loss = fits[each, best], np.minimum(losses[each, best], loss)
    return chosen


def most_gains(
    base: Array, weights: Array, candidates: Array, squares: Array, ridge: float
) -> Array:
    """Bounds how far each candidate can lower the loss of the fitted base, by one Newton step.

    The chances that the step predicts to first order are a solution of the dual problem, if they
    lie from 0 to 1. The gap to it is their divergence from the base's, plus the step's penalty,
    and (1 + u) log(1 + u) - u is at most u^2 / 2 - u^3 / 6 + u^4 / 3.
    """
    miss = misses(np.vecmat(weights, base))
    hit, curvature = 1 - miss, miss * (1 - miss)
    crossed = candidates @ (base * curvature[:, None]).mT
    shift = crossed @ np.linalg.inv(_hessian(base, curvature, ridge))
    pull = np.matvec(candidates, miss)
    step = pull / (np.maximum(np.matvec(squares, curvature) - np.vecdot(shift, crossed), 0) + ridge)
    change = shift @ base
    np.subtract(candidates, change, out=change)
    change *= step[..., None]
    powers = change * hit[:, None]
    is_inside = powers.max(axis=2) < 1
    is_inside &= np.multiply(change, miss[:, None], out=powers).min(axis=2) > -1
    np.square(change, out=powers)
    gains = step * pull / 2
    gains += np.matvec(np.multiply(powers, change, out=change), curvature * (hit - miss) / 6)
    gains += np.matvec(np.square(powers, out=powers), curvature * (hit**3 + miss**3) / 3)
    return np.asarray(np.where(is_inside, gains + ROUNDING, np.inf))


def _penalties(columns: Array, ridge: float) -> Array:
    return np.asarray(ridge * (np.arange(columns.shape[1]) > 0))


def _hessian(columns: Array, curvature: Array, ridge: float) -> Array:
    # The last term keeps the matrix regular when every row is fitted beyond doubt.
    diagonal = np.diag(_penalties(columns, ridge) + 1e-15 * columns.shape[2])
    return np.asarray((columns * curvature[:, None]) @ columns.mT + diagonal)


def _fitted(columns: Array, weights: Array, ridge: float) -> tuple[Array, Array]:
    """The optimal weights of models that share no column, and their losses."""
    penalties = _penalties(columns, ridge)

    def loss(weights: Array) -> Array:
        return np.asarray(log_loss(np.vecmat(weights, columns)) + weights**2 @ penalties / 2)

    for _ in range(MOST_STEPS):
        miss = misses(np.vecmat(weights, columns))
        pull = np.matvec(columns, miss) - penalties * weights
        step = np.linalg.solve(_hessian(columns, miss * (1 - miss), ridge), pull[..., None])[..., 0]
        # A step that moves no margin by over 1 must lower the loss.
        if (is_bold := abs(np.vecmat(step, columns)).max(axis=1) > 1).any():
            before = loss(weights)
            for _ in range(MOST_HALVINGS):
                if not (is_bold := is_bold & (loss(weights + step) > before)).any():
                    break
                step[is_bold] /= 2
        weights = weights + step
        if np.vecdot(step, pull).max() <= CONVERGED:
            break
    return weights, loss(weights)
