"""A GEO series matrix, whose lines above the table describe each sample."""

import csv
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.extended import ExtendedChunk, ExtendedTable
from minimaxroc.tables.core.table import Chunk, Table, classify
from minimaxroc.tables.text.streams import ByteStream

_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*"?!S(?:eries|ample)_')
_DATA_LINE = re.compile(rb'[\r\n](?:[^!"\s]|"[^!])')
_DESCRIBING = re.compile(r"!Sample_(title|geo_accession|characteristics_ch\d)")

# For each column, each sample's value by its accession.
Details = Mapping[str, Mapping[str, str]]


def sample_details(stream: ByteStream) -> Details:
    """Empty for any other file. The stream is left where it was."""
    if not _START.match(stream.peek(64)):
        return {}
    size = 1 << 16
    while not (end := _DATA_LINE.search(top := stream.peek(size))) and len(top) >= size:
        size *= 4
    lines = []
    for line in top[: end.start() if end else None].splitlines():
        text = line.decode("utf-8-sig", "replace")
        if named := _DESCRIBING.match(text.lstrip('"')):
            try:
                lines.append((named[1], next(csv.reader([text.rstrip()], delimiter="\t"))[1:]))
            except csv.Error as problem:
                raise DataError(f"{stream.name}: cannot read {named[0]}: {problem}.") from None
    samples = next((cells for kind, cells in lines if kind == "geo_accession"), [])
    return _by_key(stream.name, [line for line in lines if line[0] != "geo_accession"], samples)


def _by_key(file: str, lines: list[tuple[str, list[str]]], samples: list[str]) -> Details:
    """A sample that lacks a key has its later ones a line higher, so each cell is read alone."""
    found: dict[str, dict[str, dict[str, list[str]]]] = defaultdict(dict)
    spelled: dict[str, str] = {}
    for kind, cells in lines if samples else ():
        if len(cells) > len(samples):
            raise DataError(f"{file}: !Sample_{kind} has more values than there are samples.")
        for sample, cell in zip(samples, cells):
            key, colon, value = cell.partition(":")
            key, value = (key.strip(), value) if colon and kind != "title" else (kind, cell)
            if value.strip():
                channels = found[spelled.setdefault(plain(key), key)]
                channels.setdefault(kind, {}).setdefault(sample, []).append(value.strip())
    # In a two-colour array, one channel is often a common reference, with the same keys.
    return {
        key if len(channels) == 1 or kind == "title" else f"{key}_{kind[-3:]}": {
            sample: "; ".join(dict.fromkeys(values)) for sample, values in own.items()
        }
        for key, channels in found.items()
        for kind, own in channels.items()
    }


class DescribedTable(ExtendedTable):
    """A transposed matrix with its samples' details, which are not features."""

    def __init__(self, main: Table, samples: pa.Array, details: Details) -> None:
        super().__init__(main, list(details))
        self.doubtful_samples, names = main.doubtful_samples, decoded(samples)
        self.details = [
            pa.array([values.get(name, "") for name in names], pa.binary())
            for values in details.values()
        ]
        self.non_features = main.non_features | set(range(self.width, len(self.columns)))

    def added_kind(self, added: int) -> Array:
        return np.asarray(np.sum(classify(self.details[added], self.style.na), 1))

    def chunks(self, wanted: Sequence[int]) -> Iterable[Callable[[], Chunk]]:
        return self.extended(_DescribedChunk, wanted, ())


class _DescribedChunk(ExtendedChunk):
    table: DescribedTable

    def added_cells(self, added: int, rows: Array | None) -> pa.Array:
        cells = self.table.details[added]
        return cells if rows is None else cells.take(rows)

    def added_place(self, added: int, row: int) -> str:
        sample = decoded(self.main.cells(0, np.array([row])))[0]
        return f'{self.table.name}, "{self.table.columns[self.table.width + added]}" of {sample}'
