"""Each row's class, or the reason that it is left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.cells import decoded, encode
from minimaxroc.tables.core.classes import UNLABELLED, UNUSED, ClassRule, spelling
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.spec import ReadSpec

EXCLUDED = -3
FILTERED = "not meeting --where"
LABEL_NAMES = ("label", "class", "truth")


@dataclass(frozen=True)
class RowClasses:
    """Row i has `values[codes[i]]`: a label, or for an EXCLUDED row the reason."""

    codes: Array
    values: list[str]
    sides: Array

    @classmethod
    def uniform(cls, side: int, rows: int, value: str = "") -> "RowClasses":
        return cls(np.zeros(rows, np.uint8), [value], np.array([side], np.int8))

    @classmethod
    def joined(cls, parts: Sequence["RowClasses"]) -> "RowClasses":
        known: dict[tuple[str, int], int] = {}
        codes = []
        for part in parts:
            entries = zip(part.values, part.sides.tolist())
            codes.append(np.array([known.setdefault(e, len(known)) for e in entries])[part.codes])
        sides = np.array([side for _, side in known], np.int8)
        return cls(np.concatenate(codes), [value for value, _ in known], sides)

    def classes(self) -> Array:
        if len(self.sides) == 2 and self.codes.dtype == np.uint8:
            return np.asarray(
                self.codes.view(np.int8) * (self.sides[1] - self.sides[0]) + self.sides[0]
            )
        return self.sides.take(self.codes)

    def is_labelled(self) -> Array:
        return self.classes() >= UNUSED

    def take(self, rows: Array) -> "RowClasses":
        return replace(self, codes=self.codes[rows])

    def unless(self, rows: Array, value: str, side: int = EXCLUDED) -> "RowClasses":
        """These classes, but another one for the marked rows."""
        if not rows.any():
            return self
        codes = np.where(rows, np.int64(len(self.values)), self.codes)
        return RowClasses(codes, [*self.values, value], np.append(self.sides, np.int8(side)))

    def differ(self, rows: Array, others: Array) -> Array:
        classes = self.classes()
        pairs = zip(self.codes[rows].tolist(), self.codes[others].tolist())
        unlike = [a != b and spelling(self.values[a]) != spelling(self.values[b]) for a, b in pairs]
        return np.asarray(np.array(unlike, bool) & (classes[rows] != classes[others]))

    def tallies(self) -> list[tuple[str, int, int]]:
        """Each value that occurs, its side, and how many rows have it."""
        if len(self.values) <= 2:
            second = np.count_nonzero(self.codes)
            counts = [len(self.codes) - int(second), int(second)]
        else:
            counts = np.bincount(self.codes, minlength=len(self.values)).tolist()
        return [entry for entry in zip(self.values, self.sides.tolist(), counts) if entry[2]]

    def label_counts(self) -> Counter[str]:
        counts: Counter[str] = Counter()
        for value, side, rows in self.tallies():
            if side != EXCLUDED:
                counts[value] += rows
        return counts

    def left_out(self) -> Counter[str]:
        reasons: Counter[str] = Counter()
        for value, side, rows in self.tallies():
            if side < 0:
                reason = {UNUSED: f'labelled "{value}"', UNLABELLED: "with no label"}
                reasons[reason.get(side, value)] += rows
        return reasons


class LabelColumn:
    """The column that holds the truth, and the rule that gives each of its values a class."""

    def __init__(self, table: Table, spec: ReadSpec, beside_ids: Sequence[int] = ()) -> None:
        truth, codes = spec.truth, table.dialect.missing_labels
        self.column = _label_column(table, truth.label, truth.label_hint, beside_ids)
        name = table.columns[self.column]
        self._where = f'{table.name}: column "{name}"'
        asked = Classes(name, truth.positive, truth.negative, False, truth.rest_negative)
        # --na 0 is for intensities that were not measured, not for the controls.
        missing = [token for token in spec.format.na if spelling(token) != "0"]
        self.rule = ClassRule(asked, [*missing, *(codes(name) if codes else ())])

    def classes_of(self, chunk: Chunk) -> RowClasses:
        values, codes = encode(chunk.cells(self.column))
        texts = decoded(values)
        return RowClasses(codes, texts, self.rule.classes_of(texts))

    def verify(self, counts: Mapping[str, int], *, whole: bool = True) -> Classes:
        return self.rule.verify(counts, self._where, whole=whole)


def _label_column(table: Table, asked: str | None, hint: str | None, ids: Sequence[int]) -> int:
    columns = table.lookup
    if asked is not None:
        return columns.require(asked)
    for name in [hint, *LABEL_NAMES] if hint else LABEL_NAMES:
        if (found := columns.find(name)) is not None:
            return found
    others = [index for index in range(len(columns.names)) if index not in ids]
    if ids and len(others) == 1:
        return others[0]
    if ids and table.dialect.label and columns.every(table.dialect.label):
        return columns.require(table.dialect.label)
    raise DataError(
        f"{columns.table_name} has no column named label, class or truth. "
        f"Name the truth with -l{'' if ids else ', or join it with --labels'}. {columns.listing()}"
    )
