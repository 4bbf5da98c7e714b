"""The pictures that --plot writes. The path's suffix chooses the format."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.auc import auc_table
from minimaxroc.analyses.inputs.risks import risks_of
from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.report.curves import drawn_curve, points_of, ranked, worth_drawing
from minimaxroc.engine.areas import AUC
from minimaxroc.engine.risk import Risks
from minimaxroc.feedback import notify
from minimaxroc.options.auc import AucOptions
from minimaxroc.options.report import ReportOptions
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.results import Array
from minimaxroc.views import charts, risk
from minimaxroc.views.axes import Chart
from minimaxroc.views.figure import Files, figure
from minimaxroc.views.findings import Curve, Sharing
from minimaxroc.views.sharing import chart as sharing_chart


def threshold_picture(study: Study, table: pa.Table, options: ThresholdOptions) -> Files:
    assert options.plot is not None
    auc = table["auc"].to_numpy()[:: len(table) // len(study.curves)]
    risks = risks_of(study, options.risk) if isinstance(options, ReportOptions) else None
    curves = _best_curves(study, auc, options.confidence, risks, table)
    first = curves[0]
    if len(study.curves) > 1:
        panels = [charts.overlaid_roc(curves, len(study.curves)), *_risk_panels(curves)]
    elif first.risk:
        panels = [charts.roc(first), *_risk_panels(curves)]
    else:
        panels = [
            charts.roc(first),
            charts.distributions(first, study.summary.classes),
            charts.accuracy(first, options.prevalence),
        ]
    return figure(panels, options.plot, options.plot_size)


def _best_curves(
    study: Study, auc: Array, confidence: float, risks: Risks | None, table: pa.Table | None = None
) -> list[Curve]:
    """`table` is that of `threshold`."""
    segments = worth_drawing(study, ranked(study, auc))
    areas = auc_table(study, AucOptions(confidence=confidence))
    return [
        drawn_curve(
            study,
            segment,
            area,
            confidence,
            () if table is None else points_of(study, table, segment),
            risks,
        )
        for segment, area in zip(
            segments, areas.take(study.shown.searchsorted(segments)).to_pylist()
        )
    ]


def _risk_panels(curves: list[Curve]) -> list[Chart]:
    """Of the first curve that has a risk."""
    first = next((curve for curve in curves if curve.risk), None)
    return risk.panels(first, named=len(curves) > 1) if first else []


def sharing_picture(
    study: Study,
    table: pa.Table,
    sharing: Callable[[int], Sharing],
    path: str,
    width: float | None,
) -> Files:
    """Of the pool with the highest AUC that has a cut."""
    firsts = table.take(np.arange(0, len(table), len(table) // len(study.curves)))
    auc = np.where(firsts["threshold"].is_null().to_numpy(), np.nan, firsts["auc"].to_numpy())
    best = int(ranked(study, auc)[0])
    if len(study.curves) > 1:
        notify(f"the picture is of {study.name(best)}, which has the highest AUC.")
    shared = sharing(best)
    return figure([sharing_chart(shared, side) for side in (0, 1)], path, width)


def roc_picture(study: Study, path: str, risks: Risks | None, width: float | None) -> Files:
    auc = AUC.total(list(study.curves.map(AUC.measure)))
    curves = _best_curves(study, auc, AucOptions().confidence, risks)
    others = _risk_panels(curves) or [charts.precision_recall(curves)]
    return figure([charts.overlaid_roc(curves, len(auc)), *others], path, width)


def gas_picture(table: pa.Table, path: str, width: float | None) -> Files:
    steps = table.to_pylist()
    return figure([charts.path(steps), charts.features(steps)], path, width)
