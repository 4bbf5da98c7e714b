"""What the search asks of a model: to score some candidates on top of a set of features."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from minimaxroc.results import Array

# A smaller scaled coefficient is rounding, and must not order rows that otherwise tie.
NEGLIGIBLE = 1e-10


class Predictor(Protocol):
    def scores(self, columns: Array) -> Array:
        """From scaled columns by rows."""


class Trials(NamedTuple):
    """A fit for each candidate: its score for every row, and its own penalised loss."""

    scores: Array
    loss: Array
    predictor: Callable[[int], Predictor]


class Screen(Protocol):
    block_cells: int

    def optimistic_scores(self, candidates: Array) -> tuple[Array, Array]:
        """Which candidates could be bounded, and scores at least as good as their exact ones."""


# From the parent's columns and fit, every row's class, and how many rows are trained on.
ScreenMaker = Callable[[Array, "LinearPredictor", Array, int], Screen]


class Model(Protocol):
    @property
    def screen(self) -> ScreenMaker | None:
        """A quick way to bound what `fit` would find, if the model has one."""

    @property
    def block_cells(self) -> int:
        """How much to give one thread at a time."""

    def fit(
        self, base: Array, candidates: Array, positive: Array, start: Predictor | None
    ) -> Trials:
        """Both matrices are columns by rows. Only the first len(positive) rows are trained on.

        `start` was fitted to the first columns of `base`.
        """


@dataclass(frozen=True)
class LinearPredictor:
    intercept: float
    coefficients: Array

    def scores(self, columns: Array) -> Array:
        weights = np.append(self.intercept, self.coefficients)[None]
        return np.asarray(linear_scores(weights, columns[:-1], columns[-1:])[0])


def linear_scores(weights: Array, base: Array, candidates: Array) -> Array:
    """Each row of `weights` is an intercept, then coefficients for the base and its candidate."""
    scores = np.repeat(weights[:, :1], base.shape[1], axis=1)
    term = np.empty_like(scores)
    # Feature by feature, rows with equal features tie exactly; in a matrix product they may not.
    for coefficient, column in zip(weights.T[1:], [*base, candidates]):
        scores += np.multiply(coefficient[:, None], column, out=term)
    return scores


def linear_trials(
    weights: Array, base: Array, candidates: Array, loss: Callable[[Array], Array]
) -> Trials:
    weights[:, 1:][abs(weights[:, 1:]) < NEGLIGIBLE] = 0
    scores = linear_scores(weights, base, candidates)

    def predictor(index: int) -> LinearPredictor:
        return LinearPredictor(float(weights[index, 0]), weights[index, 1:])

    return Trials(scores, loss(scores), predictor)


def null_predictor(positive: Array) -> LinearPredictor:
    return LinearPredictor(float(np.log(positive.sum() / (~positive).sum())), np.empty(0))


def signs_of(positive: Array) -> Array:
    return np.where(positive, 1.0, -1.0)
