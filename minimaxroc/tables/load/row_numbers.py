"""Columns that only number the rows. In a table sorted by class, one would be a perfect score."""

import numpy as np

from minimaxroc.results import Array

LEAST_ROWS = 10


class RowNumbers:
    """Finds the columns of one table that hold strictly rising whole numbers, close together."""

    def __init__(self, candidates: Array, *, logged: bool) -> None:
        self._columns, self._logged = np.flatnonzero(candidates), logged
        self._first, self._last = np.full((2, len(self._columns)), -np.inf)
        self._used = self._read = 0

    def add(self, scores: Array, rows_read: int) -> None:
        self._read += rows_read
        # The first few rows rule out nearly every column.
        for part in scores[:3], scores[3:LEAST_ROWS], scores[LEAST_ROWS:]:
            if len(part) and len(self._columns):
                self._narrow(part[:, self._columns])

    def _narrow(self, values: Array) -> None:
        with np.errstate(all="ignore"):
            values = (10**values).round(6) if self._logged else values
            rising = np.diff(values, axis=0, prepend=self._last[None]) > 0
            kept = (rising & (values % 1 == 0)).all(axis=0)
        self._first = (self._first if self._used else values[0])[kept]
        self._columns, self._last = self._columns[kept], values[-1, kept]
        self._used += len(values)

    def found(self) -> Array:
        if self._used < LEAST_ROWS:
            return self._columns[:0]
        return np.asarray(self._columns[self._last - self._first < 2 * self._read])
