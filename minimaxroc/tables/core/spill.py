"""Arrays kept in a temporary file. The file has no name, so nothing can be left behind."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from io import FileIO
from typing import Any

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.results import Array


@dataclass(frozen=True)
class DiskColumn:
    """Read with pread, not mapped: mapped pages would count as this process's memory."""

    file: SpillFile | FileIO
    offset: int
    length: int
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, where: int | slice) -> Any:
        if not isinstance(where, slice):
            return self[where : where + 1][0]
        first, last, _ = where.indices(self.length)
        return np.frombuffer(self.read(first, last), self.dtype)

    def read(self, first: int, last: int) -> bytes:
        size = self.dtype.itemsize
        return os.pread(self.file.fileno(), max(last - first, 0) * size, self.offset + first * size)


class SpillFile:
    def __init__(self) -> None:
        try:
            self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        except OSError as problem:
            raise _no_room(problem) from None
        self._size = 0

    def __enter__(self) -> SpillFile:
        return self

    def __exit__(self, *details: object) -> None:
        self._file.close()

    def fileno(self) -> int:
        return self._file.fileno()

    def put(self, values: Array) -> DiskColumn:
        column = DiskColumn(self, self._size, len(values), values.dtype)
        unwritten = np.ascontiguousarray(values).view(np.uint8)
        try:
            while len(unwritten):
                unwritten = unwritten[self._file.write(unwritten.data) :]
        except OSError as problem:
            raise _no_room(problem) from None
        self._size += values.nbytes
        return column

    def join(self, consecutive: Sequence[Any]) -> DiskColumn:
        first: DiskColumn = consecutive[0]
        return replace(first, length=sum(map(len, consecutive)))


def _no_room(problem: OSError) -> DataError:
    return DataError(
        f"cannot write to the temporary folder: {problem.strerror}. "
        "Set TMPDIR to a folder with more room, or raise --memory."
    )
