"""Rows of totals at the end of a table, known by their names and proven by their numbers."""

import re
from collections.abc import Callable

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.numbers import NumberStyle, to_numbers
from minimaxroc.tables.text.fields import Fields

MOST_CLOSING_ROWS = 6
MOST_COLUMNS_TRIED = 50
_TOTALS = re.compile(
    r"(grand |overall |sub-?)?(totals?|sum|mean|average|median|summe|gesamt)( ?\(.*\))?:?",
    re.IGNORECASE,
)
# These are also the names of genes, so they count only below a row of totals.
_SPREADS = re.compile(r"s[de]m?|std?\.? ?(dev)?|min(imum)?|max(imum)?|n|count", re.IGNORECASE)


def closing_rows(
    fields: Fields, lines: Array, style: NumberStyle, is_whole: bool, place: Callable[[int], str]
) -> dict[int, str]:
    """From the highest row of totals on, if only such rows and footnotes follow it.

    `lines` are the data of the file's last block, which may be the whole table.
    """
    run: dict[int, tuple[str, int]] = {}
    for line in lines[:0:-1][:MOST_CLOSING_ROWS].tolist():
        cells = decoded(fields.line(line)[:3])
        column = next((index for index, cell in enumerate(cells) if cell), 0)
        name = cells[column]
        is_footnote = fields.filled(np.array([line]))[0] == 1
        if not (_TOTALS.fullmatch(name) or _SPREADS.fullmatch(name) or is_footnote):
            break
        run = {line: (name, column)} | run
    for line, (name, column) in run.items():
        above = lines[lines < line]
        wide = above[fields.widths[above] > column]
        if not _TOTALS.fullmatch(name) or name in decoded(
            fields.cells(fields.firsts[wide] + column)
        ):
            continue
        is_summary = _sums_up(fields, line, name.lower(), above, style, is_whole)
        if is_summary is None:
            raise DataError(
                f'{place(line)}: cannot tell whether "{name}" sums up the rows above it or is one '
                "of them. Delete the line, or give it another name."
            )
        if is_summary:
            return {later: text for later, (text, _) in run.items() if later >= line}
    return {}


def _sums_up(
    fields: Fields, line: int, name: str, above: Array, style: NumberStyle, is_whole: bool
) -> bool | None:
    """Whether the row's numbers are sums, means or medians; None if only some are."""
    own = fields.line(line)
    stated = to_numbers(own, style).values
    verdicts: list[bool] = []
    weak: list[bool] = []
    for column in np.flatnonzero(np.isfinite(stated))[:MOST_COLUMNS_TRIED].tolist():
        rows = above[fields.widths[above] > column]
        values = to_numbers(fields.cells(fields.firsts[rows] + column), style).values
        values, number = values[np.isfinite(values)], stated[column]
        if not len(values):
            weak.append(not is_whole or number == len(above))
        elif not is_whole:
            # The rows that are gone can no longer be added up, but a sum dwarfs them all.
            weak.append(abs(number) > 10 * abs(values).max())
        else:
            decimals = len("".join(re.findall(r"[.,](\d*)$", decoded(own)[column])))
            slack = 0.501 * 10.0**-decimals + 1e-4 * abs(number)
            found = np.array([values.sum(), len(values)])
            if "median" in name or "mean" in name or "average" in name:
                found = np.array([np.median(values) if "median" in name else values.mean()])
            # A column of two values matches by chance.
            (verdicts if len(np.unique(values)) > 2 else weak).append(
                min(abs(found - number)) <= slack
            )
    if not is_whole:
        return True if any(weak) or not weak else None
    verdicts = verdicts or weak
    share = np.mean(verdicts) if verdicts else 1
    return True if share > 0.8 else False if share < 0.5 else None
