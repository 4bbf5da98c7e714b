"""The intervals of `gas-select` must hold the saved panel's true AUC, and its true gain over the
kept columns, at least 90% of the time."""

from pathlib import Path
from statistics import NormalDist
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

import minimaxroc
from minimaxroc.saved import SavedModel, load
from minimaxroc.views.formula import formula_rows

TABLES, LEAST_COVERAGE = 100, 0.9
# The intervals' factors were set on other seeds than these.
SEEDS = range(2000, 2000 + TABLES)


class Study(NamedTuple):
    """Independent normal features. The positives' first few are higher by `shifts` SDs."""

    positives: int
    negatives: int
    features: int
    shifts: tuple[float, ...]
    options: dict[str, object]
    rows_each: int = 1


STUDIES = {
    "noise": Study(20, 20, 30, (), {"k": 3}),
    "one marker in 300": Study(30, 30, 300, (1.0,), {"k": 1}),
    "ten weak markers": Study(40, 40, 100, (0.5,) * 10, {"k": 3}),
    "strong, 12 positives": Study(12, 48, 30, (2.0, 1.5), {"k": 2}),
    "--keep, noise": Study(40, 40, 30, (1.0,), {"k": 2, "keep": "f0"}),
    "--keep, one marker": Study(40, 40, 100, (0.7, 0.9), {"k": 1, "keep": "f0"}),
    "--keep, 400 samples": Study(100, 300, 10, (0.8, 0.6), {"k": 1, "keep": "f0"}),
    "--keep, 3 rows a subject": Study(20, 20, 20, (0.7, 0.9), {"k": 2, "keep": "f0"}, 3),
}


def _true_auc(model: SavedModel, shifts: np.ndarray) -> float:
    weights = {int(r.feature[1:]): r.value for r in formula_rows(model) if r.feature}
    slopes = np.array(list(weights.values()))
    return NormalDist().cdf(slopes @ shifts[list(weights)] / np.sqrt(2 * slopes @ slopes))


def _trial(study: Study, seed: int) -> dict[str, float]:
    random, size = np.random.default_rng(seed), study.positives + study.negatives
    shifts = np.pad(np.array(study.shifts, float), (0, study.features - len(study.shifts)))
    subjects = np.arange(size).repeat(study.rows_each)
    shared, own = random.normal(size=(2, len(subjects), study.features))
    positive = subjects < study.positives
    values = np.sqrt(0.8) * shared[subjects] + np.sqrt(0.2) * own + np.outer(positive, shifts)
    table = pd.DataFrame(values).add_prefix("f").assign(label=positive * 1, subject=subjects)
    with TemporaryDirectory() as folder:
        path = str(Path(folder) / "model.json")
        row = minimaxroc.gas_select(
            table, subject="subject", save=path, seed=seed, threads=1, quiet=True, **study.options
        ).iloc[-1]
        model = load(path)[0]
    assert isinstance(model, SavedModel)
    auc = _true_auc(model, shifts)
    found = {
        "AUC held": float(row.cv_auc_low <= auc <= row.cv_auc_high),
        "AUC width": row.cv_auc_high - row.cv_auc_low,
    }
    if model.kept:
        gain = auc - _true_auc(model.kept, shifts)
        found["gain held"] = float(row.cv_gain_low <= gain <= row.cv_gain_high)
        found["gain width"] = row.cv_gain_high - row.cv_gain_low
    return found


def check() -> bool:
    rows = {
        name: pd.DataFrame(Parallel(-1)(delayed(_trial)(study, n) for n in SEEDS)).mean()
        for name, study in STUDIES.items()
    }
    table = pd.DataFrame(rows).T
    print(f"Means over {TABLES} tables of each kind", table.round(3).to_string(), sep="\n")
    return bool(table[["AUC held", "gain held"]].min(axis=None) >= LEAST_COVERAGE)
