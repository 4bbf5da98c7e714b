"""Is the risk right, and is it useful? In words and in two charts."""

from dataclasses import replace

import numpy as np

from minimaxroc.engine.inference import clopper_pearson
from minimaxroc.engine.risk import THRESHOLDS, RiskCurves
from minimaxroc.views import axes
from minimaxroc.views.axes import DASHED, DOTTED, ENDS, Axis, Chart, Dot, Line
from minimaxroc.views.charts import LONGEST_NAME
from minimaxroc.views.findings import Curve, Row
from minimaxroc.views.numerals import decimal, label, percent

# Risks hardly vary if the odds of the highest tenth are under this many times the lowest's.
NARROW_ODDS = 2


def summary(area: Row, curves: RiskCurves) -> str:
    slope, low, high = area["calibration_slope"], curves.predicted.min(), curves.predicted.max()
    ending = (
        f", and the slope is {_plain(slope)} (ideally 1; under 1 the risks are too extreme, and "
        "over 1 too timid)."
    )
    if slope is not None and slope < 0:
        ending = f", and the slope is {_plain(slope)}: here its risks point the wrong way."
    if high * (1 - low) < NARROW_ODDS * low * (1 - high) and (slope is None or abs(slope) > 2):
        ending = (
            f". Its risks hardly vary, from {percent(low)} in the lowest tenth to {percent(high)} "
            "in the highest, so a calibration slope says little."
        )
    return (
        f"As a risk, its Brier score is {decimal(area['brier'])} (lower is better). There were "
        f"{_plain(area['observed_expected'])} times as many positive cases as it predicted. The "
        f"calibration intercept is {_plain(area['calibration_intercept'])} (ideally 0){ending}"
    )


def _plain(value: float | None) -> str:
    return "NA" if value is None else f"{round(value, 2) + 0.0:.2f}"


def panels(curve: Curve, *, named: bool) -> list[Chart]:
    """Calibration and the decision curve. Among several curves they are `named`."""
    assert curve.risk is not None
    name = f": {label(curve.title, LONGEST_NAME)}" if named else ""
    both = _calibration(curve.risk, with_bars=curve.is_counted), _decision(curve.risk)
    return [replace(chart, title=chart.title + name) for chart in both]


def _calibration(curves: RiskCurves, *, with_bars: bool) -> Chart:
    """The bars are for independent rows that weigh alike."""
    x, y = Axis("Predicted risk", as_percent=True), Axis("Observed share", as_percent=True)
    observed = curves.positives / curves.rows
    lines = [Line(curves.predicted, observed, axes.BLUE, "each tenth of the rows", width=1.2)]
    if with_bars:
        ends = np.transpose(clopper_pearson(curves.positives, curves.rows - curves.positives, 0.95))
        lines += [
            Line(np.full(2, at), bar, axes.SKY, "" if index else "95% interval", width=1.2)
            for index, (at, bar) in enumerate(zip(curves.predicted, ends))
        ]
    lines.append(Line(ENDS, ENDS, axes.GREY, "perfect", DOTTED, 1))
    dots = [Dot(a, b, axes.BLUE) for a, b in zip(curves.predicted, observed)]
    return Chart("Calibration", x, y, lines, dots=dots)


def _decision(curves: RiskCurves) -> Chart:
    best = curves.positives.sum() / curves.rows.sum()
    x, y = Axis("Risk at which to act", as_percent=True), Axis("Net benefit", -best / 4, best)

    def line(values: np.ndarray, colour: str, name: str, dashes: axes.Dashes = ()) -> Line:
        # A line that has left the chart is not drawn along its edge.
        below = values < y.low
        hidden = below & np.append(False, below[:-1]) & np.append(below[1:], True)
        return Line(THRESHOLDS[~hidden], y.place(values[~hidden]), colour, name, dashes)

    lines = [
        line(curves.net_benefit, axes.BLUE, "act on the risk"),
        line(curves.treat_all, axes.ORANGE, "act on everyone", DASHED),
        Line(ENDS, y.place([0, 0]), axes.GREY, "act on no one", DOTTED, 1),
    ]
    return Chart("Decision curve", x, y, lines)
