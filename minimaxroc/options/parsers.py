"""Parsers of option values. Each also accepts what it returns, so that options can be copied."""

import codecs
import math
import os
import re
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, NamedTuple


class Range(NamedTuple):
    low: Fraction
    high: Fraction


def text(value: Any) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if not isinstance(value, str) and hasattr(value, "__len__"):
        raise ValueError("expected one name or value")
    return str(value)


def table(value: Any) -> Any:
    """A path, or in the Python API a table in memory."""
    return os.fsdecode(value) if isinstance(value, os.PathLike) else value


def pattern(value: Any) -> str:
    try:
        groups = re.compile(text(value)).groups
    except re.error as problem:
        raise ValueError(f'"{value}" is not a regular expression: {problem}') from None
    if not groups:
        raise ValueError(f'"{value}" has no group; put the part to keep in parentheses')
    return text(value)


def whole(low: int, high: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        number = exact(value)
        if number.denominator != 1 or not low <= number <= high:
            raise ValueError(f"{value} is not a whole number from {low:,} to the limit of {high:,}")
        return int(number)

    return parse


def exact(value: Any) -> Fraction:
    """A number as the decimal that was typed, so that 0.9 is nine tenths."""
    if isinstance(value, Fraction):
        return value
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        raise ValueError(f'"{value}" is not a number') from None
    if not number.is_finite() or abs(number.adjusted()) > 100:
        raise ValueError(f"{value} is out of range")
    return Fraction(number)


def proportion(value: Any) -> Fraction:
    number = exact(value)
    if not 0 <= number <= 1:
        raise ValueError(f"{value} is not from 0 to 1")
    return number


def confidence(value: Any) -> float:
    number = float(exact(value))
    if not 1e-9 <= number <= 1 - 1e-9:
        raise ValueError(f"{value} is not between 0 and 1; for 95%, write 0.95")
    return number


def positive(value: Any) -> Fraction:
    number = exact(value)
    if number <= 0:
        raise ValueError(f"{value} is not above 0")
    return number


def real(low: float, high: float) -> Callable[[Any], float]:
    def parse(value: Any) -> float:
        number = float(exact(value))
        if not low <= number <= high:
            raise ValueError(f"{value} is not from {low:g} to {high:g}")
        return number

    return parse


def range_of(parse_end: Callable[[Any], Fraction]) -> Callable[[Any], Range]:
    def parse(value: Any) -> Range:
        ends = value if isinstance(value, tuple | list) else str(value).split(":")
        if not 1 <= len(ends) <= 2:
            raise ValueError(f'"{value}" is not a number or LO:HI')
        low, high = parse_end(ends[0]), parse_end(ends[-1])
        if low > high:
            raise ValueError(f"in {value}, LO is above HI")
        return Range(low, high)

    return parse


def rate_range(value: Any) -> Range:
    ends = range_of(proportion)(value)
    if ends.low == ends.high:
        raise ValueError(f"{value} is not a range; write LO:HI, like 0:0.1")
    return ends


def score(value: Any) -> float:
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    if math.isnan(number):
        raise ValueError(f'"{value}" is not a number')
    is_spelled_out = re.search("[1-9]", str(value).lower().partition("e")[0])
    if is_spelled_out and (number == 0 or math.isinf(number)):
        raise ValueError(f"{value} is beyond the range of a double")
    return number + 0.0


def size(value: Any) -> int:
    match = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", str(value).strip().upper())
    if match is None:
        raise ValueError(f'"{value}" is not a size like 512M or 4G')
    total = int(Fraction(match[1]) * 1024 ** ("_KMGT".index(match[2] or "_")))
    if total < 1 << 20:
        raise ValueError(f"{value} is under the least size, 1M")
    return total


def separator(value: Any) -> str:
    names = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "space": " "}
    character = names.get(str(value).lower(), str(value))
    if len(character) != 1 or not character.isascii() or character in '"\r\n':
        raise ValueError(f'"{value}" is not one character, nor tab, comma, semicolon or space')
    return character


def decimal_mark(value: Any) -> str:
    mark = {"point": ".", "comma": ","}.get(str(value).lower(), str(value))
    if mark not in (".", ","):
        raise ValueError(f'"{value}" is not "." or ","')
    return mark


def encoding(value: Any) -> str:
    try:
        "".encode(str(value))
        return codecs.lookup(str(value)).name
    except LookupError:
        raise ValueError(f'"{value}" is not an encoding; try cp1252 or utf-16') from None


def picture_path(value: Any) -> Any:
    """Or, from Python, a tuple of matplotlib's axes."""
    given = tuple(getattr(value, "flat", value if isinstance(value, list | tuple) else [value]))
    if given and all(hasattr(panel, "get_figure") for panel in given):
        return given
    path = text(value)
    if not path.lower().endswith((".svg", ".png", ".pdf")):
        raise ValueError(f'"{path}" does not end in .svg, .png or .pdf')
    return path
