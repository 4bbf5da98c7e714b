"""libsvm's C-SVC, scored by its decision value."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

# SVC spends longer checking its input than libsvm takes to solve it, and holds the GIL meanwhile.
from sklearn.svm import _libsvm

from minimaxroc.errors import DataError
from minimaxroc.gas.kernels import Kernel, KernelPredictor
from minimaxroc.gas.model import Predictor, ScreenMaker, Trials, linear_trials, signs_of
from minimaxroc.gas.svm_screen import SvmScreen
from minimaxroc.results import Array

# A fit that has not converged by then is used as it stands.
MOST_ITERATIONS_A_ROW = 500
# libsvm keeps the kernel in single precision.
LARGEST_SIMILARITY = 1e30

_libsvm.set_verbosity_wrap(0)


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
        size, signs = len(positive), signs_of(positive)

        def hinge(scores: Array) -> Array:
            return np.asarray(self.cost * np.maximum(1 - scores[:, :size] * signs, 0).sum(axis=1))

        if self.kernel.name == "linear":
            solved = self._solve(base[:, :size], candidates[:, :size], positive)
            weights = np.array(
                [[fit.intercept, *fit.support_vectors @ fit.weights] for fit, _ in solved]
            )
            return linear_trials(
                weights,
                base,
                candidates,
                lambda s: hinge(s) + (weights[:, 1:] ** 2).sum(axis=1) / 2,
            )
        fits, scores, norms = [], np.empty(candidates.shape), np.empty(len(candidates))
        for index, (fit, (support, similarities)) in enumerate(
            self._solve(base, candidates, positive)
        ):
            fits.append(fit)
            scores[index] = fit.decide(similarities[support])
            norms[index] = fit.weights @ (scores[index, support] - fit.intercept)
        return Trials(scores, hinge(scores) + norms / 2, fits.__getitem__)

    def _solve(
        self, base: Array, candidates: Array, positive: Array
    ) -> Iterator[tuple[KernelPredictor, tuple[Array, Array]]]:
        size, labels = len(positive), positive.astype(np.float64)
        with_column = self.kernel.on_top_of(base[:, :size], base)
        for column in candidates:
            similarities = with_column(column[:size], column)
            gram = np.ascontiguousarray(similarities[:, :size])
            if not gram.diagonal().max() < LARGEST_SIMILARITY:
                raise DataError(
                    "the kernel's values are too large to fit; lower --degree or --gamma."
                )
            support, _, _, weights, intercept, *_ = _libsvm.fit(
                gram,
                labels,
                kernel="precomputed",
                C=self.cost,
                max_iter=MOST_ITERATIONS_A_ROW * size,
            )
            vectors = np.vstack([base[:, support], column[support]])
            # libsvm takes the first class, the negatives, as the positive side.
            yield (
                KernelPredictor(self.kernel, vectors, -weights[0], -float(intercept[0])),
                (support, similarities),
            )
