"""`threshold --save`: one cut, or a cut for each group and the pooled cut for any other."""

from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc import saved
from minimaxroc.analyses.inputs.study import HANDFUL, Study
from minimaxroc.feedback import counted, notify


def saved_rule(study: Study, table: pa.Table, pooled: pa.Table) -> bytes:
    """`table` has a row for each segment of the study, and `pooled` one for all its rows."""
    (whole,), summary = pooled.to_pylist(), study.summary

    def cut_of(row: dict[str, Any]) -> dict[str, Any]:
        threshold = row["threshold"]
        if summary.precision[0] == 4 and float(np.float32(threshold)) == threshold:
            # As it was written, so that the rule also calls that score in a text file.
            threshold = float(str(np.float32(threshold)))
        at_cut = saved.AtCut.of(row["tp"], row["fp"], row["fn"], row["tn"])
        return {
            "rule": row["rule"],
            "threshold": saved.stored_threshold(threshold),
            "at_cut": at_cut,
        }

    groups = [
        saved.GroupCut(group=list(group), **cut_of(row))
        for group, row in zip(zip(*study.groups.values()), table.to_pylist())
        if row["threshold"] is not None
    ]
    if study.groups and (small := int(study.handful.sum())):
        notify(
            f"warning: saved a cut for {counted(small, 'group')} with under {HANDFUL} rows of a "
            "class. With --min-class N, such groups take the pooled cut."
        )
    rule = saved.SavedRule(
        **cut_of(whole),
        score=summary.scores[0],
        criterion=whole["criterion"],
        missing="worst" if summary.spec.scores.missing == "worst" else "drop",
        **saved_reading(study),
        groups=groups,
    )
    return saved.encode(rule)


def saved_reading(study: Study) -> dict[str, Any]:
    """The fields that say how the table was read."""
    summary, format = study.summary, study.summary.spec.format
    by = [name if name == "@file" else own for own, name in zip(study.groups, summary.spec.rows.by)]
    return {
        "classes": summary.classes,
        "transforms": summary.transforms,
        "na": list(format.na),
        "decimal": format.decimal,
        "by": by or list(study.groups),
    }
