"""MultiQC custom content: a table of thresholds, the ROC curves and a model's path."""

from typing import Any

import numpy as np

from minimaxroc.report import numerals, wording
from minimaxroc.report.document import encoded
from minimaxroc.report.findings import Curve, Findings

NUDGE = 1e-9

_RATE = {"min": 0, "max": 1, "format": "{:.3f}", "scale": "Blues"}
_COLUMNS: dict[str, dict[str, Any]] = {
    "rule": {"title": "Positive when", "scale": False},
    "sensitivity": {"title": "Sensitivity", **_RATE},
    "specificity": {"title": "Specificity", **_RATE},
    "guaranteed_accuracy": {
        "title": "Guaranteed",
        "description": "A lower confidence bound on accuracy on new cases, at any prevalence",
        **_RATE,
    },
    "auc": {"title": "AUC", **_RATE},
    "positives": {"title": "Positives", "format": "{:,.0f}", "scale": False},
    "negatives": {"title": "Negatives", "format": "{:,.0f}", "scale": False},
}
# MultiQC puts names into its page as they are, so they get look-alikes that are not markup.
_HARMLESS = str.maketrans("<>&\"'`\\", "\uff1c\uff1e\uff06\u201d\u2019\u2018\uff3c")


def custom_content(findings: Findings) -> dict[str, bytes]:
    sections = {"thresholds": _thresholds(findings), "roc": _roc(findings)}
    if findings.steps:
        sections["model"] = _path(findings)
    files = {}
    for name, section in sections.items():
        own = f"minimaxroc_{name}"
        section["pconfig"] |= {
            "id": f"{own}_plot",
            "title": f"minimaxroc: {section['section_name']}",
        }
        parent = {"id": own, "parent_id": "minimaxroc", "parent_name": "minimaxroc"}
        files[f"{own}_mqc.json"] = encoded(parent | section)
    return files


def _harmless(text: str) -> str:
    return numerals.label(text, 200).translate(_HARMLESS)


def _thresholds(findings: Findings) -> dict[str, Any]:
    rows = {}
    for entry in findings.ranking:
        for point in entry.points:
            if point["threshold"] is not None:
                rule = numerals.cut(point["rule"], point["threshold"])
                chosen_by = rule if point["criterion"] == "fixed" else point["criterion"]
                name = entry.name + f" ({chosen_by})" * (len(entry.points) > 1)
                row = entry.area | point | {"rule": _harmless(rule)}
                rows[_harmless(name)] = {c: row[c] for c in _COLUMNS if row[c] is not None}
    first = findings.ranking[0].points[0]["criterion"]
    return {
        "section_name": "Thresholds",
        "description": f"The {wording.criterion(first)} threshold {wording.aim(first, findings)}.",
        "plot_type": "table",
        "pconfig": {"col1_header": "Score", "sort_rows": False},
        "headers": _COLUMNS,
        "data": rows,
    }


def _roc(findings: Findings) -> dict[str, Any]:
    return {
        "section_name": "ROC curves",
        "description": f"The best {len(findings.curves)} of {findings.total:,}, by AUC."
        * (findings.total > len(findings.curves)),
        "plot_type": "linegraph",
        "pconfig": {
            "xlab": "False positive rate",
            "ylab": "Sensitivity",
            "xmin": 0,
            "ymin": 0,
            "ymax": 1,
            "square": True,
            "tt_decimals": 3,
        },
        "data": {_harmless(curve.name): _points(curve) for curve in findings.curves},
    }


def _points(curve: Curve) -> list[list[float]]:
    """MultiQC merges points that share an x, which would turn steps into flattering diagonals."""
    stops = curve.stops
    x, y = (1 - stops.specificity)[curve.outline], stops.sensitivity[curve.outline]
    nudges = NUDGE * np.arange(len(x))
    return [list(point) for point in zip(np.maximum.accumulate(x - nudges) + nudges, y)]


def _path(findings: Findings) -> dict[str, Any]:
    lines = {
        name: [[step, auc] for step, auc in {s["step"]: s[column] for s in findings.steps}.items()]
        for name, column in (("training", "train_auc"), ("held out", "cv_auc"))
        if findings.steps[-1][column] is not None
    }
    return {
        "section_name": "Model",
        "description": "AUC as each feature was added, on the table that the model was fitted to.",
        "plot_type": "linegraph",
        "pconfig": {"xlab": "Step", "ylab": "AUC", "ymax": 1, "tt_decimals": 3},
        "data": lines,
    }
