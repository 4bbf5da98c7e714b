"""A text table's columns of numbers as numbers, for the outputs that have types."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array, unused_name
from minimaxroc.tables.core.cells import matches
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.numbers import NumberStyle, to_numbers
from minimaxroc.tables.core.spill import SpillFile

# Each kind can hold the ones before it.
EMPTY, WHOLE, FRACTIONAL, TEXT = range(4)
# A number would lose the zeros of 007, and the last digits of a long accession.
_CODE = r"^\s*[-+]?(?:0\d|\d{16,}\s*$)"
_PLAIN_INTEGER = r"^\s*[-+]?\d+\s*$"


def with_numbers(parts: Iterable[pa.Table], style: NumberStyle) -> Iterator[pa.Table]:
    """Only its last cell shows that a column is all numbers, so the parts wait on disk."""
    with SpillFile() as spill:
        stored, kinds = [], np.zeros(1, int)
        for part in parts:
            kinds = np.maximum(kinds, _kinds(part, style))
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, part.schema) as writer:
                writer.write_table(part)
            stored.append(spill.put(np.frombuffer(sink.getvalue(), np.uint8)))
        for data in stored:
            part = pa.ipc.open_stream(data.read(0, len(data))).read_all()
            columns: dict[str, pa.Array] = {}
            for name, column, kind in zip(part.column_names, part.columns, kinds):
                columns[unused_name(name, columns)] = _converted(column, kind, style)
            yield pa.table(columns)


def _kinds(part: pa.Table, style: NumberStyle) -> Array:
    def kind(name: str, column: pa.ChunkedArray) -> int:
        if column.type != pa.binary():
            return EMPTY
        cells = column.combine_chunks().fill_null(b"")
        # A few words settle it without parsing them all.
        if is_id_name(name) or to_numbers(cells[:8], style).errors is not None:
            return TEXT
        values, errors = to_numbers(cells, style)
        if errors is not None or matches(cells, _CODE).any():
            return TEXT
        present = ~np.isnan(values)
        if not present.any():
            return EMPTY
        may_be_whole = (values == np.floor(values))[present].all()
        is_whole = may_be_whole and matches(cells, _PLAIN_INTEGER)[present].all()
        return WHOLE if is_whole else FRACTIONAL

    return np.array(list(map(kind, part.column_names, part.columns)))


def _converted(column: pa.ChunkedArray, kind: int, style: NumberStyle) -> pa.Array:
    if column.type != pa.binary() or kind in (EMPTY, TEXT):
        return column
    numbers = pa.array(to_numbers(column.combine_chunks(), style).values, from_pandas=True)
    return numbers.cast(pa.int64()) if kind == WHOLE else numbers
