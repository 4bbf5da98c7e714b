"""`threshold`: the operating point of each score and group, by each rule asked for."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.direction import refuse_backwards
from minimaxroc.analyses.inputs.saving import require_one_score
from minimaxroc.analyses.inputs.study import Study, load_study
from minimaxroc.analyses.job import Job
from minimaxroc.analyses.threshold.columns import by_segment, cut_columns, rule_table, with_headline
from minimaxroc.analyses.threshold.extras import Extra, Point, extra_columns
from minimaxroc.analyses.threshold.rules import (
    Fixed,
    fixed_cuts,
    game_of,
    refuse_repeats,
    searches,
    too_few_to_guarantee,
)
from minimaxroc.engine.criteria import Best, Confusion, midpoint
from minimaxroc.engine.game import crosses, measure_crossing, minimax_accuracy
from minimaxroc.engine.rules import (
    Rule,
    fixed_rule,
    following,
)
from minimaxroc.engine.skimming import skim
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify, reasons_listed
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.results import Array, Result

if TYPE_CHECKING:
    from minimaxroc.views.findings import Sharing


class Thresholds(NamedTuple):
    """`table` has a row for each rule and each segment of `study`, even those that are dropped.

    With --across, that study is of the pooled groups, and `sharing` tells of each group.
    """

    study: Study
    table: pa.Table
    sharing: Callable[[int], Sharing] | None = None


def threshold(job: Job, options: ThresholdOptions) -> Result:
    study = load_study(job, options, subjects=options.needs_subjects)
    found = find_thresholds(study, options)
    result = threshold_result(found, options)
    if job.format != "table":
        return result
    return replace(result, parts=[with_headline(part, found.study) for part in result.parts or ()])


def find_thresholds(study: Study, options: ThresholdOptions) -> Thresholds:
    study = study.large_enough(options.min_class)
    refuse_repeats(study, options)
    if not options.across:
        return Thresholds(study, threshold_table(study, options))
    from minimaxroc.analyses.threshold.across import SharedCuts

    shared = SharedCuts(study, options)
    _check_direction(shared.pooled, options, shared.auc)
    return Thresholds(shared.pooled, shared.table, shared.sharing)


def threshold_result(found: Thresholds, options: ThresholdOptions) -> Result:
    study, table = found.study, found.study.without_dropped(found.table)
    failure = _failure(table)
    files: dict[str, bytes] = {}
    if options.save:
        from minimaxroc.analyses.threshold.saving import saved_rule

        require_one_score(study)
        pooled = (
            threshold_table(study.coarser(0)[0], options, extras=False) if study.groups else table
        )
        if problem := failure or _failure(pooled):
            raise DataError(problem)
        files[options.save] = saved_rule(study, found.table, pooled)
    if options.plot:
        from minimaxroc.analyses.report.pictures import sharing_picture, threshold_picture

        if found.sharing and failure:
            raise DataError(failure)
        if found.sharing:
            files |= sharing_picture(
                study, found.table, found.sharing, options.plot, options.plot_size
            )
        else:
            files |= threshold_picture(study, found.table, options)
    return Result([table], files, failure=failure)


def _failure(table: pa.Table) -> str | None:
    is_empty = table["threshold"].null_count == len(table)
    return f"no row has a threshold: {table['note'][0]}." if is_empty else None


def threshold_table(study: Study, options: ThresholdOptions, *, extras: bool = True) -> pa.Table:
    curves, game = study.curves, game_of(options)
    rules: list[tuple[Rule, Fixed | None]] = [(rule, None) for rule in searches(options, game)]
    worth = Best(game.criterion).value
    for cut in fixed_cuts(study, options):
        rules.append((fixed_rule(cut.name, cut.keys, strict=cut.strict, value=worth), cut))
    interests = [crosses, *(rule.interest for rule, _ in rules)]
    auc, (crossings, *measured) = skim(
        curves, interests, measure_crossing, *(rule.measure for rule, _ in rules)
    )
    _check_direction(study, options, auc)
    if study.each_class and (backwards := np.flatnonzero(auc < 0.5).tolist()):
        notify(
            "warning: the AUC is under 0.5, so the other --direction gives a better cut, for "
            f"{reasons_listed(list(map(study.name, backwards)), 6)}."
        )
    crossing = np.where(curves.defined, minimax_accuracy(crossings), np.nan)
    points = [
        Point(rule, rule.total(parts, curves.positives, curves.negatives), fixed)
        for (rule, fixed), parts in zip(rules, measured)
    ]
    added = extra_columns(study, options, points, game) if extras else [Extra({}, [])] * len(points)
    lacking = too_few_to_guarantee(options, 1, np.array([curves.positives, curves.negatives]))
    by_rule = []
    for point, extra in zip(points, added):
        columns = _point_columns(study, options, point, crossing)
        columns |= {"auc": auc, "missing": study.missing, **extra.columns}
        unmet = np.where(lacking == "", point.rule.unmet, lacking)
        by_rule.append(rule_table(study, ~np.isnan(point.cuts.key), columns, unmet, extra.remarks))
    return by_segment(by_rule)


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


def _point_columns(
    study: Study, options: ThresholdOptions, point: Point, crossing: Array
) -> dict[str, Any]:
    curves, cuts = study.curves, point.cuts
    keys, strict = cuts.key, cuts.called == 0
    if point.fixed:
        keys, strict = point.fixed.thresholds * curves.signs, point.fixed.strict
    elif options.midpoint:
        after = following(cuts)
        beyond = after.total(list(curves.map(after.measure)), curves.positives, curves.negatives)
        keys = midpoint(keys, beyond.key)
    table = Confusion(cuts, options.single_prevalence)
    merits = (table.se, table.sp, crossing, point.rule.value(cuts))
    return cut_columns(study, point.rule.name, keys, strict, merits, cuts, table)
