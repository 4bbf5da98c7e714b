"""`threshold`: the operating point of each score and group, by each rule asked for."""

from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.direction import refuse_backwards
from minimaxroc.analyses.inputs.study import Study, blanked, load_study, noted
from minimaxroc.analyses.job import Job
from minimaxroc.analyses.threshold.extras import Point, extra_columns
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion, midpoint
from minimaxroc.engine.game import Game, crosses, measure_crossing, minimax_accuracy
from minimaxroc.engine.rules import (
    COMPARISONS,
    Rule,
    best_rule,
    comparison_codes,
    fdr_rule,
    fixed_rule,
    following,
    grey_zone_rules,
)
from minimaxroc.engine.skimming import skim
from minimaxroc.errors import DataError
from minimaxroc.options.threshold import FixedCut, ThresholdOptions
from minimaxroc.results import Array, Result

# These describe the curve, and so stand even where no cut was found.
_CURVE_COLUMNS = ("criterion", "minimax_accuracy", "auc", "missing")


def threshold(job: Job, options: ThresholdOptions) -> Result:
    return threshold_result(load_study(job, options, subjects=options.needs_subjects), options)


def threshold_result(study: Study, options: ThresholdOptions) -> Result:
    if options.save and len(study.curves) > 1:
        raise DataError(f"--save needs exactly one rule, and this run has {len(study.curves):,}.")
    table = threshold_table(study, options)
    failure = None
    if table["threshold"].null_count == len(table):
        failure = f"no row has a threshold: {table['note'][0]}."
    files: dict[str, bytes] = {}
    if options.save:
        if failure:
            raise DataError(failure)
        files[options.save] = _saved_rule(study, table)
    if options.plot:
        from minimaxroc.analyses.report.pictures import threshold_picture

        files[options.plot] = threshold_picture(study, table, options)
    return Result([table], files, failure=failure)


def threshold_table(study: Study, options: ThresholdOptions) -> pa.Table:
    curves, game = study.curves, _game(options)
    rules = _rules(study, options, game)
    interests = [crosses, *(rule.interest for rule, _ in rules)]
    auc, (crossings, *measured) = skim(
        curves, interests, measure_crossing, *(rule.measure for rule, _ in rules)
    )
    _check_direction(study, options, auc)
    crossing = np.where(curves.defined, minimax_accuracy(crossings), np.nan)
    points = [
        Point(rule, rule.total(parts, curves.positives, curves.negatives), fixed)
        for (rule, fixed), parts in zip(rules, measured)
    ]
    by_rule = []
    for point, extra in zip(points, extra_columns(study, options, points, game)):
        columns = _point_columns(study, options, point, crossing)
        columns |= {"auc": auc, "missing": study.missing, **extra.columns}
        by_rule.append(_rule_table(study, point, columns, extra.remarks))
    by_curve = np.arange(len(points) * len(curves)).reshape(len(points), -1).T.ravel()
    return pa.concat_tables(by_rule).take(by_curve)


def _check_direction(study: Study, options: ThresholdOptions, auc: Array) -> None:
    """A rule in --at may be tried in any direction, but must not turn a search the wrong way."""
    is_implied = study.summary.spec.scores.direction is not None
    searches = options.criteria or options.fdr is not None
    if options.direction or study.saved or (is_implied and not searches):
        return
    leaning = np.nan_to_num(auc - 0.5) * study.curves.positives * study.curves.negatives
    unchecked = is_implied | ~study.summary.lower
    if len(suspects := np.flatnonzero((study.segments.by_score(leaning).sum(1) < 0) & unchecked)):
        names = [study.scores[score] for score in suspects]
        refuse_backwards(study.pooled(suspects), names, unchecked[suspects])


def _rule_table(
    study: Study, point: Point, columns: dict[str, Any], remarks: list[tuple[Array, str]]
) -> pa.Table:
    defined = study.curves.defined
    found = ~np.isnan(point.cuts.key) & defined
    notes = noted(study.notes(), defined & ~found, point.rule.unmet)
    for where, remark in remarks:
        notes = noted(notes, where & found, remark)
    for name in columns.keys() - _CURVE_COLUMNS:
        columns[name] = blanked(columns[name], ~found)
    return study.table(np.arange(len(found)), columns | {"note": notes})


