"""Each chart, described once for the page, the pictures and the terminal."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from minimaxroc.options.parsers import Range
from minimaxroc.results import Array, Classes
from minimaxroc.views import axes, numerals, wording
from minimaxroc.views.axes import DASHED, DOTTED, ENDS, SOLID, Axis, Chart, Dot, Line, Polygon
from minimaxroc.views.findings import Curve, Mark, Row

POSITIVE, NEGATIVE = axes.VERMILLION, axes.BLUE
LONGEST_NAME = 36
MOST_FEATURES = 20
# More confidence bands than this hide each other and the curves.
MOST_BANDS = 3

_FALSE_POSITIVES = Axis("False positive rate (1 - specificity)", as_percent=True)
_SENSITIVITY = Axis("Sensitivity", as_percent=True)


def style(index: int) -> tuple[str, axes.Dashes]:
    turn, colour = divmod(index, len(axes.COLOURS))
    return axes.COLOURS[colour], DASHED if turn else SOLID


def _guide(x: Any, y: Any, label: str = "", dashes: axes.Dashes = DASHED) -> Line:
    return Line(np.asarray(x, float), np.asarray(y, float), axes.GREY, label, dashes, 1)


def _diagonals() -> list[Line]:
    descending = _guide(ENDS, 1 - ENDS, "sensitivity = specificity")
    return [descending, _guide(ENDS, ENDS, dashes=DOTTED)]


def _roc_line(curve: Curve, colour: str, label: str, dashes: axes.Dashes = SOLID) -> Line:
    return Line(1 - curve.stops.specificity, curve.stops.sensitivity, colour, label, dashes)


def _roc_dot(curve: Curve, stop: int, colour: str, label: str = "") -> Dot:
    return Dot(1 - curve.stops.specificity[stop], curve.stops.sensitivity[stop], colour, label)


def _by_stop(marks: Sequence[Mark]) -> list[tuple[int, str, str]]:
    """The stop, colour and label of the first six distinct cuts. Rules that agree share one."""
    together: dict[int, list[Mark]] = {}
    for mark in marks:
        together.setdefault(mark.stop, []).append(mark)
    colours = (axes.INK, axes.ORANGE, axes.PURPLE, axes.GREEN, axes.SKY, axes.VERMILLION)
    return [
        (stop, colour, f"{_names(same)}: {numerals.cut(same[0].rule, same[0].rounded)}")
        for (stop, same), colour in zip(together.items(), colours)
    ]


def _names(marks: Sequence[Mark]) -> str:
    return numerals.label(", ".join(dict.fromkeys(wording.criterion(m.name) for m in marks)), 40)


def _with_auc(name: str, curve: Curve) -> str:
    text = f"{name} (AUC {numerals.decimal(curve.auc)}"
    if curve.auc_interval:
        low, high = map(numerals.decimal, curve.auc_interval)
        text += f", {numerals.short_percent(curve.confidence)} CI {low} to {high}"
    return f"{text})"


def _bands(curves: Sequence[Curve]) -> list[Polygon]:
    """Each in its curve's colour. Of several, a grey one with no area stands in the legend."""
    if len(curves) > MOST_BANDS:
        return []
    name = f"{numerals.short_percent(curves[0].confidence)} confidence band, pointwise"
    if len(curves) == 1:
        return [Polygon(*curves[0].band, axes.BLUE, name, 0.18)] if curves[0].band else []
    bands = [Polygon(*c.band, style(n)[0], "", 0.12) for n, c in enumerate(curves) if c.band]
    return [*bands, Polygon(np.zeros(1), np.zeros(1), axes.GREY, name, 0.25)] if bands else []


def roc(curve: Curve) -> Chart:
    line = _roc_line(curve, axes.BLUE, _with_auc(numerals.label(curve.title, LONGEST_NAME), curve))
    dots = [_roc_dot(curve, *marked) for marked in _by_stop(curve.chosen)]
    return Chart(
        "ROC curve", _FALSE_POSITIVES, _SENSITIVITY, [line, *_diagonals()], _bands([curve]), dots
    )


def overlaid_roc(curves: Sequence[Curve], total: int) -> Chart:
    lines, dots, kinds = [], [], []
    names = numerals.labels([curve.title for curve in curves], LONGEST_NAME)
    firsts = [(curve.chosen or curve.rivals)[0] for curve in curves]
    has_frozen = any(mark.name == "saved" for mark in firsts)
    for index, (curve, name, mark) in enumerate(zip(curves, names, firsts)):
        colour, dashes = style(index)
        lines.append(_roc_line(curve, colour, _with_auc(name, curve), dashes))
        if mark.name == "saved" or not has_frozen:
            dots.append(_roc_dot(curve, mark.stop, colour))
            kinds.append(wording.criterion(mark.name))
    dots.append(Dot(math.nan, math.nan, axes.GREY, f"{kinds[0]} cut"))
    key = f"The best {len(curves)} of {total:,}, by AUC" if total > len(curves) else ""
    title = "ROC curve" + "s" * (len(curves) > 1)
    return Chart(
        title, _FALSE_POSITIVES, _SENSITIVITY, lines + _diagonals(), _bands(curves), dots, key
    )


