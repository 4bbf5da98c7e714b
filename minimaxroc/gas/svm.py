"""libsvm's C-SVC, scored by its decision value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from minimaxroc.errors import DataError
from minimaxroc.gas.kernels import Kernel, KernelPredictor
from minimaxroc.gas.model import Predictor, ScreenMaker, Trials, linear_trials, signs_of
from minimaxroc.gas.svm_screen import SvmScreen
from minimaxroc.results import Array

# A fit that has not converged by then is used as it stands.
MOST_ITERATIONS_A_ROW = 500
# libsvm keeps the kernel in single precision.
LARGEST_SIMILARITY = 1e30

# SVC draws a seed that only its probabilities use; by default, from the user's own generator.
_SEEDS = np.random.RandomState(0)


class _Solution(NamedTuple):
    """`support` has the support vectors' rows; `similarities` are training rows by all rows."""

    predictor: KernelPredictor
    support: Array
    similarities: Array


@dataclass(frozen=True)
class Svm:
    kernel: Kernel
    cost: float
    block_cells: int = 1 << 11

    @property
    def screen(self) -> ScreenMaker | None:
        return partial(SvmScreen, self.cost) if self.kernel.name == "linear" else None

    def fit(
        self, base: Array, candidates: Array, positive: Array, start: Predictor | None
    ) -> Trials:
        if self.kernel.name == "linear":
            return self._fit_linear(base, candidates, positive)
        fits, scores, norms = [], np.empty(candidates.shape), np.empty(len(candidates))
        solutions = self._solve(base, candidates, positive)
        for index, (fit, support, similarities) in enumerate(solutions):
            fits.append(fit)
            scores[index] = fit.decide(similarities[support])
            norms[index] = fit.weights @ (scores[index, support] - fit.intercept)
        return Trials(scores, self._hinge(scores, positive) + norms / 2, fits.__getitem__)

    def _fit_linear(self, base: Array, candidates: Array, positive: Array) -> Trials:
        size = len(positive)
        solutions = self._solve(base[:, :size], candidates[:, :size], positive)
        fits = (solution.predictor for solution in solutions)
        weights = np.array([[fit.intercept, *fit.support_vectors @ fit.weights] for fit in fits])

        def loss(scores: Array) -> Array:
            return np.asarray(self._hinge(scores, positive) + (weights[:, 1:] ** 2).sum(axis=1) / 2)

        return linear_trials(weights, base, candidates, loss)

    def _hinge(self, scores: Array, positive: Array) -> Array:
        shortfalls = np.maximum(1 - scores[:, : len(positive)] * signs_of(positive), 0)
        return np.asarray(self.cost * shortfalls.sum(axis=1))

    def _solve(self, base: Array, candidates: Array, positive: Array) -> Iterator[_Solution]:
        size, labels = len(positive), positive.astype(np.int64)
        most = MOST_ITERATIONS_A_ROW * size
        with_column = self.kernel.on_top_of(base[:, :size], base)
        for column in candidates:
            similarities = with_column(column[:size], column)
            gram = np.ascontiguousarray(similarities[:, :size])
            if not gram.diagonal().max() < LARGEST_SIMILARITY:
                raise DataError(
                    "the kernel's values are too large to fit; lower --degree or --gamma."
                )
            machine = SVC(kernel="precomputed", C=self.cost, max_iter=most, random_state=_SEEDS)
            # The checks would take longer than the fit.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                support = machine.fit(gram, labels).support_
            vectors = np.vstack([base[:, support], column[support]])
            weights, intercept = machine.dual_coef_[0], float(machine.intercept_[0])
            predictor = KernelPredictor(self.kernel, vectors, weights, intercept)
            yield _Solution(predictor, support, similarities)
