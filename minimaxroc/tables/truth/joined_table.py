"""The main input with the columns that are joined to it: those of the sheets, and its own name."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.tables.core.columns import FILE, Columns
from minimaxroc.tables.core.numbers import Numbers, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chunk, Conversion, Kinds, Table, classify
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.ids import id_columns
from minimaxroc.tables.truth.sample_sheet import SampleSheet

SAMPLED_CELLS = 1000


class _Added(NamedTuple):
    """A column with a cell for each entry of a sheet; or, with no sheet, one for all rows."""

    name: str
    cells: pa.Array
    sheet: int | None


class JoinedTable(Table):
    """The added columns follow the main input's own."""

    def __init__(self, main: Table, sheets: Sequence[SampleSheet], spec: ReadSpec) -> None:
        self.main, self.sheets, self.width = main, sheets, len(main.columns)
        self.name, self.style, self.dialect, self.empty = main.name, main.style, main.dialect, False
        self.ids = [id_columns(main, spec.truth, 0, sheet.key) for sheet in sheets]
        self.added = [
            _Added(name, cells, index)
            for index, sheet in enumerate(sheets)
            for name, cells in sheet.details.items()
            if not main.lookup.every(name)
        ]
        if FILE in spec.rows.by:
            name = pa.array([os.fsencode(os.path.basename(main.name))], pa.binary())
            self.added.append(_Added(FILE, name, None))
        self.columns = main.columns + [column.name for column in self.added]

    @cached_property
    def lookup(self) -> Columns:
        return super().lookup if self.added else self.main.lookup

    @cached_property
    def kinds(self) -> Kinds:  # type: ignore[override]
        added = [np.sum(classify(c.cells[:SAMPLED_CELLS], self.style.na), 1) for c in self.added]
        return Kinds(*np.column_stack([np.array(self.main.kinds), *added]))

    @cached_property
    def non_features(self) -> set[int]:
        return self.main.non_features

    def precision(self, column: int) -> int:
        return self.main.precision(column) if column < self.width else 8

    def chunks(self, wanted: Sequence[int]) -> Iterable[Callable[[], "JoinedChunk"]]:
        own = [column for column in wanted if column < self.width]
        loads = self.main.chunks(own + [column for ids in self.ids for column in ids.columns])
        joined = (partial(JoinedChunk, self, load) for load in loads)
        return list(joined) if isinstance(loads, list) else joined


class JoinedChunk(Chunk):
    """For each sheet it has the rows' `ids`, and their `members`: an entry of the sheet, or -1."""

    table: JoinedTable

    def __init__(self, table: JoinedTable, load: Callable[[], Chunk]) -> None:
        self.table, self.main = table, load()
        self.length, self.left_out = self.main.length, self.main.left_out
        self.ids = [ids.of(self.main) for ids in table.ids]
        self.members = [sheet.ids.find(ids) for sheet, ids in zip(table.sheets, self.ids)]

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        if column < self.table.width:
            return self.main.cells(column, rows)
        _, cells, sheet = self.table.added[column - self.table.width]
        members = np.zeros(self.length, np.int64) if sheet is None else self.members[sheet]
        members = members if rows is None else members[rows]
        return cells.take(pa.array(members, mask=members < 0))

    def place(self, row: int, column: int) -> str:
        if column < self.table.width:
            return self.main.place(row, column)
        name, _, sheet = self.table.added[column - self.table.width]
        return f'{self.table.sheets[sheet or 0].name}, column "{name}"'

    def verbatim(self, rows: Array | None) -> list[pa.Array]:
        return self.main.verbatim(rows)

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        is_own = columns < self.table.width
        if is_own.all():
            return self.main.numbers(columns, rows, how)
        shape = (self.length if rows is None else len(rows), len(columns))
        lower = np.broadcast_to(False if how.lower is None else how.lower, len(columns))
        values, errors = np.empty(shape), np.zeros(shape, np.uint8)
        if is_own.any():
            own = self.main.numbers(
                columns[is_own], rows, Conversion(how.transforms, lower[is_own])
            )
            values[:, is_own], errors[:, is_own] = (
                own.values,
                0 if own.errors is None else own.errors,
            )
        for index in np.flatnonzero(~is_own):
            sheet = self.table.sheets[
                self.table.added[columns[index] - self.table.width].sheet or 0
            ]
            style = replace(sheet.style, transforms=how.transforms)
            values[:, index], found = to_numbers(
                self.cells(columns[index], rows), style, lower[index]
            )
            errors[:, index] = 0 if found is None else found
        return Numbers(values, errors if errors.any() else None)
