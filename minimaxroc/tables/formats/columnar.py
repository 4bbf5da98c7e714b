"""Parquet, Arrow and in-memory tables."""

import json
from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import without_views
from minimaxroc.tables.core.dialect import Clues
from minimaxroc.tables.core.numbers import NumberStyle
from minimaxroc.tables.core.table import Chunk, Kinds, Table, check_width, classify
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.spec import FormatSpec

CHUNK_CELLS = 1 << 18
MOST_GROUP_CELLS = 1 << 21
LEAST_CHUNK_ROWS = 4096
SAMPLE_ROWS = 200


class ArrowChunk(Chunk):
    table: ColumnarTable

    def __init__(
        self, table: ColumnarTable, columns: Mapping[int, pa.Array], first_row: int, length: int
    ) -> None:
        self.table, self.length, self.left_out = table, length, Counter()
        self._columns, self._first_row = columns, first_row

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        cells = without_views(self._columns[column])
        return cells if rows is None else cells.take(rows)

    def place(self, row: int, column: int) -> str:
        line = self.table.row_place(self._first_row + row)
        return f'{line}, column "{self.table.columns[column]}"'


class ColumnarTable(Table):
    def __init__(self, name: str, schema: pa.Schema, spec: FormatSpec) -> None:
        check_width(name, len(schema))
        self.name, self.metadata, self._order = name, schema.metadata, _ids_first(schema)
        schema = pa.schema([schema.field(index) for index in self._order])
        self.columns = schema.names
        self.dialect = dialect_of(Clues(b"", self.columns))
        self.style = NumberStyle(spec.decimal or ".", spec.decimal is not None, spec.na)
        self.schema = schema

    @abstractmethod
    def batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]: ...

    def row_place(self, row: int) -> str:
        return f"{self.name}, row {row + 1}"

    def precision(self, column: int) -> int:
        kind = self.schema.field(column).type
        return kind.byte_width if pa.types.is_floating(kind) else 8

    def _chunk_rows(self, wanted: list[int]) -> int:
        return max(2 * CHUNK_CELLS // len(wanted), LEAST_CHUNK_ROWS)

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        wanted, first_row = sorted(set(wanted)) or [0], 0
        for columns in self.batches(wanted, self._chunk_rows(wanted)):
            yield partial(ArrowChunk, self, dict(zip(wanted, columns)), first_row, len(columns[0]))
            first_row += len(columns[0])

    @cached_property
    def kinds(self) -> Kinds:  # type: ignore[override]
        types = self.schema.types
        numeric = [pa.types.is_floating(t) or pa.types.is_integer(t) for t in types]
        # As in a text file, truth values and times are not numbers.
        wordlike = [
            pa.types.is_boolean(t) or pa.types.is_temporal(t) or isinstance(t, pa.BaseExtensionType)
            for t in types
        ]
        kinds = Kinds(np.array(numeric) * SAMPLE_ROWS, np.array(wordlike) * SAMPLE_ROWS)
        others = np.flatnonzero(kinds.numbers + kinds.words == 0).tolist()
        sample = next(self.batches(others, SAMPLE_ROWS), []) if others else []
        for index, cells in zip(others, sample):
            numbers, words = classify(without_views(cells), self.style.na)
            kinds.numbers[index], kinds.words[index] = numbers.sum(), words.sum()
        return kinds


class ArrowTable(ColumnarTable):
    def __init__(self, name: str, table: pa.Table, spec: FormatSpec) -> None:
        if index := _range_index(table.schema, table.num_rows):
            table = table.add_column(0, index.field, index.cells(0, table.num_rows))
        super().__init__(name, table.schema, spec)
        self._table, self.empty = table.select(self._order), not table.num_rows

    def _chunk_rows(self, wanted: list[int]) -> int:
        """A lone score and its labels need no work, so most of a chunk's cost is in having one."""
        is_bare = len(wanted) == 2 and all(
            pa.types.is_primitive(self.schema.field(index).type) for index in wanted
        )
        return super()._chunk_rows(wanted) * (8 if is_bare else 1)

    def batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        return (b.columns for b in self._table.select(wanted).to_batches(rows) if b.num_rows)


class ParquetTable(ColumnarTable):
    def __init__(self, name: str, file: pa.NativeFile, spec: FormatSpec) -> None:
        from pyarrow.parquet import ParquetFile

        settings = {"buffer_size": 1 << 20, "pre_buffer": False, "page_checksum_verification": True}
        with readable(name):
            self._file = ParquetFile(file, **settings)
        # A reader is for one thread.
        self._new_reader = partial(ParquetFile, file, metadata=self._file.metadata, **settings)
        schema, self.length = self._file.schema_arrow, self._file.metadata.num_rows
        self._index = _range_index(schema, self.length)
        super().__init__(name, schema.insert(0, self._index.field) if self._index else schema, spec)
        self.empty = not self.length

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        """Row groups of a fair size are each decoded by a worker; others are streamed."""
        wanted, metadata = sorted(set(wanted)) or [0], self._file.metadata
        sizes = [metadata.row_group(group).num_rows for group in range(metadata.num_row_groups)]
        most_rows = MOST_GROUP_CELLS // len(wanted)
        if not (sizes and min(sizes) > 0 and LEAST_CHUNK_ROWS <= max(sizes) <= most_rows):
            yield from super().chunks(wanted)
            return

        def load(group: int, first_row: int) -> Chunk:
            batches = list(self._read(self._new_reader(), wanted, sizes[group], [group], first_row))
            columns = dict(zip(wanted, map(_joined, zip(*batches))))
            return ArrowChunk(self, columns, first_row, sum(len(batch[0]) for batch in batches))

        for group, first_row in enumerate(accumulate(sizes[:-1], initial=0)):
            yield partial(load, group, first_row)

    def batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        return self._read(self._file, wanted, rows, None, 0)

    def _read(
        self, file: Any, wanted: list[int], rows: int, groups: list[int] | None, first_row: int
    ) -> Iterator[Sequence[pa.Array]]:
        # Parquet picks columns by name, and reads a dot as a path into a nested one.
        names = [self.columns[index] for index in wanted]
        by_name = len(set(self.columns)) == len(self.columns) and not any("." in n for n in names)
        stored = [self._order[index] for index in wanted]
        with readable(self.name):
            read = [n for n, i in zip(names, wanted) if i or not self._index] if by_name else None
            for batch in file.iter_batches(rows, groups, read, use_threads=False):
                if self._index:
                    ids = self._index.cells(first_row, len(batch))
                    batch = pa.record_batch(
                        [ids, *batch.columns], [self.columns[0], *batch.schema.names]
                    )
                    first_row += len(batch)
                yield batch.select(names if by_name else stored).columns


def _joined(parts: Sequence[pa.Array]) -> pa.Array:
    return parts[0] if len(parts) == 1 else pa.concat_arrays(parts)


class _RangeIndex(NamedTuple):
    """IDs that go up in even steps, which pandas describes and does not store."""

    field: pa.Field
    values: range

    def cells(self, first_row: int, length: int) -> pa.Array:
        part = self.values[first_row : first_row + length]
        return pa.array(np.arange(part.start, part.stop, part.step, dtype=np.int64))


def _range_index(schema: pa.Schema, length: int) -> _RangeIndex | None:
    """One without a name is only row numbers. One of another length is from before a filter."""
    with suppress(ValueError, KeyError, TypeError):
        (index,) = schema.pandas_metadata["index_columns"]
        name, values = index["name"], range(index["start"], index["stop"], index["step"])
        if name is not None and str(name) not in schema.names and len(values) == length:
            return _RangeIndex(pa.field(str(name), pa.int64()), values)
    return None


def _ids_first(schema: pa.Schema) -> list[int]:
    """The order of the columns. pandas stores its index last, where a text file has it first."""
    index: list[int] = []
    with suppress(json.JSONDecodeError, UnicodeError, KeyError, TypeError):
        for name in schema.pandas_metadata["index_columns"]:
            field = schema.field(name)
            if not (name.startswith("__index_level_") and pa.types.is_integer(field.type)):
                index.append(schema.get_field_index(name))
    return index + [column for column in range(len(schema)) if column not in index]


@contextmanager
def readable(name: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeError) as problem:
        raise DataError(f"{name} is truncated or damaged: {str(problem).strip()}") from None


def from_memory(name: str, source: Any, spec: FormatSpec) -> Table:
    """An Arrow table, a DataFrame or Series, a dict of columns, or any Arrow stream."""
    if hasattr(source, "reset_index") and hasattr(source, "dtypes"):
        columns = _pandas_columns(source)
    elif isinstance(source, Mapping):
        columns = [(str(label), values) for label, values in source.items()]
    elif isinstance(source, pa.Table):
        return ArrowTable(name, source, spec)
    elif hasattr(source, "__arrow_c_stream__"):
        try:
            return ArrowTable(name, pa.table(source), spec)
        except pa.ArrowException as problem:
            raise DataError(f"{name} cannot be read as an Arrow table: {problem}.") from None
    else:
        raise DataError(f"{name} is a {type(source).__name__}, not a path or a table.")
    arrays = [_array(label, values) for label, values in columns]
    if len({len(array) for array in arrays}) > 1:
        lengths = ", ".join(f"{label} {len(a):,}" for (label, _), a in zip(columns, arrays))
        raise DataError(f"the columns differ in length: {lengths}.")
    return ArrowTable(name, pa.Table.from_arrays(arrays, [label for label, _ in columns]), spec)


def _pandas_columns(source: Any) -> list[tuple[str, Any]]:
    frame = source.to_frame(source.name or "label") if source.ndim == 1 else source
    columns = list(zip(map(str, frame.columns), _pandas_values(frame)))
    index, names = frame.index, {label for label, _ in columns}
    if index.names == [None] and index.dtype.kind in "iu":
        return columns
    # An index that is more than row numbers holds the IDs.
    levels = [(name or "", index.get_level_values(n)) for n, name in enumerate(index.names)]
    return [(str(name), values) for name, values in levels if name not in names] + columns


def _pandas_values(frame: Any) -> list[Any]:
    """A Series for each of a matrix's columns would cost more than the analysis."""
    places: dict[Any, list[int]] = {}
    for index, kind in enumerate(frame.dtypes if frame.shape[1] > 100 else ()):
        if isinstance(kind, np.dtype) and kind.kind in "iuf":
            places.setdefault(kind, []).append(index)
    bulk: dict[int, Array] = {}
    for alike in places.values():
        bulk.update(zip(alike, np.ascontiguousarray(frame.iloc[:, alike].to_numpy().T)))
    return [bulk[i] if i in bulk else frame.iloc[:, i] for i in range(frame.shape[1])]


def _array(label: str, values: Any) -> pa.Array:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if hasattr(values, "__arrow_c_stream__") and not hasattr(values, "iloc"):
        # Through NumPy, a polars column would lose its nulls or its lists.
        with suppress(pa.ArrowException):
            return pa.chunked_array(values)
    dimensions = 1 if isinstance(values, list | tuple) else np.ndim(values)
    if dimensions != 1:
        raise DataError(f'column "{label}" must have one dimension, not {dimensions}.')
    # Arrow would look at each of these values in turn.
    kind = None if np.ma.isMaskedArray(values) else getattr(values, "dtype", None)
    if isinstance(kind, np.dtype) and kind == np.float64:
        return pa.array(np.asarray(values))
    if isinstance(kind, np.dtype) and kind == np.bool_:
        bits = pa.py_buffer(np.packbits(values, bitorder="little"))
        return pa.Array.from_buffers(pa.bool_(), len(values), [None, bits])
    try:
        return pa.array(values, from_pandas=True)
    except pa.ArrowException, TypeError, OverflowError:
        return pa.array([str(value) for value in values])
