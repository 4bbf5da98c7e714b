"""The first lines of a text file, and the separator that makes a table of them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.table import Kinds, classify
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.fields import NEWLINE, split

SEPARATORS = "\t;,| "
HEADER_SEARCH_ROWS = 10


@dataclass(frozen=True)
class Hints:
    """What the caller knows: names that a header would hold, and whether there must be one.

    The layout options do not reach a file that is read `beside` the main input.
    """

    names: frozenset[str] = frozenset()
    # Every column that an option names, for the formats that make columns on demand.
    asked: frozenset[str] = frozenset()
    header: bool | None = None
    separators: str = SEPARATORS
    beside: bool = False
    # --sheet may be meant for another file of the run.
    shares_sheet: bool = False
    # Every row is to be written back, even one of totals.
    keeps_totals: bool = False

    def count_in(self, cells: list[str]) -> int:
        return len(self.names.intersection(map(plain, cells))) if self.names else 0


@dataclass(frozen=True)
class Head:
    """The first lines that are neither blank nor comments, and the last few comments above them."""

    name: str
    lines: list[bytes]
    comments: list[bytes]
    # Under a lone header, rows that all start with # are data: IDs like #1 and #2.
    has_comments: bool = True


class SplitHead:
    """The head, split by one separator. `rows` are those with something in them."""

    def __init__(self, head: Head, separator: str, na: tuple[str, ...]) -> None:
        self.separator, self._na = separator, na
        text = b"\n".join(head.lines) + b"\n"
        self.fields = split(head.name, text, len(text), separator)
        self.widths = self.fields.widths
        self.filled = self.fields.filled(np.arange(len(self.widths)))
        self.rows: list[int] = np.flatnonzero(self.filled).tolist()
        # Of two widths that are equally common, the lower row's wins: titles come first.
        widths: Counter[int] = Counter(self.widths[self.rows[::-1]].tolist())
        self.width = max(widths, key=widths.__getitem__, default=0)
        self.irregular_rows = len(self.rows) - widths[self.width]

    @property
    def has_columns(self) -> bool:
        return bool(self.filled.max(initial=0) > 1)

    @cached_property
    def _numbers_and_words(self) -> tuple[Array, Array]:
        return classify(self.fields.cells(np.arange(len(self.fields.starts))), self._na)

    @property
    def is_number(self) -> Array:
        """For every field."""
        return self._numbers_and_words[0]

    def kinds(self, rows: list[int], width: int) -> Kinds:
        totals = np.zeros((2, width), np.int64)
        for row in rows:
            first, size = self.fields.firsts[row], min(width, self.widths[row])
            for total, found in zip(totals, self._numbers_and_words):
                total[:size] += found[first : first + size]
        return Kinds(totals[0], totals[1])

    def text(self, row: int) -> list[str]:
        return decoded(self.fields.line(row))

    def names_in(self, row: int, hints: Hints) -> int:
        cells = self.fields.line(row)
        # A wide matrix's numbers need no closer look, unless a name is one, as Entrez IDs are.
        if not any(name[:1].isdigit() for name in hints.names):
            cells = cells.filter(~self.is_number[self.fields.firsts[row] :][: len(cells)])
        return hints.count_in(decoded(cells))

    def column(self, column: int, rows: list[int]) -> list[str]:
        rows = [row for row in rows if self.widths[row] > column]
        return decoded(self.fields.cells(self.fields.firsts[rows] + column))

    def line_of(self, row: int) -> int:
        """Quoted line breaks make rows and lines differ."""
        end = self.fields.offset(row) if row < len(self.widths) else None
        return int(np.count_nonzero(self.fields.data[:end] == NEWLINE))


def best_split(head: Head, spec: FormatSpec, hints: Hints) -> SplitHead:
    if separator := spec.sep or _declared_separator(head):
        return SplitHead(head, separator, spec.na)
    common = [separator for separator in hints.separators if _is_in_most_lines(separator, head)]
    split_heads = [s for s in (SplitHead(head, sep, spec.na) for sep in common) if s.has_columns]
    if not split_heads:
        return SplitHead(head, common[0] if common else "\t", spec.na)
    best = split_heads[0]
    if len(split_heads) > 1:
        best = max(split_heads, key=lambda split_head: _merit(split_head, head, hints))
    return _tabbed_or_aligned(best, head, spec, hints) if best.separator == "\t" else best


def _declared_separator(head: Head) -> str | None:
    """Excel's convention: a first line like sep=;"""
    declared = re.fullmatch(rb'"?sep=([\t;,|])"?\s*', head.lines[0])
    return declared[1].decode() if declared else None


def _is_in_most_lines(separator: str, head: Head) -> bool:
    return 2 * sum(separator.encode() in line.strip(b" ") for line in head.lines) >= len(head.lines)


def _tabbed_or_aligned(tabbed: SplitHead, head: Head, spec: FormatSpec, hints: Hints) -> SplitHead:
    """Runs of tabs may only line the columns up, and a header may have been typed with spaces."""
    has_odd_top = tabbed.widths[tabbed.rows[0]] == 1
    has_runs = tabbed.irregular_rows and any(b"\t\t" in line for line in head.lines)
    # A space within a cell shows that spaces do not separate.
    has_runs = has_runs and not any(re.search(rb"\S +\S", line) for line in head.lines)
    if not (has_odd_top or has_runs) or " " not in hints.separators:
        return tabbed
    aligned = SplitHead(head, " ", spec.na)
    return tabbed if aligned.irregular_rows else aligned


def _merit(split_head: SplitHead, head: Head, hints: Hints) -> tuple[float, ...]:
    """In order: it finds names asked for, is a tab, finds numbers, is regular, is most numeric."""
    rows = [
        split_head.text(row)
        for row in split_head.rows[:HEADER_SEARCH_ROWS]
        if split_head.filled[row] > 1
    ]
    rows += [line.decode(errors="replace").split(split_head.separator) for line in head.comments]
    names = max((hints.count_in(row) for row in rows if len(row) > 1), default=0)
    if split_head.separator == " ":
        names = max(names - 1, 0)  # Spaces would find a name inside many a title.
    numeric_share = split_head.is_number.mean() if split_head.separator in ";," else -1
    is_tab, has_numbers = split_head.separator == "\t", bool(split_head.is_number.any())
    return names, is_tab, has_numbers, -split_head.irregular_rows, float(numeric_share)
