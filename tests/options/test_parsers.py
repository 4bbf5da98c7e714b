from contextlib import suppress
from dataclasses import fields, replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.auc import AucOptions, CompareOptions
from minimaxroc.options.gas import GasOptions
from minimaxroc.options.inputs import condition
from minimaxroc.options.roc import RocOptions
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.settings import Condition


@pytest.mark.parametrize(
    ("parse", "value", "expected"),
    [
        (parsers.exact, 0.9, Fraction(9, 10)),
        (parsers.exact, np.float64(0.1), Fraction(1, 10)),
        (parsers.whole(1, 10**6), "1e6", 10**6),
        (parsers.rate_range, "0:0.1", (0, Fraction(1, 10))),
        (parsers.range_of(parsers.positive), 2, (2, 2)),
        (parsers.score, "-inf", -np.inf),
        (parsers.size, "1.5g", 3 << 29),
        (parsers.size, "256MiB", 256 << 20),
        (parsers.separator, "\\t", "\t"),
        (parsers.decimal_mark, "comma", ","),
        (parsers.encoding, "Windows-1252", "cp1252"),
        (parsers.text, Path("a/b"), "a/b"),
        (condition, "af <= 1e-3", Condition("af", "<=", "1e-3")),
        (condition, "filter == 'a=b'", Condition("filter", "=", "a=b")),
        (condition, "note!=", Condition("note", "!=", "")),
    ],
)
def test_a_value_is_parsed_and_can_be_parsed_again(parse, value, expected):
    assert parse(value) == parse(parse(value)) == expected


@pytest.mark.parametrize(
    ("parse", "value", "words"),
    [
        (parsers.exact, "nan", "out of range"),
        (parsers.exact, "1e999999999", "out of range"),
        (parsers.whole(1, 9), "2.5", "whole number"),
        (parsers.confidence, 95, "write 0.95"),
        (parsers.rate_range, "0.2:0.1", "LO is above HI"),
        (parsers.rate_range, "0.2", "LO:HI"),
        (parsers.score, "nan", "not a number"),
        (parsers.score, "1e-450", "beyond the range"),
        (parsers.score, "1e450", "beyond the range"),
        (parsers.size, "512", "least size"),
        (parsers.separator, "ab", "one character"),
        (parsers.encoding, "hex", "not an encoding"),
        (parsers.picture_path, "x.jpg", ".svg"),
        (condition, "depth", "COL=V"),
        (condition, "depth>high", "not a number"),
        (condition, "depth=>3", ">="),
    ],
)
def test_a_value_is_refused(parse, value, words):
    with pytest.raises(ValueError, match=words):
        parse(value)


DECLARED = [
    (options, field.name)
    for options in (ThresholdOptions, RocOptions, AucOptions, CompareOptions, GasOptions)
    for field in fields(options)
]
PIECES = [*"0019.,:=<>-e G_\0²٣", "inf", "nan", "auto", "e999", "ppv", "9" * 30]
TYPED = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
SINGLE = st.one_of(TYPED, st.floats(), st.integers(), st.booleans(), st.just(10**400))


@given(st.one_of(SINGLE, st.lists(SINGLE, max_size=4), st.just(np.arange(3))))
def test_any_value_of_any_option_is_taken_or_refused_in_words(value):
    for options, name in DECLARED:
        with suppress(UsageError):
            parsed = options(**{name: value})
            assert repr(getattr(replace(parsed), name)) == repr(getattr(parsed, name))
