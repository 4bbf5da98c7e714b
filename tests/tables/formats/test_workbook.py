"""What a sheet shows and does not store: errors, formulas, merged cells and hidden sheets."""

import io
import zipfile

import openpyxl
import pytest

from tests.tables.reading import CLEAN, read, refusal

SHEET = [("score", "label"), *CLEAN]


def workbook(rows, merged=(), hidden=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    if hidden:
        sheet = book.create_sheet("old", 0)
        sheet.sheet_state, book.active = "hidden", 1
        for row in hidden:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_formula(stored):
    """The last score is a formula, whose cell is this XML."""
    source, file = zipfile.ZipFile(io.BytesIO(workbook([*SHEET, (77, 1)]))), io.BytesIO()
    with zipfile.ZipFile(file, "w") as changed:
        for name in source.namelist():
            text = source.read(name).replace(b'<c r="A6" t="n"><v>77</v></c>', stored.encode())
            changed.writestr(name, text)
    return file.getvalue()


@pytest.mark.parametrize("error", ["#DIV/0!", "#VALUE!", "#REF!", "#NUM!"])
def test_an_error_cell_is_no_number(error):
    book = workbook([*SHEET, (error, 1), (2, 0)])
    assert f'line 6, column "score": "{error}"' in refusal(book)


def test_not_available_is_missing_and_an_unused_error_is_harmless():
    rows = [("score", "label", "ratio"), (1, 1, "#DIV/0!"), ("#N/A", 0, 2), (3, 0, 2)]
    assert read(workbook(rows)).rows == [(1, 1), (None, 0), (3, 0)]


def test_a_formula_needs_its_value():
    assert "cell A6: a formula" in refusal(workbook([*SHEET, ("=A2*2", 1)], hidden=SHEET))
    assert "cell A6: a formula" in refusal(with_formula('<c r="A6" t="str"><f>A2</f></c>'))
    assert "cell A6: a formula" in refusal(with_formula('<c r="A6"><f>A2</f><v>0</v></c>'))
    assert read(with_formula('<c r="A6"><f>A2</f><v>0.5</v></c>')).rows == [*CLEAN, (0.5, 1)]
    assert read(with_formula('<c r="A6" t="str"><f>""</f><v/></c>')).rows == [*CLEAN, (None, 1)]
    assert read(workbook(SHEET, hidden=[("=1+1",)])).rows == CLEAN


def test_merged_cells_share_their_value_and_titles_do_not():
    rows = [("Table S1",), (None, "Assays", None, "Truth"), ("site", "a", "b", "label")]
    rows += [("n", 1, 2, 1), (None, 3, None, 0), ("s", 5, 6, None), (None, 7, 8, 1)]
    book = workbook(rows, ["A1:D1", "B2:C2", "A4:A5", "A6:A7", "B5:C5", "D5:D6", "H20:I21"])
    found = read(book, score=["a", "b"], by="site")
    assert found.rows == [(1, 2, 1), (3, 3, 0), (5, 6, 0), (7, 8, 1)]
    assert found.groups == list("nnss")


def test_a_hidden_sheet_is_read_only_by_name(caplog):
    book = workbook([("x", "y"), *CLEAN], hidden=[SHEET[0], (9, 1), (8, 0)])
    assert "Hidden, and not read: old" in (refusal(book) and caplog.text)
    assert read(book, sheet="1", score="x", label="y").rows == CLEAN
    assert read(book, sheet="old").rows == [(9, 1), (8, 0)]
    assert read(workbook(SHEET, hidden=[SHEET[0], (9, 1)])).rows == CLEAN


def ods(span):
    def row(cells):
        return "<table:table-row>" + "".join(map(cell, cells)) + "</table:table-row>"

    def cell(value):
        kind = f'office:value-type="string" table:number-rows-spanned="{span}"'
        return f"<table:table-cell {kind}><text:p>{value}</text:p></table:table-cell>"

    table = f'<table:table table:name="one">{"".join(map(row, SHEET))}</table:table>'
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
    return file.getvalue()


def test_ods_is_read_unless_it_merges_rows():
    assert read(ods(span=1)).rows == CLEAN
    assert "merged cells" in refusal(ods(span=2))
