"""Operations on flat arrays that hold many segments end to end."""

from itertools import pairwise

import numpy as np

from minimaxroc.parallel import Workers
from minimaxroc.results import Array

LEAST_HALVED = 1 << 18


def ratio(numerator: Array | float, denominator: Array | float) -> Array:
    """Division where 0 / 0 is NaN without a warning. Also takes arrays of Fractions."""
    if isinstance(denominator, np.ndarray) and denominator.dtype == object:
        undefined = denominator == 0
        return np.where(undefined, np.nan, numerator / np.where(undefined, 1, denominator))
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(np.true_divide(numerator, denominator))


def starts_of(sizes: Array) -> Array:
    return np.asarray(np.cumsum(sizes) - sizes)


def joined_ranges(starts: Array, ends: Array, backwards: Array | bool = False) -> Array:
    """The indices of each range in turn; a backwards range runs from its end to its start."""
    sizes = ends - starts
    offsets = starts_of(sizes)
    indices = np.arange(sizes.sum())
    if np.any(backwards):
        indices *= np.repeat(np.where(backwards, -1, np.ones_like(sizes)), sizes)
    indices += np.repeat(np.where(backwards, ends - 1 + offsets, starts - offsets), sizes)
    return indices


def range_sums(values: Array, starts: Array, ends: Array) -> Array:
    """The sum of each of some ascending, disjoint ranges, which may be empty."""
    sums = np.zeros(len(starts), np.float64 if values.dtype.kind == "f" else np.int64)
    filled = ends > starts
    if filled.any():
        edges = np.column_stack([starts[filled], ends[filled]]).ravel()
        sums[filled] = np.add.reduceat(values[: edges[-1]], edges[:-1], dtype=sums.dtype)[::2]
    return sums


def running_sums(weights: Array, sizes: Array) -> Array:
    """A zero, and then cumulative sums that start again in each segment."""
    # Subtracting a carried total would let one segment's rounding reach the next.
    sums = np.zeros(len(weights) + 1)
    for first, end in pairwise([0, *np.cumsum(sizes).tolist()]):
        weights[first:end].cumsum(out=sums[first + 1 : end + 1])
    return sums


def blocks_of(count: int, cells_each: int, cells: int) -> list[slice]:
    step = max(1, cells // cells_each)
    return [slice(start, start + step) for start in range(0, count, step)]


def run_starts(values: Array) -> Array:
    """Where each run of equal values begins."""
    begins = np.ones(len(values), bool)
    np.not_equal(values[1:], values[:-1], out=begins[1:])
    return np.flatnonzero(begins)


def segmented_keys(values: Array, segments: Array) -> Array:
    """Keys that sort by segment and then by value, as complex numbers do."""
    keys = np.empty(len(values), np.complex128)
    keys.real, keys.imag = segments, values
    return keys


def sort_in_place(columns: list[Array], workers: Workers) -> None:
    """Long columns are first halved about their medians, until each thread has a part of each."""

    def halves(column: Array) -> list[Array]:
        if len(column) < LEAST_HALVED:
            return [column]
        column.partition(len(column) // 2)
        return np.split(column, [len(column) // 2])

    for _ in range((workers.count - 1).bit_length()):
        columns = [half for pair in workers.map(halves, columns) for half in pair]
    list(workers.map(np.ndarray.sort, sorted(columns, key=len, reverse=True)))


def sort_rows(keys: Array) -> tuple[Array, Array]:
    """Each row's argsort, and the sorted rows, where a row is a few sorted runs."""
    order = keys.argsort(axis=1, kind="stable")
    return order, take_rows(keys, order)


def take_rows(matrix: Array, order: Array) -> Array:
    """Each row in its own order; quicker than np.take_along_axis."""
    offsets = np.arange(len(matrix))[:, None] * matrix.shape[1]
    return matrix.take(order + offsets if len(matrix) > 1 else order)


def stable_order(codes: Array) -> Array:
    """A stable argsort of small whole numbers, by the much faster sort of packed integers."""
    packed = codes.astype(np.int64) << 36
    packed |= np.arange(len(codes))
    packed.sort()
    packed &= (1 << 36) - 1
    return packed


def sorted_order(values: Array, segments: Array | None = None) -> tuple[Array, Array]:
    """The order of some doubles, by segment and then by value with NaN last; and the doubles so.

    It is several times as fast as argsort to sort whole numbers that hold the segment, the value's
    leading bits and its place, and then to mend the few values that those bits do not tell apart.
    """
    bits, gaps = values.view(np.int64), np.isnan(values)
    # Flipped so, a double's bits rise with it.
    packed = bits >> 63
    packed |= np.iinfo(np.int64).min
    packed ^= bits
    if has_gaps := gaps.any():
        packed[gaps] = -1
    packed = packed.view(np.uint64)
    if segments is not None and (segment_bits := int(segments.max(initial=0)).bit_length()):
        packed >>= np.uint64(segment_bits)
        packed |= np.left_shift(segments, 64 - segment_bits, dtype=np.int64).view(np.uint64)
    place_mask = np.uint64((1 << len(values).bit_length()) - 1)
    packed &= ~place_mask
    order = np.arange(len(values), dtype=np.uint64)
    packed |= order
    packed.sort()
    order = np.bitwise_and(packed, place_mask, out=order).view(np.int64)
    ordered = values.take(order)
    falls = ordered[1:] < ordered[:-1]
    if has_gaps:
        falls |= np.isnan(ordered[:-1]) > np.isnan(ordered[1:])
    at = np.flatnonzero(falls)
    alike = packed[at[packed[at] ^ packed[at + 1] <= place_mask]] & ~place_mask
    if len(alike := alike[run_starts(alike)]):
        starts, ends = packed.searchsorted(alike), packed.searchsorted(alike | place_mask, "right")
        rows, runs = joined_ranges(starts, ends), np.arange(len(alike)).repeat(ends - starts)
        by_value = ordered[rows].argsort()
        mended = rows[by_value[stable_order(runs[by_value])]]
        order[rows], ordered[rows] = order[mended], ordered[mended]
    return order, ordered


def sorted_matrix(matrix: Array, groups: Array | None = None) -> tuple[Array, Array]:
    """As `sorted_order`, for each row of a matrix whose columns are in `groups`."""
    rows, columns = matrix.shape
    if rows == 1:
        order, ordered = sorted_order(matrix[0], groups)
        return order[None], ordered[None]
    own = np.zeros(columns, np.int64) if groups is None else groups
    segments = np.arange(rows)[:, None] * (own.max(initial=0) + 1) + own
    order, ordered = (
        found.reshape(rows, columns) for found in sorted_order(matrix.ravel(), segments.ravel())
    )
    order -= np.arange(rows)[:, None] * columns
    return order, ordered


def scrambled(numbers: Array) -> Array:
    """Whole numbers as 64 bits that look random."""
    words = numbers.astype(np.uint64)
    for _ in range(3):
        words *= np.uint64(0xBF58476D1CE4E5B9)
        words ^= words >> np.uint64(31)
    return words
