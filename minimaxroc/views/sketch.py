"""A ROC curve in Braille dots. Its marks differ in shape, so that it needs no colour."""

import numpy as np
from rich.text import Text

from minimaxroc.views import charts
from minimaxroc.views.findings import Curve

# A character is about twice as tall as it is wide, and holds 2 by 4 dots.
COLUMNS, ROWS = 32, 16
WIDTH = COLUMNS + 6
_BRAILLE = 0x2800
_DOT_BITS = np.array([[0x40, 0x80], [0x04, 0x20], [0x02, 0x10], [0x01, 0x08]])


def sketch(curve: Curve) -> Text:
    chart = charts.roc(curve)
    line, cells = chart.lines[0], np.zeros((ROWS, COLUMNS), np.int64)
    along = np.linspace(0, 2, 16 * COLUMNS)
    x, y = (
        np.rint(np.interp(along, line.x + line.y, rates) * (dots - 1)).astype(int)
        for rates, dots in ((line.x, 2 * COLUMNS), (line.y, 4 * ROWS))
    )
    np.bitwise_or.at(cells, (y // 4, x // 2), _DOT_BITS[y % 4, x % 2])
    grid = [
        [(chr(_BRAILLE + bits), "cyan") if bits else (" ", "") for bits in row] for row in cells
    ]
    for row in range(ROWS):
        if not cells[row, column := COLUMNS - 1 - 2 * row]:
            grid[row][column] = ("·", "dim")
    for dot in chart.dots[:1]:
        grid[round(dot.y * (4 * ROWS - 1)) // 4][round(dot.x * (2 * COLUMNS - 1)) // 2] = (
            "●",
            "bold",
        )
    picture = Text.assemble(("Sensitivity\n", "dim"))
    for row in reversed(range(ROWS)):
        tick = {ROWS - 1: "100% ┤", ROWS // 2: " 50% ┤", 0: "  0% ┤"}.get(row, "     │")
        picture += Text.assemble((tick, "dim"), *grid[row], "\n")
    half = COLUMNS // 2
    picture.append(f"     └┬{'┬':─>{half}}{'┬':─>{half - 1}}\n", "dim")
    picture.append(f"      0%{'50%':>{half}}{'100%':>{half - 2}}\n", "dim")
    picture.append(f"      {'False positive rate':^{COLUMNS}}\n", "dim")
    picture.append(f"      {'● the cut   ' * bool(chart.dots)}· sens. = spec.", "dim")
    return picture
