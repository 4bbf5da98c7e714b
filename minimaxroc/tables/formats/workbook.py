"""A workbook's sheet as text, so that its titles, notes and header are found like any file's."""

import csv
import io
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify
from minimaxroc.tables.spec import FormatSpec


def sheet_as_text(name: str, content: bytes, spec: FormatSpec, names: frozenset[str]) -> bytes:
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _choose(name, workbook, spec.sheet, names)
        rows = workbook.get_sheet_by_name(sheet).to_python(skip_empty_area=False)
    except CalamineError as problem:
        raise DataError(f"{name} is not a workbook that can be read: {problem}.") from None
    margin = next((i for i, column in enumerate(zip(*rows)) if any(c != "" for c in column)), 0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    decimal = spec.decimal or "."
    writer.writerows([_as_text(cell, decimal) for cell in row[margin:]] for row in rows)
    return text.getvalue().encode()


def _as_text(cell: Any, decimal: str) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    # One line for each row keeps the line numbers in errors equal to the sheet's row numbers.
    return " ".join(str(cell).splitlines())


def _choose(
    name: str, workbook: CalamineWorkbook, wanted: str | None, names: frozenset[str]
) -> str:
    sheets = workbook.sheet_names
    if not sheets:
        raise DataError(f"{name} is not a workbook that can be read: it has no sheets.")
    if wanted is not None:
        by_number = {str(number): sheet for number, sheet in enumerate(sheets, 1)}
        known = by_number | {sheet.casefold(): sheet for sheet in sheets}
        if wanted.casefold() not in known:
            raise DataError(f'{name} has no sheet "{wanted}". Its sheets: {listed(sheets)}.')
        return known[wanted.casefold()]
    heads = {sheet: workbook.get_sheet_by_name(sheet).to_python(nrows=40) for sheet in sheets}
    tables = [s for s, rows in heads.items() if len(rows) > 1 and len(rows[0]) > 1] or sheets[:1]
    named = [
        sheet
        for sheet in tables
        if any(str(cell).strip().casefold() in names for row in heads[sheet] for cell in row)
    ]
    fitting = named or tables
    if len(fitting) > 1:
        raise DataError(f"{name} has several sheets: {listed(fitting)}. Choose one with --sheet.")
    if len(tables) > 1:
        notify(f'{name}: read sheet "{fitting[0]}".')
    return fitting[0]
