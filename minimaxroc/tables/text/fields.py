"""Where the lines and fields of a block of text lie.

Finding the separators with NumPy is faster than a CSV parser, costs the same for any number of
columns, and keeps what a parser hides: comments, ragged rows, stray quotes and line numbers.
"""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import joined_ranges, range_sums, run_starts, starts_of
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import slices
from minimaxroc.tables.core.numbers import looks_like_number
from minimaxroc.tables.core.table import MAX_COLUMNS, check_width

NEWLINE, RETURN, SPACE, QUOTE = b'\n\r "'


@dataclass(frozen=True)
class Fields:
    """Line i has the `widths[i]` fields from `firsts[i]` on. Field j is data[starts[j]:ends[j]]."""

    data: Array
    starts: Array
    ends: Array
    firsts: Array
    widths: Array
    padded: bool
    quoted: bool

    def cells(self, fields: Array | slice, through: Array | None = None) -> pa.Array:
        """The text of ascending fields, unpadded and unquoted; or from each through a later one."""
        return self._text(self.starts[fields], self.ends[fields if through is None else through])

    def rectangle(self, width: int, columns: slice) -> pa.Array:
        """Some columns' cells row by row, where every line is this wide."""
        return self._text(*(at.reshape(-1, width)[:, columns] for at in (self.starts, self.ends)))

    def _text(self, starts: Array, ends: Array) -> pa.Array:
        starts, ends, quoted = self._bare(starts, ends)
        cells = slices(self.data, starts, ends)
        if quoted is not None and QUOTE in np.frombuffer(cells.buffers()[2], np.uint8):
            cells = pc.if_else(quoted.ravel(), pc.replace_substring(cells, '""', '"'), cells)
        return cells

    def line(self, line: int) -> pa.Array:
        return self.cells(self.firsts[line] + np.arange(self.widths[line]))

    def filled(self, lines: Array, skip: int = 0) -> Array:
        """How many fields of each line, after the first few, are not empty."""
        sizes = np.maximum(self.widths[lines] - skip, 0)
        firsts, offsets = self.firsts[lines] + skip, np.cumsum(sizes)
        is_filled = self._is_filled(joined_ranges(firsts, firsts + sizes))
        return range_sums(is_filled, offsets - sizes, offsets)

    def filled_width(self, lines: Array) -> int:
        """How wide the lines are without the columns at the end that are empty in all."""
        sizes = self.widths[lines]
        columns = joined_ranges(np.zeros_like(sizes), sizes)
        is_filled = self._is_filled(columns + np.repeat(self.firsts[lines], sizes))
        return int(columns[is_filled].max(initial=-1)) + 1

    def _is_filled(self, fields: Array) -> Array:
        starts, ends, _ = self._bare(self.starts[fields], self.ends[fields])
        return np.asarray(ends > starts)

    def widened(self, lines: Array, width: int) -> Fields:
        """With empty fields added to these lines, up to the width."""
        after = (self.firsts + self.widths)[lines].repeat(width - self.widths[lines])
        starts, ends = (
            np.insert(at, after, self.ends[after - 1]) for at in (self.starts, self.ends)
        )
        widths = self.widths.copy()
        widths[lines] = width
        return replace(self, starts=starts, ends=ends, firsts=starts_of(widths), widths=widths)

    def offset(self, line: int) -> int:
        """Where the line begins."""
        start = int(self.starts[self.firsts[line]])
        return self.data[:start].tobytes().rfind(b"\n") + 1

    def _bare(self, starts: Array, ends: Array) -> tuple[Array, Array, Array | None]:
        if self.padded:
            starts, ends = _unpadded(self.data, starts, ends)
        if not self.quoted:
            return starts, ends, None
        quoted = (self.data[starts] == QUOTE) & (self.data[ends - 1] == QUOTE) & (ends - starts > 1)
        return starts + quoted, ends - quoted, quoted if quoted.any() else None


def split(name: str, block: bytes, length: int, separator: str, width: int = 0) -> Fields:
    """Splits block[:length], which ends in a newline. A space stands for any run of blanks.

    A row's `width`, by default the most common, tells two stray quotes from a quoted line break.
    """
    _check_longest_lines(name, block, length, separator)
    fields = _split(block, length, separator, width)
    if fields.quoted and block.find(b'\\"', 0, length) >= 0:
        # R escapes a quote with a backslash, but a Windows path may end in one.
        escaped = _split(block.replace(b'\\"', b'""'), length, separator, width)
        return min(fields, escaped, key=_misquoted)
    return fields


def _misquoted(fields: Fields) -> int:
    """How many fields have a quote at only one end, or an odd number of them."""
    data, (starts, ends) = fields.data, _unpadded(fields.data, fields.starts, fields.ends)
    one_ended = (ends > starts) & ((data[starts] == QUOTE) != (data[ends - 1] == QUOTE))
    return int(np.count_nonzero(one_ended | np.bitwise_xor.reduceat(data == QUOTE, fields.starts)))


def _split(block: bytes, length: int, separator: str, width: int) -> Fields:
    padded = separator != " " and block.find(b" ", 0, length) >= 0
    has_quotes = block.find(b'"', 0, length) >= 0
    fields = replace(split_plainly(block, length, separator), padded=padded, quoted=has_quotes)
    return _rejoined(fields, separator, width) if has_quotes else fields


