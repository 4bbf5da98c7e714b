"""A result table for reading: a card for one row, and for more, columns that fit the width."""

import io
from collections.abc import Container, Iterator
from itertools import chain
from typing import Any

import pyarrow as pa
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from minimaxroc.feedback import printable
from minimaxroc.results import HEADLINE
from minimaxroc.tables.write.destinations import STANDARD_OUTPUT, Destination

GAP = "  "
FILE_WIDTH = 100
# Longer results are written as they come, in one band of columns.
MOST_BANDED_ROWS = 200
_EXACT = ("threshold", "mixed_strict", "mixed_loose", "gas_score")
_NAMING = ("score", "score_a", "score_b", "criterion", "step", "feature")
_RATES = {
    "sensitivity": "of the positives are found",
    "specificity": "of the negatives are cleared",
}
_AREA = ("auc", "auc_low", "auc_high")


def write_readable(parts: Iterator[pa.Table], destination: Destination, *, header: bool) -> None:
    head = [next(parts)]
    while sum(map(len, head)) <= MOST_BANDED_ROWS and (part := next(parts, None)) is not None:
        head.append(part)
    table = pa.concat_tables(head, promote_options="permissive")
    console = Console(file=io.StringIO(), force_terminal=destination.isatty(), highlight=False)
    if destination.path != STANDARD_OUTPUT and not destination.isatty():
        console.width = FILE_WIDTH
    names = [printable(name) for name in table.column_names]
    columns = _formatted(table)
    numeric = [pa.types.is_floating(t) or pa.types.is_integer(t) for t in table.schema.types]
    widths = [max(map(cell_len, [name, *cells])) for name, cells in zip(names, columns)]

    def line(cells: list[str], band: list[int]) -> str:
        gaps = [" " * (widths[i] - cell_len(cells[i])) for i in band]
        padded = (g + cells[i] if numeric[i] else cells[i] + g for i, g in zip(band, gaps))
        return GAP.join(padded).rstrip()

    def emit(*pieces: Any) -> None:
        with console.capture() as captured:
            console.print(Text.assemble(*pieces), soft_wrap=True)
        destination.write(captured.get().encode())

    if len(table) == 1 and len(names) > 1 and header:
        headline = (table.schema.metadata or {}).get(HEADLINE, b"").decode()
        for pieces in _card([(n, cell) for n, (cell,) in zip(names, columns) if cell], headline):
            emit(*pieces)
        return
    bands = [list(range(len(names)))]
    if len(table) <= MOST_BANDED_ROWS:
        shown = [i for i, name in enumerate(names) if name != "note" or any(columns[i])]
        bands = _bands(shown or bands[0], names, numeric, widths, console.width)
    for number, band in enumerate(bands):
        if header:
            emit("\n" * (number > 0), (line(names, band), "bold cyan"))
        for cells in chain([columns], map(_formatted, parts)):
            destination.write(
                "".join(line(row, band) + "\n" for row in map(list, zip(*cells))).encode()
            )


def _card(fields: list[tuple[str, str]], headline: str) -> Iterator[list[Any]]:
    """The styled pieces of each line: the answer if there is one, and then the other fields."""
    cells, width = dict(fields), max((cell_len(name) for name, _ in fields), default=0)

    def line(name: str, cell: str, style: str = "") -> list[Any]:
        return [(name, "cyan"), " " * (width - cell_len(name)) + GAP, (cell, style)]

    said: Container[str] = ()
    if headline and cells.keys() >= _RATES.keys():
        said, where = _RATES, " in the worst group" if "sensitivity_group" in cells else ""
        yield [(readable(headline), "bold")]
        for name, meaning in _RATES.items():
            yield [*line(name, cells[name], "bold"), f"{GAP}{meaning}{where}"]
        yield []
    elif all(cells.get(name, "NA") != "NA" for name in _AREA):
        said = _AREA
        yield [("AUC {} (interval {} to {})".format(*(cells[name] for name in _AREA)), "bold")]
        yield []
    yield from (line(name, cell) for name, cell in fields if name not in said)


def _bands(
    shown: list[int], names: list[str], numeric: list[bool], widths: list[int], width: int
) -> list[list[int]]:
    """Groups of columns that each fit the width, and start with those that name a row."""
    first_number = next((i for i in shown if numeric[i] and names[i] not in _NAMING), 0)
    naming = [i for i in shown if i < first_number and names[i] not in ("rule", "direction")][:4]
    bands: list[list[int]] = [[]]
    for index in shown:
        if (
            set(bands[-1]) - set(naming)
            and sum(widths[i] + len(GAP) for i in bands[-1]) + widths[index] > width
        ):
            bands.append(list(naming))
        bands[-1].append(index)
    return bands


def _formatted(table: pa.Table) -> list[list[str]]:
    return [
        [readable(value, exact=name.startswith(_EXACT)) for value in column.to_pylist()]
        for name, column in zip(table.column_names, table.columns)
    ]


def readable(value: Any, *, exact: bool = False) -> str:
    if value is None:
        return "NA"
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    if not isinstance(value, float):
        return printable(str(value)).replace("\n", "\\n")
    if exact or value.is_integer():
        return repr(value).removesuffix(".0")
    rounded = f"{value:.4f}" if 0.001 <= abs(value) < 1e6 else f"{value:.3g}"
    # Just short of perfect must not read as perfect.
    return repr(value) if rounded == "1.0000" else rounded
