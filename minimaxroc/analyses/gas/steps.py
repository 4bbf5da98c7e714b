"""The table that `gas-select` prints: a row for each feature of the panel."""

from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.gas.cohort import Cohort
from minimaxroc.gas.intervals import auc_interval, gain_interval
from minimaxroc.gas.model import LinearPredictor
from minimaxroc.gas.selection import Selection
from minimaxroc.gas.validation import KEPT_ALONE, RETURNED, Validation
from minimaxroc.options.gas import GasOptions

_NUMBERS = (
    "train_auc", "gain", "objective", "coefficient", "cv_auc", "cv_auc_sd", "cv_sensitivity",
    "cv_specificity", "frequency", "cv_auc_low", "cv_auc_high", "odds_ratio_per_sd",
)  # fmt: skip
_GAIN = ("cv_gain", "cv_gain_low", "cv_gain_high")


def steps_table(
    cohort: Cohort,
    selection: Selection,
    validation: Validation | None,
    options: GasOptions,
    last: int = RETURNED,
) -> pa.Table:
    """`last` is the size of the folds' panels that stand for the whole of this one."""
    ranker, (root, *added) = selection.ranker, selection.outcome.path
    steps = [(0, feature, root) for feature in root.features]
    steps += [(step, node.features[-1], node) for step, node in enumerate(added, 1)]
    before = [0.5, *(node.auc for node in selection.outcome.path)]
    sizes = [*range(len(added)), last]
    kept_auc = root.auc if options.has_baseline else None
    held_out = [
        _held_out(cohort, validation, size, node.auc, kept_auc) if validation else {}
        for size, node in zip(sizes, selection.outcome.path)
    ]
    rows: list[dict[str, Any]] = [
        {
            "step": step,
            "feature": cohort.names[feature],
            "train_auc": node.auc,
            "gain": node.auc - before[step],
            "objective": ranker.objective.shown(node.merit),
            "frequency": validation.frequency(feature) if validation else None,
            **_effect(selection, feature, options),
            **held_out[step],
        }
        for step, feature, node in steps
    ]
    numbers = [*_NUMBERS, *(_GAIN if options.keep else ())]
    if validation and validation.p_value is not None:
        numbers.append("p_value")
        if rows:
            rows[-1]["p_value"] = validation.p_value
    types = {"step": pa.int64(), "feature": pa.string()} | dict.fromkeys(numbers, pa.float64())
    return pa.Table.from_pylist(rows, pa.schema(types))


def _held_out(
    cohort: Cohort, validation: Validation, size: int, train_auc: float, kept_auc: float | None
) -> dict[str, float]:
    rates = validation.rates(size)
    found = dict(zip(("cv_auc", "cv_sensitivity", "cv_specificity"), rates.mean(axis=0)))
    found["cv_auc_sd"] = rates[:, 0].std(ddof=1)
    found["cv_auc_low"], found["cv_auc_high"] = auc_interval(
        validation, cohort.samples, size, train_auc
    )
    if kept_auc is not None and size != KEPT_ALONE:
        found["cv_gain"] = validation.gain(size)
        found["cv_gain_low"], found["cv_gain_high"] = gain_interval(
            validation, cohort.samples, size, train_auc - kept_auc
        )
    return {name: value for name, value in found.items() if not np.isnan(value)}


def _effect(selection: Selection, feature: int, options: GasOptions) -> dict[str, float]:
    """On the input's scale, for a feature that is one column of a linear model."""
    node, design = selection.outcome.path[-1], selection.ranker.design
    predictor, columns = node.predictors[0], design.features.columns_of([feature])
    if not isinstance(predictor, LinearPredictor) or len(columns) > 1:
        return {}
    weight = predictor.coefficients[node.columns.index(columns[0])]
    found = {"coefficient": float(weight / design.scaling.scale[columns[0]])}
    if options.model == "logistic":
        # Under --stable a scaled column's SD is not 1.
        with np.errstate(over="ignore"):
            found["odds_ratio_per_sd"] = float(np.exp(weight * design.scaled(columns).std()))
    return found
