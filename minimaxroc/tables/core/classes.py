"""From label values to classes, without guessing."""

import re
import shlex
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.cells import MISSING_TOKENS

POSITIVE, NEGATIVE, UNUSED, UNLABELLED = 1, 0, -1, -2
MOST_UNNAMED_VALUES = 10_000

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


class ClassRule:
    """Decides each value's class on sight; `verify` then checks the whole set of values."""

    def __init__(self, asked: Classes, na: Iterable[str] = ()) -> None:
        self.asked = asked
        self._named = dict.fromkeys(map(spelling, (*MISSING_TOKENS, *na)), UNLABELLED)
        self._named |= dict.fromkeys(map(spelling, asked.positive), POSITIVE)
        self._named |= dict.fromkeys(map(spelling, asked.negative), NEGATIVE)
        self.is_complete = bool(asked.positive and (asked.negative or asked.rest_negative))

    def class_of(self, value: str) -> int:
        value = spelling(value)
        if value in self._named:
            return self._named[value]
        if self.asked.positive:
            return UNUSED if self.asked.negative else NEGATIVE
        return POSITIVE if self.asked.negative else _KNOWN.get(value, UNUSED)

    def classes_of(self, values: Iterable[str]) -> Array:
        return np.array([self.class_of(value) for value in values], np.int8)

    def labelled(self, counts: Mapping[str, int]) -> Counter[str]:
        return Counter({v: n for v, n in counts.items() if self.class_of(v) != UNLABELLED})

    def verify(self, counts: Mapping[str, int], where: str, *, whole: bool = True) -> Classes:
        """`whole` is False for a shard, which may lack a class."""
        values = _merged(self.labelled(counts))
        if any("\N{REPLACEMENT CHARACTER}" in value for value in values):
            raise DataError(
                f"{where} is not UTF-8. Name the file's --encoding, for example cp1252."
            )
        positive, negative = (
            tuple(sorted(v for v in values if self.class_of(v) == side))
            for side in (POSITIVE, NEGATIVE)
        )
        found = f"{where} has {_described(values, sum(counts.values()) - values.total())}."
        named = [*self.asked.positive, *self.asked.negative]
        unmatched = [v for v in named if spelling(v) not in set(map(spelling, values))]
        lacks_class = whole and not (positive and negative)
        if lacks_class and unmatched:
            raise DataError(
                f'{found} None is "{unmatched[0]}", which --positive, --negative or a saved file '
                "names as a class."
            )
        if not self._is_settled(values, positive, negative) and (len(values) > 1 or not whole):
            raise DataError(f"{found}\n{self._advice(values)}")
        if lacks_class:
            raise DataError(
                f"{found} That is {'one' if values else 'no'} class, and two are needed."
            )
        if unmatched and whole:
            notify(f"{where} has no value {listed(unmatched)}.")
        return Classes(self.asked.label, positive, negative, bool(named), self.asked.rest_negative)

    def _is_settled(
        self, values: Counter[str], positive: tuple[str, ...], negative: tuple[str, ...]
    ) -> bool:
        if self.is_complete:
            return True
        if self.asked.positive or self.asked.negative:
            return len(negative if self.asked.positive else positive) <= 1
        return any(set(map(spelling, values)) <= a | b for a, b in _PAIRS)

    def _advice(self, values: Counter[str]) -> str:
        def first(side: int, other: str | None = None) -> str:
            ranked = sorted(values, key=lambda v: (_KNOWN.get(spelling(v)) != side, -values[v]))
            return next((value for value in ranked if value != other), ranked[0])

        negative = (*self.asked.negative, first(NEGATIVE, (*self.asked.positive, None)[0]))[0]
        positive = shlex.quote((*self.asked.positive, first(POSITIVE, negative))[0])
        if len(values) <= 2:
            return f"Name the positive class, for example: --positive {positive}"
        return (
            f"Name both classes, for example: --positive {positive} "
            f"--negative {shlex.quote(negative)} (or --rest-negative)"
        )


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
