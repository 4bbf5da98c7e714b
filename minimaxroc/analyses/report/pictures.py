"""The pictures that --plot writes. The path's suffix chooses the format."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.report.curves import drawn_curve, points_of, ranked, worth_drawing
from minimaxroc.engine.areas import AUC
from minimaxroc.feedback import notify
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.report import charts
from minimaxroc.report.figure import figure
from minimaxroc.report.findings import Sharing
from minimaxroc.report.sharing import chart as sharing_chart


def threshold_picture(study: Study, table: pa.Table, options: ThresholdOptions) -> bytes:
    path = str(options.plot)
    auc = table["auc"].to_numpy()[:: len(table) // len(study.curves)]
    curves = [
        drawn_curve(study, segment, auc[segment], points_of(study, table, segment))
        for segment in worth_drawing(study, ranked(study, auc))
    ]
    if len(study.curves) > 1:
        return figure([charts.overlaid_roc(curves, len(study.curves))], path)
    (curve,) = curves
    panels = [
        charts.roc(curve),
        charts.distributions(curve, study.summary.classes),
        charts.accuracy(curve, options.prevalence),
    ]
    return figure(panels, path)


def sharing_picture(
    study: Study, table: pa.Table, sharing: Callable[[int], Sharing], path: str
) -> bytes:
    """Of the pool with the highest AUC that has a cut."""
    firsts = table.take(np.arange(0, len(table), len(table) // len(study.curves)))
    auc = np.where(firsts["threshold"].is_null().to_numpy(), np.nan, firsts["auc"].to_numpy())
    best = int(ranked(study, auc)[0])
    if len(study.curves) > 1:
        notify(f"the picture is of {study.name(best)}, which has the highest AUC.")
    shared = sharing(best)
    return figure([sharing_chart(shared, side) for side in (0, 1)], path)


def roc_picture(study: Study, path: str) -> bytes:
    auc = AUC.total(list(study.curves.map(AUC.measure)))
    segments = worth_drawing(study, ranked(study, auc))
    curves = [drawn_curve(study, segment, auc[segment]) for segment in segments]
    return figure([charts.overlaid_roc(curves, len(auc)), charts.precision_recall(curves)], path)


def gas_picture(table: pa.Table, path: str) -> bytes:
    steps = table.to_pylist()
    return figure([charts.path(steps), charts.features(steps)], path)
