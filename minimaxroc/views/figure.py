"""Charts side by side as one SVG, PNG or PDF, sized for a journal's page."""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from minimaxroc.feedback import notify
from minimaxroc.views.axes import INK, Chart, Tick

PANEL_INCHES, DOTS_AN_INCH = 2.5, 300
# Charts give widths in pixels of the page.
POINTS_A_PIXEL = 0.7
MOST_KEYS_BELOW = 6
# In inches: the least that a panel and its labels need, and the space around them.
NARROWEST_CELL, GAP = 2.25, 0.06
# The last label of the level axis reaches past the panel.
OVERHANG = 0.18

_GLUE = "\N{NO-BREAK SPACE}"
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

Files = dict[str, bytes]
Keys = list[tuple[Any, str]]


def figure(
    charts: Sequence[Chart], target: str | tuple[Axes, ...], millimetres: float | None
) -> Files:
    """The file to write; or none, if the target is a caller's axes."""
    if isinstance(target, str):
        return {target: _encoded(charts, target, millimetres)}
    with style.context({"text.parse_math": False}):
        for panel, chart in zip(target, charts):
            if keys := _draw(panel, chart):
                panel.legend(*zip(*keys), title=chart.key or None, fontsize="small")
    return {}


def _encoded(charts: Sequence[Chart], path: str, millimetres: float | None) -> bytes:
    """At a given width the text keeps its size, and the panels shrink or go under each other."""
    kind, picture = path[-3:].lower(), io.BytesIO()
    with style.context(["default", _STYLE]), warnings.catch_warnings(record=True) as complaints:
        warnings.filterwarnings("always", "Glyph")
        titles = [
            f"{letter}  {chart.title}" if len(charts) > 1 else chart.title
            for letter, chart in zip(ascii_uppercase, charts)
        ]
        if millimetres is None:
            canvas, box = _in_a_row(charts, titles), None
        else:
            canvas, box = _in_columns(charts, titles, millimetres / 25.4)
        canvas.savefig(
            picture,
            format=kind,
            dpi=DOTS_AN_INCH,
            bbox_inches=box or "tight",
            metadata=_UNDATED[kind],
        )
    if kind != "svg" and any(str(found.message).startswith("Glyph") for found in complaints):
        notify(f"the font of {path} lacks some letters of a name; an SVG keeps them all.")
    return picture.getvalue()


def _in_a_row(charts: Sequence[Chart], titles: Sequence[str]) -> Figure:
    canvas, left = Figure((PANEL_INCHES, PANEL_INCHES)), 0.0
    for title, chart in zip(titles, charts):
        panel = canvas.add_axes((left, 0, 1, 1))
        panel.set_title(title)
        keys = _draw(panel, chart)
        _legend(panel, keys, chart.key, (1.05, 1) if len(keys) > MOST_KEYS_BELOW else (0, -0.21))
        left = _make_room(canvas, panel, left)
    return canvas


def _in_columns(
    charts: Sequence[Chart], titles: Sequence[str], width: float
) -> tuple[Figure, Bbox]:
    """The canvas is an inch square, so that places are in inches. The box is what to keep."""
    canvas = Figure((1, 1), dpi=DOTS_AN_INCH)
    columns = max(min(int(width / NARROWEST_CELL), len(charts)), 1)
    cell, bottom = width / columns, 0.0
    inner = cell - 2 * GAP
    panels = [canvas.add_axes((0, 0, 1, 1)) for _ in charts]
    keys = [_draw(panel, chart) for panel, chart in zip(panels, charts)]
    needed = [_wrap_names(panel, chart, inner) for panel, chart in zip(panels, charts)]
    margins = [-_inches(panel.yaxis).x0 for panel in panels]
    # Every panel has the size that suits the one with the widest labels.
    side = inner - max(margins) - OVERHANG
    # A long list of names makes only its own row tall.
    usual = max([side, *(height for height in needed if height < 1.5 * side)])
    for start in range(0, len(charts), columns):
        row = range(start, min(start + columns, len(charts)))
        height = max(usual, *(needed[n] for n in row))
        for n in row:
            panels[n].set_position((0, 0, side, height))
            _fit(
                panels[n],
                charts[n],
                titles[n],
                keys[n],
                max(margins[n % columns :: columns]),
                inner,
            )
        base = bottom - GAP - max(_inches(panels[n]).y1 for n in row)
        for column, n in enumerate(row):
            left = column * cell + GAP + max(margins[column::columns])
            panels[n].set_position((left, base, side, height))
        bottom = min(_inches(panels[n]).y0 for n in row) - GAP
    return canvas, Bbox.from_extents(0, bottom, width, 0)


def _inches(artist: Any) -> Bbox:
    return Bbox(artist.get_tightbbox().get_points() / DOTS_AN_INCH)


def _wrap_names(panel: Axes, chart: Chart, width: float) -> float:
    """Wraps the labels of the upright axis, and gives the height that they need."""
    ticks = chart.y.ticks
    names = [textwrap.fill(tick.text, int(6 * width)) for tick in ticks]
    panel.set_yticks([tick.place for tick in ticks], names)
    return 0.135 * len(names) * max((name.count("\n") + 1 for name in names), default=1)


def _wrapped(text: str, letters: int) -> str:
    """Breaks before a bracket or after a comma where it can, so that an interval stays whole."""
    phrases = re.split(r" (?=\()|(?<=,) ", text)
    glued = (part.replace(" ", _GLUE) if len(part) <= letters else part for part in phrases)
    return textwrap.fill(" ".join(glued), letters).replace(_GLUE, " ")


def _fit(panel: Axes, chart: Chart, title: str, keys: Keys, margin: float, width: float) -> None:
    """Adds a title and legend that start at the margin and lie within the width."""
    side, height = panel.get_position().size
    boxes = [text.get_window_extent().padded(4) for text in panel.get_xticklabels()]
    if any(a.overlaps(b) for a, b in pairwise(boxes)):
        halves = [Tick(share, f"{share:.0%}") for share in (0, 0.5, 1)]
        fewer = halves if chart.x.as_percent else chart.x.ticks[::-2]
        panel.set_xticks([tick.place for tick in fewer], [tick.text for tick in fewer])
    for letters in range(int(17 * width), 8, -3):
        panel.set_title(textwrap.fill(title, letters), x=-margin / side)
        panel.set_xlabel(_wrapped(chart.x.title, letters))
        wrapped = [(handle, _wrapped(text, letters)) for handle, text in keys]
        below = (_inches(panel.xaxis).y0 - GAP) / height
        _legend(panel, wrapped, textwrap.fill(chart.key, letters), (-margin / side, below))
        if max(_inches(panel).x1, _inches(panel.xaxis.label).x1) + margin <= width + GAP / 2:
            break


def _make_room(canvas: Figure, panel: Axes, left: float) -> float:
    """Moves a panel so that its labels begin at `left`, and gives where the next may begin."""
    box = panel.get_tightbbox()
    assert box is not None
    box = box.transformed(canvas.transFigure.inverted())
    panel.set_position((2 * left - box.x0, 0, 1, 1))
    return left + box.width + 0.08


def _draw(panel: Axes, chart: Chart) -> Keys:
    """Gives the legend's entries."""
    keys: Keys = []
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
    return [key for key in keys if key[1]]


def _legend(panel: Axes, keys: Keys, title: str, corner: tuple[float, float]) -> None:
    if keys:
        panel.legend(
            *zip(*keys),
            title=title or None,
            alignment="left",
            loc="upper left",
            bbox_to_anchor=corner,
            borderaxespad=0,
            borderpad=0,
        )
