"""The areas that the options of `auc` and `compare` name."""

from minimaxroc.engine import areas
from minimaxroc.engine.areas import Area
from minimaxroc.options.auc import AreaOptions, Metric


def named_areas(options: AreaOptions) -> dict[str, Area]:
    named = {}
    if limits := partial_limits(options):
        named["partial_auc"] = areas.partial_auc(*limits, over_tpr=options.partial_tpr is not None)
    return named | {metric.column: _area(metric) for metric in options.metric}


def partial_limits(options: AreaOptions) -> tuple[float, float] | None:
    limits = options.partial_fpr or options.partial_tpr
    return limits and (float(limits.low), float(limits.high))


def _area(metric: Metric) -> Area:
    with_parameter = {
        "roc": areas.roc_n,
        "bedroc": areas.bedroc,
        "enrichment": areas.enrichment_factor,
    }
    if metric.kind in with_parameter:
        return with_parameter[metric.kind](metric.parameter)
    return {
        "auc": areas.AUC,
        "average_precision": areas.AVERAGE_PRECISION,
        "interpolated_pr_auc": areas.INTERPOLATED_PR_AUC,
    }[metric.kind]
