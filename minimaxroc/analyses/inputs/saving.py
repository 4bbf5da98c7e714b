"""What a saved rule, or saved bands, remember of the study that they came from."""

from typing import Any

import numpy as np

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.errors import DataError
from minimaxroc.saved import stored_where


def require_one_score(study: Study) -> None:
    if len(study.scores) > 1:
        raise DataError(f"--save is for one score, and this run has {len(study.scores):,}.")


def as_written(study: Study, threshold: float) -> float:
    """So that a threshold from a 4-byte score also calls that score in a text file."""
    if study.summary.precision[0] == 4 and float(np.float32(threshold)) == threshold:
        return float(str(np.float32(threshold)))
    return threshold


def saved_reading(study: Study) -> dict[str, Any]:
    """The fields that say how the table was read."""
    summary, format = study.summary, study.summary.spec.format
    by = [name if name == "@file" else own for own, name in zip(study.groups, summary.spec.rows.by)]
    return {
        "score": summary.scores[0],
        "missing": "worst" if summary.spec.scores.missing == "worst" else "drop",
        "classes": summary.classes,
        "transforms": summary.transforms,
        "where": stored_where(summary.where),
        "na": list(format.na),
        "decimal": format.decimal,
        "by": by or list(study.groups),
    }
