"""Rows as they come from the reader: in batches, with their keys as codes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.classes import are_missing, missing_among
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import JOINER, Groups
from minimaxroc.tables.core.numbers import advice_for, to_numbers
from minimaxroc.tables.core.table import Chunk, classify
from minimaxroc.tables.load.column_plan import ColumnPlan
from minimaxroc.tables.load.summary import ReadSummary
from minimaxroc.tables.spec import ReadSpec


@dataclass(frozen=True)
class Rows:
    """Aligned rows: scores (NaN where missing), class, count or weight, and a code for each key."""

    scores: Array
    positive: Array
    counts: Array | None = None
    keys: dict[str, Array] = field(default_factory=dict)
    verbatim: pa.Table | None = None
    # The fewest bytes that any of the scores was stored in.
    precision: int = 8
    # For a VCF that is to be written back: its chunk, and which of its rows these are.
    source: tuple[Chunk, Array | None] | None = None

    def __len__(self) -> int:
        return len(self.positive)

    @classmethod
    def joined(cls, parts: Sequence[Rows], scores: Array) -> Rows:
        counts = [part.counts for part in parts if part.counts is not None]
        keys = {role: np.concatenate([part.keys[role] for part in parts]) for role in parts[0].keys}
        positive = np.concatenate([part.positive for part in parts])
        return cls(scores, positive, np.concatenate(counts) if counts else None, keys)

    def take(self, rows: Array) -> Rows:
        counts = None if self.counts is None else self.counts[rows]
        keys = {role: codes[rows] for role, codes in self.keys.items()}
        return Rows(self.scores[rows], self.positive[rows], counts, keys)


def own_units(index: KeyIndex, codes: Array, na: tuple[str, ...]) -> Array:
    """Each row's code for a key. Rows with no key share nothing: each gets one of its own."""
    keyless = are_missing(index.keys.cast(pa.binary()), na)
    if not keyless.any():
        return codes
    return np.where(keyless[codes], len(index) + np.arange(len(codes)), codes)


@dataclass(frozen=True)
class RowStream:
    """A read in progress: `batches` of `width` scores, and after the last of them, `finish`.

    `plan` is the first table's. `keys` gives the text of each role's codes, as far as it was met.
    """

    spec: ReadSpec
    plan: ColumnPlan
    width: int
    keys: Mapping[str, KeyIndex]
    groups: Groups
    batches: Iterator[Rows]
    finish: Callable[[], ReadSummary]

    def names(self, role: str, rows: Rows) -> list[str]:
        cells = self.keys[role].keys.take(rows.keys[role])
        return [name.replace(JOINER, " ") for name in decoded(cells)]

    def units(self, role: str, rows: Rows) -> Array:
        return own_units(self.keys[role], rows.keys[role], self.spec.format.na)

    def is_numeric(self, name: str) -> bool:
        """For a coded feature."""
        numbers, words = classify(self.keys[name].keys.cast(pa.binary()), ())
        return bool(numbers.sum() > words.sum())

    def numbers(self, name: str, rows: Rows) -> Array:
        """A numeric feature, even one whose first cells were words."""
        table, scores = self.plan.table, self.plan.scores
        if name not in scores.coded:
            return rows.scores[:, scores.columns.tolist().index(table.lookup.require(name))]
        cells = self.keys[name].keys.cast(pa.binary())
        values, errors = to_numbers(cells, table.number_style(self.spec.scores.transforms))
        if errors is not None:
            text = decoded(cells)[(errors > 0).argmax()]
            advice = advice_for(text, errors[errors > 0][0])
            raise DataError(f'{table.name}, column "{name}": "{text}" {advice}')
        return np.asarray(values[rows.keys[name]])

    def levels(self, name: str) -> list[str]:
        """A feature's sorted categories, whatever their case."""
        values = sorted(decoded(self.keys[name].keys), reverse=True)
        spelled = {value.casefold(): value for value in values}
        missing = missing_among(values) | set(map(str.casefold, self.spec.format.na))
        return [spelled[key] for key in sorted(spelled.keys() - missing)]

    def level_codes(self, name: str, levels: Sequence[str], rows: Rows) -> Array:
        """Each row's place among the levels, or NaN."""
        places = {level.casefold(): place for place, level in enumerate(levels)}
        known = [places.get(value.casefold(), np.nan) for value in decoded(self.keys[name].keys)]
        return np.asarray(np.array(known)[rows.keys[name]])
