"""Cells to scores: missing values, decimal commas, several scores in a cell, and transforms."""

import math
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import ratio
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.cells import (
    as_bytes,
    buffers,
    from_buffers,
    is_missing,
    matches,
    trimmed,
)

_SIGN = r"(?:[-+]|\xe2\x88\x92)?"
_NUMBER = r"(?i)^[-+]?(?:(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,15})?|inf|infinity)$"
_SPACER = r"[ ']|\xc2\xa0|\xe2\x80\xaf"
_LOOSE = (
    rf"[<>]?=? ?{_SIGN}(?:(?:\d+(?:(?:[.,]|{_SPACER})\d\d\d)*(?:[.,]\d*)?|[.,]\d+)"
    rf"(?:e{_SIGN}\d+)?%?|inf|infinity)"
)
# As VEP writes SIFT and PolyPhen.
_PREDICTION = r"^[a-z_]{6,}\(([-+\d.e]+)\)$"
_NO_BREAK = r"(?:\xc2\xa0)*"
_NUMBER_LIKE = rf"(?i)^{_NO_BREAK}(?:(?:\.|-|na)?;)*{_LOOSE}(?:;(?:{_LOOSE}|\.|-|na)?)*{_NO_BREAK}$"
_NON_DETECT = re.compile(
    r"(?i)[<>].*|undet.*|(not?|un)[ _-]?(detect|amp|ct|cq).*|n\.?d\.?"
    r"|b[dq]l|b?l?lo[dq]|below .*|oor.*"
)
LARGEST_EXACT = 2**53
SMALLEST_NORMAL = 2.2250738585072014e-308


class ParseError(IntEnum):
    NONE = 0
    WORD = 1
    MALFORMED = 2
    OUT_OF_RANGE = 3
    NEGATIVE = 4
    INEXACT = 5
    SEVERAL = 6


class Numbers(NamedTuple):
    """NaN where a cell is missing. `errors` is None when there are none."""

    values: Array
    errors: Array | None = None

    def reshape(self, *shape: int) -> Numbers:
        return self.rearranged(lambda cells: cells.reshape(shape))

    def rearranged(self, change: Callable[[Array], Array]) -> Numbers:
        return _numbers(change(self.values), None if self.errors is None else change(self.errors))


def _numbers(values: Array, errors: Array | None) -> Numbers:
    return Numbers(values, errors if errors is not None and errors.any() else None)


@dataclass(frozen=True)
class NumberStyle:
    """`grouped` says that the decimal mark is certain, so the other one can only group digits."""

    decimal: str = "."
    grouped: bool = False
    na: tuple[str, ...] = ()
    transforms: Transforms = Transforms()


def looks_like_number(cells: pa.Array) -> Array:
    """True also for what is meant as a number but cannot be used as it stands, like <0.01."""
    return matches(cells, f"{_NUMBER_LIKE}|{_PREDICTION}")


def to_numbers(cells: pa.Array, style: NumberStyle, lower: Array | bool = False) -> Numbers:
    """`lower`, for all cells or for each, is the side that --multi extreme takes."""
    kind = cells.type
    if pa.types.is_floating(kind) or pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        if kind != pa.float64():
            if kind.bit_width == 64 and (abs(cells.to_numpy(False) * 1.0) >= LARGEST_EXACT).any():
                return to_numbers(as_bytes(cells), style, lower)
            style = replace(style, na=tuple(_as_stored(token, kind) for token in style.na))
            cells = cells.cast(pa.float64(), safe=False)
        return _transformed(cells.to_numpy(zero_copy_only=False), None, style)
    cells = as_bytes(cells)
    offsets, data = buffers(cells)
    if not len(data):
        return Numbers(np.full(len(cells), np.nan))
    # Cells that end in a digit are nearly always plain numbers; only the rest need a closer look.
    plain = (data.take(offsets[1:] - 1, mode="clip") - np.uint8(48) < 10) & (
        offsets[1:] > offsets[:-1]
    )
    pointed = from_buffers(
        offsets, _with_decimal_point(data, style), None if plain.all() else plain
    )
    try:
        parsed = pointed.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return _parse_carefully(cells, style, lower)
    numbers = _transformed(parsed, pointed, style)
    if not pointed.null_count:
        return numbers
    others = np.flatnonzero(~plain)
    rest = cells.take(others)
    if style.transforms.multi:
        return _overlaid(numbers, others, _parse_carefully(rest, style, _at(lower, others)))
    coded = rest.dictionary_encode()
    values, errors = _parse_carefully(coded.dictionary, style, False)
    codes = coded.indices.to_numpy()
    return _overlaid(
        numbers, others, Numbers(values[codes], None if errors is None else errors[codes])
    )


def stored_value(number: float, precision: int) -> float:
    """The number as so many bytes hold it: in single precision, 0.1 is a little more."""
    with np.errstate(over="ignore"):
        return float(np.dtype(f"f{precision}").type(number))


