"""Kernels. The built-in ones sum over features, so a candidate adds a term to its parent's."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.options.gas import KERNELS
from minimaxroc.results import Array


@dataclass(frozen=True)
class Kernel:
    """`name` is built in, MODULE:FUNCTION, or a function. With no gamma, it is 1 / features."""

    name: Any
    gamma: float | None = None
    degree: int = 3

    def between(self, left: Array, right: Array) -> Array:
        """Both are columns by rows."""
        return self.on_top_of(left[:-1], right[:-1])(left[-1], right[-1])

    def on_top_of(self, left: Array, right: Array) -> Callable[[Array, Array], Array]:
        """Gives the matrix for these columns and one more."""
        if self.name not in KERNELS:
            function = self.function()
            return lambda a, b: self._checked(
                function, np.vstack([left, a]).T, np.vstack([right, b]).T
            )
        shared = np.zeros((left.shape[1], right.shape[1]))
        for columns in zip(left, right):
            shared += self._term(*columns)

        def with_column(a: Array, b: Array) -> Array:
            total = self._term(a, b)
            total += shared
            return self._finished(total, self.gamma or 1 / (len(left) + 1))

        return with_column

    def _term(self, a: Array, b: Array) -> Array:
        if self.name != "rbf":
            return np.multiply.outer(a, b)
        differences = np.subtract.outer(a, b)
        return np.asarray(np.square(differences, out=differences))

    def _finished(self, total: Array, gamma: float) -> Array:
        if self.name == "linear":
            return total
        total *= -gamma if self.name == "rbf" else gamma
        if self.name != "poly":
            return np.asarray((np.exp if self.name == "rbf" else np.tanh)(total, out=total))
        with np.errstate(over="ignore"):
            powers = total.copy()
            for _ in range(self.degree - 1):
                powers *= total
        return powers

    def function(self) -> Callable[..., Any]:
        if callable(self.name):
            return self.name  # type: ignore[no-any-return]
        if os.getcwd() not in sys.path:
            sys.path.append(os.getcwd())
        try:
            return resolve_name(self.name)  # type: ignore[no-any-return]
        except Exception as problem:  # Importing runs the user's code.
            raise DataError(f"cannot load the kernel {self.name}: {problem}.") from None

    def _checked(self, function: Callable[..., Any], left: Array, right: Array) -> Array:
        name = getattr(self.name, "__name__", self.name)
        try:
            matrix = np.array(function(left, right), np.float64, order="C")
        except Exception as problem:
            raise DataError(
                f"the kernel {name} failed: {type(problem).__name__}: {problem}."
            ) from problem
        if matrix.shape != (len(left), len(right)) or not np.isfinite(matrix).all():
            raise DataError(
                f"the kernel {name} must take two matrices of rows by features, and return a "
                f"finite number for each pair of rows: here {len(left)} by {len(right)}."
            )
        return matrix


@dataclass(frozen=True)
class KernelPredictor:
    kernel: Kernel
    support_vectors: Array
    weights: Array
    intercept: float

    def scores(self, columns: Array) -> Array:
        step = max(1, (1 << 20) // len(self.weights))
        parts = (
            columns[:, start : start + step] for start in range(0, max(columns.shape[1], 1), step)
        )
        return np.concatenate(
            [self.decide(self.kernel.between(self.support_vectors, part)) for part in parts]
        )

    def decide(self, similarities: Array) -> Array:
        """From support vectors by rows."""
        terms = similarities * self.weights[:, None]
        # Added in order, so that a row's score never depends on the rows beside it.
        total = terms.sum(axis=0) if terms.shape[1] > 1 else terms.cumsum(axis=0)[-1]
        return np.asarray(total + self.intercept)
