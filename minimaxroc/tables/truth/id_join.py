"""The join itself: finds each row's ID in the sample sheets, and adds their columns to the input.

The file's name, for --by @file, is added the same way. ids.py says what a row's ID is.
"""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.tables.core.columns import FILE
from minimaxroc.tables.core.extended import ExtendedChunk, ExtendedTable
from minimaxroc.tables.core.numbers import NumberStyle
from minimaxroc.tables.core.table import Chunk, Table, classify
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.ids import id_columns
from minimaxroc.tables.truth.sample_sheet import SampleSheet
from minimaxroc.tables.truth.variants import check_builds

SAMPLED_CELLS = 1000


class _Added(NamedTuple):
    """A column with a cell for each entry of a sheet; or, with no sheet, one for all rows."""

    name: str
    cells: pa.Array
    sheet: int | None


class JoinedTable(ExtendedTable):
    def __init__(self, main: Table, sheets: Sequence[SampleSheet], spec: ReadSpec) -> None:
        self.sheets, self.ids = sheets, [id_columns(main, spec.truth, 0, s.key) for s in sheets]
        for sheet in sheets:
            check_builds(main, sheet.name, sheet.contigs)
        self.added = [
            _Added(name, cells, index)
            for index, sheet in enumerate(sheets)
            for name, cells in sheet.details.items()
            if not main.lookup.every(name)
        ]
        if FILE in spec.rows.by:
            name = pa.array([os.fsencode(os.path.basename(main.name))], pa.binary())
            self.added.append(_Added(FILE, name, None))
        super().__init__(main, [column.name for column in self.added])

    def added_kind(self, added: int) -> Array:
        return np.asarray(
            np.sum(classify(self.added[added].cells[:SAMPLED_CELLS], self.style.na), 1)
        )

    def chunks(self, wanted: Sequence[int]) -> Iterable[Callable[[], JoinedChunk]]:
        return self.extended(JoinedChunk, wanted, (c for ids in self.ids for c in ids.columns))


class JoinedChunk(ExtendedChunk):
    """For each sheet it has the rows' `ids`, and their `members`: an entry of the sheet, or -1."""

    table: JoinedTable

    def __init__(self, table: JoinedTable, load: Callable[[], Chunk]) -> None:
        super().__init__(table, load)
        self.ids = [ids.of(self.main) for ids in table.ids]
        self.members = [sheet.ids.find(ids) for sheet, ids in zip(table.sheets, self.ids)]

    def added_cells(self, added: int, rows: Array | None) -> pa.Array:
        _, cells, sheet = self.table.added[added]
        members = np.zeros(self.length, np.int64) if sheet is None else self.members[sheet]
        members = members if rows is None else members[rows]
        return cells.take(pa.array(members, mask=members < 0))

    def added_place(self, added: int, row: int) -> str:
        name, _, sheet = self.table.added[added]
        file = self.table.name if sheet is None else self.table.sheets[sheet].name
        return f'{file}, column "{name}"'

    def added_style(self, added: int) -> NumberStyle:
        sheet = self.table.added[added].sheet
        return self.table.style if sheet is None else self.table.sheets[sheet].style