def _game(options: ThresholdOptions) -> Game:
    default = Game()
    return Game(
        options.prevalence or default.prevalence,
        options.cost_ratio or default.cost_ratio,
        options.payoff,
    )


def _rules(
    study: Study, options: ThresholdOptions, game: Game
) -> list[tuple[Rule, FixedCut | None]]:
    """Each rule, with its threshold if that was given and not searched for."""
    prevalence, criteria = options.single_prevalence, CRITERIA | {"minimax": game.criterion}
    floors = tuple((CRITERIA[metric], least) for metric, least in options.at_least)
    rules = [best_rule(name, Best(criteria[name], floors, prevalence)) for name in options.criteria]
    if options.fdr is not None:
        rules.append(fdr_rule(options.fdr))
    if options.grey_zone is not None:
        rules += grey_zone_rules(options.grey_zone, prevalence)
    name, given = "fixed", options.at
    if study.saved is not None:
        name, given = "saved", (FixedCut(study.saved.rule, float(study.saved.threshold)),)
    signs, worth = study.curves.signs, Best(game.criterion).value
    fixed = [
        (fixed_rule(name, _limits(study, cut) * signs, strict=cut.is_strict, value=worth), cut)
        for cut in given
    ]
    return [*((rule, None) for rule in rules), *fixed]


def _limits(study: Study, cut: FixedCut) -> Array:
    """A fixed threshold for each segment, in its score's precision."""
    lower = study.segments.by_score(study.curves.lower)[:, 0]
    rules = (COMPARISONS[code] for code in comparison_codes(lower, np.array(cut.is_strict)))
    limits = [study.summary.limit(score, rule, cut.threshold) for score, rule in enumerate(rules)]
    return study.segments.from_scores(np.array(limits))


def _point_columns(
    study: Study, options: ThresholdOptions, point: Point, crossing: Array
) -> dict[str, Any]:
    curves, cuts = study.curves, point.cuts
    keys, strict = cuts.key, cuts.called == 0
    if point.fixed:
        keys = point.fixed.threshold * curves.signs
        strict = np.full(len(curves), point.fixed.is_strict)
    elif options.midpoint:
        after = following(cuts)
        beyond = after.total(list(curves.map(after.measure)), curves.positives, curves.negatives)
        keys = midpoint(keys, beyond.key)
    table = Confusion(cuts, options.single_prevalence)
    return {
        "criterion": np.full(len(curves), point.rule.name, object),
        "rule": np.array(COMPARISONS, object)[comparison_codes(curves.lower, strict)],
        "threshold": keys * curves.signs + 0.0,
        "sensitivity": table.se,
        "specificity": table.sp,
        "worst_case_accuracy": np.minimum(table.se, table.sp),
        "minimax_accuracy": crossing,
        "value": point.rule.value(cuts),
        "ppv": CRITERIA["ppv"].value(table),
        "npv": CRITERIA["npv"].value(table),
        "tp": cuts.tp,
        "fp": cuts.fp,
        "fn": cuts.positives - cuts.tp,
        "tn": cuts.negatives - cuts.fp,
    }


def _saved_rule(study: Study, table: pa.Table) -> bytes:
    from minimaxroc import saved

    (row,), format = table.to_pylist(), study.summary.spec.format
    threshold = row["threshold"]
    if study.summary.precision[0] == 4 and float(np.float32(threshold)) == threshold:
        # As it was written, so that the rule also calls that score in a text file.
        threshold = float(str(np.float32(threshold)))
    rule = saved.SavedRule(
        score=row["score"],
        rule=row["rule"],
        threshold=saved.stored_threshold(threshold),
        criterion=row["criterion"],
        missing="worst" if study.summary.spec.scores.missing == "worst" else "drop",
        classes=study.summary.classes,
        transforms=study.summary.transforms,
        na=list(format.na),
        decimal=format.decimal,
        at_cut=saved.AtCut.of(row["tp"], row["fp"], row["fn"], row["tn"]),
    )
    return saved.encode(rule)
