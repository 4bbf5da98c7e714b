"""What calamine does not tell of a zipped workbook, from its XML."""

import re
from xml.etree import ElementTree
from zipfile import ZipFile

_FORMULA = re.compile(rb"<(?:\w+:)?f[\s>/]")
_SPANS_ROWS = re.compile(rb'number-rows-spanned="(?!1")')


def is_workbook(archive: ZipFile) -> bool:
    return any(name.lower().startswith("xl/") for name in archive.namelist()) or is_ods(archive)


def is_ods(archive: ZipFile) -> bool:
    return "content.xml" in archive.namelist()


def ods_merges_rows(archive: ZipFile) -> bool:
    return bool(_SPANS_ROWS.search(archive.read("content.xml")))


def uncalculated_cell(archive: ZipFile, sheet: str) -> str | None:
    """The first formula of an xlsx sheet whose value was never worked out."""
    if "xl/workbook.xml" not in archive.namelist():
        return None
    book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    part = _part_of(archive, book, sheet)
    if not _FORMULA.search(archive.read(part)):
        return None
    first, all_zero = None, True
    with archive.open(part) as file:
        for _, row in ElementTree.iterparse(file):
            if row.tag.endswith("}row"):
                for cell in row.iterfind("{*}c[{*}f]"):
                    value, place = cell.findtext("{*}v"), cell.get("r", "?")
                    # A formula may well come to the empty text.
                    if value is None or (not value and cell.get("t") != "str"):
                        return place
                    first, all_zero = first or place, all_zero and value == "0"
                row.clear()
    # XlsxWriter stores 0 for every formula, and asks the next program to calculate them.
    is_put_off = any(c.get("fullCalcOnLoad") in ("1", "true") for c in book.iterfind("{*}calcPr"))
    return first if all_zero and is_put_off else None


def _part_of(archive: ZipFile, book: ElementTree.Element, sheet: str) -> str:
    entry = {entry.get("name"): entry for entry in book.iterfind("{*}sheets/{*}sheet")}[sheet]
    link = {key.rpartition("}")[2]: value for key, value in entry.items()}["id"]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return "xl/" + target.removeprefix("/").removeprefix("xl/")
