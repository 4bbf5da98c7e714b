"""Rough logistic fits with a bound on their error, so that few candidates need an exact one.

Every candidate takes cheap steps in single precision, all with its parent's Hessian H. The
logistic loss's curvature at a row changes by at most a factor e^d when its score moves by d. So
if the steps so far moved no score by more than m, the gradient's length under H^-1 is g, and no
row is longer than r, then with t = r g e^m < 1 no score is further than -log(1 - t) from its
optimum. Moving each score that far towards its own class flatters the candidate, and one that
loses even so is never fitted exactly.
"""

import numpy as np

from minimaxroc.gas.model import LinearPredictor, signs_of
from minimaxroc.results import Array

MOST_STEPS = 8
# An allowance for single precision, some thirty times its rounding.
ROUNDING = 2e-6
# Over the sum of the rows' curvatures, this is about the change in score that sets the best
# candidates apart. It trades rough steps against exact fits, and cannot change the result.
WANTED_ERROR = 2.0


class LogisticScreen:
    """In the basis used here, the parent's Hessian is the identity. Scores are halved, for tanh."""

    block_cells = 1 << 19

    def __init__(
        self, ridge: float, base: Array, parent: LinearPredictor, labels: Array, size: int
    ) -> None:
        """`labels` are of all rows, of which the first `size` are trained on."""
        columns = np.vstack([np.ones(base.shape[1]), base])
        weights = np.append(parent.intercept, parent.coefficients)
        signs, penalties = signs_of(labels), np.append(0, np.full(len(base) + 1, ridge))
        leaning = np.tanh(weights @ columns[:, :size] / 2)
        curvature = (1 - leaning**2) / 4
        hessian = (columns[:, :size] * curvature) @ columns[:, :size].T + np.diag(
            penalties[:-1] + 1e-15 * size
        )
        root = np.linalg.cholesky(hessian)
        inverse = np.linalg.inv(root)
        basis, origin = inverse @ columns, weights @ root
        self._size, self._ridge = size, float(penalties[-1])
        self._wanted = WANTED_ERROR / max(curvature.sum(), 2 * WANTED_ERROR)
        self._longest = float(np.sqrt(np.einsum("ij,ij->j", basis, basis).max()))
        self._magnitude = float((abs(origin) @ abs(basis)).max())
        probes = np.vstack([basis[:, :size] * curvature, (signs[:size] - leaning) / 2])
        penalty = (inverse * penalties[:-1]) @ inverse.T
        with np.errstate(over="ignore"):
            rough = [
                values.astype(np.float32)
                for values in (basis, origin, probes, penalty, leaning, curvature, signs)
            ]
        (
            self._basis,
            self._origin,
            self._probes,
            self._penalty,
            self._leaning,
            self._curvature,
            self._signs,
        ) = rough

    def flattering_scores(self, candidates: Array) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            bounded, halves, errors = self._descend(candidates)
        halves += halves
        halves += errors[:, None] * self._signs
        return bounded, halves

    def _descend(self, candidates: Array) -> tuple[Array, Array, Array]:
        size, basis = self._size, self._basis
        probed = candidates[:, :size] @ self._probes.T
        overlap, pull = probed[:, :-1], probed[:, -1]
        own = overlap @ basis
        np.subtract(candidates, own, out=own)  # What each adds to the parent's columns.
        squares = np.square(own)
        reach = np.sqrt(squares.max(axis=1))
        drag = overlap @ self._penalty
        stiffness = squares[:, :size] @ self._curvature + self._ridge + np.vecdot(drag, overlap)
        longest = np.sqrt(self._longest**2 + reach**2 / stiffness)
        overlap_size = np.sqrt(np.vecdot(overlap, overlap))
        # A candidate that is nearly a mix of the parent's columns has lost too many digits.
        longest[stiffness < 1e-5 * overlap_size**2] = np.inf
        full_reach = reach + overlap_size * self._longest

        active: Array = np.arange(len(own))
        slope, shift = pull / stiffness, np.zeros_like(overlap)
        found = []
        for number in range(MOST_STEPS):
            halves = ((self._origin + shift) / 2) @ basis
            scratch = np.multiply(own, slope[:, None] / 2, out=squares[: len(own)])
            halves += scratch
            moved = np.tanh(halves[:, :size], out=scratch[:, :size])
            moved -= self._leaning
            resisted = shift @ self._penalty - slope[:, None] * drag
            gradient = (moved @ basis[:, :size].T) / -2 - resisted
            own_gradient = (
                pull
                - np.vecdot(moved, own[:, :size]) / 2
                + np.vecdot(overlap, resisted)
                - self._ridge * slope
            )

            rounding = ROUNDING * (1 + self._magnitude + abs(slope) * full_reach)
            length = (
                np.sqrt(np.vecdot(gradient, gradient) + own_gradient**2 / stiffness)
                + ROUNDING * longest * size**0.5
            )
            furthest = abs(slope) * reach + np.sqrt(np.vecdot(shift, shift)) * self._longest
            errors = rounding - np.log1p(-1.05 * longest * length * np.exp(furthest))
            done = errors <= (self._wanted + 2 * rounding if number < MOST_STEPS - 1 else 1e3)
            found.append((active[done], halves[done], errors[done]))
            going = np.flatnonzero(~done & (furthest < MOST_STEPS))
            if not len(going):
                break
            slope, shift = slope + own_gradient / stiffness, shift + gradient
            if len(going) < len(active):
                active, own, slope, shift, overlap, pull, drag = (
                    v[going] for v in (active, own, slope, shift, overlap, pull, drag)
                )
                stiffness, longest, reach, full_reach = (
                    v[going] for v in (stiffness, longest, reach, full_reach)
                )
        bounded, halves, errors = map(np.concatenate, zip(*found))
        return bounded, halves, errors