def split_plainly(block: bytes, length: int, separator: str) -> Fields:
    """With quotes and spaces as ordinary characters."""
    data = np.frombuffer(block, np.uint8, length)
    if separator == " ":
        solid = data > SPACE
        edges = np.flatnonzero(np.diff(solid, prepend=False))
        starts, ends = edges[0::2].copy(), edges[1::2].copy()
        stops = ends.searchsorted(np.flatnonzero(data == NEWLINE), "right")
        stops = stops[np.diff(stops, prepend=0) > 0]
    else:
        marks = data == NEWLINE
        lines = np.count_nonzero(marks)
        marks |= data == ord(separator)
        ends = np.flatnonzero(marks)
        starts = np.empty_like(ends)
        starts[:1] = 0
        np.add(ends[:-1], 1, out=starts[1:])
        stops = np.arange(len(ends) // lines - 1, len(ends), len(ends) // lines)
        if len(stops) != lines or (data.take(ends[stops[0] :: stops[0] + 1]) != NEWLINE).any():
            stops = np.flatnonzero(data.take(ends) == NEWLINE)
        if block.find(b"\r", 0, length) >= 0:
            ends[stops] -= data.take(ends[stops] - 1) == RETURN
        stops += 1
    firsts = np.zeros_like(stops)
    firsts[1:] = stops[:-1]
    return Fields(data, starts, ends, firsts, stops - firsts, padded=False, quoted=False)


def _check_longest_lines(name: str, block: bytes, length: int, separator: str) -> None:
    """Counts before splitting, which takes many times the bytes of a line of empty fields."""
    start = 0
    while length - start > MAX_COLUMNS:
        end = block.rfind(b"\n", start, start + MAX_COLUMNS)
        if end < 0:
            end = block.index(b"\n", start)
            if separator == " ":
                solid = np.frombuffer(block, np.uint8, end + 1 - start, start) > SPACE
                check_width(name, int(np.count_nonzero(solid[:-1] > solid[1:])))
            else:
                check_width(name, block.count(separator.encode(), start, end) + 1)
        start = end + 1


def _unpadded(data: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    starts, ends = starts.flatten(), ends.flatten()
    for moving, step, look in (starts, 1, 0), (ends, -1, -1):
        padded = np.flatnonzero((data.take(moving + look) == SPACE) & (starts < ends))
        for _ in range(64):
            if not len(padded):
                break
            moving[padded] += step
            padded = padded[
                (data[moving[padded] + look] == SPACE) & (starts[padded] < ends[padded])
            ]
    return starts, ends


def _rejoined(fields: Fields, separator: str, width: int) -> Fields:
    """Undoes the splits inside quotes. A quote that nothing closes is just a character."""
    data, starts, ends = fields.data, fields.starts, fields.ends
    if fields.padded:
        starts, ends = _unpadded(data, starts, ends)
    opens, closes = data.take(starts) == QUOTE, (data.take(ends - 1) == QUOTE) & (ends > starts)
    is_quote = data == QUOTE
    if np.count_nonzero(is_quote) == 2 * np.count_nonzero(opens & closes & (ends - starts > 1)):
        return fields
    # Quotes inside a quoted field come in pairs, so only its two ends hold an odd number.
    odd = np.flatnonzero(np.bitwise_xor.reduceat(is_quote, fields.starts))
    pairs = np.flatnonzero(opens[odd[:-1]] & closes[odd[1:]])
    # A part can be both an end and a start (a lone quote); in a chain, every other pair is real.
    chains = run_starts(pairs - np.arange(len(pairs)))
    place = np.arange(len(pairs)) - np.repeat(chains, np.diff(chains, append=len(pairs)))
    openers, closers = odd[pairs[place % 2 == 0]], odd[pairs[place % 2 == 0] + 1]
    real = ~_would_swallow_rows(fields, openers, closers, separator, width)
    openers, closers = openers[real], closers[real]

    kept = np.ones(len(starts), bool)
    kept[joined_ranges(openers + 1, closers + 1)] = False
    ends = fields.ends.copy()
    ends[openers] = ends[closers]
    firsts = (np.cumsum(kept) - 1)[fields.firsts[kept[fields.firsts]]]
    widths = np.diff(firsts, append=np.count_nonzero(kept))
    return replace(
        fields, starts=fields.starts[kept], ends=ends[kept], firsts=firsts, widths=widths
    )


def _would_swallow_rows(
    fields: Fields, openers: Array, closers: Array, separator: str, width: int
) -> Array:
    """True for two quotes on lines that are complete rows, not for a cell with a line break."""
    first, last = (fields.firsts.searchsorted(at, "right") - 1 for at in (openers, closers))
    if not width:
        whole = np.delete(fields.widths, np.append(first[first < last], last[first < last]))
        counts = np.bincount(whole, minlength=1)
        width = int(np.flatnonzero(counts == counts.max())[-1]) or len(fields.starts)
    stray = (first < last) & (np.minimum(fields.widths[first], fields.widths[last]) >= width)
    if separator != "\t":
        # Prose has commas enough to fill a row, but not its numbers.
        for pair in np.flatnonzero(stray):
            opens_in_numbers = _has_number(fields, first[pair], first[pair])
            stray[pair] = not opens_in_numbers or _has_number(fields, first[pair] + 1, last[pair])
    return np.asarray(stray)


def _has_number(fields: Fields, first_line: int, last_line: int) -> bool:
    end = fields.firsts[last_line] + fields.widths[last_line]
    return bool(looks_like_number(fields.cells(np.arange(fields.firsts[first_line], end))).any())