def _as_stored(token: str, kind: pa.DataType) -> str:
    with suppress(ValueError):
        if pa.types.is_floating(kind):
            return repr(stored_value(float(token), kind.byte_width))
    return token


def _at(lower: Array | bool, index: Array) -> Array | bool:
    return lower[index] if isinstance(lower, np.ndarray) else lower


def _with_decimal_point(data: Array, style: NumberStyle) -> Array:
    if style.decimal == ".":
        return data
    # The codes of "," and "." differ in one bit, so this swaps the two.
    return np.asarray(data ^ (((data | 2) == ord(".")).view(np.uint8) << 1))


def _overlaid(numbers: Numbers, index: Array, patch: Numbers) -> Numbers:
    values = numbers.values if numbers.values.flags.writeable else numbers.values.copy()
    values[index], errors = patch.values, numbers.errors
    if errors is not None or patch.errors is not None:
        errors = np.zeros(len(values), np.uint8) if errors is None else errors
        errors[index] = 0 if patch.errors is None else patch.errors
    return _numbers(values, errors)


def _parse_carefully(cells: pa.Array, style: NumberStyle, lower: Array | bool) -> Numbers:
    cells = trimmed(cells)
    if style.transforms.multi:
        return _parse_several(cells, style, lower)
    missing = is_missing(cells, style.na)
    offsets, data = buffers(cells)
    tidy = from_buffers(offsets, _with_decimal_point(data, style))
    valid = matches(tidy, _NUMBER)
    errors = None
    if not (valid | missing).all():
        tidy = _tidied(tidy, style)
        valid = matches(tidy, _NUMBER)
        kinds = np.where(looks_like_number(cells), ParseError.MALFORMED, ParseError.WORD)
        errors = np.where(valid | missing, ParseError.NONE, kinds).astype(np.uint8)
    tidy = from_buffers(*buffers(tidy), valid & ~missing)
    numbers = _transformed(tidy.cast(pa.float64()).to_numpy(zero_copy_only=False), tidy, style)
    if errors is None:
        return numbers
    faulty = np.flatnonzero(errors)
    return _overlaid(numbers, faulty, Numbers(np.full(len(faulty), np.nan), errors[faulty]))


def _tidied(cells: pa.Array, style: NumberStyle) -> pa.Array:
    """Without typography and thousands separators. A lone 1,234 stays: it is ambiguous."""
    cells = pc.replace_substring(cells, "\N{MINUS SIGN}", "-")
    cells = pc.replace_substring_regex(cells, _PREDICTION, r"\1")
    cells = pc.replace_substring_regex(cells, rf"^{_NO_BREAK}(.*?){_NO_BREAK}$", r"\1")
    groups = r"(?:,\d\d\d)+(?:\.\d*)?" if style.grouped else r"(?:,\d\d\d)+(?:\.\d*|,\d\d\d)"
    grouped = rf"^[-+]?[1-9]\d?\d?(?:{groups}|(?:(?:{_SPACER})\d\d\d)+(?:\.\d*)?)$"
    is_grouped = pc.match_substring_regex(cells, grouped)
    if not pc.any(is_grouped).as_py():
        return cells
    return pc.if_else(is_grouped, pc.replace_substring_regex(cells, f",|{_SPACER}", ""), cells)


def _parse_several(cells: pa.Array, style: NumberStyle, lower: Array | bool) -> Numbers:
    offsets, data = buffers(cells)
    separators = (data == ord("|")) | (data == ord("&"))
    if style.decimal == ".":
        separators |= data == ord(",")
    lists = pc.split_pattern(from_buffers(offsets, np.where(separators, ord(";"), data)), ";")
    return one_of_each(lists.flatten(), lists.offsets.to_numpy()[:-1], style, lower)


def one_of_each(cells: pa.Array, starts: Array, style: NumberStyle, lower: Array | bool) -> Numbers:
    """A score for each run of cells, by --multi. Without it, a run's scores must be equal."""
    single = replace(style, transforms=replace(style.transforms, multi=None))
    parts, errors = to_numbers(cells, single)
    if len(starts) == len(parts):
        return Numbers(parts, errors)
    errors = None if errors is None else np.maximum.reduceat(errors, starts)
    if style.transforms.multi is None:
        values = np.fmax.reduceat(parts, starts)
        differ = (values > np.fmin.reduceat(parts, starts)) * np.uint8(ParseError.SEVERAL)
        return _numbers(values, differ if errors is None else np.where(errors > 0, errors, differ))
    present = ~np.isnan(parts)
    if style.transforms.multi == "extreme":
        values = np.where(lower, np.fmin.reduceat(parts, starts), np.fmax.reduceat(parts, starts))
    elif style.transforms.multi == "mean":
        with np.errstate(invalid="ignore", over="ignore"):
            sums = np.add.reduceat(np.where(present, parts, 0), starts)
        values = ratio(sums, np.add.reduceat(present, starts, dtype=np.int64))
    else:
        first = np.minimum.reduceat(np.where(present, np.arange(len(parts)), len(parts)), starts)
        values = np.append(parts, np.nan)[first]
    return Numbers(values, errors)


