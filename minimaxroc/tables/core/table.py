"""What every format gives the reader: named columns, and rows in chunks that parse in parallel."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import shortened
from minimaxroc.results import Array, Transforms
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import decoded, is_missing, trimmed
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.dialect import Dialect
from minimaxroc.tables.core.numbers import (
    Numbers,
    NumberStyle,
    advice_for,
    looks_like_number,
    to_numbers,
)

# With fewer words than this, a column is of numbers that have a fault, like "Filtered".
TEXT_WORDS_A_NUMBER = 4
MAX_COLUMNS = 1_000_000
TALLY_KEY = b"minimaxroc.tally"


class Kinds(NamedTuple):
    """How many numbers and words each column has among the table's first rows."""

    numbers: Array
    words: Array

    @property
    def numeric(self) -> Array:
        return np.asarray((self.numbers > 0) & (self.numbers >= self.words))

    @property
    def text(self) -> Array:
        return np.asarray(self.words > self.numbers)


def classify(cells: pa.Array, na: tuple[str, ...]) -> tuple[Array, Array]:
    """Which cells are numbers, and which are words. The rest are missing."""
    cells = trimmed(cells)
    numbers = looks_like_number(cells)
    words = ~numbers
    words[words] = ~is_missing(cells.filter(words), na)
    return numbers, words


@dataclass(frozen=True)
class Conversion:
    """`lower` broadcasts to rows by columns."""

    transforms: Transforms = Transforms()
    lower: Array | None = None


PLAIN = Conversion()


Conditions = Sequence[tuple[int, Condition]]


class Chosen(NamedTuple):
    """The conditions that are left; the rows that meet the others, or only lack a number to; and
    by column, those that lack one."""

    conditions: Conditions
    meets: Array
    lacking: dict[str, Array]


class Chunk(ABC):
    """Some rows of a table. Where `rows` is None, all of them are meant."""

    table: Table
    length: int
    left_out: Counter[str]

    @abstractmethod
    def cells(self, column: int, rows: Array | None = None) -> pa.Array: ...

    @abstractmethod
    def place(self, row: int, column: int) -> str:
        """The file, line and column of a cell, as a user would look for it."""

    def choose_parts(self, conditions: Conditions, occurring: set[Condition]) -> Chosen:
        """Applies those of the conditions that choose among the parts of a row, if it has any."""
        return Chosen(conditions, np.ones(self.length, bool), {})

    def verbatim(self, rows: Array | None) -> list[pa.Array]:
        """Every column, to be written back."""
        return [self.cells(column, rows) for column in range(len(self.table.columns))]

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        """A matrix of rows by columns."""
        shape = (self.length if rows is None else len(rows), len(columns))
        style = self.table.number_style(how.transforms)
        lower = np.broadcast_to(False if how.lower is None else how.lower, shape)
        if len(columns) == 1:
            return to_numbers(self.cells(columns[0], rows), style, lower[:, 0]).reshape(*shape)
        values, errors = np.empty(shape[::-1]), None
        for index, column in enumerate(columns.tolist()):
            values[index], found = to_numbers(self.cells(column, rows), style, lower[:, index])
            if found is not None:
                errors = np.zeros(shape, np.uint8) if errors is None else errors
                errors[:, index] = found
        return Numbers(np.ascontiguousarray(values.T), errors)

    def cell_error(self, row: int, column: int, problem: int | str) -> DataError:
        """The error for one cell, given its ParseError or what is wrong with it."""
        text = decoded(self.cells(column, np.array([row])))[0].strip()
        advice = problem if isinstance(problem, str) else advice_for(text, problem)
        return DataError(f'{self.place(row, column)}: "{shortened(text)}" {advice}')


class Table(ABC):
    """Named columns of rows. An `empty` table has no rows; a `blank` file has nothing at all."""

    name: str
    columns: list[str]
    kinds: Kinds
    empty: bool
    blank: bool = False
    is_sheet: bool = False
    is_vcf: bool = False
    dialect = Dialect()
    # In a matrix, the columns that were not taken as samples, and what to do if one is.
    doubtful_samples: Mapping[str, str] = MappingProxyType({})
    # In a matrix, what the lines above it say: for each heading, each sample's value.
    sample_details: Mapping[str, Mapping[str, str]] = MappingProxyType({})
    style: NumberStyle
    # Their lengths, which tell one genome build from another.
    contigs: Mapping[str, int] = MappingProxyType({})
    metadata: dict[bytes, bytes] | None = None

    @cached_property
    def lookup(self) -> Columns:
        return Columns(self.name, self.columns, self.dialect.synonyms, self.dialect.advice)

    @property
    def base(self) -> Table:
        """The file's own table, without any columns that were added to it."""
        return self

    @cached_property
    def non_features(self) -> set[int]:
        """Columns that are scores only if they are named outright."""
        return {column for name in self.dialect.annotations for column in self.lookup.every(name)}

    def precision(self, column: int) -> int:
        """The bytes that a column of fractions is stored in."""
        return 8

    def entry_part(self, column: int) -> str | None:
        """The full name of a column that has a value for each transcript, like CSQ/SIFT."""
        return None

    @property
    def is_tally(self) -> bool:
        return TALLY_KEY in (self.metadata or {})

    @abstractmethod
    def chunks(self, wanted: Sequence[int]) -> Iterable[Callable[[], Chunk]]:
        """Tasks that each load a chunk with the wanted columns, on any thread. One pass only."""

    def lasting_chunks(self) -> Iterable[Callable[[], Chunk]]:
        """Tasks that can be run again, and hold little memory meanwhile."""
        return self.chunks(range(len(self.columns)))

    def number_style(self, transforms: Transforms) -> NumberStyle:
        if transforms.multi and self.style.decimal == "," and not self.style.grouped:
            raise DataError(
                f"{self.name}: with --multi, a cell like 1,5 may be one score or two. "
                "Name the decimal mark with --decimal , or --decimal ."
            )
        return NumberStyle(self.style.decimal, self.style.grouped, self.style.na, transforms)


def check_width(name: str, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"{name} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
