"""A scipy sparse matrix of scores, made dense only a few rows at a time."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.numbers import Numbers, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chunk, Conversion, Kinds, Table, check_width

CHUNK_CELLS = 1 << 19


@dataclass(frozen=True)
class SparseScores:
    """A source: a matrix with a column for each of `names`, and `others` such as the label."""

    matrix: Any
    names: Sequence[str]
    others: Mapping[str, Any]


class SparseTable(Table):
    """The scores come first, and then the columns of `others`."""

    def __init__(self, scores: SparseScores, others: Table) -> None:
        self.name, self.style = others.name, others.style
        self.columns, self.empty = [*scores.names, *others.columns], not scores.matrix.shape[0]
        check_width(self.name, len(self.columns))
        if scores.matrix.dtype.kind not in "biuf":
            raise DataError(f"the sparse matrix holds {scores.matrix.dtype}, not real numbers.")
        self.matrix, self.width = scores.matrix.tocsr(), len(scores.names)
        every = range(len(others.columns))
        chunks = [load() for load in others.chunks(every)] if others.columns else []
        if others.columns and (rows := sum(c.length for c in chunks)) != self.matrix.shape[0]:
            raise DataError(
                f'the sparse matrix has {self.matrix.shape[0]:,} rows, and "{others.columns[0]}" '
                f"has {rows:,}. Give it a row for each sample."
            )
        self.others = [pa.concat_arrays([c.cells(i) for c in chunks]) for i in every if chunks]
        numbers, words = np.ones(self.width, np.int64), np.zeros(self.width, np.int64)
        self.kinds = Kinds(
            np.append(numbers, others.kinds.numbers), np.append(words, others.kinds.words)
        )

    def precision(self, column: int) -> int:
        return 4 if column < self.width and self.matrix.dtype == np.float32 else 8

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        step, length = max(CHUNK_CELLS // self.width, 1), self.matrix.shape[0]
        for first in range(0, length, step):
            yield partial(_SparseChunk, self, first, min(first + step, length))


class _SparseChunk(Chunk):
    table: SparseTable

    def __init__(self, table: SparseTable, first: int, end: int) -> None:
        self.table, self.length, self.left_out = table, end - first, Counter()
        self._first, self._dense = first, table.matrix[first:end].toarray()

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        if (other := column - self.table.width) < 0:
            cells = pa.array(self._dense[:, column])
        else:
            cells = self.table.others[other].slice(self._first, self.length)
        return cells if rows is None else cells.take(rows)

    def place(self, row: int, column: int) -> str:
        line = f"{self.table.name}, row {self._first + row + 1}"
        return f'{line}, column "{self.table.columns[column]}"'

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        if (columns >= self.table.width).any():
            return super().numbers(columns, rows, how)
        values = (self._dense if rows is None else self._dense[rows]).take(columns, axis=1)
        style = self.table.number_style(how.transforms)
        return to_numbers(pa.array(values.ravel()), style).reshape(*values.shape)
