"""The one detector: from the head of a text file to its separator, columns and decimal mark."""

import re
from dataclasses import dataclass

import numpy as np

from minimaxroc.tables.core.cells import matches
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.dialect import Clues, Dialect
from minimaxroc.tables.core.table import Kinds
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.header import find_beginning
from minimaxroc.tables.text.separator import Head, Hints, SplitHead, best_split

MOST_NUMBERS_TRIED = 100_000
# Numbers whose mark cannot be one that groups thousands.
_POINT_DECIMAL = r"^[-+]?(?:0|\d{4,})?\.\d|^[-+]?\d+\.(?:\d\d?|\d{4,}|\d+[eE][-+]?\d+)$"
_COMMA_DECIMAL = _POINT_DECIMAL.replace(r"\.", ",") + r"|^[-+]?\d+(?:[. ]\d\d\d)+,\d+$"


@dataclass(frozen=True)
class Layout:
    """Data begins `data_line` lines into the head.

    A row may have extra fields only if there is a `first_text`, the column after the last numeric
    one. A number there shows that the row has been pushed aside, unless it is `free_text`.
    """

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


def detect(head: Head, spec: FormatSpec, hints: Hints, dialect: Dialect) -> Layout:
    """`dialect` is what the file's first bytes show."""
    known = list(dialect.columns) if dialect.aligned else None
    split_head = None
    if head.lines:
        split_head = SplitHead(head, " ", spec.na) if known else best_split(head, spec, hints)
    if split_head is None or not split_head.rows:
        return Layout("\t", [], Kinds(np.zeros(0), np.zeros(0)), len(head.lines))
    if known:
        kinds = split_head.kinds(split_head.rows, len(known))
        return Layout(" ", known, kinds, first_text=len(known) - 1, free_text=True)
    top, names, top_is_header = find_beginning(head, split_head, spec, hints)
    body = [row for row in split_head.rows if row >= top + top_is_header]
    if body and split_head.column(0, body[:1]) == [dialect.skipped_first_row]:
        body = body[1:]
    columns = (
        _unnamed_columns(split_head, body) if names is None else _columns(split_head, names, body)
    )
    kinds = split_head.kinds(body, len(columns))
    return Layout(
        split_head.separator,
        columns,
        kinds,
        data_line=split_head.line_of(body[0]) if body else len(head.lines),
        title_lines=split_head.rows.index(top),
        header=head.lines[split_head.line_of(top)].strip(b" \r") if top_is_header else None,
        decimal=spec.decimal or _decimal_mark(split_head, body),
        first_text=_first_text(split_head, body, kinds),
        has_comments=head.has_comments,
    )


def _unnamed_columns(split_head: SplitHead, body: list[int]) -> list[str]:
    if not body:
        return []
    width = _without_empty_tail(
        split_head, body, int(np.bincount(split_head.widths[body]).argmax()), 1
    )
    names = list(dialect_of(Clues(b"", split_head.text(body[0])[:width])).columns)
    return names + [f"@{index + 1}" for index in range(len(names), width)]


def _columns(split_head: SplitHead, names: list[str], body: list[int]) -> list[str]:
    if body and _has_row_names(split_head, names, body):
        names = ["", *names]
    named = max((number for number, name in enumerate(names, 1) if name), default=0)
    return names[: _without_empty_tail(split_head, body, len(names), named)]


def _without_empty_tail(split_head: SplitHead, body: list[int], width: int, least: int) -> int:
    """Spreadsheets pad every row with the same number of separators."""
    return max(least, min(width, split_head.fields.filled_width(np.array(body, np.int64))))


def _has_row_names(split_head: SplitHead, names: list[str], body: list[int]) -> bool:
    """R's write.table gives every row one field more than the header: a name of its own."""
    # Not all: the head may end inside a row, and a faulty row should be the one that is blamed.
    if not names[-1] or np.mean(split_head.widths[body] == len(names) + 1) < 0.9:
        return False
    if not split_head.fields.filled(np.array(body), len(names)).any():
        return False
    row_names = split_head.column(0, body)
    if len(set(row_names)) < len(row_names):
        return False
    if all(map(str.isdecimal, row_names)):
        return True
    are_scores = all(re.fullmatch(r"-?\d*[.,]?\d+", name) for name in row_names)
    # A header that starts with "id" is over the names already, not over the numbers beside them.
    is_in_place = is_id_name(names[0]) and split_head.kinds(body, 2).numeric[1]
    return not (are_scores or is_in_place)


def _first_text(split_head: SplitHead, body: list[int], kinds: Kinds) -> int | None:
    if not kinds.numeric.any():
        return None
    after_numbers, width = int(np.flatnonzero(kinds.numeric)[-1]) + 1, len(kinds.numeric)
    if split_head.separator != "\t" and after_numbers == width:
        # If most rows run on, a comma or space within a cell has moved the numbers along.
        running_on = np.count_nonzero(split_head.fields.filled(np.array(body), width))
        if 2 * running_on > len(body):
            return None
    return after_numbers


def _decimal_mark(split_head: SplitHead, body: list[int]) -> str:
    """Where in doubt, the mark under which the doubtful cells are refused and not misread."""
    if not body:
        return "."
    firsts = split_head.fields.firsts
    fields = np.flatnonzero(split_head.is_number[firsts[body[0]] :]) + firsts[body[0]]
    fields = fields[:MOST_NUMBERS_TRIED]
    cells, columns = (
        split_head.fields.cells(fields),
        fields - firsts[firsts.searchsorted(fields, "right") - 1],
    )

    def columns_with(pattern: str) -> set[int]:
        return set(columns[matches(cells, pattern)].tolist())

    if matches(cells, _POINT_DECIMAL).any():
        return "."
    commas, hundreds = columns_with(_COMMA_DECIMAL), columns_with(r"^[-+]?\d\d\d$")
    # 1.234 or 1,234 among whole hundreds may well be a thousand and more.
    if split_head.separator == ";":
        points_may_group = hundreds and columns_with(r"\.") and not columns_with(",")
        return "," if commas or points_may_group else "."
    commas_may_group = (hundreds & columns_with(",")) - commas
    return "," if commas and not commas_may_group else "."