def _steps(x: Array, y: Array) -> tuple[Array, Array]:
    """A staircase whose level between x[i] and x[i + 1] is y[i]."""
    return x.repeat(2)[1:-1], y.repeat(2)


def precision_recall(curves: Sequence[Curve]) -> Chart:
    """As steps, whose area is the average precision. Straight lines would flatter."""
    lines = []
    for index, curve in enumerate(curves):
        colour, dashes = style(index)
        x, y = _steps(curve.stops.sensitivity, curve.stops.precision[1:])
        lines.append(Line(x, y, colour, "", dashes))
    if len(chances := {curve.prevalence for curve in curves}) == 1:
        (chance,) = chances
        lines.append(_guide(ENDS, [chance] * 2, f"chance: {numerals.percent(chance)}", DOTTED))
    recall, precision = (
        Axis(t, as_percent=True) for t in ("Sensitivity (recall)", "Precision (PPV)")
    )
    return Chart("Precision and recall", recall, precision, lines)


def accuracy(curve: Curve, known: Range | None) -> Chart:
    """A cut's accuracy runs straight from its specificity to its sensitivity."""
    stops, cuts = curve.stops, _by_stop([*curve.chosen, *curve.rivals])
    ends = [np.array([stops.specificity[stop], stops.sensitivity[stop]]) for stop, _, _ in cuts]
    y = Axis("Accuracy", max(math.floor(10 * np.min(ends) - 0.5) / 10, 0), as_percent=True)
    lines = [
        Line(ENDS, y.place(rates), colour, label, dashes, 2 if dashes else 2.75)
        for rates, (_, colour, label), dashes in zip(ends, cuts, [SOLID, *[DASHED, DOTTED] * 3])
    ]
    areas = []
    if known and known.low < known.high:
        x = np.array(known, float).repeat(2)
        areas.append(Polygon(x, np.array([0, 1, 1, 0]), axes.GREY, "prevalence allowed for", 0.15))
    elif known:
        lines.append(_guide(known, ENDS, "prevalence allowed for"))
    prevalence = Axis("Prevalence (share of positives)", as_percent=True)
    return Chart("Accuracy at any prevalence", prevalence, y, lines, areas)


def score_axis(curve: Curve) -> Axis:
    """With room at the negative end for any cases that were ranked last."""
    whole = _scored_axis(curve)
    if not any(curve.ranked_last):
        return whole
    span, place = ((0, 0.82), 0.95) if curve.lower else ((0.18, 1), 0.05)
    return replace(whole, span=span, apart=axes.Tick(place, "none"))


def _scored_axis(curve: Curve) -> Axis:
    edges, log = curve.histogram.edges, curve.histogram.log
    title = numerals.label(curve.score, LONGEST_NAME) + " (log scale)" * log
    return Axis(title, edges[0], edges[-1], log)


def trade_axis(curve: Curve) -> Axis:
    """E-values run on for a hundred decades in which one class is all that changes."""
    whole, stops = _scored_axis(curve), curve.stops
    if not whole.log:
        return whole
    worst = np.minimum(stops.sensitivity, stops.specificity)
    contested = [*stops.threshold[worst >= worst.max() / 2], *(m.threshold for m in curve.chosen)]
    low = max(float(np.nanmin(contested)) / 100, whole.low)
    high = min(float(np.nanmax(contested)) * 100, whole.high)
    return replace(whole, low=low, high=high) if low < high / 100 else whole


def _threshold_lines(curve: Curve, x: Axis) -> list[Line]:
    places = {mark.stop: x.place([mark.threshold] * 2) for mark in reversed(curve.chosen)}
    return [
        Line(places[stop], ENDS, colour, label, DASHED, 1.25)
        for stop, colour, label in _by_stop(curve.chosen)
    ]


def rates(curve: Curve) -> Chart:
    stops, x = curve.stops, trade_axis(curve)
    places = np.append(x.place(stops.threshold[~np.isnan(stops.threshold)]), float(curve.lower))
    # Stops beyond the axis have no width, and would be drawn as a cliff at its end.
    shown = np.flatnonzero(np.diff(places))
    places = np.append(places[shown], places[-1])
    lines = [
        Line(*_steps(places, stops.sensitivity[shown]), POSITIVE, "sensitivity"),
        Line(*_steps(places, stops.specificity[shown]), NEGATIVE, "specificity"),
    ]
    y = Axis("Share called correctly", as_percent=True)
    return Chart("What a threshold trades", x, y, lines + _threshold_lines(curve, x))


