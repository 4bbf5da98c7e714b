"""`auc`: each score's areas, with an interval and a test."""

from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.auc_means import mean_table
from minimaxroc.analyses.inputs.risks import risks_of
from minimaxroc.analyses.inputs.study import Study, load_study, noted
from minimaxroc.analyses.job import Job
from minimaxroc.engine import delong
from minimaxroc.engine.area_bootstrap import area_intervals
from minimaxroc.engine.areas import AUC, AVERAGE_PRECISION, Area, mcclish
from minimaxroc.engine.inference import benjamini_hochberg
from minimaxroc.engine.risk import Risks, calibration
from minimaxroc.feedback import progress
from minimaxroc.options.auc import AucOptions
from minimaxroc.results import Array, Result

_ENDS = ("", "_low", "_high")
_INTERVALS = {"envelope": delong.envelope_interval, "delong": delong.delong_interval}


def auc(job: Job, options: AucOptions) -> Result:
    study = load_study(job, options, subjects=True)
    options.only_with(study.groups, "--by", "min_class", "mean")
    return Result([auc_table(study.large_enough(options.min_class), options)])


def auc_table(study: Study, options: AucOptions) -> pa.Table:
    curves = study.curves
    areas = {"auc": AUC, "average_precision": AVERAGE_PRECISION}
    areas |= {metric.column: metric.area for metric in options.metrics}
    spreads, *measured = curves.scan(
        delong.measure_spread, *(area.measure for area in areas.values()), for_areas=True
    )
    values = {name: area.total(parts) for (name, area), parts in zip(areas.items(), measured)}
    spread, p_values = study.spread(values["auc"], delong.total_spread(spreads, values["auc"]))
    rows = study.shown
    if options.bootstrap:
        values |= _bootstrap_limits(study, options, areas, rows[study.testable[rows]])
    method = options.ci or ("bootstrap" if options.bootstrap else "envelope")
    if interval := _INTERVALS.get(method):
        ends = interval(values["auc"], spread, options.confidence)
        values["auc_low"], values["auc_high"] = np.where(study.testable, ends, np.nan)
    columns: dict[str, Any] = {
        "direction": np.where(curves.lower, "lower", "higher"),
        "positives": curves.positives,
        "negatives": curves.negatives,
        "missing": study.missing,
        **{f"auc{end}": values[f"auc{end}"] for end in _ENDS},
        "ci_method": np.array([None, method])[study.testable.astype(np.int8)],
        "p_value": p_values,
        "q_value": np.full(len(curves), np.nan),
        **_other_areas(values, list(areas), options),
        "note": noted(
            study.notes(),
            study.testable & np.isnan(values["auc_low"]),
            "too few rows for an interval",
        ),
    }
    columns["q_value"][rows] = benjamini_hochberg(columns["p_value"][rows])
    if risks := risks_of(study, options.risk):
        columns |= _calibration_columns(study, risks, columns.pop("note"))
    shown = rows
    if options.sort or options.top:
        either_way = not (study.groups or study.summary.spec.scores.direction or options.lower)
        merit = abs(values["auc"] - 0.5) if either_way else values["auc"]
        shown = rows[study.ranked(merit, rows)][: options.top]
    table = study.table(shown, {name: column[shown] for name, column in columns.items()})
    if not options.mean:
        return table
    return pa.concat_tables([table, mean_table(study, columns, rows, options)])


def _calibration_columns(study: Study, risks: Risks, notes: Array) -> dict[str, Array]:
    found = calibration(study.curves, risks)
    notes = noted(notes, found.certain, "a risk of 0 or 1 leaves no calibration intercept or slope")
    has_no_slope = np.isnan(found.slope) & ~np.isnan(found.intercept)
    return {
        "brier": found.brier,
        "observed_expected": found.observed_expected,
        "calibration_intercept": found.intercept,
        "calibration_slope": found.slope,
        "note": noted(notes, has_no_slope, "the risks are equal, or part the classes: no slope"),
    }


def _bootstrap_limits(
    study: Study, options: AucOptions, areas: dict[str, Area], segments: Array
) -> dict[str, Array]:
    limits = np.full((len(areas), 2, len(study.curves)), np.nan)
    with progress("Resampling", len(segments)) as advance:
        for segment in segments.tolist():
            sample, random_key = study.sample(segment), study.random_key("bootstrap", segment)
            limits[:, :, segment] = area_intervals(
                sample,
                list(areas.values()),
                options.bootstrap,
                options.confidence,
                random_key,
                study.curves.workers,
            )
            advance(1)
    return {
        name + end: limit
        for name, ends in zip(areas, limits)
        for end, limit in zip(_ENDS[1:], ends)
    }


def _other_areas(
    values: dict[str, Array], names: list[str], options: AucOptions
) -> dict[str, Array]:
    ends = _ENDS if options.bootstrap else _ENDS[:1]
    columns = {f"gini{end}": 2 * values[f"auc{end}"] - 1 for end in ends}
    for name in names[1:]:
        columns |= {name + end: values[name + end] for end in ends}
        if name == "partial_auc" and (limits := options.partial_limits):
            over_tpr = options.partial_tpr is not None
            columns |= {
                f"{name}_mcclish{end}": mcclish(values[name + end], *limits, over_tpr=over_tpr)
                for end in ends
            }
    return columns
