"""From label values to classes, without guessing."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.cells import MISSING_TOKENS, decoded, is_missing, matches
from minimaxroc.tables.core.numbers import looks_like_number

POSITIVE, NEGATIVE, UNUSED, UNLABELLED = 1, 0, -1, -2
MOST_UNNAMED_VALUES = 10_000
MOST_CLASSES = 1000
# These are missing beside numbers or a known pair of classes, and otherwise values.
DOUBTFUL_TOKENS = {"-", "none"}

_PAIRS = [
    ({"1"}, {"0"}),
    ({"1"}, {"-1"}),
    ({"true", "t"}, {"false", "f"}),
    ({"yes", "y"}, {"no", "n"}),
    ({"pos", "positive", "positives"}, {"neg", "negative", "negatives"}),
    ({"case", "cases"}, {"control", "controls", "ctrl"}),
    ({"pathogenic"}, {"benign"}),
    ({"malignant"}, {"benign"}),
    ({"tumor", "tumour"}, {"normal"}),
    ({"disease", "diseased"}, {"healthy"}),
    ({"target", "targets"}, {"decoy", "decoys"}),
    ({"active", "actives"}, {"inactive", "inactives"}),
]
_KNOWN = {word: side for pair in _PAIRS for side, words in zip((1, 0), pair) for word in words}


@lru_cache(1 << 16)
def spelling(value: str) -> str:
    """A label as it is compared: case, spaces and the way a whole number is written aside."""
    value = " ".join(unicodedata.normalize("NFKC", value).casefold().split())
    value = value.replace("\N{MINUS SIGN}", "-")
    if re.fullmatch(r"[-+]?(0|[1-9]\d{0,14})([.,]\d*)?(e[-+]?\d\d?)?", value):
        number = float(value.replace(",", "."))
        if number.is_integer() and not re.search(r",\d\d\d$", value):
            return str(int(number))
    return value


def is_class_word(value: str) -> bool:
    return spelling(value) in _KNOWN


def missing_among(values: Iterable[str]) -> set[str]:
    """The spellings that mean missing in a column with these values."""
    others = {spelling(value) for value in values}.difference(MISSING_TOKENS)
    is_pair = any(others <= a | b for a, b in _PAIRS)
    if is_pair or looks_like_number(pa.array(others, pa.binary())).all():
        return set(MISSING_TOKENS)
    return set(MISSING_TOKENS) - DOUBTFUL_TOKENS


def are_missing(values: pa.Array, na: tuple[str, ...] = ()) -> Array:
    """Marks them among a column's distinct values."""
    missing, doubtful = is_missing(values, na), matches(values, "(?i)^(-|none)$")
    if doubtful.any() and "-" not in missing_among(decoded(values.filter(~missing)[:1000])):
        named = set(map(spelling, na))
        missing[doubtful] = [spelling(value) in named for value in decoded(values.filter(doubtful))]
    return missing


