"""The one detector: from the head of a text file to its separator, columns and dialect."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify_about
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.dialect import Clues, Dialect
from minimaxroc.tables.core.table import Kinds
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.decimal_mark import DecimalMark, find_decimal_mark
from minimaxroc.tables.text.fields import QUOTE
from minimaxroc.tables.text.header import find_beginning
from minimaxroc.tables.text.separator import Head, Hints, SplitHead, best_split


@dataclass(frozen=True)
class Layout:
    """The shape of a text table. Data begins `data_line` lines into the head.

    `header` has the names as they were written, on the top line or in `header_comment`. Rows are
    usually `row_width` wide, which padding can make more than the columns; `is_trimmed` says that
    several have lost their trailing tabs.

    A row may have extra fields only if there is a `first_text`, the column after the last numeric
    one. A number there shows that the row has been pushed aside, unless the dialect is aligned.
    """

    separator: str
    columns: list[str]
    kinds: Kinds
    dialect: Dialect
    data_line: int = 0
    header: Sequence[str] = ()
    header_comment: bytes | None = None
    decimal: DecimalMark = DecimalMark()
    row_width: int = 0
    is_trimmed: bool = False
    first_text: int | None = None


def detect(head: Head, spec: FormatSpec, hints: Hints, start: bytes) -> Layout:
    """`start` is the file's first bytes."""
    dialect, split_head = dialect_of(Clues(start)), None
    if head.lines and dialect.columns:
        split_head = SplitHead(head, " " if dialect.aligned else "\t", spec.na)
    elif head.lines:
        split_head = best_split(head, spec, hints)
    if split_head is None or not split_head.rows:
        return Layout("\t", [], Kinds(np.zeros(0), np.zeros(0)), dialect, len(head.lines))
    if columns := list(dialect.columns):
        kinds = split_head.kinds(split_head.rows, len(columns))
        last = len(columns) - 1 if dialect.aligned else None
        return Layout(split_head.separator, columns, kinds, dialect, first_text=last)
    top, names, top_is_header, comment = find_beginning(head, split_head, spec, hints)
    if titles := split_head.rows.index(top):
        notify_about(head.name, after=f": skipped {counted(titles, 'line')} above the table.")
    dialect = dialect_of(Clues(start, names or split_head.text(top)))
    body = [row for row in split_head.rows if row >= top + top_is_header]
    body = body[0 if spec.transpose else dialect.detail_rows :]
    if body and split_head.column(0, body[:1])[0].lower() in dialect.skipped_rows:
        body = body[1:]
    if names is None:
        columns = _unnamed_columns(split_head, body, dialect)
    else:
        is_short = body and not dialect.open_ended and _is_one_short(split_head, names, body)
        named = is_short and _has_row_names(head.name, split_head, names, body, spec, hints)
        columns = _columns(split_head, ["", *names] if named else names, body)
    kinds, widths = split_head.kinds(body, len(columns)), split_head.widths[body]
    row_width = int(np.bincount(widths, minlength=1).argmax())
    # A row that has been pushed aside must not decide where the numbers end.
    in_place = [row for row in body if split_head.widths[row] <= max(row_width, len(columns))]
    return Layout(
        split_head.separator,
        columns,
        kinds,
        dialect,
        data_line=split_head.line_of(body[0]) if body else len(head.lines),
        header=names or (),
        header_comment=comment,
        decimal=find_decimal_mark(split_head, body, spec),
        row_width=row_width,
        is_trimmed=int(np.sum((widths > 1) & (widths < len(columns)))) > 1,
        first_text=_first_text(split_head, body, split_head.kinds(in_place, len(columns))),
    )


def _unnamed_columns(split_head: SplitHead, body: list[int], dialect: Dialect) -> list[str]:
    if not body:
        return []
    usual = int(np.bincount(split_head.widths[body]).argmax())
    width = _without_empty_tail(split_head, body, usual, 1)
    names = list(dialect.columns)[:width]
    return names + [f"@{index + 1}" for index in range(len(names), width)]


def _columns(split_head: SplitHead, names: list[str], body: list[int]) -> list[str]:
    named = max((number for number, name in enumerate(names, 1) if name), default=0)
    return names[: _without_empty_tail(split_head, body, len(names), named)]


def _without_empty_tail(split_head: SplitHead, body: list[int], width: int, least: int) -> int:
    """Spreadsheets pad every row with the same number of separators."""
    return max(least, min(width, split_head.fields.filled_width(np.array(body, np.int64))))


def _is_one_short(split_head: SplitHead, names: list[str], body: list[int]) -> bool:
    # Not all: the head may end inside a row, and a faulty row should be the one that is blamed.
    if not names[-1] or np.mean(split_head.widths[body] == len(names) + 1) < 0.9:
        return False
    return bool(split_head.fields.filled(np.array(body), len(names)).any())


def _has_row_names(
    file: str, head: SplitHead, names: list[str], body: list[int], spec: FormatSpec, hints: Hints
) -> bool:
    """Whether the field that the header lacks is each row's first, as R writes it, or its last."""
    if spec.row_names:
        return spec.row_names == "yes"
    firsts, kinds = head.column(0, body), head.kinds(body, len(names) + 1)
    shape = ": every row has one field more than the header"
    are_numbered = all(map(str.isdecimal, firsts))
    are_scores = not are_numbered and all(re.fullmatch(r"-?\d*[.,]?\d+", n) for n in firsts)
    # A header that starts with "id" is over the names already, not over the numbers beside them.
    is_in_place = is_id_name(names[0]) and kinds.numeric[1] and not are_numbered
    if len(set(firsts)) < len(firsts) or are_scores or is_in_place:
        if not kinds.numeric[-1]:
            notify_about(file, after=f"{shape}; the last is not used.")
        return False
    is_quoted = head.fields.data[head.fields.starts[head.fields.firsts[body[0]]]] == QUOTE
    is_from_r = is_quoted or (are_numbered and not (is_id_name(names[0]) and kinds.numeric[1]))
    # Read the other way, a column that was asked for would hold the names, or go unread.
    asked = [names[-1], *([] if is_id_name(names[0]) else [names[0]])]
    if is_from_r or kinds.numeric[-1] or hints.count_in(asked):
        notify_about(file, after=f"{shape}; the first is taken as the row's name, as R writes it.")
        return True
    option = "" if hints.beside else " Or add --row-names yes if it is the first, and no if not."
    raise DataError(f"{file}{shape}. Name the first or the last field in the header.{option}")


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