def _transformed(parsed: Array, text: pa.Array | None, style: NumberStyle) -> Numbers:
    transforms, values, errors = style.transforms, parsed, None
    extreme, logs, inexact = _beyond_doubles(values, text, transforms.log10)
    if len(extreme):
        # Keeps the sign, and the side of zero, for comparisons that don't need the exact value.
        values = values.copy()
        values[extreme] = np.copysign(np.maximum(abs(values[extreme]), 5e-324), values[extreme])
    for token in style.na:
        with suppress(ValueError):
            values = np.where(values == float(token.replace(",", ".")), np.nan, values)
    if transforms.abs:
        values = np.abs(values)
    if transforms.log10:
        negative = values < 0
        errors = negative * np.uint8(ParseError.NEGATIVE) if negative.any() else None
        with np.errstate(divide="ignore", invalid="ignore"):
            values = np.log10(values)
        values[extreme] = logs
    elif len(extreme) or len(inexact):
        errors = np.zeros(len(values), np.uint8)
        errors[extreme] = ParseError.OUT_OF_RANGE
        errors[inexact[~np.isnan(values[inexact])]] = ParseError.INEXACT
    return Numbers(values, errors)


def _beyond_doubles(
    values: Array, text: pa.Array | None, precisely: bool
) -> tuple[Array, Array, Array]:
    """The cells that under- or overflowed (or, precisely, lost digits), and their log10; and the
    whole numbers that were rounded."""
    none = np.empty(0, np.int64)
    if text is None:
        return none, np.empty(0), none
    sizes = np.abs(values)
    tiny = sizes < SMALLEST_NORMAL if precisely else sizes == 0
    suspects = np.flatnonzero(tiny | (sizes >= LARGEST_EXACT))
    if not len(suspects):
        return none, np.empty(0), none
    is_large = np.isfinite(values[suspects]) & ~tiny[suspects]
    large, suspects = suspects[is_large], suspects[~is_large]
    large = large[matches(text.take(large), r"^[-+]?\d+(\.0*)?$")] if len(large) else large
    written = zip(text.take(large).to_pylist(), values[large].tolist())
    # A double that was written out in full has lost nothing.
    rounded = [Decimal(c.decode()) not in (Decimal(v), Decimal(repr(v))) for c, v in written]
    coded = text.take(suspects).dictionary_encode()
    logs = np.full(len(coded.dictionary), np.nan)
    nonzero = np.flatnonzero(matches(coded.dictionary, "^[-+0.]*[1-9]"))
    for index, cell in zip(nonzero, coded.dictionary.take(nonzero).to_pylist()):
        logs[index] = _log10_of_text(cell.decode())
    logs = logs[coded.indices.to_numpy()]
    return suspects[~np.isnan(logs)], logs[~np.isnan(logs)], large[np.array(rounded, bool)]


def _log10_of_text(number: str) -> float:
    mantissa, _, exponent = number.lower().lstrip("+-").partition("e")
    whole, _, fraction = mantissa.partition(".")
    digits = (whole + fraction).lstrip("0")
    shift = len(digits) - len(fraction) - 1
    return math.log10(float(f"{digits[0]}.{digits[1:]}")) + (shift + float(exponent or 0))


def advice_for(text: str, error: int) -> str:
    """Why a cell is not a score, and what to do about it."""
    if error == ParseError.OUT_OF_RANGE:
        return "is beyond the range of a double. Add --log10 to keep its rank."
    if error == ParseError.SEVERAL:
        return "holds several scores. Add --multi extreme, mean or first, or choose by --where."
    if error == ParseError.INEXACT:
        return (
            "has too many digits for a double, and could tie. Subtract a constant from the column."
        )
    if error == ParseError.NEGATIVE:
        return "is negative, and has no log10. Add --abs, or drop --log10."
    if "\N{REPLACEMENT CHARACTER}" in text:
        return "is not UTF-8. Name the file's --encoding, for example cp1252."
    if re.fullmatch(r"[-+]?\d*[.,][\d.,]+([eE][-+]?\d+)?", text):
        return (
            "is ambiguous. Name the decimal mark with --decimal , or --decimal . "
            "(the other then groups thousands), or add --multi if it is a list."
        )
    if (error == ParseError.MALFORMED and ";" in text) or re.fullmatch(
        r"[-+\d.eE]+([,|&][-+\d.eE]+)+", text
    ):
        return "holds several scores. Add --multi extreme, mean or first."
    if _NON_DETECT.fullmatch(text):
        return (
            "is not a number, and a non-detect is not missing at random. To rank it as the least "
            f"positive, add --na {shlex.quote(text)} --missing worst; otherwise write its limit."
        )
    return "is not a number. Correct it, or name it with --na if it means missing."
