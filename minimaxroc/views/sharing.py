"""Does one cut hold in every group, and what does sharing it cost? In words and in a chart."""

import math
from typing import Any

import numpy as np

from minimaxroc.feedback import counted
from minimaxroc.options.threshold import RATES
from minimaxroc.views import axes
from minimaxroc.views.axes import DOTTED, ENDS, Axis, Chart, Dot, Line
from minimaxroc.views.findings import Sharing
from minimaxroc.views.numerals import label, labels, percent

MOST_GROUPS = 20


def verdict(sharing: Sharing) -> str:
    groups, column = counted(len(sharing.groups), "group"), label(sharing.column)
    departures, rates = sharing.departures, sharing.shared.rates
    if departures.any():
        side, group = np.unravel_index(np.where(departures, rates, np.inf).argmin(), rates.shape)
        text = (
            f"One cut does not hold alike in the {groups} of {column}: its {RATES[side]} is "
            f"{percent(rates[side, group])} in {label(sharing.groups[group])}, against "
            f"{percent(sharing.pooled[side])} over all rows, and chance does not explain that."
        )
    elif np.isnan(sharing.shared.low[~np.isnan(rates)]).all():
        text = f"These rows give no intervals, so the {groups} of {column} cannot be compared."
    else:
        text = (
            f"At this cut the {groups} of {column} differ by no more than chance could explain, "
            "though small groups could hide a difference."
        )
    text += f" Sharing it leaves the weakest group {percent(np.nanmin(rates))} right in one class"
    if np.isnan(sharing.own.rates).all():
        return f"{text}."
    return (
        f"{text}; with a cut for each group that would be {percent(np.nanmin(sharing.own.rates))}, "
        "on these same rows, which flatters it."
    )


def rows(sharing: Sharing) -> list[dict[str, Any]]:
    """Each group's numbers, the weakest first."""
    found = []
    for group in sharing.weakest_first.tolist():
        row: dict[str, Any] = {"group": sharing.groups[group]}
        for cut, own in ("shared", sharing.shared), ("own", sharing.own):
            for end, values in zip(("", "_low", "_high"), own):
                for rate, value in zip(RATES, values[:, group].tolist()):
                    row[f"{cut}_{rate}{end}"] = None if math.isnan(value) else value
        found.append(row)
    return found


def chart(sharing: Sharing, side: int) -> Chart:
    """Side 0 is the sensitivity, and 1 the specificity."""
    shown = sharing.weakest_first[:MOST_GROUPS].tolist()
    short = labels([sharing.groups[group] for group in shown], 24)
    names = [(-row, name) for row, name in enumerate(short)]
    y = Axis("", 0.5 - len(shown), 0.5, named=names)
    more = f"The weakest {len(shown)} of {len(sharing.groups):,}" * (
        len(shown) < len(sharing.groups)
    )
    drawn = Chart(
        f"{RATES[side].capitalize()} by {label(sharing.column, 20)}",
        Axis(RATES[side].capitalize(), as_percent=True),
        y,
        key=more,
    )
    for own, colour, name, offset in (
        (sharing.shared, axes.BLUE, "at the shared cut", 0.17),
        (sharing.own, axes.ORANGE, "at the group's own cut", -0.17),
    ):
        drawn.dots.append(Dot(math.nan, math.nan, colour, name))
        for row, group in enumerate(shown):
            rate, low, high = (values[side, group] for values in own)
            height = float(y.place(offset - row))
            if not np.isnan(low):
                drawn.lines.append(
                    Line(np.array([low, high]), np.full(2, height), colour, width=1.5)
                )
            if not np.isnan(rate):
                drawn.dots.append(Dot(rate, height, colour))
    pooled = np.full(2, sharing.pooled[side])
    drawn.lines.append(Line(pooled, ENDS, axes.GREY, "all rows, at the shared cut", DOTTED, 1))
    return drawn
