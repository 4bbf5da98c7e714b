"""MultiQC custom content: a table of thresholds, the ROC curves and a model's path."""

from typing import Any

import numpy as np

from minimaxroc.views import numerals, wording
from minimaxroc.views.document import encoded
from minimaxroc.views.findings import Curve, Findings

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
_PARENT = {
    "parent_id": "minimaxroc",
    "parent_name": "minimaxroc",
    "parent_description": "How well scores tell two classes apart, and where to cut them.",
}
# MultiQC puts a name into its page unescaped, and drops what comes before a slash.
_LOOK_ALIKES = str.maketrans("<>\"'/", "\u2039\u203a\u201d\u2019\u2215")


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
        files[f"{own}_mqc.json"] = encoded({"id": own} | _PARENT | section)
    return files


def _sample_names(names: list[str]) -> list[str]:
    """Numbered, as MultiQC trims what looks like a suffix, and merges names that then agree."""
    plain = [numerals.one_line(name, 200).translate(_LOOK_ALIKES) for name in names]
    return plain if len(plain) == 1 else [f"{n}. {name}" for n, name in enumerate(plain, 1)]


def _thresholds(findings: Findings) -> dict[str, Any]:
    names, rows = [], []
    for entry in findings.ranking:
        for point in entry.points:
            names.append(entry.name + f" ({point['criterion']})" * (len(entry.points) > 1))
            row = entry.area | point | {"rule": wording.rule(point)}
            rows.append({column: row[column] for column in _COLUMNS if row[column] is not None})
    first = findings.ranking[0].points[0]["criterion"]
    return {
        "section_name": "Thresholds",
        "description": f"The {wording.criterion(first)} threshold {wording.aim(first, findings)}."
        + " Thresholds are on the scale of --abs or --log10." * findings.transformed,
        "plot_type": "table",
        "pconfig": {"col1_header": "Score", "sort_rows": False},
        "headers": _COLUMNS,
        "data": dict(zip(_sample_names(names), rows)),
    }


def _roc(findings: Findings) -> dict[str, Any]:
    names = _sample_names([curve.name for curve in findings.curves])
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
        "data": dict(zip(names, map(_points, findings.curves))),
    }


def _points(curve: Curve) -> list[list[float]]:
    """MultiQC merges points that share an x, which would turn steps into flattering diagonals."""
    x, y = 1 - curve.stops.specificity[curve.outline], curve.stops.sensitivity[curve.outline]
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
