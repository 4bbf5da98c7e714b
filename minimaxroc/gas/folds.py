"""Samples, and the ways of splitting and shuffling them that keep a patient's rows together."""

from dataclasses import dataclass, replace

import numpy as np

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.results import Array


@dataclass(frozen=True)
class Samples:
    """Some `rows` of the matrix. `labels` and `units` have an entry for every row of it; rows of
    one unit are never parted."""

    labels: Array
    units: Array
    rows: Array

    @classmethod
    def of(cls, labels: Array, units: Array | None = None) -> Samples:
        rows = np.arange(len(labels))
        return cls(labels, rows if units is None else units, rows)

    def _kinds(self) -> tuple[Array, Array]:
        """Each row's unit, and for each unit 0 if it is all positive, 1 if mixed, 2 if negative."""
        units = np.unique(self.units[self.rows], return_inverse=True)[1]
        positives, sizes = np.bincount(units, self.labels[self.rows]), np.bincount(units)
        return units, (positives < sizes).astype(np.int64) + (positives == 0)

    def most_folds(self) -> int:
        kinds = self._kinds()[1]
        return int(min(np.sum(kinds < 2), np.sum(kinds > 0)))

    def folds(self, count: int, random_key: RandomKey) -> list[tuple[Samples, Array]]:
        """Stratified: each fold's training samples and held-out rows. With too few samples of a
        class there are fewer folds, or none."""
        count = min(count, self.most_folds())
        if count < 2:
            return []
        units, kinds = self._kinds()
        shuffled = random_key.generator().permutation(len(kinds))
        # In this order the units that hold a class follow each other, and so reach every fold.
        dealt = np.empty(len(kinds), np.int64)
        dealt[shuffled[np.argsort(kinds[shuffled], kind="stable")]] = np.arange(len(kinds)) % count
        held = (dealt[units] == fold for fold in range(count))
        return [(replace(self, rows=self.rows[~out]), self.rows[out]) for out in held]

    def permuted(self, random_key: RandomKey) -> Samples:
        """Labels shuffled among the units of one class, and within each unit that has both."""
        random, (units, kinds) = random_key.generator(), self._kinds()
        pure = np.flatnonzero(kinds != 1)
        kinds[pure] = random.permutation(kinds[pure])
        shuffled = np.empty(len(units), bool)
        shuffled[np.argsort(units, kind="stable")] = self.labels[self.rows][
            np.lexsort((random.random(len(units)), units))
        ]
        labels = self.labels.copy()
        labels[self.rows] = np.where(kinds[units] == 1, shuffled, kinds[units] == 0)
        return replace(self, labels=labels)

    def donors(self, random_key: RandomKey) -> Array:
        """A shuffle of the rows, for features to follow. Units of one class swap whole with others
        of as many rows, and a unit that has both classes is shuffled within."""
        random, (units, kinds) = random_key.generator(), self._kinds()
        pools = self._swap_pools(units, kinds)[units]
        places = random.permutation(len(kinds))[units]
        within = np.where(kinds[units] == 1, random.random(len(units)), 0)
        donors = np.arange(len(self.labels))
        takers, givers = np.lexsort((units, pools)), np.lexsort((within, places, pools))
        donors[self.rows[takers]] = self.rows[givers]
        return donors

    def unswappable(self) -> int:
        """How many rows `donors` can never move."""
        units, kinds = self._kinds()
        _, pools, sizes = np.unique(
            self._swap_pools(units, kinds), return_inverse=True, return_counts=True
        )
        return int(((sizes[pools] == 1) & (kinds != 1))[units].sum())

    @staticmethod
    def _swap_pools(units: Array, kinds: Array) -> Array:
        """A number for each unit, equal for those that may swap."""
        return np.where(kinds == 1, -1 - np.arange(len(kinds)), np.bincount(units))
