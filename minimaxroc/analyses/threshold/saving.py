"""`threshold --save`: one cut, or a cut for each group and the pooled cut for any other."""

from typing import Any

import pyarrow as pa

from minimaxroc import saved
from minimaxroc.analyses.inputs.saving import as_written, saved_reading
from minimaxroc.analyses.inputs.study import HANDFUL, Study
from minimaxroc.feedback import counted, notify


def saved_rule(study: Study, table: pa.Table, pooled: pa.Table) -> bytes:
    """`table` has a row for each segment of the study, and `pooled` one for all its rows."""
    (whole,) = pooled.to_pylist()

    def cut_of(row: dict[str, Any]) -> dict[str, Any]:
        at_cut = saved.AtCut.of(row["tp"], row["fp"], row["fn"], row["tn"])
        return {
            "rule": row["rule"],
            "threshold": saved.stored_threshold(as_written(study, row["threshold"])),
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
        criterion=whole["criterion"],
        **saved_reading(study),
        groups=groups,
    )
    return saved.encode(rule)