class ClassRule:
    """Decides each value's class on sight; `verify` then checks the whole set of values."""

    def __init__(
        self, asked: Classes, na: Iterable[str] = (), usual: Classes | None = None
    ) -> None:
        self.asked, self._usual = asked, {}
        if usual and not (asked.positive or asked.negative):
            self._usual = dict.fromkeys(map(spelling, usual.positive), POSITIVE)
            self._usual |= dict.fromkeys(map(spelling, usual.negative), NEGATIVE)
        # Until every value has been seen, those that were named show what kind of column it is.
        missing, self._na = (
            missing_among([*asked.positive, *asked.negative]),
            set(map(spelling, na)),
        )
        self._named = dict.fromkeys(missing | self._na, UNLABELLED)
        self._named |= dict.fromkeys(map(spelling, asked.positive), POSITIVE)
        self._named |= dict.fromkeys(map(spelling, asked.negative), NEGATIVE)
        self.is_complete = bool(asked.positive and (asked.negative or asked.rest_negative))

    def class_of(self, value: str) -> int:
        value = spelling(value)
        if value in self._named:
            return self._named[value]
        if self.asked.positive:
            return UNUSED if self.asked.negative else NEGATIVE
        return (
            POSITIVE if self.asked.negative else self._usual.get(value, _KNOWN.get(value, UNUSED))
        )

    def classes_of(self, values: Iterable[str]) -> Array:
        return np.array([self.class_of(value) for value in values], np.int8)

    def labelled(self, counts: Mapping[str, int]) -> Counter[str]:
        return Counter({v: n for v, n in counts.items() if self.class_of(v) != UNLABELLED})

    def verify(self, counts: Mapping[str, int], where: str, *, whole: bool = True) -> Classes:
        """`whole` is False for a shard, which may lack a class."""
        values = _merged(self.labelled(counts))
        doubted = self._doubted(counts, values)
        values += doubted
        _require_utf8(values, where)
        positive, negative = (
            tuple(sorted(v for v in values if self.class_of(v) == side))
            for side in (POSITIVE, NEGATIVE)
        )
        found = f"{where} has {_described(values, sum(counts.values()) - values.total())}."
        named = [*self.asked.positive, *self.asked.negative]
        unmatched = [v for v in named if spelling(v) not in set(map(spelling, values))]
        if doubted and self.asked.rest_negative:
            value = min(doubted)
            raise DataError(
                f'{found} "{value}" may be a class or missing. Name every class with --negative, '
                f"or add --na {value}."
            )
        lacks_class = whole and not (positive and negative)
        if lacks_class and unmatched:
            raise DataError(
                f'{found} None is "{unmatched[0]}", which --positive, --negative or a saved file '
                "names as a class."
            )
        is_settled = self._is_settled(values, positive, negative)
        if (not is_settled and (len(values) > 1 or not whole)) or (
            doubted and not self.is_complete
        ):
            raise DataError(f"{found}\n{self._advice(values)}")
        if lacks_class:
            has = "That is one class" if positive or negative else "No row has a class"
            raise DataError(f"{found} {has}, and two are needed.")
        if self.asked.rest_negative and whole:
            notify(f"--rest-negative takes as negative: {listed(negative)}.")
        if unmatched and whole:
            notify(f"{where} has no value {listed(unmatched)}.")
        return Classes(self.asked.label, positive, negative, bool(named), self.asked.rest_negative)

    def _doubted(self, counts: Mapping[str, int], values: Iterable[str]) -> Counter[str]:
        """What was taken as missing, though beside these values it is not."""
        tokens = set() if self._usual else DOUBTFUL_TOKENS - missing_among(values) - self._na
        taken = (v for v in counts if spelling(v) in tokens and self.class_of(v) == UNLABELLED)
        return _merged({value: counts[value] for value in taken})

    def _is_settled(
        self, values: Counter[str], positive: tuple[str, ...], negative: tuple[str, ...]
    ) -> bool:
        if self.is_complete:
            return True
        if self.asked.positive or self.asked.negative:
            return len(negative if self.asked.positive else positive) <= 1
        if self._usual and {*map(spelling, positive + negative)} <= self._usual.keys():
            return True
        return any(set(map(spelling, values)) <= a | b for a, b in _PAIRS)

    def _advice(self, values: Counter[str]) -> str:
        """People paste what is suggested, so a value is named only where its class is known."""
        sides = {side: [v for v in values if _KNOWN.get(spelling(v)) == side] for side in (1, 0)}
        is_known = not any(spelling(value)[-1:].isdecimal() for value in values)
        positive, negative = (
            " ".join(f"{option} {shlex.quote(v)}" for v in asked or sides[side] * is_known)
            or f"{option} VALUE"
            for option, asked, side in (
                ("--positive", self.asked.positive, POSITIVE),
                ("--negative", self.asked.negative, NEGATIVE),
            )
        )
        if len(values) <= 2:
            return f"Name the positive class: {positive}"
        return f"Name both classes: {positive} {negative} (or --rest-negative)"


class EachClassRule(ClassRule):
    """For --each-class: every value is a class, and is positive until its turn as the rest."""

    def class_of(self, value: str) -> int:
        value = spelling(value)
        is_missing = value in self._na or (value in self._named and value not in DOUBTFUL_TOKENS)
        return UNLABELLED if is_missing else POSITIVE

    def verify(self, counts: Mapping[str, int], where: str, *, whole: bool = True) -> Classes:
        values = _merged(self.labelled(counts))
        found = f"{where} has {_described(values, sum(counts.values()) - values.total())}."
        _require_utf8(values, where)
        if not 2 <= len(values) <= MOST_CLASSES:
            raise DataError(f"{found} --each-class needs from 2 to {MOST_CLASSES:,} classes.")
        if doubted := [v for v in values if spelling(v) in missing_among(values)]:
            raise DataError(
                f'{found} "{doubted[0]}" may be a class or missing. Rename it, or add '
                f"--na {doubted[0]}."
            )
        return Classes(self.asked.label, tuple(sorted(values)))


def _require_utf8(values: Iterable[str], where: str) -> None:
    if any("\N{REPLACEMENT CHARACTER}" in value for value in values):
        raise DataError(f"{where} is not UTF-8. Name the file's --encoding, for example cp1252.")


def _merged(counts: Mapping[str, int]) -> Counter[str]:
    """Spellings of one value are counted under the first of them in sorted order."""
    names: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for value in sorted(value for value, count in counts.items() if count):
        merged[names.setdefault(spelling(value), value)] += counts[value]
    return merged


def _described(values: Counter[str], unlabelled: int) -> str:
    shown = listed([f"{value} ({count:,})" for value, count in values.most_common()])
    text = f"{len(values):,} value{'s' * (len(values) != 1)}" + (f": {shown}" if values else "")
    return text + (f", and {unlabelled:,} missing" if unlabelled else "")
