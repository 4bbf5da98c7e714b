"""Where a table begins, and whether its first row is a header."""

from typing import NamedTuple

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import shortened
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.classes import is_class_word
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.dialect import Clues
from minimaxroc.tables.core.numbers import looks_like_number
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.fields import split
from minimaxroc.tables.text.separator import HEADER_SEARCH_ROWS, Head, Hints, SplitHead

MOST_TITLE_ROWS = 40
MOST_CATEGORIES_TRIED = 20


class Beginning(NamedTuple):
    """`top` is the table's first row. `names` come from it, from a comment, or from nowhere."""

    top: int
    names: list[str] | None
    top_is_header: bool = False
    comment: bytes | None = None


def find_beginning(head: Head, split_head: SplitHead, spec: FormatSpec, hints: Hints) -> Beginning:
    if hints.header is False:
        return Beginning(split_head.rows[0], None)
    top = split_head.rows[0] if spec.header else _top_row(split_head, hints)
    if spec.no_header:
        return Beginning(top, None)
    first = split_head.text(top)
    if hints.count_in(first):
        return Beginning(top, first, top_is_header=True)
    is_data = _is_data(split_head, top, first)
    comment, commented = _commented_header(head, split_head, hints)
    if commented and (hints.count_in(commented) or is_data is not False):
        return Beginning(top, commented, comment=comment)
    if spec.header or hints.header or is_data is False:
        return Beginning(top, first, top_is_header=True)
    if is_data:
        return Beginning(top, None)
    advice = "Add --header or --no-header."
    if hints.beside:
        advice = "Give the file a header, and name its truth column with -l."
    raise DataError(
        f'{head.name}: cannot tell whether the row that starts with "{shortened(first[0], 40)}" '
        f"is a header or data. {advice}"
    )


def _top_row(split_head: SplitHead, hints: Hints) -> int:
    """The header or the first row of data, below any titles."""
    usual_cells = sorted(split_head.filled[split_head.rows])[len(split_head.rows) // 2]

    def merit(row: int) -> tuple[int, bool, bool]:
        # R leaves a header one field short.
        fits = abs(split_head.widths[row] - split_head.width) <= 1
        # Most rows may have lost their trailing tabs.
        fits |= split_head.separator == "\t" and split_head.filled[row] > split_head.width
        return split_head.names_in(row, hints), fits, split_head.filled[row] >= usual_cells - 1

    candidates = _possible_tops(split_head, usual_cells, hints) or split_head.rows[:1]
    return candidates[0] if len(candidates) == 1 else max(candidates, key=merit)


def _possible_tops(split_head: SplitHead, usual_cells: int, hints: Hints) -> list[int]:
    """The rows that are wide and full enough for the table, down to the first that is data."""
    numeric = split_head.kinds(
        split_head.rows[len(split_head.rows) // 2 :], split_head.width
    ).numeric
    # Free text may follow the last number, so only the fields up to it can be expected.
    needed = int(np.flatnonzero(numeric)[-1]) + 1 if numeric.any() else usual_cells
    needed = min(needed, split_head.width)
    found: list[int] = []
    for row in split_head.rows[:MOST_TITLE_ROWS]:
        numbers = split_head.kinds([row], split_head.width).numbers[numeric].sum()
        is_wide = split_head.widths[row] >= max(needed, usual_cells // 2) - 1
        is_full = split_head.filled[row] >= min(usual_cells, 2) or numbers > 0
        names = split_head.names_in(row, hints)
        if names > 1 or (is_wide and (is_full or names)):
            found.append(row)
        is_mostly_numbers = 2 * numbers > numeric.sum() and split_head.widths[row] >= needed
        if found and is_mostly_numbers:
            break
    return found if numeric.any() else found[:HEADER_SEARCH_ROWS]


def _commented_header(
    head: Head, split_head: SplitHead, hints: Hints
) -> tuple[bytes | None, list[str] | None]:
    """A line like "#chr pos": the last comment, unless one above it has a name asked for."""
    numeric = split_head.kinds(split_head.rows, split_head.width).numeric

    def names_in(comment: bytes) -> list[str] | None:
        if not comment.startswith(b"#") or comment.startswith(b"##"):
            return None
        text = comment + b"\n"
        cells = split(head.name, text, len(text), split_head.separator).line(0)
        if split_head.separator == " " and decoded(cells[:1]) == ["#"]:
            cells = cells[1:]
        is_trimmed = split_head.separator == "\t" and len(cells) >= max(split_head.widths.max(), 3)
        if len(cells) != split_head.width and not is_trimmed:
            return None
        names, numbers = decoded(cells), looks_like_number(cells)[: len(numeric)][numeric]
        is_row = numbers[1:].all() and numbers.any() and not is_id_name(names[0])
        return None if is_row and not hints.count_in(names) else names

    nearest_first = [(comment, names_in(comment)) for comment in reversed(head.comments)]
    return max(nearest_first, key=lambda pair: hints.count_in(pair[1] or []), default=(None, None))


def _is_data(split_head: SplitHead, top: int, first: list[str]) -> bool | None:
    """Whether the top row is like those below it; None if it could be either."""
    if dialect_of(Clues(b"", first)).columns:
        return True
    below = [row for row in split_head.rows if row > top]
    kinds, own = split_head.kinds(below, len(first)), split_head.kinds([top], len(first))
    if not below:
        return bool(own.numbers.any()) and not is_id_name(first[0])
    numbers, words = own.numbers[kinds.numeric].sum(), own.words[kinds.numeric].sum()
    # An empty first cell heads row names, unless it stands over numbers: then it is a gap.
    heads_ids = is_id_name(first[0]) if first[0] else not kinds.numeric[0]
    if words > numbers or (heads_ids and numbers):
        return False
    fits = _fits_categories(split_head, first, below, np.flatnonzero(kinds.text).tolist())
    if not kinds.numeric.any():
        return fits == {True}
    if words or fits == {False}:
        return None
    return True if numbers or fits == {True} else None


def _fits_categories(
    split_head: SplitHead, first: list[str], below: list[int], text_columns: list[int]
) -> set[bool]:
    """For the columns of a few repeated values, whether the top row has one of them."""
    fits = set()
    for column in text_columns[:MOST_CATEGORIES_TRIED]:
        values = split_head.column(column, below)
        if 2 * len(set(values)) <= len(values) or all(map(is_class_word, values)):
            fits.add(first[column] in values or is_class_word(first[column]))
    return fits
