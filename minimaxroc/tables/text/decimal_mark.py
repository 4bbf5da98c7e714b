"""Which mark is the decimal one, and the cells in which it could group thousands instead."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import matches
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.separator import SplitHead

MOST_NUMBERS_TRIED = 100_000
# Numbers whose mark cannot be one that groups thousands.
_POINT = r"^[-+]?(?:0|\d{4,})?\.\d|^[-+]?\d+\.(?:\d\d?|\d{4,}|\d+[eE][-+]?\d+)$"
_SURELY_DECIMAL = {".": _POINT, ",": _POINT.replace(r"\.", ",") + r"|^[-+]?\d+(?:[. ]\d\d\d)+,\d+$"}


class DecimalMark(NamedTuple):
    """If the mark is in doubt, `proven` has the columns that show it for themselves."""

    mark: str = "."
    proven: frozenset[int] | None = None
    is_named: bool = False

    def ambiguous(self, cells: pa.Array, columns: Array, separator: str) -> Array:
        """Marks cells like 1,234, of rows by columns, where only another column shows the mark."""

        def marked(pattern: str) -> Array:
            return matches(cells, pattern).reshape(-1, len(columns))

        doubtful = ~np.isin(columns, list(self.proven or ()))
        doubtful &= ~marked(_SURELY_DECIMAL[self.mark]).any(axis=0)
        if separator == ";" and self.mark == ",":
            # Semicolons go with decimal commas, so only whole numbers beside them raise a doubt.
            doubtful &= marked(r"^[-+]?[1-9]\d\d?$").any(axis=0)
        return np.asarray(marked(rf"^[-+]?[1-9]\d?\d?[{self.mark}]\d\d\d$") & doubtful)


def find_decimal_mark(split_head: SplitHead, body: list[int], spec: FormatSpec) -> DecimalMark:
    """Where in doubt, the mark under which the doubtful cells are refused and not misread."""
    if spec.decimal or not body:
        return DecimalMark(spec.decimal or ".", is_named=bool(spec.decimal))
    firsts = split_head.fields.firsts
    fields = np.flatnonzero(split_head.is_number[firsts[body[0]] :]) + firsts[body[0]]
    fields = fields[:MOST_NUMBERS_TRIED]
    cells = split_head.fields.cells(fields)
    columns = fields - firsts[firsts.searchsorted(fields, "right") - 1]

    def columns_with(pattern: str) -> frozenset[int]:
        return frozenset(columns[matches(cells, pattern)].tolist())

    if spec.usual_decimal and not columns_with(
        _SURELY_DECIMAL[".,".replace(spec.usual_decimal, "")]
    ):
        return DecimalMark(spec.usual_decimal, is_named=True)
    is_semicolon, commas = split_head.separator == ";", columns_with(_SURELY_DECIMAL[","])
    if points := columns_with(_POINT):
        return DecimalMark(".", points if commas and is_semicolon else None)
    hundreds = columns_with(r"^[-+]?\d\d\d$")
    # 1.234 or 1,234 among whole hundreds may well be a thousand and more.
    if is_semicolon:
        is_comma = commas or (hundreds and columns_with(r"\.") and not columns_with(","))
    else:
        is_comma = commas and not (hundreds & columns_with(",")) - commas
    return DecimalMark(",", commas) if is_comma else DecimalMark()
