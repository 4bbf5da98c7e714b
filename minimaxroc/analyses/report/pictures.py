"""The pictures that --plot writes. The path's suffix chooses the format."""

import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.report.curves import drawn_curve, points_of, ranked, worth_drawing
from minimaxroc.engine.areas import AUC
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.report import charts
from minimaxroc.report.figure import figure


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


def roc_picture(study: Study, path: str) -> bytes:
    auc = AUC.total(list(study.curves.map(AUC.measure)))
    segments = worth_drawing(study, ranked(study, auc))
    curves = [drawn_curve(study, segment, auc[segment]) for segment in segments]
    return figure([charts.overlaid_roc(curves, len(auc)), charts.precision_recall(curves)], path)


def gas_picture(table: pa.Table, path: str) -> bytes:
    steps = table.to_pylist()
    return figure([charts.path(steps), charts.features(steps)], path)
