"""Holding a matrix, or refusing one that cannot fit before the system kills the process for it."""

from functools import cache

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.machine import memory_limit
from minimaxroc.results import Array

# A matrix is held beside a scaled or sorted copy of itself.
COPIES = 2
# Room costs nothing until it is written, whereas growing writes zeros all over it.
FIRST_BATCHES, MOST_FIRST_CELLS = 64, 1 << 24


@cache
def available_memory() -> int:
    return memory_limit()


def check_fits(size: int, what: str) -> None:
    if size > 1 << 27 and COPIES * size > available_memory():
        raise DataError(
            f"{what} cannot fit in memory: it needs over {COPIES * size / 2**30:.1f} GiB of the "
            f"{available_memory() / 2**30:.1f} there are. Choose fewer columns or rows."
        )


class GrowingMatrix:
    """Grows in place: joining the batches at the end would hold the matrix twice."""

    def __init__(self, description: str) -> None:
        self._description, self._length = description, 0
        self._buffer: Array = np.empty((0, 0))
        self._is_borrowed = True

    @property
    def values(self) -> Array:
        return self._buffer[: self._length]

    def append(self, rows: Array) -> None:
        start, self._length = self._length, self._length + len(rows)
        check_fits(self._length * rows.shape[1] * rows.itemsize, self._description)
        if not start:
            self._buffer = rows
            return
        if self._length > len(self._buffer):
            self._grow(self._length * 9 // 8, rows.shape[1])
        if len(rows):
            self._buffer[start : self._length] = rows

    def _grow(self, length: int, width: int) -> None:
        if self._is_borrowed:
            room = min(FIRST_BATCHES * len(self._buffer), MOST_FIRST_CELLS // max(width, 1))
            own = np.empty((max(length, room), width))
            own[: len(self._buffer)] = self._buffer
            self._buffer, self._is_borrowed = own, False
        else:
            self._buffer.resize((length, width), refcheck=False)
