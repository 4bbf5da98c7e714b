"""Each row's class, or the reason that it is left out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.cells import decoded, encode
from minimaxroc.tables.core.classes import UNLABELLED, UNUSED, ClassRule, EachClassRule, spelling
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.dialects import usual_classes
from minimaxroc.tables.spec import ReadSpec

EXCLUDED = -3
BLANK = "(blank)"
LABEL_NAMES = ("label", "class", "truth", "CLNSIG")


@dataclass(frozen=True)
class RowClasses:
    """Row i has `values[codes[i]]`: a label, or for an EXCLUDED row the reason."""

    codes: Array
    values: list[str]
    sides: Array

    @classmethod
    def uniform(cls, side: int, rows: int, value: str = "") -> RowClasses:
        return cls(np.zeros(rows, np.uint8), [value], np.array([side], np.int8))

    @classmethod
    def joined(cls, parts: Sequence[RowClasses]) -> RowClasses:
        known: dict[tuple[str, int], int] = {}
        codes = []
        for part in parts:
            own = [known.setdefault(e, len(known)) for e in zip(part.values, part.sides.tolist())]
            # Narrow codes stay in the cache when a join looks them up at random.
            codes.append(np.array(own, np.min_scalar_type(len(known))).take(part.codes))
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

    def take(self, rows: Array) -> RowClasses:
        return replace(self, codes=self.codes.take(rows))

    def unless(self, rows: Array, value: str, side: int = EXCLUDED) -> RowClasses:
        """These classes, but another one for the marked rows."""
        if not rows.any():
            return self
        codes = np.where(rows, np.int64(len(self.values)), self.codes)
        return RowClasses(codes, [*self.values, value], np.append(self.sides, np.int8(side)))

    def without(self, reasons: Mapping[str, Array]) -> RowClasses:
        classes = self
        for reason, rows in reasons.items():
            classes = classes.unless(rows, reason)
        return classes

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

    def __init__(self, table: Table, column: int, spec: ReadSpec) -> None:
        truth, dialect, name = spec.truth, table.dialect, table.columns[column]
        self.column, self._name, self._where = column, name, f'{table.name}: column "{name}"'
        self._conditions = " ".join(map(str, spec.rows.where))
        self._is_flag = plain(name) in dialect.flags
        # --na 0 is for intensities that were not measured, not for the controls.
        missing = [token for token in spec.format.na if spelling(token) != "0"]
        missing += dialect.missing_labels(name) if dialect.missing_labels else ()
        named = set(map(spelling, (*truth.positive, *truth.negative)))
        is_phenotype = plain(name).startswith("pheno") or not truth.rest_negative
        self._is_one_two = dialect.one_two_labels and is_phenotype and "0" not in named
        if self._is_one_two and "2" in named:
            missing.append("0")
        asked = Classes(name, truth.positive, truth.negative, False, truth.rest_negative)
        rule = EachClassRule if truth.each_class else ClassRule
        self.rule = rule(asked, [*missing, *dialect.na], usual_classes(name))

    def classes_of(self, chunk: Chunk) -> RowClasses:
        values, codes = encode(chunk.cells(self.column))
        texts = decoded(values)
        if self._is_flag:
            texts = [BLANK if spelling(text) in ("", "na", "nan") else text for text in texts]
        return RowClasses(codes, texts, self.rule.classes_of(texts))

    def verify(self, counts: Mapping[str, int], *, whole: bool = True) -> Classes:
        labelled = self.rule.labelled(counts)
        if whole and not labelled:
            raise self._no_labels(sum(counts.values()))
        if self._is_one_two and set(map(spelling, labelled)) == {"0", "1", "2"}:
            raise DataError(
                f"{self._where} has PLINK's codes: 2 is a case, 1 a control and 0 missing. "
                "Add --positive 2."
            )
        if any(self.rule.class_of(v) == UNUSED and v == self._name for v in labelled):
            raise DataError(
                f"{self._where} holds its own name, so the file has another header with other "
                "columns. Give each part as a file of its own."
            )
        return self.rule.verify(counts, self._where, whole=whole)

    def _no_labels(self, rows: int) -> DataError:
        meeting = f" after --where {self._conditions}" if self._conditions else ""
        if not rows:
            return DataError(f"{self._where} has no rows left{meeting}.")
        return DataError(
            f"{self._where} has no label in any of its {counted(rows, 'row')}{meeting}."
        )


def find_label(table: Table, spec: ReadSpec) -> int | None:
    """The column that -l names; without it, one that a saved file knew or that has a usual name."""
    asked, hint = spec.truth.label, spec.truth.label_hint
    names = [asked] if asked is not None else [*filter(None, [hint]), *LABEL_NAMES]
    return next((found for found in map(table.lookup.find, names) if found is not None), None)


def no_label(tables: Sequence[Table], spec: ReadSpec) -> DataError:
    """`tables` has the main input last."""
    first, *others = (table.lookup for table in tables)
    if spec.truth.label is not None:
        text = str(first.unknown(spec.truth.label))
    else:
        text = (
            f"{first.table_name} has no column named label, class or truth. Name the truth with "
            f"-l{'' if others else ', or join it with --labels'}. {first.listing()}"
        )
    return DataError("\n".join([text, *(f"Nor has {c.table_name}. {c.listing()}" for c in others)]))


def asked_names(spec: ReadSpec) -> frozenset[str]:
    """Every name that a column may be looked up by."""
    truth = spec.truth
    labels = [truth.label] if truth.label else [*LABEL_NAMES, truth.label_hint or ""]
    ids = [name for pair in truth.id for name in pair.split("=")]
    saved = [name for condition in spec.rows.saved_where for name in condition.names]
    return frozenset(map(plain, [*spec.columns, *labels, *ids, *spec.scores.lower, *saved]))
