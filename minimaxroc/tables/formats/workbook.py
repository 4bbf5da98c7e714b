"""A workbook's sheet as text, so that its titles, notes and header are found like any file's."""

import csv
import io
import zlib
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify_about
from minimaxroc.tables.formats import workbook_xml
from minimaxroc.tables.formats.foreign import refuse_foreign
from minimaxroc.tables.spec import FormatSpec

# The first and last cell of a merged range, each as its row and column.
Merge = tuple[tuple[int, int], tuple[int, int]]


def sheet_as_text(name: str, content: bytes, spec: FormatSpec, names: frozenset[str]) -> bytes:
    try:
        rows = _rows(name, content, spec.sheet, names)
    except (CalamineError, BadZipFile, ParseError, KeyError, zlib.error) as problem:
        raise DataError(f"{name} is not a workbook that can be read: {problem}.") from None
    margin = next((i for i, column in enumerate(zip(*rows)) if any(c != "" for c in column)), 0)
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    decimal = spec.decimal or "."
    writer.writerows([_as_text(cell, decimal) for cell in row[margin:]] for row in rows)
    return text.getvalue().encode()


def _rows(name: str, content: bytes, wanted: str | None, names: frozenset[str]) -> list[list[Any]]:
    archive = ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
    if archive and not workbook_xml.is_workbook(archive):
        refuse_foreign(name, content)
    is_ods = archive is not None and workbook_xml.is_ods(archive)
    if archive and is_ods and workbook_xml.ods_merges_rows(archive):
        raise DataError(f"{name} has merged cells, which cannot be read from ods. Save it as xlsx.")
    workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    chosen = _choose(name, workbook, wanted, names)
    if archive and (cell := workbook_xml.uncalculated_cell(archive, chosen)):
        raise DataError(
            f'{name}, sheet "{chosen}", cell {cell}: a formula that was never calculated. '
            "Recalculate the workbook in Excel or LibreOffice and save it, or write plain values."
        )
    sheet = workbook.get_sheet_by_name(chosen, load_merged_cells=not is_ods)
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    _fill_merged(rows, [] if is_ods else sheet.merged_cell_ranges)
    return rows


def _fill_merged(rows: list[list[Any]], merges: list[Merge]) -> None:
    """Gives each cell the value that is shown over it. A title or note across columns stays one."""
    body = next((n for n, row in enumerate(rows) if {int, float} & set(map(type, row))), 0)
    for (top, left), (bottom, right) in sorted(merges):
        if top >= len(rows) or left >= len(rows[top]):
            continue
        value = rows[top][left]
        if right > left and (top < body or sum(cell != "" for cell in rows[top]) == 1):
            continue
        for row in rows[top : bottom + 1]:
            row[left : right + 1] = [value] * len(row[left : right + 1])


def _as_text(cell: Any, decimal: str) -> str:
    if isinstance(cell, CellError):
        return cell.value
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
    shown = [s.name for s in workbook.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    if wanted is not None:
        by_number = {str(number): sheet for number, sheet in enumerate(shown, 1)}
        known = by_number | {sheet.casefold(): sheet for sheet in sheets}
        if wanted.casefold() not in known:
            raise DataError(f'{name} has no sheet "{wanted}". Its sheets: {listed(sheets)}.')
        return known[wanted.casefold()]
    if not shown:
        raise DataError(f"{name} has only hidden sheets: {listed(sheets)}. Name one with --sheet.")
    heads = {
        sheet: workbook.get_sheet_by_name(sheet, load_merged_cells=False).to_python(nrows=40)
        for sheet in shown
    }
    tables = [s for s, rows in heads.items() if len(rows) > 1 and len(rows[0]) > 1] or shown[:1]
    named = [
        sheet
        for sheet in tables
        if any(str(cell).strip().casefold() in names for row in heads[sheet] for cell in row)
    ]
    fitting = named or tables
    if len(fitting) > 1:
        raise DataError(f"{name} has several sheets: {listed(fitting)}. Choose one with --sheet.")
    if hidden := [sheet for sheet in sheets if sheet not in shown]:
        notify_about(
            name, after=f': read sheet "{fitting[0]}". Hidden, and not read: {listed(hidden)}.'
        )
    elif len(tables) > 1:
        notify_about(name, after=f': read sheet "{fitting[0]}".')
    return fitting[0]
