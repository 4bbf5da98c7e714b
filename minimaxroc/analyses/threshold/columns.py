"""The table that `threshold` writes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study, blanked, noted
from minimaxroc.engine.criteria import CRITERIA, Confusion
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.rules import COMPARISONS, comparison_codes
from minimaxroc.results import HEADLINE, Array

# These describe the curve, and so stand even where no cut was found.
_CURVE_COLUMNS = (
    "criterion",
    "minimax_accuracy",
    "auc",
    "missing",
    "pooled_cut_accuracy",
    "own_cuts_accuracy",
)


def cut_columns(
    study: Study,
    name: str,
    keys: Array,
    strict: Array,
    merits: Sequence[Array],
    cuts: Cuts,
    table: Confusion,
) -> dict[str, Any]:
    """`merits` are the sensitivity, the specificity, the minimax accuracy and the value."""
    curves, (se, sp, crossing, value) = study.curves, merits
    return {
        "criterion": np.full(len(curves), name, object),
        "rule": np.array(COMPARISONS, object)[comparison_codes(curves.lower, strict)],
        "threshold": keys * curves.signs + 0.0,
        "sensitivity": se,
        "specificity": sp,
        "worst_case_accuracy": np.minimum(se, sp),
        "minimax_accuracy": crossing,
        "value": value,
        "ppv": CRITERIA["ppv"].value(table),
        "npv": CRITERIA["npv"].value(table),
        "tp": cuts.tp,
        "fp": cuts.fp,
        "fn": cuts.positives - cuts.tp,
        "tn": cuts.negatives - cuts.fp,
    }


def rule_table(
    study: Study,
    found: Array,
    columns: dict[str, Any],
    unmet: Array,
    remarks: Sequence[tuple[Array, Any]],
) -> pa.Table:
    """Where no cut was `found`, `unmet` says why. The remarks are for the other segments."""
    found = found & study.curves.defined
    notes = noted(study.notes(), study.curves.defined & ~found, unmet)
    for where, remark in remarks:
        notes = noted(notes, where & found, remark)
    for name in columns.keys() - _CURVE_COLUMNS:
        columns[name] = blanked(columns[name], ~found)
    return study.table(np.arange(len(found)), columns | {"note": notes})


def with_headline(table: pa.Table, study: Study) -> pa.Table:
    """Adds the rule in words, if there is one rule and it is for every row."""
    if len(table) != 1 or study.groups or (row := table.to_pylist()[0])["threshold"] is None:
        return table
    labels, transforms = study.summary.classes.positive, study.summary.transforms
    name = labels[0] if len(labels) == 1 and labels[0][:1].isalpha() else "positive"
    cut = repr(row["threshold"]).removesuffix(".0")
    applied = {
        "--abs": transforms.abs and not study.summary.model,
        "--log10": transforms.log10 and not study.summary.model,
        f"--normalize {transforms.normalize}": row["score"] in transforms.normalized_columns,
    }
    scale = " and ".join(option for option, used in applied.items() if used)
    words = f"Call {name} when {row['score']} {row['rule']} {cut}"
    return table.replace_schema_metadata({HEADLINE: f"{words}, after {scale}" if scale else words})


def by_segment(by_rule: Sequence[pa.Table]) -> pa.Table:
    table = pa.concat_tables(by_rule)
    return table.take(np.arange(len(table)).reshape(len(by_rule), -1).T.ravel())
