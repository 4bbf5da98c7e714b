"""Rough logistic fits with a bound on their error, so that few candidates need an exact one.

Every candidate takes cheap steps in single precision, all with its parent's Hessian H. The
logistic loss's curvature at a row changes by at most a factor e^d when its score moves by d. So
if the steps so far moved no score by more than m, the gradient's length under H^-1 is g, and no
row is longer than r, then with t = r g e^m < 1 no score is further than -log(1 - t) from its
optimum. Moving each score that far towards its own class flatters the candidate, and one that
loses even so is never fitted exactly.
"""

from typing import NamedTuple

import numpy as np

from minimaxroc.gas.model import LinearPredictor, signs_of
from minimaxroc.results import Array

MOST_STEPS = 8
# An allowance for single precision, some thirty times its rounding.
ROUNDING = 2e-6
# Over the sum of the rows' curvatures, this is about the change in score that sets the best
# candidates apart. It trades rough steps against exact fits, and cannot change the result.
WANTED_ERROR = 2.0


class _Candidates(NamedTuple):
    """What stays fixed while the candidates descend. Each array has a row for each of them."""

    places: Array  # In the block.
    overlap: Array  # The candidate's part that the parent's columns hold, in their basis.
    own: Array  # The rest of it, which is what its slope multiplies.
    pull: Array  # On the slope, at the parent's fit.
    drag: Array  # The penalty's pull on the parent's weights, for each unit of slope.
    stiffness: Array  # The Hessian's entry for the slope.
    longest: Array  # r, in the module's docstring.
    reach: Array  # The most that a unit of slope moves a score.
    full_reach: Array  # The same before the overlap cancels, which is what rounding sees.

    def take(self, rows: Array) -> _Candidates:
        return _Candidates(*(values[rows] for values in self))


class LogisticScreen:
    """In the basis used here, the parent's Hessian is the identity. Scores are halved, for tanh.

    A rough fit is a `shift` of the parent's weights, and a `slope` for the candidate.
    """

    block_cells = 1 << 19

    def __init__(
        self, ridge: float, base: Array, parent: LinearPredictor, labels: Array, size: int
    ) -> None:
        """`labels` are of all rows, of which the first `size` are trained on."""
        columns = np.vstack([np.ones(base.shape[1]), base])
        weights = np.append(parent.intercept, parent.coefficients)
        signs, penalties = signs_of(labels), np.append(0.0, np.full(len(base), ridge))
        trained = columns[:, :size]
        leaning = np.tanh(weights @ trained / 2)
        curvature = (1 - leaning**2) / 4
        hessian = (trained * curvature) @ trained.T + np.diag(penalties + 1e-15 * size)
        root = np.linalg.cholesky(hessian)
        inverse = np.linalg.inv(root)
        basis, origin = inverse @ columns, weights @ root
        self._size, self._ridge = size, float(ridge)
        self._wanted = WANTED_ERROR / max(curvature.sum(), 2 * WANTED_ERROR)
        self._longest = float(np.sqrt(np.einsum("ij,ij->j", basis, basis).max()))
        self._magnitude = float((abs(origin) @ abs(basis)).max())
        # One product with these gives a candidate's overlap and its pull.
        probes = np.vstack([basis[:, :size] * curvature, (signs[:size] - leaning) / 2])
        penalty = (inverse * penalties) @ inverse.T
        with np.errstate(over="ignore"):
            self._basis, self._origin, self._signs = map(_single, (basis, origin, signs))
            self._probes, self._penalty = _single(probes), _single(penalty)
            self._leaning, self._curvature = _single(leaning), _single(curvature)

    def optimistic_scores(self, candidates: Array) -> tuple[Array, Array]:
        with np.errstate(all="ignore"):
            bounded, halves, errors = self._descend(candidates)
        halves += halves
        halves += errors[:, None] * self._signs
        return bounded, halves

    def _descend(self, columns: Array) -> tuple[Array, Array, Array]:
        """The candidates that could be bounded, half their rough scores, and the scores' errors."""
        active, scratch = self._measured(columns)
        slope, shift = active.pull / active.stiffness, np.zeros_like(active.overlap)
        found = []
        for steps_left in reversed(range(MOST_STEPS)):
            spare = scratch[: len(slope)]
            halves = ((self._origin + shift) / 2) @ self._basis
            halves += np.multiply(active.own, slope[:, None] / 2, out=spare)
            on_shift, on_slope = self._pulls(active, shift, slope, halves, spare)

            rounding = ROUNDING * (1 + self._magnitude + abs(slope) * active.full_reach)
            gradient = np.sqrt(np.vecdot(on_shift, on_shift) + on_slope**2 / active.stiffness)
            gradient += ROUNDING * active.longest * self._size**0.5
            furthest = abs(slope) * active.reach + _lengths(shift) * self._longest
            errors = rounding - np.log1p(-1.05 * active.longest * gradient * np.exp(furthest))

            # After the last step, any bound is better than none.
            done = errors <= (self._wanted + 2 * rounding if steps_left else 1e3)
            found.append((active.places[done], halves[done], errors[done]))
            going = np.flatnonzero(~done & (furthest < MOST_STEPS))
            if not len(going):
                break
            slope, shift = slope + on_slope / active.stiffness, shift + on_shift
            if len(going) < len(slope):
                active, slope, shift = active.take(going), slope[going], shift[going]
        bounded, halves, errors = map(np.concatenate, zip(*found))
        return bounded, halves, errors

    def _measured(self, columns: Array) -> tuple[_Candidates, Array]:
        """The candidates, and a spent array of their shape to use as scratch."""
        probed = columns[:, : self._size] @ self._probes.T
        overlap, pull = probed[:, :-1], probed[:, -1]
        own = overlap @ self._basis
        np.subtract(columns, own, out=own)
        squares = np.square(own)
        reach, overlap_size = np.sqrt(squares.max(axis=1)), _lengths(overlap)
        full_reach = reach + overlap_size * self._longest
        drag = overlap @ self._penalty
        stiffness = squares[:, : self._size] @ self._curvature + self._ridge
        stiffness += np.vecdot(drag, overlap)
        longest = np.sqrt(self._longest**2 + reach**2 / stiffness)
        # A candidate that is nearly a mix of the parent's columns has lost too many digits.
        longest[stiffness < 1e-5 * overlap_size**2] = np.inf
        places = np.arange(len(own))
        found = _Candidates(places, overlap, own, pull, drag, stiffness, longest, reach, full_reach)
        return found, squares

    def _pulls(
        self, active: _Candidates, shift: Array, slope: Array, halves: Array, scratch: Array
    ) -> tuple[Array, Array]:
        """The loss's downhill gradient, in the shift and in the slope."""
        size = self._size
        moved = np.tanh(halves[:, :size], out=scratch[:, :size])
        moved -= self._leaning
        resisted = shift @ self._penalty - slope[:, None] * active.drag
        on_shift = (moved @ self._basis[:, :size].T) / -2 - resisted
        from_rows = active.pull - np.vecdot(moved, active.own[:, :size]) / 2
        return on_shift, from_rows + np.vecdot(active.overlap, resisted) - self._ridge * slope


def _single(values: Array) -> Array:
    return values.astype(np.float32)


def _lengths(rows: Array) -> Array:
    return np.asarray(np.sqrt(np.vecdot(rows, rows)))
