"""The one detector: from the head of a text file to its separator, header and decimal mark."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.options.inputs import TableOptions
from minimaxroc.tables import known_layouts
from minimaxroc.tables.cells import decoded, matches
from minimaxroc.tables.classes import is_class_word
from minimaxroc.tables.columns import is_id_name
from minimaxroc.tables.fields import Fields, split
from minimaxroc.tables.table import Kinds, check_width, classify

SEPARATORS = "\t;,| "
SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)"
COMMENT = re.compile(rf"(?!{SPREADSHEET_ERROR}(?:[\s,;|]|$))[#!]".encode())

_POINT_DECIMAL = r"^[-+]?(?:0|\d{4,})?\.\d|^[-+]?\d+\.(?:\d\d?|\d{4,}|\d+[eE][-+]?\d+)$"
_COMMA_DECIMAL = _POINT_DECIMAL.replace(r"\.", ",") + r"|^[-+]?\d+(?:[. ]\d\d\d)+,\d+$"


@dataclass(frozen=True)
class Hints:
    """What the caller knows: names that a header would hold, and whether there must be one."""

    names: frozenset[str] = frozenset()
    header: bool | None = None
    separators: str = SEPARATORS


@dataclass(frozen=True)
class Head:
    """The file's first lines that are neither blank nor comments, and the comment above them."""

    name: str
    lines: list[bytes]
    last_comment: bytes = b""
    has_comments: bool = True


@dataclass(frozen=True)
class Layout:
    """Data begins `data_line` lines into the head. `first_text` follows the last numeric column."""

    separator: str
    columns: list[str]
    kinds: Kinds
    data_line: int = 0
    title_lines: int = 0
    header: bytes | None = None
    decimal: str = "."
    first_text: int | None = None
    free_text: bool = False
    has_comments: bool = True


class _Sample:
    """The head, split by one separator."""

    def __init__(self, head: Head, separator: str, na: tuple[str, ...]) -> None:
        self.separator, self._na = separator, na
        text = b"\n".join(head.lines) + b"\n"
        self.fields: Fields = split(text, len(text), separator)
        check_width(head.name, int(self.fields.widths.max()))
        self.filled = self.fields.filled(np.arange(len(self.fields.firsts)))
        self.rows = np.flatnonzero(self.filled).tolist()
        widths = Counter(self.fields.widths[self.rows[::-1]].tolist())
        self.width, self.regular = widths.most_common(1)[0] if widths else (0, 0)

    @cached_property
    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        return classify(self.fields.cells(np.arange(len(self.fields.starts))), self._na)

    def kinds(self, rows: list[int], width: int) -> Kinds:
        totals = np.zeros((2, width), np.int64)
        for row in rows:
            first, size = self.fields.firsts[row], min(width, self.fields.widths[row])
            for total, found in zip(totals, self.classes):
                total[:size] += found[first : first + size]
        return Kinds(totals[0], totals[1])

    def text(self, row: int) -> list[str]:
        return decoded(self.fields.line(row))

    def column(self, column: int, rows: list[int]) -> list[str]:
        rows = [row for row in rows if self.fields.widths[row] > column]
        return decoded(self.fields.cells(self.fields.firsts[rows] + column))

    def line_of(self, row: int) -> int:
        """Quoted line breaks make rows and lines differ."""
        end = self.fields.offset(row) if row < len(self.filled) else None
        return int(np.count_nonzero(self.fields.data[:end] == ord("\n")))


