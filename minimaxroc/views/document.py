"""The page's numbers, as JSON. docs/report.md describes it."""

import json
import math
from typing import Any

import numpy as np

from minimaxroc import __version__
from minimaxroc.views import sharing
from minimaxroc.views.findings import Curve, Findings
from minimaxroc.views.methods import methods


def document(findings: Findings) -> bytes:
    classes, written = findings.classes, methods(findings)
    content = {
        "minimaxroc": __version__,
        "classes": {
            "label": classes.label,
            "positive": classes.positive,
            "negative": classes.negative,
        },
        "confidence": findings.options.confidence,
        "thresholds": findings.thresholds.to_pylist(),
        "areas": findings.areas.to_pylist(),
        "comparisons": findings.comparisons,
        "not_compared": findings.not_compared,
        "curves": [_curve(curve) for curve in findings.curves],
        "model": findings.model and {"method": findings.model.method, "steps": findings.steps},
        "sharing": findings.sharing
        and {
            "verdict": sharing.verdict(findings.sharing),
            "groups": sharing.rows(findings.sharing),
        },
        "left_out": findings.left_out,
        "warnings": findings.warnings,
        "methods": written.text,
        "references": written.references,
        "command": findings.command,
    }
    return encoded(content)


def _curve(curve: Curve) -> dict[str, Any]:
    return {
        "name": curve.name,
        "direction": "lower" if curve.lower else "higher",
        "positives": curve.positives,
        "negatives": curve.negatives,
        "ranked_last": dict(zip(("positives", "negatives"), curve.ranked_last)),
        "every_cut": curve.every_cut,
        "cuts": curve.stops._asdict(),
        "marks": [mark._asdict() for mark in (*curve.chosen, *curve.rivals)],
        "histogram": curve.histogram._asdict(),
        **({"risk": curve.risk._asdict()} if curve.risk else {}),
    }


def encoded(content: Any) -> bytes:
    return json.dumps(_plain(content), ensure_ascii=False, indent=1).encode() + b"\n"


def _plain(value: Any) -> Any:
    """JSON has no NaN or infinity. They are written as every other command writes them."""
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
