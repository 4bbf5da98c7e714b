"""Parquet, Arrow and in-memory tables."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.options.inputs import TableOptions
from minimaxroc.results import Array
from minimaxroc.tables.numbers import NumberStyle
from minimaxroc.tables.table import Chunk, Kinds, Table, check_width, classify

CHUNK_CELLS = 1 << 18
LEAST_CHUNK_ROWS = 4096
SAMPLE_ROWS = 200


class ArrowChunk(Chunk):
    def __init__(self, table: Table, columns: Mapping[int, pa.Array], first_row: int, length: int):
        self.table, self.length, self.left_out = table, length, Counter()
        self._columns, self._first_row = columns, first_row

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        cells = self._columns[column]
        if cells.type in (pa.string_view(), pa.binary_view()):
            cells = cells.cast(pa.binary())
        return cells if rows is None else cells.take(rows)

    def place(self, row: int, column: int) -> str:
        number = self._first_row + row + 1
        return f'{self.table.name}, row {number}, column "{self.table.columns[column]}"'


class ColumnarTable(Table):
    def __init__(self, name: str, schema: pa.Schema, options: TableOptions) -> None:
        check_width(name, len(schema))
        self.name, self.columns, self.metadata = name, schema.names, schema.metadata
        self.style = NumberStyle(options.decimal or ".", options.decimal is not None, options.na)
        self._schema = schema

    def _batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        raise NotImplementedError

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        wanted, first_row = sorted(set(wanted)) or [0], 0
        rows = max(2 * CHUNK_CELLS // len(wanted), LEAST_CHUNK_ROWS)
        for columns in self._batches(wanted, rows):
            yield partial(ArrowChunk, self, dict(zip(wanted, columns)), first_row, len(columns[0]))
            first_row += len(columns[0])

    @cached_property
    def kinds(self) -> Kinds:  # type: ignore[override]
        types = self._schema.types
        numeric = [pa.types.is_floating(t) or pa.types.is_integer(t) for t in types]
        kinds = Kinds(np.array(numeric) * SAMPLE_ROWS, np.zeros(len(types), np.int64))
        others = [index for index, is_numeric in enumerate(numeric) if not is_numeric]
        sample = next(self._batches(others, SAMPLE_ROWS), []) if others else []
        for index, cells in zip(others, sample):
            numbers, words = classify(cells, self.style.na)
            kinds.numbers[index], kinds.words[index] = numbers.sum(), words.sum()
        return kinds


class ArrowTable(ColumnarTable):
    def __init__(self, name: str, table: pa.Table, options: TableOptions) -> None:
        super().__init__(name, table.schema, options)
        self._table, self.empty = table, not table.num_rows

    def _batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        return (b.columns for b in self._table.select(wanted).to_batches(rows) if b.num_rows)


class ParquetTable(ColumnarTable):
    def __init__(self, name: str, file: pa.NativeFile, options: TableOptions) -> None:
        from pyarrow.parquet import ParquetFile

        with readable(name):
            self._file = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        super().__init__(name, self._file.schema_arrow, options)
        self.empty = not self._file.metadata.num_rows

    def _batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        # Parquet picks columns by name, and reads a dot as a path into a nested one.
        names = [self.columns[index] for index in wanted]
        by_name = len(set(self.columns)) == len(self.columns) and not any("." in n for n in names)
        with readable(self.name):
            for batch in self._file.iter_batches(
                rows, columns=names if by_name else None, use_threads=False
            ):
                yield batch.select(names if by_name else wanted).columns


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as problem:
        raise DataError(f"{name} is truncated or damaged: {str(problem).strip()}") from None


def from_memory(name: str, source: Any, options: TableOptions) -> Table:
    """An Arrow table, a DataFrame, a dict of columns, a list of IDs, or any Arrow stream."""
    if hasattr(source, "reset_index") and hasattr(source, "dtypes"):
        # An index that is more than row numbers holds the IDs.
        has_ids = source.index.name is not None or source.index.dtype.kind not in "iu"
        frame = source.reset_index(names=source.index.name or "") if has_ids else source
        columns = [(str(label), values) for label, values in frame.items()]
    elif isinstance(source, Mapping):
        columns = [(str(label), values) for label, values in source.items()]
    elif isinstance(source, pa.Table) or hasattr(source, "__arrow_c_stream__"):
        return ArrowTable(
            name, source if isinstance(source, pa.Table) else pa.table(source), options
        )
    else:
        raise DataError(f"{name} is a {type(source).__name__}, not a path or a table.")
    arrays = [_array(label, values) for label, values in columns]
    if len({len(array) for array in arrays}) > 1:
        lengths = ", ".join(f"{label} {len(a):,}" for (label, _), a in zip(columns, arrays))
        raise DataError(f"the columns differ in length: {lengths}.")
    return ArrowTable(name, pa.Table.from_arrays(arrays, [label for label, _ in columns]), options)


def _array(label: str, values: Any) -> pa.Array:
    if np.ndim(values) != 1:
        raise DataError(f'column "{label}" must have one dimension, not {np.ndim(values)}.')
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if getattr(values, "dtype", None) == np.float64 and not np.ma.isMaskedArray(values):
        return pa.array(np.asarray(values))
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException:
        return pa.array([str(value) for value in values])
