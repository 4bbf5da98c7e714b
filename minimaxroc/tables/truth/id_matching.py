"""Joining on IDs: each row's entry in the sample sheet, and the entries that have no row."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import buffers, decoded
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE, UNLABELLED
from minimaxroc.tables.core.keys import Groups, composite
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.label_column import EXCLUDED, RowClasses
from minimaxroc.tables.truth.sample_sheet import SampleSheet, is_no_id, show_id


class Joined(NamedTuple):
    """A chunk's classes, and each row's entry in the sheet, or -1."""

    classes: RowClasses
    members: Array | None = None
    example_id: str = ""


@dataclass(frozen=True)
class MatchedIds:
    """Every labelled ID, and which have no row. Groups are None if only a row could tell them.

    A `doubtful` ID is a list's first line: with no row, it was a header.
    """

    positive: Array
    absent: Array
    doubtful: Array
    groups: Array | None
    fingerprint: int = 0


def join(chunk: Chunk, ids: Sequence[int], sheet: SampleSheet, spec: ReadSpec) -> Joined:
    keys = composite([chunk.cells(column) for column in ids])
    members, is_list = sheet.ids.find(keys), spec.truth.labels is None
    counts_anyway = is_list and spec.truth.rest_negative
    if not spec.request.truth:
        counts_anyway = all(chunk.table.lookup.every(c.column) for c in spec.rows.where)
    classes = sheet.row_classes.take(members).unless(
        members < 0,
        f"whose ID is not in {'the lists' if is_list else '--labels'}",
        NEGATIVE if counts_anyway else EXCLUDED,
    )
    if spec.request.truth:
        classes = classes.unless(is_no_id(keys), "", UNLABELLED)
    return Joined(classes, members, show_id(keys, 0) if chunk.length else "")


class IdMatcher:
    """Notes which of a sheet's IDs the rows have, chunk by chunk."""

    def __init__(self, sheet: SampleSheet, table: Table) -> None:
        self._sheet, self._table = sheet, table
        self._seen = np.zeros(len(sheet.ids), bool)
        self._matches, self._example_id = 0, ""
        if table.doubtful_corner and self._knows_any([table.doubtful_corner]):
            raise DataError(
                f'{table.name}: "{table.doubtful_corner}" is a sample in {sheet.name}, but '
                "--transpose needs the names of the features in the first column."
            )

    def add(self, members: Array, example_id: str) -> None:
        matched = members[members >= 0]
        self._seen[matched] = True
        self._matches += len(matched)
        self._example_id = self._example_id or example_id

    def finish(self, spec: ReadSpec, groups: Groups) -> MatchedIds:
        shard = spec.request.shard
        if not self._matches and not shard:
            raise self._no_match()
        repeats = self._matches - int(self._seen.sum())
        if repeats and not spec.rows.best_per:
            notify(f"counted {counted(repeats, 'row')} with an ID seen before; see --best-per.")
        sheet = self._sheet
        for first in sheet.maybe_headers:
            if not self._seen[first] and not shard:
                notify(f'took "{show_id(sheet.ids.keys, first)}" for the header of its list.')
        classes = sheet.row_classes.classes()
        members = np.flatnonzero(classes >= 0)
        codes: Array | None = None
        if not spec.rows.by:
            codes = np.zeros(len(members), np.int64)
        elif all(name in sheet.details for name in spec.rows.by):
            codes = groups.add(composite([sheet.details[by].take(members) for by in spec.rows.by]))
        offsets, data = buffers(sheet.ids.keys.take(members))
        return MatchedIds(
            positive=classes[members] == POSITIVE,
            absent=~self._seen[members],
            doubtful=np.isin(members, sheet.maybe_headers),
            groups=codes,
            fingerprint=zlib.crc32(offsets.data, zlib.crc32(data[: offsets[-1]].data)),
        )

    def _knows_any(self, names: list[str]) -> bool:
        return bool(names and (self._sheet.ids.find(pa.array(names, pa.binary())) >= 0).any())

    def _no_match(self) -> DataError:
        advice = "IDs are compared as text; name their columns with --id."
        if self._knows_any(self._table.columns[1:]):
            advice = "They name its columns, so add --transpose."
        elif self._example_id.casefold() in map(str.casefold, decoded(self._sheet.ids.keys)):
            advice = "IDs must match in letter case too; correct one of the files."
        return DataError(
            f'no ID in {self._table.name} (like "{self._example_id}") is in {self._sheet.name} '
            f'(like "{self._sheet.example()}"). {advice}'
        )
