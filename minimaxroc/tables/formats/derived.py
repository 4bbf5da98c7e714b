"""The columns that a dialect makes from a table's own, where an option asks for one."""

from collections.abc import Callable, Container, Iterable, Sequence

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import trimmed
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.extended import ExtendedChunk, ExtendedTable
from minimaxroc.tables.core.table import Chunk, Table


def with_derived(table: Table, asked: Container[str]) -> Table:
    names = [n for n in table.dialect.derived if plain(n) in asked and not table.lookup.every(n)]
    return _DerivedTable(table, names) if names and not table.empty else table


class _DerivedTable(ExtendedTable):
    def __init__(self, main: Table, names: list[str]) -> None:
        super().__init__(main, names)
        recipes = (main.dialect.derived[name] for name in names)
        self.recipes = [(main.lookup.require(source), make) for source, make in recipes]
        self.non_features = main.non_features | set(range(self.width, len(self.columns)))

    def added_kind(self, added: int) -> Array:
        return np.zeros(2, np.int64)

    def chunks(self, wanted: Sequence[int]) -> Iterable[Callable[[], Chunk]]:
        return self.extended(_DerivedChunk, wanted, (source for source, _ in self.recipes))


class _DerivedChunk(ExtendedChunk):
    table: _DerivedTable

    def added_cells(self, added: int, rows: Array | None) -> pa.Array:
        source, make = self.table.recipes[added]
        return make(trimmed(self.main.cells(source, rows)))

    def added_place(self, added: int, row: int) -> str:
        return self.main.place(row, self.table.recipes[added][0])
