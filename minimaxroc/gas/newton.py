"""Newton steps for many linear models that share all their columns but the last."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.results import Array


@dataclass(frozen=True)
class SharedColumns:
    """Each column is multiplied by its row's sign, so that a weighted sum is the row's margin.

    Other arrays have a row for each model; `own` is its last column.
    """

    values: Array
    penalties: Array

    @classmethod
    def of(cls, base: Array, signs: Array, ridge: float) -> SharedColumns:
        penalties = np.append(0, np.full(len(base) + 1, ridge))
        return cls(np.vstack([signs, base[:, : len(signs)] * signs]), penalties)

    def margins(self, weights: Array, own: Array) -> Array:
        margins = weights[:, :-1] @ self.values
        margins += weights[:, -1:] * own
        return np.asarray(margins)

    def pull(self, weights: Array, forces: Array, own: Array) -> Array:
        """On each weight: from each row's force, less from the penalty."""
        pull = -weights * self.penalties
        pull[:, :-1] += forces @ self.values.T
        pull[:, -1] += np.vecdot(own, forces)
        return pull

    def step(self, pull: Array, curvature: Array, own: Array) -> Array:
        weighted = own * curvature
        hessian = np.empty((*pull.shape, pull.shape[1]))
        if len(curvature) > len(self.values):
            products, places = self._pairs
            hessian[:, :-1, :-1] = (curvature @ products.T)[:, places]
        else:
            hessian[:, :-1, :-1] = (curvature[:, None] * self.values) @ self.values.T
        hessian[:, -1, :-1] = hessian[:, :-1, -1] = weighted @ self.values.T
        hessian[:, -1, -1] = np.vecdot(weighted, own)
        # The last term keeps the matrix regular when every row is fitted beyond doubt.
        hessian += np.diag(self.penalties + 1e-15 * own.shape[1])
        return np.linalg.solve(hessian, pull[:, :, None])[:, :, 0]

    @cached_property
    def _pairs(self) -> tuple[Array, Array]:
        """The products of each two shared columns, and where each belongs in a Hessian."""
        first, second = np.nonzero(np.tri(len(self.values), dtype=bool))
        places = np.empty((len(self.values),) * 2, np.intp)
        places[first, second] = places[second, first] = np.arange(len(first))
        return self.values[first] * self.values[second], places