def detect(head: Head, options: TableOptions, hints: Hints, known: list[str] | None) -> Layout:
    if known:
        kinds = (sample := _Sample(head, " ", options.na)).kinds(sample.rows, len(known))
        return Layout(" ", known, kinds, first_text=len(known) - 1, free_text=True)
    sample = _best_split(head, options, hints)
    if not sample.rows:
        return Layout(sample.separator, [], sample.kinds([], 0), len(head.lines))
    if hints.header is False or options.no_header:
        top = sample.rows[0] if hints.header is False else _top_row(sample, hints)
        names, body = None, [row for row in sample.rows if row >= top]
    else:
        top = sample.rows[0] if options.header else _top_row(sample, hints)
        names, body = _header_and_body(head, sample, top, options.header, hints)
    if body and sample.text(body[0])[0] == "DefaultDirection":
        body = body[1:]
    columns = _columns(sample, names, body)
    kinds = sample.kinds(body, len(columns))
    numeric = np.flatnonzero(kinds.numeric)
    has_header_line = names is not None and top not in body
    return Layout(
        sample.separator,
        columns,
        kinds,
        data_line=sample.line_of(body[0]) if body else len(head.lines),
        title_lines=sample.rows.index(top),
        header=head.lines[sample.line_of(top)].strip(b" \r") if has_header_line else None,
        decimal=options.decimal or _decimal_mark(sample, body),
        first_text=int(numeric[-1]) + 1 if len(numeric) else None,
        has_comments=head.has_comments,
    )


def _best_split(head: Head, options: TableOptions, hints: Hints) -> _Sample:
    declared = re.fullmatch(rb'"?sep=(.)"?\s*', head.lines[0])
    if separator := options.sep or (declared and declared[1].decode("latin-1")):
        return _Sample(head, separator, options.na)

    def is_common(separator: str) -> bool:
        return 2 * sum(separator.encode() in line.strip(b" ") for line in head.lines) >= len(
            head.lines
        )

    common = list(filter(is_common, hints.separators))
    if "\t" in common and (tabbed := _Sample(head, "\t", options.na)).filled.max() > 1:
        if tabbed.regular == len(tabbed.rows) or " " not in hints.separators:
            return tabbed
        # Runs of tabs may only line the columns up.
        aligned = _Sample(head, " ", options.na)
        return aligned if aligned.regular == len(aligned.rows) else tabbed
    samples = [s for s in (_Sample(head, sep, options.na) for sep in common) if s.filled.max() > 1]
    if len(samples) < 2:
        return samples[0] if samples else _Sample(head, (common or "\t")[0], options.na)

    def merit(sample: _Sample) -> tuple[bool, bool, int, float]:
        numbers = sample.classes[0]
        named = any(
            _names_in(sample, row, hints) for row in sample.rows[:10] if sample.filled[row] > 1
        )
        share = float(numbers.mean()) if sample.separator in ";," else -1
        return (
            named and sample.separator != " ",
            numbers.any(),
            sample.regular - len(sample.rows),
            share,
        )

    return max(samples, key=merit)


def _names_in(sample: _Sample, row: int, hints: Hints) -> int:
    return len({name.casefold().lstrip("#") for name in sample.text(row)} & hints.names)


