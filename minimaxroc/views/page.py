"""The report as one HTML page that needs nothing else."""

from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from minimaxroc.views import charts, evidence, numerals, risk, sharing, verdicts, wording
from minimaxroc.views.axes import Axis, Line, Polygon
from minimaxroc.views.findings import Curve, Findings, rule_at
from minimaxroc.views.formula import formula_rows
from minimaxroc.views.methods import Methods, methods

# The side of a chart's square, in the units of its SVG.
SIDE = 270
# The room to its left for an axis's numbers and title.
MARGIN = 56
_PREVALENCES = [
    *(digit / 10**power for power in (6, 5, 4, 3) for digit in (1, 2, 5)),
    *(percent / 100 for percent in (*range(1, 10), *range(10, 100, 5), 99)),
]


def page(findings: Findings) -> bytes:
    written = methods(findings)
    return _rendered("page.html", findings=findings, methods=written, command=findings.command)


def evidence_page(
    sections: list[evidence.Section], remarks: list[str], written: Methods, command: str
) -> bytes:
    values = {"sections": sections, "remarks": remarks, "methods": written, "command": command}
    return _rendered("evidence.html", evidence=evidence, **values)


def _rendered(template: str, **values: Any) -> bytes:
    environment = Environment(
        loader=PackageLoader("minimaxroc.views"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {write.__name__: write for write in numerals.WRITERS}
    environment.filters |= {"points": _points, "margin": _margin, "measures": wording.measures}
    environment.filters["prose"] = lambda text: verdicts.without_options(numerals.label(text, 5000))
    environment.globals |= {
        "charts": charts,
        "risk": risk,
        "formula_rows": formula_rows,
        "sharing": sharing,
        "verdicts": verdicts,
        "wording": wording,
        "SIDE": SIDE,
        "zip": zip,
    }
    environment.globals |= {"sliders": _sliders, "decimal": numerals.decimal, **values}
    return environment.get_template(template).render().encode()


def _margin(axis: Axis) -> int:
    """An axis with no title lists names, which need room. Their widths in any font are a guess."""
    if axis.title:
        return MARGIN
    widths = (sum(7 if c.isascii() and not c.isupper() else 10 for c in t.text) for t in axis.ticks)
    return max(MARGIN, 10 + max(widths, default=0))


def _points(shape: Line | Polygon) -> str:
    places = np.round(np.column_stack([shape.x, 1 - shape.y]) * SIDE, 1) + 0.0
    # Points within one unit of the last would only make the page larger.
    moves = np.append(True, np.diff(places.round(), axis=0).any(axis=1))
    return " ".join(f"{x:g},{y:g}" for x, y in places[moves].tolist())


def _sliders(curve: Curve, findings: Findings) -> dict[str, Any]:
    """What page.js needs, with the stops from the lowest threshold to the highest."""
    stops, marks = curve.stops, [*curve.chosen, *curve.rivals]
    scores = stops.threshold[~np.isnan(stops.threshold)]
    thresholds = scores.copy()
    rules = [rule_at(stop, lower=curve.lower) for stop in range(len(thresholds))]
    shown = list(map(curve.shortest, scores.tolist(), rules))
    for mark in reversed(marks):
        thresholds[mark.stop] = mark.threshold
        # A typed threshold is inclusive, so "> 14" would not read back where 14 is a score.
        if "=" in mark.rule or mark.rounded not in scores[mark.stop + 1 :]:
            rules[mark.stop], shown[mark.stop] = mark.rule, mark.rounded
    order = np.arange(len(thresholds))[:: 1 if curve.lower else -1]
    given = findings.options.single_prevalence
    prevalence = curve.prevalence if given is None else float(given)
    prevalences = sorted({*_PREVALENCES, curve.prevalence, prevalence})
    accuracy = charts.accuracy(curve, None).y
    return {
        "rules": [numerals.cut(rules[stop], shown[stop]) for stop in order],
        "scores": [numerals.exact(scores[stop]) for stop in order],
        "lower": curve.lower,
        "everyCut": curve.every_cut,
        "tp": stops.tp[order].tolist(),
        "fp": stops.fp[order].tolist(),
        "positives": curve.positives,
        "negatives": curve.negatives,
        "scorePlaces": charts.score_axis(curve).place(thresholds[order]).round(3).tolist(),
        "ratePlaces": charts.trade_axis(curve).place(thresholds[order]).round(3).tolist(),
        "marks": [[wording.criterion(mark.name), int(order[mark.stop])] for mark in marks],
        "prevalences": prevalences,
        "prevalence": prevalences.index(prevalence),
        "observed": prevalences.index(curve.prevalence),
        "lowestAccuracy": accuracy.low,
    }
