"""A wide table's rows as one column of lists, until there are enough to be worth taking apart.

A chunk of text has fewer rows the wider it is, so work for each column of each chunk would grow
as the square of the width.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa

LEAST_PACKED_COLUMNS = 1000
PART_ROWS, MOST_PART_BYTES = 128, 32 << 20
_NAME = "\0packed"


def pack(others: pa.Array, last: pa.Array, width: int) -> pa.Array:
    """`others` has the cells of all but the last column, row by row."""
    places = np.arange(len(others)).reshape(len(last), width - 1)
    order = np.column_stack([places, len(others) + np.arange(len(last))]).ravel()
    return pa.FixedSizeListArray.from_arrays(pa.concat_arrays([others, last]).take(order), width)


def is_packed(columns: Sequence[pa.Array], width: int) -> bool:
    return len(columns) < width and pa.types.is_fixed_size_list(columns[0].type)


def packed_table(rows: pa.Array, names: list[str], wanted: list[str]) -> pa.Table:
    """With each row's cells in the wanted order."""
    if names != wanted:
        places = {name: index for index, name in enumerate(names)}
        order = np.arange(len(rows))[:, None] * len(names) + [places[name] for name in wanted]
        rows = pa.FixedSizeListArray.from_arrays(rows.flatten().take(order.ravel()), len(names))
    return pa.table({_NAME: rows})


def column_names(part: pa.Table, packed_names: list[str]) -> list[str]:
    names: list[str] = part.column_names
    return packed_names + names[1:] if names[0] == _NAME else names


def unpacked(parts: Iterable[pa.Table], names: list[str]) -> Iterator[pa.Table]:
    """Parts that are not packed pass as they are."""
    for are_packed, run in groupby(parts, lambda part: part.field(0).name == _NAME):
        if are_packed:
            yield from (_unpack(part, names) for part in _gathered(run))
        else:
            yield from run


def _gathered(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    held = None
    for part in parts:
        held = part if held is None else pa.concat_tables([held, part])
        if len(held) >= PART_ROWS or held.nbytes >= MOST_PART_BYTES:
            yield held
            held = None
    if held is not None:
        yield held


def _unpack(part: pa.Table, names: list[str]) -> pa.Table:
    rows, *added = (column.combine_chunks() for column in part.columns)
    length, width = len(rows), len(names)
    order = np.arange(length * width, dtype=np.int32).reshape(length, width).T.ravel()
    by_column = rows.flatten().take(order)
    columns = [by_column.slice(column * length, length) for column in range(width)]
    return pa.Table.from_arrays(columns + added, column_names(part, names))
