"""Curves made small enough to draw: a few of the best, each as a few of its real cuts."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.report.histogram import histogram
from minimaxroc.analyses.report.rounding import class_scores, rounded
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion
from minimaxroc.engine.cuts import Cuts, join
from minimaxroc.engine.inference import clopper_pearson
from minimaxroc.engine.risk import Risks, risk_curves
from minimaxroc.engine.shape import on_grid, simplified
from minimaxroc.errors import DataError
from minimaxroc.results import Array, Transforms
from minimaxroc.saved import SavedModel
from minimaxroc.views.findings import SMALL_CLASS, Curve, Mark, Row, Stops, in_words, rule_at

MOST_CURVES, BEST_FEW = 10, 6
MOST_STOPS, MOST_IN_OUTLINE = 1000, 500
RIVALS = ("minimax", "youden", "accuracy")


def ranked(study: Study, auc: Array) -> Array:
    """By falling AUC; of equals, the larger. Small and training groups come last."""
    curves, is_weak = study.curves, study.handful | np.isnan(auc)
    is_small = (np.minimum(*curves.row_counts()) < SMALL_CLASS) & bool(study.groups)
    evidence = np.minimum(curves.positives, curves.negatives)
    return np.lexsort((-evidence, -auc, is_small, study.training, ~_of_the_model(study), is_weak))


def _of_the_model(study: Study) -> Array:
    """A validation is about its model, even where the kept columns or a marker do better."""
    using = study.source.using
    if using is None or not isinstance(using.saved, SavedModel):
        return np.ones(len(study.curves), bool)
    return study.segments.from_scores(np.array([own is using.saved for own in using.owners]))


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
    study: Study,
    segment: int,
    area: Row,
    confidence: float,
    points: Sequence[Row] = (),
    risks: Risks | None = None,
) -> Curve:
    """`area` is the segment's row of `auc`."""
    curves = study.curves.select(np.array([segment]))
    sign, lower = float(curves.signs[0]), bool(curves.lower[0])
    points = [point for point in points if point["threshold"] is not None]
    asked = {point["criterion"] for point in points}
    # A cut tuned on these rows would be mistaken for a fair rival of a frozen one.
    names = [] if "saved" in asked else [name for name in RIVALS if name not in asked]
    rivals = {name: Best(CRITERIA[name]) for name in names}
    limit = partial(study.summary.limit, study.segments.split(segment)[0])
    shortest = partial(rounded, classes=class_scores(curves, 0), limit=limit)

    def mark(name: str, rule: str, threshold: float, stop: int) -> Mark:
        short = shortest(threshold, rule, frozen=name == "saved")
        return Mark(name, rule, threshold, stop, threshold if name == "fixed" else short)

    def key_of(point: Row) -> float:
        threshold: float = point["threshold"]
        is_given = point["criterion"] in ("fixed", "saved")
        return sign * (limit(point["rule"], threshold) if is_given else threshold)

    def landmarks(cuts: Cuts) -> list[int]:
        """Where the points, and then the rivals, are among these cuts."""
        places = [_place_of(cuts, key_of(point), point["rule"]) for point in points]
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
    repeats = study.repeated[segment] if study.subjects else study.summary.repeats == "within"
    is_counted = not (curves.tally.weighted or repeats or study.lacks_rows)
    # Unless subjects were looked for, the rows are not known to be independent.
    has_interval = area["auc_low"] is not None and study.source.spec.request.subjects
    has_interval = has_interval and not study.training[segment]
    positives, negatives = curves.positives.item(), curves.negatives.item()
    index, using = study.segments.split(segment)[0], study.source.using
    name, score = study.name(segment), study.scores[index]
    owner = using.owners[index] if using else None
    return Curve(
        name=name,
        title=in_words(score, owner) + name.removeprefix(score),
        score=in_words(score, owner)
        if isinstance(owner, SavedModel)
        else _as_transformed(score, study.summary.transforms),
        lower=lower,
        positives=positives,
        negatives=negatives,
        auc=area["auc"],
        stops=stops,
        every_cut=len(cuts) == sum(sizes) - len(sizes) + 1,
        outline=cuts.called.searchsorted(outline.called),
        chosen=[
            mark(point["criterion"], point["rule"], point["threshold"], stop)
            for point, stop in zip(points, places)
        ],
        rivals=[
            mark(name, rule_at(stop, lower=lower), float(stops.threshold[stop]), stop)
            for name, stop in zip(rivals, places[len(points) :])
        ],
        histogram=histogram(curves, stops),
        risk=risk_curves(curves, risks.select(segment)) if risks and risks.known[segment] else None,
        shortest=shortest,
        is_counted=is_counted,
        ranked_last=(curves.last_positives.item(), curves.last_negatives.item()),
        confidence=confidence,
        auc_interval=(area["auc_low"], area["auc_high"]) if has_interval else None,
        band=_band(stops, positives, negatives, confidence)
        if has_interval and is_counted
        else None,
    )


def _band(
    stops: Stops, positives: float, negatives: float, confidence: float
) -> tuple[Array, Array]:
    """Joins the corners of each cut's rectangle, whose two independent levels multiply."""
    least_found, most_found = clopper_pearson(stops.tp, positives - stops.tp, confidence**0.5)
    least_false, most_false = clopper_pearson(stops.fp, negatives - stops.fp, confidence**0.5)
    x = np.concatenate([[0], least_false, [1], most_false[::-1]])
    return x, np.concatenate([[0], most_found, [1], least_found[::-1]])


def _as_transformed(score: str, transforms: Transforms) -> str:
    """Thresholds are on this scale. A model's transforms are for its features, not its score."""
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
