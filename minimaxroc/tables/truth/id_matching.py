"""The outcome of a join: each row's class, the labelled IDs with no row, and why none matched.

It works from the entries that id_join.py found for the rows.
"""

import shlex
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import buffers, decoded
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE, UNLABELLED
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.keys import Groups, composite
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_join import JoinedChunk
from minimaxroc.tables.truth.ids import first_group, is_no_id, show_id
from minimaxroc.tables.truth.label_column import EXCLUDED, RowClasses
from minimaxroc.tables.truth.sample_sheet import SampleSheet
from minimaxroc.tables.truth.variants import (
    VARIANT_KEY,
    notify_unmatched_indels,
    spelled_as,
    variant_columns,
)

# UniProt's accession, a file's path, an accession's version, and the X that R puts before a digit.
_USUAL_PATTERNS = (
    r"\|(.*)\|",
    r"([^/.]+)[^/]*\.(?:bam|sam|cram|CEL|gz)$",
    r"^(.*)\.\d+$",
    r"^X(\d.*)",
)


@dataclass(frozen=True)
class MatchedIds:
    """Every labelled ID, and which have no row. Groups are None if only a row could tell them.

    A `doubtful` ID is a list's first line: with no row, it was a header. Only a tally needs the
    `fingerprint`, which tells whether two shards were joined to the same IDs.
    """

    positive: Array
    absent: Array
    doubtful: Array
    groups: Array | None
    fingerprint: int = 0


def joined_classes(chunk: JoinedChunk, index: int, spec: ReadSpec) -> RowClasses:
    """Each row's class in one of the sheets."""
    members, is_list = chunk.members[index], not spec.truth.labels
    has_every_row = chunk.table.sheets[index].has_every_row
    classes = (
        chunk.table.sheets[index]
        .row_classes.take(members)
        .unless(
            members < 0,
            f"whose ID is not in {'the lists' if is_list else '--labels'}",
            EXCLUDED if has_every_row else NEGATIVE,
        )
    )
    return classes.unless(is_no_id(chunk.ids[index]), "", UNLABELLED)


def _fingerprint(ids: pa.Array) -> int:
    offsets, data = buffers(ids)
    return zlib.crc32(offsets.data, zlib.crc32(data[: offsets[-1]].data))


class IdMatcher:
    """Notes which of a sheet's IDs the rows have, chunk by chunk."""

    def __init__(self, sheet: SampleSheet, table: Table) -> None:
        self._sheet, self._table = sheet, table
        self._seen = np.zeros(len(sheet.ids), bool)
        self._matches, self._example_id = 0, ""
        for name, problem in table.doubtful_samples.items():
            if self._knows_any([name]):
                raise DataError(
                    f'{table.name}: "{name}" is a sample in {sheet.name}, but {problem}.'
                )

    def add(self, members: Array, ids: pa.Array) -> None:
        matched = members[members >= 0]
        self._seen[matched] = True
        self._matches += len(matched)
        self._example_id = self._example_id or (show_id(ids, 0) if len(ids) else "")

    @property
    def repeats(self) -> int:
        """How many rows have an ID that an earlier one had."""
        return self._matches - int(np.count_nonzero(self._seen))

    def check_any_match(self) -> None:
        if not self._matches:
            raise self._no_match()

    def finish(self, spec: ReadSpec, groups: Groups) -> MatchedIds:
        shard, repeats = spec.request.shard, self.repeats
        if repeats and not (spec.rows.best_per or spec.rows.by):
            notify(
                f"counted {counted(repeats, 'row')} with an ID seen before. If they measure "
                "different things, add --by COL; to keep each ID's best hit, --best-per COL."
            )
        sheet = self._sheet
        for first in sheet.maybe_headers:
            if not self._seen[first] and not shard:
                notify(
                    f'took "{show_id(sheet.ids.keys, first)}" for a header or comment in its list.'
                )
        classes = sheet.row_classes.classes()
        is_labelled = classes >= 0
        codes = self._groups_of(is_labelled, spec.rows.by, groups)
        if sheet.key == VARIANT_KEY and not shard:
            notify_unmatched_indels(
                sheet.name, sheet.ids.keys.filter(is_labelled), self._seen[is_labelled]
            )
        doubtful = np.zeros(len(classes), bool)
        doubtful[list(sheet.maybe_headers)] = True
        return MatchedIds(
            positive=classes[is_labelled] == POSITIVE,
            absent=~self._seen[is_labelled],
            doubtful=doubtful[is_labelled],
            groups=codes,
            fingerprint=_fingerprint(sheet.ids.keys.filter(is_labelled)) if shard else 0,
        )

    def _groups_of(self, is_labelled: Array, by: Sequence[str], groups: Groups) -> Array | None:
        """None if only a row could tell them."""
        sheet = self._sheet
        known = Columns(sheet.name, list(sheet.details))
        if not all(map(known.every, by)):
            return None
        parts = [sheet.details[known.names[known.require(name)]].filter(is_labelled) for name in by]
        for index, (name, met) in enumerate(zip(by, groups.names())):
            if (
                sheet.key == VARIANT_KEY
                and self._table.lookup.every(name) == variant_columns(self._table)[:1]
            ):
                parts[index] = spelled_as(parts[index], met)
        return (
            groups.add(composite(parts))
            if by
            else np.zeros(np.count_nonzero(is_labelled), np.int64)
        )

    def _knows_any(self, names: list[str]) -> bool:
        return bool(names and (self._sheet.ids.find(pa.array(names, pa.binary())) >= 0).any())

    def _pattern_that_matches(self) -> str | None:
        example, known = pa.array([self._example_id], pa.binary()), self._sheet.ids.keys
        for pattern in _USUAL_PATTERNS:
            if pc.index(first_group(known, pattern), first_group(example, pattern)[0]).as_py() >= 0:
                return pattern
        return None

    def _no_match(self) -> DataError:
        advice = "IDs are compared as text; name their columns with --id."
        if self._sheet.key == VARIANT_KEY:
            advice = "Variants are matched on chromosome, position, REF and ALT; check the build."
        if self._knows_any(self._table.columns[1:]):
            advice = "They name its columns, so add --transpose."
        elif self._example_id.casefold() in map(str.casefold, decoded(self._sheet.ids.keys)):
            advice = "IDs must match in letter case too; correct one of the files."
        elif pattern := self._pattern_that_matches():
            advice = f"They would match with --id-pattern {shlex.quote(pattern)}."
        return DataError(
            f'no ID in {self._table.name} (like "{self._example_id}") is in {self._sheet.name} '
            f'(like "{self._sheet.example()}"). {advice}'
        )
