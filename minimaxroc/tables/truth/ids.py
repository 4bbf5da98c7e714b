"""What a join is on: which columns hold a table's IDs, and the text of each ID.

Nothing is looked up here. id_join.py does the join, and id_matching.py reports on it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError, UsageError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import buffers, decoded, trimmed
from minimaxroc.tables.core.keys import JOINER, composite
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.formats.transposed import TransposedTable
from minimaxroc.tables.spec import TruthSpec
from minimaxroc.tables.truth.variants import VARIANT_KEY, variant_columns, variant_ids


class IdColumns(NamedTuple):
    """Where one table has its IDs, and any --id-pattern that they pass through."""

    columns: Sequence[int]
    pattern: str | None = None
    is_variant: bool = False

    def of(self, chunk: Chunk) -> pa.Array:
        parts = [chunk.cells(column) for column in self.columns]
        if self.is_variant:
            return variant_ids(parts)
        return composite([first_group(p, self.pattern) for p in parts] if self.pattern else parts)


def first_group(ids: pa.Array, pattern: str) -> pa.Array:
    try:
        return pc.replace_substring_regex(trimmed(ids), f"^.*?(?:{pattern}).*$", r"\1")
    except pa.ArrowInvalid as problem:
        raise UsageError(f"--id-pattern: {problem}.") from None


def shared_key(table: Table, other: Table) -> Sequence[str]:
    """The variant, if both have one; else the part of a dialect's key that the other can match."""
    is_matrix = isinstance(table.base, TransposedTable) or isinstance(other.base, TransposedTable)
    if not is_matrix and variant_columns(table) and variant_columns(other):
        return VARIANT_KEY
    key = table.dialect.key
    return key if key == other.dialect.key else key[-1:]


def refuse_other_key(main: Table, sheet: Table) -> None:
    """By default the first columns are joined, which is wrong if one's name stands elsewhere."""
    if shared_key(main, sheet) or sheet.dialect.key or isinstance(main.base, TransposedTable):
        return
    for table, other in (main, sheet), (sheet, main):
        name = table.columns[0]
        if name and min(other.lookup.every(name), default=0) > 0:
            raise DataError(
                f'"{name}" is the first column of {table.name}, but not of {other.name}. '
                "Name the column to join on with --id."
            )


def id_columns(table: Table, truth: TruthSpec, side: int, key: Sequence[str]) -> IdColumns:
    """`side` is 0 for the table of scores and 1 for a sheet. `key` is the default, if any."""
    columns, asked = table.lookup, truth.id
    if key == VARIANT_KEY and not asked:
        return IdColumns(variant_columns(table), is_variant=True)
    if not asked:
        return IdColumns([columns.every(name)[0] for name in key] or [0], truth.id_pattern)
    names = [name if columns.every(name) else name.split("=", 1)[-side] for name in asked]
    if len(asked) == 1 and "=" not in asked[0] and columns.find(asked[0]) is None and truth.labels:
        if isinstance(table.base, TransposedTable) or table.columns[0] in ("", "@1"):
            return IdColumns([0], truth.id_pattern)
        pair = [asked[0], asked[0]]
        pair[side] = "COL"
        raise DataError(f"{columns.unknown(asked[0])} For two names, write --id {'='.join(pair)}.")
    return IdColumns([columns.require(name) for name in names], truth.id_pattern)


def show_id(ids: pa.Array, index: int) -> str:
    return decoded(ids.slice(index, 1))[0].replace(JOINER, " ")


def is_no_id(ids: pa.Array) -> Array:
    """Empty, or VCF's dot. Other ways of writing a missing value are also the names of genes."""
    offsets, data = buffers(ids)
    lengths = np.diff(offsets)
    absent, short = lengths == 0, np.flatnonzero(lengths == 1)
    absent[short] = data[offsets[short]] == ord(".")
    return np.asarray(absent)
