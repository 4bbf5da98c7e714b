"""A table with columns added after its own: derived from them, or joined from another file."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.numbers import Numbers, NumberStyle, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chosen, Chunk, Conditions, Conversion, Kinds, Table


class ExtendedTable(Table):
    """The first `width` columns are those of `main`."""

    def __init__(self, main: Table, added: list[str]) -> None:
        self.main, self.width, self.columns = main, len(main.columns), main.columns + added
        self.name, self.style, self.dialect, self.empty = main.name, main.style, main.dialect, False
        self.is_sheet, self.contigs = main.is_sheet, main.contigs

    @property
    def base(self) -> Table:
        return self.main.base

    @cached_property
    def lookup(self) -> Columns:
        return super().lookup if len(self.columns) > self.width else self.main.lookup

    @cached_property
    def kinds(self) -> Kinds:  # type: ignore[override]
        added = map(self.added_kind, range(len(self.columns) - self.width))
        return Kinds(*np.column_stack([np.array(self.main.kinds), *added]))

    @cached_property
    def non_features(self) -> set[int]:
        return self.main.non_features

    def precision(self, column: int) -> int:
        return self.main.precision(column) if column < self.width else 8

    def entry_part(self, column: int) -> str | None:
        return self.main.entry_part(column) if column < self.width else None

    @abstractmethod
    def added_kind(self, added: int) -> Array:
        """How many numbers and words it has at the top."""

    def extended(
        self, make: Callable[..., Chunk], wanted: Sequence[int], sources: Iterable[int]
    ) -> Iterable[Callable[[], Any]]:
        loads = self.main.chunks([*(c for c in wanted if c < self.width), *sources])
        extended = (partial(make, self, load) for load in loads)
        return list(extended) if isinstance(loads, list) else extended


class ExtendedChunk(Chunk):
    table: ExtendedTable

    def __init__(self, table: ExtendedTable, load: Callable[[], Chunk]) -> None:
        self.table, self.main = table, load()
        self.length, self.left_out = self.main.length, self.main.left_out

    @property
    def base(self) -> Chunk:
        return self.main.base if isinstance(self.main, ExtendedChunk) else self.main

    @abstractmethod
    def added_cells(self, added: int, rows: Array | None) -> pa.Array: ...

    @abstractmethod
    def added_place(self, added: int, row: int) -> str: ...

    def added_style(self, added: int) -> NumberStyle:
        return self.table.style

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        added = column - self.table.width
        return self.main.cells(column, rows) if added < 0 else self.added_cells(added, rows)

    def place(self, row: int, column: int) -> str:
        added = column - self.table.width
        return self.main.place(row, column) if added < 0 else self.added_place(added, row)

    def choose_parts(self, conditions: Conditions, occurring: set[Condition]) -> Chosen:
        own = [pair for pair in conditions if pair[0] < self.table.width]
        chosen, added = (
            self.main.choose_parts(own, occurring),
            [c for c in conditions if c not in own],
        )
        return chosen._replace(conditions=[*chosen.conditions, *added])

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
            added = columns[index] - self.table.width
            style = replace(self.added_style(added), transforms=how.transforms)
            values[:, index], found = to_numbers(self.added_cells(added, rows), style, lower[index])
            errors[:, index] = 0 if found is None else found
        return Numbers(values, errors if errors.any() else None)
