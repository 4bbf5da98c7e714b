"""Which of a roster's IDs the rows turn out to have."""

import zlib
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.results import Array
from minimaxroc.tables.cells import buffers, decoded
from minimaxroc.tables.classes import POSITIVE
from minimaxroc.tables.keys import Groups, composite
from minimaxroc.tables.roster import Roster, show_id
from minimaxroc.tables.table import Table


@dataclass(frozen=True)
class Labelled:
    """Every labelled ID, and which have no row. Groups are None if only a row could tell them.

    A `doubtful` ID is a list's first line: with no row, it was a header.
    """

    positive: Array
    absent: Array
    doubtful: Array
    groups: Array | None
    fingerprint: int = 0


class Attendance:
    def __init__(self, roster: Roster, table: Table) -> None:
        self._roster, self._table = roster, table
        self._seen = np.zeros(len(roster.ids), bool)
        self._matches, self._example_id = 0, ""
        if table.doubtful_corner and self._knows_any([table.doubtful_corner]):
            raise DataError(
                f'{table.name}: "{table.doubtful_corner}" is a sample in {roster.name}, but '
                "--transpose needs the names of the features in the first column."
            )

    def add(self, members: Array, example_id: str) -> None:
        matched = members[members >= 0]
        self._seen[matched] = True
        self._matches += len(matched)
        self._example_id = self._example_id or example_id

    def finish(self, options: InputOptions, groups: Groups, *, shard: bool) -> Labelled:
        if not self._matches and not shard:
            raise self._no_match()
        repeats = self._matches - int(self._seen.sum())
        if repeats and not options.best_per:
            notify(f"counted {counted(repeats, 'row')} with an ID seen before; see --best-per.")
        roster = self._roster
        for first in roster.maybe_headers:
            if not self._seen[first] and not shard:
                notify(f'took "{show_id(roster.ids.keys, first)}" for the header of its list.')
        classes = roster.verdicts.classes()
        members = np.flatnonzero(classes >= 0)
        codes: Array | None = None
        if not options.by:
            codes = np.zeros(len(members), np.int64)
        elif all(name in roster.details for name in options.by):
            codes = groups.add(composite([roster.details[by].take(members) for by in options.by]))
        offsets, data = buffers(roster.ids.keys.take(members))
        return Labelled(
            positive=classes[members] == POSITIVE,
            absent=~self._seen[members],
            doubtful=np.isin(members, roster.maybe_headers),
            groups=codes,
            fingerprint=zlib.crc32(offsets.data, zlib.crc32(data[: offsets[-1]].data)),
        )

    def _knows_any(self, names: list[str]) -> bool:
        return bool(names and (self._roster.ids.find(pa.array(names, pa.binary())) >= 0).any())

    def _no_match(self) -> DataError:
        advice = "IDs are compared as text; name their columns with --id."
        if self._knows_any(self._table.columns[1:]):
            advice = "They name its columns, so add --transpose."
        elif self._example_id.casefold() in map(str.casefold, decoded(self._roster.ids.keys)):
            advice = "IDs must match in letter case too; correct one of the files."
        return DataError(
            f'no ID in {self._table.name} (like "{self._example_id}") is in {self._roster.name} '
            f'(like "{self._roster.example()}"). {advice}'
        )
