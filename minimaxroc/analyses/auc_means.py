"""`auc --mean`: each score's plain mean over its groups, and over groups like them.

With --each-class the groups are the classes, which are not a sample and share their rows.
"""

from collections import Counter
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study, noted
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.inference import quantile
from minimaxroc.errors import UsageError
from minimaxroc.feedback import counted, split_notes
from minimaxroc.options.auc import AucOptions
from minimaxroc.results import Array

MEAN_GROUP = "(mean)"


def mean_table(study: Study, columns: dict[str, Any], rows: Array, options: AucOptions) -> pa.Table:
    """`columns` are those of every segment, and `rows` the segments that are large enough."""
    if study.each_class and len(study.groups) > 1:
        raise UsageError("--mean averages the classes or the groups of --by, not both.")
    segments, scores = rows[study.curves.defined[rows]], len(study.scores)
    owners = study.segments.split(segments)[0]
    groups = np.bincount(owners, minlength=scores)

    def summed(values: Array) -> Array:
        return np.bincount(owners, values[segments], scores).astype(values.dtype)

    def margin(limits: Array, centre: str) -> Array:
        """The wider of a t interval on the groups, and the groups' own margins combined."""
        # A mean is less skewed than its parts, so no margin is under their half-widths'.
        half_widths = (columns[f"{centre}_high"] - columns[f"{centre}_low"]) / 2
        margins = abs(limits - columns[centre])
        combined = np.sqrt(np.maximum(summed(margins**2), summed(half_widths**2)))
        within = ratio(np.minimum(combined, summed(margins)), groups)
        scatter = summed((columns[centre] - study.segments.from_scores(means[centre])) ** 2)
        freedom = np.where(groups > 1, groups - 1, np.nan)
        between = quantile(options.confidence, freedom) * np.sqrt(ratio(scatter, groups * freedom))
        return np.asarray(np.maximum(within, between))

    firsts, means = study.segments.at(np.arange(scores), 0), dict[str, Array]()
    for name, values in columns.items():
        centre, _, end = name.rpartition("_")
        if name in ("positives", "negatives", "missing"):
            means[name] = summed(values)
        elif end in ("low", "high") and study.each_class:
            # At any correlation, a mean varies no more than its parts do on average.
            means[name] = ratio(summed(values), groups)
        elif end in ("low", "high"):
            limit = means[centre] + margin(values, centre) * (1 if end == "high" else -1)
            means[name] = np.clip(limit, *_range_of(centre, options))
        elif values.dtype.kind == "f":
            means[name] = ratio(summed(values), groups)
        else:
            means[name] = values[firsts]
    means["p_value"] = means["q_value"] = np.full(scores, np.nan)
    means["ci_method"] = np.full(scores, "mean" if study.each_class else "t")
    notes = _notes(study, columns["note"], rows, groups)
    means["note"] = noted(
        notes, (groups == 1) & (not study.each_class), "one group gives no interval"
    )
    order = np.arange(scores)
    if options.sort or options.top:
        is_weak = summed(study.handful * 1) == groups
        order = np.lexsort((-means["auc"], is_weak))[: options.top]
    table = study.table(firsts[order], {name: values[order] for name, values in means.items()})
    if study.summary.class_scores:
        forms = pa.array([study.scores[score] for score in order]).dictionary_encode()
        table = table.set_column(0, "score", forms)
    for index in range(1, 1 + len(study.groups)):
        cells = pa.array([MEAN_GROUP] * len(order))
        table = table.set_column(index, table.column_names[index], cells)
    return table


def _range_of(column: str, options: AucOptions) -> tuple[float, float]:
    if column == "gini" or column.endswith("mcclish"):
        return (-1 if column == "gini" else -np.inf), 1
    return 0, next((metric.highest for metric in options.metrics if metric.column == column), 1)


def _notes(study: Study, notes: Array, rows: Array, groups: Array) -> Array:
    """How many groups each mean is of, and how many of its groups have each note."""
    found: list[Counter[str]] = [Counter() for _ in groups]
    for segment in rows[notes[rows] != ""].tolist():
        found[study.segments.split(segment)[0]].update(split_notes(notes[segment]))

    def described(size: int) -> str:
        return f"{size:,} class{'es' * (size != 1)}" if study.each_class else counted(size, "group")

    texts = [
        "; ".join([f"mean of {described(size)}", *(f"in {n:,}, {t}" for t, n in own.items())])
        for size, own in zip(groups.tolist(), found)
    ]
    return np.array(texts, object)
