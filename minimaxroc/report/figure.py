"""Charts side by side as one SVG, PNG or PDF, sized for a journal's page."""

import io
import warnings
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from minimaxroc.feedback import notify
from minimaxroc.report.axes import INK, Chart

PANEL_INCHES, DOTS_AN_INCH = 2.5, 300
# Charts give widths in pixels of the page.
POINTS_A_PIXEL = 0.7
MOST_KEYS_BELOW = 6

_STYLE = {
    "font.size": 8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlepad": 9,
    "legend.frameon": False,
    "text.color": INK,
    "text.parse_math": False,
    "lines.scale_dashes": False,
    # Text stays text, so that it can be edited; and journals refuse Type 3 fonts.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "minimaxroc",
}
_UNDATED: dict[str, dict[str, Any]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}


def figure(charts: Sequence[Chart], path: str) -> bytes:
    kind, picture = path[-3:].lower(), io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as complaints:
        warnings.filterwarnings("always", "Glyph")
        canvas, left = Figure((PANEL_INCHES, PANEL_INCHES)), 0.0
        for letter, chart in zip(ascii_uppercase, charts):
            panel = canvas.add_axes((left, 0, 1, 1))
            panel.set_title(f"{letter}  {chart.title}" if len(charts) > 1 else chart.title)
            _draw(panel, chart)
            left = _make_room(canvas, panel, left)
        canvas.savefig(
            picture, format=kind, dpi=DOTS_AN_INCH, bbox_inches="tight", metadata=_UNDATED[kind]
        )
    if kind != "svg" and any(str(found.message).startswith("Glyph") for found in complaints):
        notify(f"the font of {path} lacks some letters of a name; an SVG keeps them all.")
    return picture.getvalue()


def _make_room(canvas: Figure, panel: Axes, left: float) -> float:
    """Moves a panel so that its labels begin at `left`, and gives where the next may begin."""
    box = panel.get_tightbbox()
    assert box is not None
    box = box.transformed(canvas.transFigure.inverted())
    panel.set_position((2 * left - box.x0, 0, 1, 1))
    return left + box.width + 0.08


def _draw(panel: Axes, chart: Chart) -> None:
    keys: list[tuple[Any, str]] = []
    for area in chart.areas:
        (drawn,) = panel.fill(area.x, area.y, color=area.colour, alpha=area.opacity, linewidth=0)
        keys.append((drawn, area.label))
    for index, line in enumerate(chart.lines):
        (stroke,) = panel.plot(
            line.x,
            line.y,
            color=line.colour,
            linewidth=line.width * POINTS_A_PIXEL,
            linestyle=(0, [n * POINTS_A_PIXEL for n in line.dashes]) if line.dashes else "-",
            clip_on=False,
            zorder=4 - index / 100,
        )
        keys.append((stroke, line.label))
    for index, dot in enumerate(chart.dots):
        (marker,) = panel.plot(
            [dot.x], [dot.y], "o", color=dot.colour, markeredgecolor="white", markeredgewidth=0.7,
            clip_on=False, zorder=5 - index / 100, in_layout=False,
        )  # fmt: skip
        keys.append((marker, dot.label))
    for axis, described in (panel.xaxis, chart.x), (panel.yaxis, chart.y):
        ticks = described.ticks
        axis.set_ticks([tick.place for tick in ticks], [tick.text for tick in ticks])
        axis.set_label_text(described.title)
    panel.set(xlim=(0, 1), ylim=(0, 1))
    panel.spines[["left", "bottom"]].set_position(("outward", 4))
    if keys := [key for key in keys if key[1]]:
        beside = len(keys) > MOST_KEYS_BELOW
        panel.legend(
            *zip(*keys),
            title=chart.key or None,
            alignment="left",
            loc="upper left",
            bbox_to_anchor=(1.05, 1) if beside else (0, -0.21),
            borderaxespad=0,
            borderpad=0,
        )