def distributions(curve: Curve, classes: Classes) -> Chart:
    """Positives upwards and negatives downwards, each on its own scale."""
    counted, x = curve.histogram, score_axis(curve)
    edges = x.place(counted.edges)
    inset = 0.3 * edges[1] * counted.discrete
    sides = np.column_stack([edges[:-1] + inset, edges[1:] - inset]).repeat(2)
    bars = [counted.positives, counted.negatives]
    if x.apart:
        sides = np.append(sides, x.apart.place + np.array([-0.03, -0.03, 0.03, 0.03]))
        last = np.divide(curve.ranked_last, [curve.positives, curve.negatives])
        bars = [np.append(shares, share) for shares, share in zip(bars, last)]
    areas, ticks = [], [(0.0, "0%")]
    for shares, side, colour, name in zip(
        bars,
        (1, -1),
        (POSITIVE, NEGATIVE),
        wording.class_names(classes),
    ):
        top = 1.06 * float(shares.max()) or 1
        heights = np.outer(side * shares / top / 2, [0, 1, 1, 0]).ravel()
        areas.append(Polygon(sides, 0.5 + heights, colour, name))
        levels = axes.round_numbers(0, top, 4)[1:]
        ticks += [(side * level / top, numerals.short_percent(level)) for level in levels]
    y = Axis("Share of the class", -1, 1, named=ticks)
    keys = ["The end bars hold the scores beyond the axis"] if counted.piled else []
    if x.apart:
        keys.append(f"None: {numerals.amount(sum(curve.ranked_last))} with no score, ranked last")
    key = ". ".join(keys)
    return Chart("Scores of each class", x, y, _threshold_lines(curve, x), areas, key=key)


def path(steps: Sequence[Row]) -> Chart:
    """The steps of a search. Kept features share step 0, which the last of them stands for."""
    rows = list({row["step"]: row for row in steps}.values())
    at, training, held_out, spread = (
        np.array([row[name] for row in rows], float)
        for name in ("step", "train_auc", "cv_auc", "cv_auc_sd")
    )
    spread, first, last = np.nan_to_num(spread), at.min(initial=1), at.max(initial=1)
    least = np.nanmin([*training, *(held_out - spread), 0.99])
    numbers = axes.round_numbers(first - 0.4, last + 0.4, 11, finest=1)
    x = Axis("Step", first - 0.4, last + 0.4, named=[(n, f"{n:.0f}") for n in numbers])
    y = Axis("AUC", max(math.floor(50 * least - 0.5) / 50, 0))
    chart = Chart("AUC at each step", x, y)
    for values, colour, label, dashes in (
        (training, axes.ORANGE, "training (optimistic)", DASHED),
        (held_out, axes.BLUE, "held out", SOLID),
    ):
        if (known := ~np.isnan(values)).any():
            line = Line(x.place(at[known]), y.place(values[known]), colour, label, dashes)
            chart.lines.append(line)
            if len(rows) <= MOST_FEATURES:
                chart.dots.extend(Dot(*place, colour) for place in zip(line.x, line.y))
    if (known := ~np.isnan(held_out)).sum() > 1:
        across = np.append(at[known], at[known][::-1])
        band = np.append((held_out - spread)[known], (held_out + spread)[known][::-1])
        chart.areas.append(
            Polygon(x.place(across), y.place(band), axes.BLUE, "held out, ± 1 SD", 0.15)
        )
    return chart


def features(steps: Sequence[Row]) -> Chart:
    """A bar for each feature: how often the folds chose it, or without folds its training AUC."""
    validated = any(row["frequency"] is not None for row in steps)
    column, title, x = (
        ("frequency", "How often each was chosen", Axis("Share of folds", as_percent=True))
        if validated
        else ("train_auc", "Features in order", Axis("Training AUC once it is added"))
    )
    rows = steps[:MOST_FEATURES]
    short = numerals.labels([row["feature"] or "" for row in rows], LONGEST_NAME)
    names = [
        f"{row['step']}. {name}" if row["step"] else f"{name} (kept)"
        for row, name in zip(rows, short)
    ]
    y = Axis("", -max(len(rows), 4) + 0.5, 0.5, named=[(-n, name) for n, name in enumerate(names)])
    bars = [
        Polygon(
            np.array([0, row[column] or 0]).repeat(2),
            y.place(np.array([-0.3, 0.3, 0.3, -0.3]) - n),
            axes.BLUE,
        )
        for n, row in enumerate(rows)
    ]
    more = f" (first {len(rows)} of {len(steps)})" if len(steps) > len(rows) else ""
    return Chart(title + more, x, y, [], bars)