def _top_row(sample: _Sample, hints: Hints) -> int:
    """The header or first row of data: the first that is as wide and as full as a table's row."""
    rows, widths = sample.rows, sample.fields.widths
    usual = sorted(sample.filled[rows])[len(rows) // 2]
    numeric = sample.kinds(rows[len(rows) // 2 :], sample.width).numeric
    least = min(sample.width, int(np.flatnonzero(numeric)[-1]) + 1 if numeric.any() else usual)
    candidates: list[int] = []
    for row in rows[:40]:
        numbers = sample.kinds([row], sample.width).numbers[numeric].sum()
        is_wide = widths[row] >= max(least, usual // 2) - 1
        if is_wide and (
            sample.filled[row] >= min(usual, 2) or numbers or _names_in(sample, row, hints)
        ):
            candidates.append(row)
        if candidates and (numbers * 2 > numeric.sum() and widths[row] >= least):
            break
    if not candidates:
        return rows[0]
    if not numeric.any():
        candidates = candidates[:10]

    def merit(row: int) -> tuple[int, bool, bool]:
        fits = abs(widths[row] - sample.width) <= 1
        return _names_in(sample, row, hints), fits, sample.filled[row] >= usual - 1

    return max(candidates, key=merit)


def _header_and_body(
    head: Head, sample: _Sample, top: int, forced: bool, hints: Hints
) -> tuple[list[str] | None, list[int]]:
    below = [row for row in sample.rows if row > top]
    first = sample.text(top)
    commented = _commented_header(head, sample)
    if commented and not _names_in(sample, top, hints):
        named = {name.casefold().lstrip("# ") for name in commented} & hints.names
        if named or _is_data(sample, top, below, lambda: True):
            return commented, [top, *below]
    if forced or hints.header or _names_in(sample, top, hints) or not below:
        return first, below

    def ambiguous() -> bool:
        raise DataError(
            f"{head.name}: cannot tell whether the row that starts with "
            f'"{first[0][:40]}" is a header or data. Add --header or --no-header.'
        )

    return (None, [top, *below]) if _is_data(sample, top, below, ambiguous) else (first, below)


def _commented_header(head: Head, sample: _Sample) -> list[str] | None:
    text = head.last_comment.rstrip(b"\r") + b"\n"
    if not text.startswith(b"#") or text.startswith(b"##"):
        return None
    names = decoded(split(text, len(text), sample.separator).line(0))
    if sample.separator == " " and names[0] == "#":
        names = names[1:]
    return names if len(names) == sample.width else None


def _is_data(sample: _Sample, top: int, below: list[int], when_unsure: Callable[[], bool]) -> bool:
    first = sample.text(top)
    kinds, own = sample.kinds(below, len(first)), sample.kinds([top], len(first))
    numbers, words = own.numbers[kinds.numeric].sum(), own.words[kinds.numeric].sum()
    if is_id_name(first[0]) and (first[0] or not kinds.numeric[0]) and words + numbers != 0:
        return False
    if words > numbers:
        return False
    verdicts = set()
    for column in np.flatnonzero(kinds.text)[:20].tolist():
        values = sample.column(column, below)
        if len(set(values)) * 2 <= len(values) or all(map(is_class_word, values)):
            verdicts.add(first[column] in values or is_class_word(first[column]))
    if not kinds.numeric.any():
        return verdicts == {True}
    if words or (verdicts == {False}):
        return when_unsure()
    return bool(numbers) or verdicts == {True} or when_unsure()


def _columns(sample: _Sample, names: list[str] | None, body: list[int]) -> list[str]:
    rows = np.array(body, np.int64)

    def without_empty_tail(width: int, named: int) -> int:
        while width > named and not sample.fields.filled(rows, width - 1).any():
            width -= 1
        return width

    if names is None:
        widths = sample.fields.widths[rows]
        width = without_empty_tail(int(np.bincount(widths, minlength=1).argmax()), 1)
        first = sample.text(body[0]) if body else []
        return known_layouts.headerless_columns([*first, *[""] * width][:width])
    if len(body) and _has_row_names(sample, names, body):
        names = ["", *names]
    named = max((number for number, name in enumerate(names, 1) if name), default=0)
    return names[: without_empty_tail(len(names), named)]


def _has_row_names(sample: _Sample, names: list[str], body: list[int]) -> bool:
    """R's write.table gives every row one field more than the header: a name of its own."""
    rows = np.array(body)
    if (sample.fields.widths[rows] != len(names) + 1).any() or not names[-1]:
        return False
    row_names = sample.column(0, body)
    are_scores = all(re.fullmatch(r"-?\d*[.,]?\d+", name) for name in row_names) and not all(
        map(str.isdecimal, row_names)
    )
    unique = len(set(row_names)) == len(body)
    return unique and not are_scores and bool(sample.fields.filled(rows, len(names)).any())


def _decimal_mark(sample: _Sample, body: list[int]) -> str:
    if not body:
        return "."
    first = sample.fields.firsts[body[0]]
    numbers = np.flatnonzero(sample.classes[0][first:]) + first
    cells = sample.fields.cells(numbers[:100_000])
    if matches(cells, _POINT_DECIMAL).any():
        return "."
    # Where semicolons are the custom, 1.234 among whole numbers may be a thousand and more.
    maybe_grouped = (
        sample.separator == ";"
        and matches(cells, r"^[-+]?\d\d\d$").any()
        and matches(cells, r"\.").any()
        and not matches(cells, ",").any()
    )
    return "," if maybe_grouped or matches(cells, _COMMA_DECIMAL).any() else "."
