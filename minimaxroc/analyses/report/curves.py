"""Curves made small enough to draw: a few of the best, each as a few of its real cuts."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.report.histogram import histogram
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion
from minimaxroc.engine.cuts import Cuts, join
from minimaxroc.engine.risk import Risks, risk_curves
from minimaxroc.engine.shape import on_grid, simplified
from minimaxroc.errors import DataError
from minimaxroc.report.findings import Curve, Mark, Row, Stops, rule_at
from minimaxroc.results import Array, Transforms
from minimaxroc.saved import SavedModel

MOST_CURVES, BEST_FEW = 10, 6
MOST_STOPS, MOST_IN_OUTLINE = 1000, 500
RIVALS = ("minimax", "youden", "accuracy")


def ranked(study: Study, auc: Array) -> Array:
    """By falling AUC; of equals, the one with more evidence. A handful of rows comes last."""
    curves, is_weak = study.curves, study.handful | np.isnan(auc)
    return np.lexsort((-np.minimum(curves.positives, curves.negatives), -auc, is_weak))


def worth_drawing(study: Study, ranking: Array) -> list[int]:
    defined = ranking[study.curves.defined[ranking]]
    if not len(defined):
        raise DataError("no group has both classes, so there is no curve to draw.")
    return list(map(int, defined if len(defined) <= MOST_CURVES else defined[:BEST_FEW]))


def points_of(study: Study, table: pa.Table, segment: int) -> list[Row]:
    """A segment's rows in the table of `threshold`."""
    rules = len(table) // len(study.curves)
    return list(table.slice(segment * rules, rules).to_pylist())


def drawn_curve(
    study: Study, segment: int, auc: float, points: Sequence[Row] = (), risks: Risks | None = None
) -> Curve:
    curves = study.curves.select(np.array([segment]))
    sign, lower = float(curves.signs[0]), bool(curves.lower[0])
    points = [point for point in points if point["threshold"] is not None]
    asked = {point["criterion"] for point in points}
    rivals = {name: Best(CRITERIA[name]) for name in RIVALS if name not in asked}

    def landmarks(cuts: Cuts) -> list[int]:
        """Where the points, and then the rivals, are among these cuts."""
        places = [_place_of(cuts, point["threshold"] * sign, point["rule"]) for point in points]
        called = cuts.called
        return places + [int(called.searchsorted(best(cuts).called[0])) for best in rivals.values()]

    def thinned(cuts: Cuts) -> Cuts:
        if len(cuts) <= MOST_STOPS:
            return cuts
        kept = on_grid(cuts, MOST_STOPS // 2)
        kept[landmarks(cuts)] = True
        return cuts.where(kept)

    blocks, sizes = curves.scan(thinned, len)
    cuts = thinned(join(blocks).without_repeats())
    stops, places = _stops(cuts, sign), landmarks(cuts)
    outline = simplified(cuts, np.isin(np.arange(len(cuts)), places), MOST_IN_OUTLINE)
    return Curve(
        name=study.name(segment),
        score=_as_transformed(study, study.segments.split(segment)[0]),
        lower=lower,
        positives=curves.positives.item(),
        negatives=curves.negatives.item(),
        auc=auc,
        stops=stops,
        every_cut=len(cuts) == sum(sizes) - len(sizes) + 1,
        outline=cuts.called.searchsorted(outline.called),
        chosen=[
            Mark(point["criterion"], point["rule"], point["threshold"], stop)
            for point, stop in zip(points, places)
        ],
        rivals=[
            Mark(name, rule_at(stop, lower=lower), float(stops.threshold[stop]), stop)
            for name, stop in zip(rivals, places[len(points) :])
        ],
        histogram=histogram(curves, stops),
        risk=risk_curves(curves, risks.select(segment)) if risks and risks.known[segment] else None,
        is_counted=not (curves.tally.weighted or study.summary.repeats == "within"),
    )


def _as_transformed(study: Study, index: int) -> str:
    """Thresholds are on this scale. A model's transforms are for its features, not its score."""
    score, using = study.scores[index], study.source.using
    is_model = using is not None and isinstance(using.owners[index], SavedModel)
    transforms = Transforms() if is_model else study.summary.transforms
    if score in transforms.normalized_columns:
        is_log = transforms.normalize == "log"
        return (
            f"log2({score} + {transforms.pseudocount:g})"
            if is_log
            else f"{transforms.normalize}({score})"
        )
    score = f"|{score}|" if transforms.abs else score
    return f"log10({score})" if transforms.log10 else score


def _place_of(cuts: Cuts, key: float, rule: str) -> int:
    return max(int(cuts.key.searchsorted(key, "right" if "=" in rule else "left")) - 1, 0)


def _stops(cuts: Cuts, sign: float) -> Stops:
    table = Confusion(cuts)
    precision = ratio(cuts.tp, cuts.called)
    return Stops(cuts.key * sign + 0.0, cuts.tp, cuts.fp, table.se, table.sp, precision)
