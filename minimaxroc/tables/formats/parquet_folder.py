"""A folder of Parquet files as one table, as Spark, Arrow and DuckDB write it."""

import os
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify_about
from minimaxroc.tables.formats.columnar import ColumnarTable, ParquetTable
from minimaxroc.tables.spec import FormatSpec

_NULL_KEY = "__HIVE_DEFAULT_PARTITION__"
# Delta Lake, Hudi and Iceberg keep the files of deleted rows, and list the live ones in a log.
_LOGS = ("_delta_log", ".hoodie", ".metadata.json")


class _Part(NamedTuple):
    """One file. `keys` are the columns that only its key=value folders hold."""

    path: Path
    schema: pa.Schema
    keys: dict[str, str | None]
    length: int


class ParquetFolder(ColumnarTable):
    def __init__(self, name: str, spec: FormatSpec) -> None:
        self._spec = spec
        parts = [self._part(name, path) for path in _parquet_files(name)]
        self._parts = [part for part in parts if part.length] or parts[:1]
        self._starts = list(accumulate((part.length for part in self._parts), initial=0))
        super().__init__(name, _common_schema(name, self._parts), spec)
        self.empty = not self._starts[-1]

    @contextmanager
    def _opened(self, path: Path) -> Iterator[ParquetTable]:
        with pa.OSFile(os.fsencode(path)) as file:
            yield ParquetTable(str(path), file, self._spec)

    def _part(self, folder: str, path: Path) -> _Part:
        with self._opened(path) as table:
            if table.is_tally:
                raise DataError(f"{path} is a tally. Name the tallies, not their folder.")
            pairs = [name.split("=", 1) for name in path.relative_to(folder).parts[:-1]]
            keys = {
                unquote(pair[0]): None if pair[1] == _NULL_KEY else unquote(pair[1])
                for pair in pairs
                if len(pair) == 2 and unquote(pair[0]) not in table.columns
            }
            fields = [*table.schema, *(pa.field(key, pa.string()) for key in keys)]
            return _Part(path, pa.schema(fields), keys, table.length)

    def row_place(self, row: int) -> str:
        part = bisect_right(self._starts, row) - 1
        return f"{self._parts[part].path}, row {row - self._starts[part] + 1}"

    def batches(self, wanted: list[int], rows: int) -> Iterator[Sequence[pa.Array]]:
        names = [self.columns[index] for index in wanted]
        for part in self._parts:
            with self._opened(part.path) as table:
                places = {name: index for index, name in enumerate(table.columns)}
                stored = [name for name in names if name in places] or table.columns[:1]
                for batch in table.batches([places[name] for name in stored], rows):
                    columns = dict(zip(stored, batch))
                    for key, value in part.keys.items():
                        columns[key] = pa.repeat(pa.scalar(value, pa.string()), len(batch[0]))
                    yield [columns[name] for name in names]


def _common_schema(folder: str, parts: list[_Part]) -> pa.Schema:
    first = parts[0]
    for part in parts:
        if odd := set(part.schema.names) ^ set(first.schema.names):
            raise DataError(
                f"{part.path} and {first.path} have different columns ({listed(sorted(odd))}), so "
                "they are not parts of one table. Name the files to read."
            )
    try:
        return pa.unify_schemas([part.schema for part in parts], promote_options="permissive")
    except pa.ArrowException as problem:
        raise DataError(f"the files in {folder} do not make one table: {problem}.") from None


def _parquet_files(folder: str) -> list[Path]:
    is_parquet = {path: _is_parquet(path) for path in _files(Path(folder), set())}
    if not any(is_parquet.values()):
        raise DataError(
            f"cannot read {folder}: it is a directory with no Parquet files. Name the files in it."
        )
    if others := [path.name for path, found in is_parquet.items() if not found]:
        notify_about(folder, after=f": skipped what is not Parquet: {listed(others, 3)}.")
    return [path for path, found in is_parquet.items() if found]


def _files(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """Without the writers' own notes, like _SUCCESS and .part-0.crc."""
    for path in sorted(folder.iterdir(), key=_natural_order):
        if path.name.endswith(_LOGS):
            raise DataError(
                f"{path} is the log of a versioned table, whose files may hold deleted rows. "
                "Export the table as plain Parquet."
            )
        if path.name.startswith(".") or (path.name.startswith("_") and "=" not in path.name):
            continue
        if (real := path.resolve()) in seen:
            raise DataError(f"{real} would be read twice, through a link. Name the files to read.")
        seen.add(real)
        yield from _files(path, seen) if path.is_dir() else [path]


def _natural_order(path: Path) -> list[str | int]:
    """part-2 comes before part-10."""
    return [int(s) if n % 2 else s for n, s in enumerate(re.split(r"(\d+)", path.name))]


def _is_parquet(path: Path) -> bool:
    """The name counts too, so that a part that was emptied is an error."""
    if path.suffix in (".parquet", ".parq", ".pq"):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(4) == b"PAR1"
