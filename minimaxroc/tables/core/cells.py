"""Cells as Arrow arrays of bytes, and the ways of looking into them from NumPy."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.results import Array

MISSING_TOKENS = ("", ".", "-", "na", "n/a", "nan", "-nan", "null", "none", "#n/a", "<na>")
_LIST_TYPES = (
    pa.ListType, pa.LargeListType, pa.FixedSizeListType, pa.ListViewType, pa.LargeListViewType,
)  # fmt: skip


class Coded(NamedTuple):
    """Cell i is values[codes[i]]."""

    values: pa.Array
    codes: Array


def buffers(cells: pa.Array) -> tuple[Array, Array]:
    """Each cell's offset, with the end of the last, and the bytes."""
    _, offsets, data = cells.buffers()
    if not len(cells):
        return np.zeros(1, np.int32), np.zeros(0, np.uint8)
    wide = cells.type == pa.large_binary()
    ends = np.frombuffer(offsets, np.int64 if wide else np.int32)
    return ends[cells.offset :][: len(cells) + 1], np.frombuffer(data or b"", np.uint8)


def from_buffers(offsets: Array, data: Array, valid: Array | None = None) -> pa.Array:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    parts = [bitmap, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.binary(), len(offsets) - 1, parts)


def slices(data: Array, starts: Array, ends: Array) -> pa.Array:
    """The cells data[start:end], which must ascend."""
    if not starts.size:
        return pa.array([], pa.binary())
    if ends.flat[0] - starts.flat[0] == 1 and (ends - starts == 1).all():
        return from_buffers(np.arange(starts.size + 1, dtype=np.int32), data.take(starts))
    # Every second cell of this array is the gap between two that are wanted.
    offsets = np.empty((*starts.shape, 2), np.int32)
    offsets[..., 0], offsets[..., 1] = starts, ends
    wanted = pa.array(np.arange(0, offsets.size, 2, dtype=np.int32))
    return pc.take(from_buffers(offsets.ravel(), data), wanted, boundscheck=False)


def without_views(cells: pa.Array) -> pa.Array:
    """polars holds text as views, at any depth, and few of Arrow's functions take those."""
    kind = _viewless(cells.type)
    return cells if kind == cells.type else cells.cast(kind)


def _viewless(kind: pa.DataType) -> pa.DataType:
    def field(inner: pa.Field) -> pa.Field:
        return inner.with_type(_viewless(inner.type))

    if pa.types.is_string_view(kind):
        return pa.string()
    if pa.types.is_binary_view(kind):
        return pa.binary()
    if pa.types.is_dictionary(kind):
        return pa.dictionary(kind.index_type, _viewless(kind.value_type), kind.ordered)
    if pa.types.is_struct(kind):
        return pa.struct(map(field, kind))
    if pa.types.is_large_list(kind):
        return pa.large_list(field(kind.value_field))
    if pa.types.is_list(kind):
        return pa.list_(field(kind.value_field))
    if pa.types.is_fixed_size_list(kind):
        return pa.list_(field(kind.value_field), kind.list_size)
    return kind


def as_bytes(cells: pa.Array) -> pa.Array:
    """Any column as text, with nulls empty."""
    if cells.type == pa.binary() and not cells.null_count:
        return cells
    if pa.types.is_dictionary(cells.type):
        return as_bytes(cells.dictionary_decode())
    if isinstance(cells.type, _LIST_TYPES):
        lengths = pc.list_value_length(cells).fill_null(0).to_numpy()
        lists = pa.ListArray.from_arrays(np.append(0, lengths.cumsum()), as_bytes(cells.flatten()))
        return pc.binary_join(lists, b";")
    if cells.type not in (pa.binary(), pa.large_binary()):
        cells = _as_text(cells)
    return cells.cast(pa.binary()).fill_null(b"")


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        # Arrow would write a long whole number, an ID that pandas made a float, as 1.2e+10.
        with suppress(pa.ArrowException):
            cells = cells.cast(pa.int64())
    if not isinstance(cells.type, pa.BaseExtensionType):
        with suppress(pa.ArrowException):
            return cells.cast(pa.string())
    return pa.array(["" if cell is None else str(cell) for cell in cells.to_pylist()], pa.string())


def trimmed(cells: pa.Array) -> pa.Array:
    return pc.ascii_trim_whitespace(as_bytes(cells).view(pa.string())).view(pa.binary())


def lowered(cells: pa.Array) -> pa.Array:
    return pc.ascii_lower(cells.view(pa.string())).view(pa.binary())


def flags(booleans: pa.Array) -> Array:
    if booleans.null_count or not len(booleans):
        return np.asarray(booleans.to_numpy(zero_copy_only=False))
    bits = np.frombuffer(booleans.buffers()[1], np.uint8)[booleans.offset // 8 :]
    skipped = booleans.offset % 8
    return np.unpackbits(bits, count=skipped + len(booleans), bitorder="little")[skipped:].view(
        bool
    )


def matches(cells: pa.Array, pattern: str) -> Array:
    return flags(pc.match_substring_regex(cells, pattern))


def is_missing(cells: pa.Array, extra_tokens: tuple[str, ...]) -> Array:
    tokens = [*MISSING_TOKENS, *(token.strip().lower() for token in extra_tokens)]
    return flags(pc.is_in(lowered(cells), value_set=pa.array(tokens, pa.binary())))


def decoded(cells: pa.Array) -> list[str]:
    return [cell.decode("utf-8", "replace") for cell in as_bytes(cells).to_pylist()]


def encode(cells: pa.Array) -> Coded:
    """The distinct values as trimmed text. After trimming, a value may stand twice."""
    if len(cells) and not cells.null_count and (pair := _encode_pair(cells)) is not None:
        return pair
    if pa.types.is_dictionary(cells.type) and not cells.null_count:
        # A category that no row has must not become a group, or a level of a feature.
        used = cells.indices.dictionary_encode()
        return Coded(trimmed(cells.dictionary.take(used.dictionary)), used.indices.to_numpy())
    if pa.types.is_dictionary(cells.type) or pa.types.is_null(cells.type):
        cells = as_bytes(cells)
    try:
        coded = cells.dictionary_encode(null_encoding="encode")
    except pa.ArrowNotImplementedError:
        coded = as_bytes(cells).dictionary_encode()
    return Coded(trimmed(coded.dictionary), coded.indices.to_numpy())


def _encode_pair(cells: pa.Array) -> Coded | None:
    """A column of two numbers or characters, as labels mostly are, needs no hashing."""
    if cells.type == pa.binary():
        offsets, data = buffers(cells)
        values = data[offsets[0] : offsets[-1]]
        if len(values) != len(cells) or (offsets[1:] == offsets[:-1]).any():
            return None
    elif pa.types.is_boolean(cells.type):
        values = flags(cells)
    elif pa.types.is_integer(cells.type) or cells.type == pa.float64():
        values = cells.to_numpy()
    else:
        return None
    differs = values != values[0]
    other = int(differs.argmax())
    if differs[other] and np.count_nonzero(values == values[other]) != np.count_nonzero(differs):
        return None
    return Coded(trimmed(cells.take([0, other])), differs.view(np.uint8))
