"""`threshold`: the operating point of each score and group, by each rule asked for."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.job import Job
from minimaxroc.analyses.study import Study, load_study, noted, refuse_backwards
from minimaxroc.analyses.threshold_extras import extra_columns
from minimaxroc.engine.areas import AUC
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion, midpoint
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.game import Game, measure_crossing, minimax_accuracy
from minimaxroc.engine.rules import (
    Rule,
    best_rule,
    fdr_rule,
    fixed_rule,
    following,
    grey_zone_rules,
)
from minimaxroc.errors import DataError
from minimaxroc.options.threshold import FixedCut, ThresholdOptions
from minimaxroc.results import Array, Result

RULES = np.array([">=", ">", "<=", "<"], object)


@dataclass(frozen=True)
class Point:
    """A rule's cut on every curve."""

    rule: Rule
    cuts: Cuts
    fixed: FixedCut | None


def threshold(job: Job, options: ThresholdOptions) -> Result:
    study = load_study(job, with_direction_of_rules(options))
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
        from minimaxroc.analyses.pictures import threshold_picture

        files[options.plot] = threshold_picture(study, table, options.plot)
    return Result([table], files, failure=failure)


def with_direction_of_rules(options: ThresholdOptions) -> ThresholdOptions:
    rules = [cut.rule for cut in options.at if cut.rule]
    if not rules:
        return options
    return replace(options, direction="lower" if rules[0].startswith("<") else "higher")


def threshold_table(study: Study, options: ThresholdOptions) -> pa.Table:
    curves, (rules, fixed) = study.curves, _rules(study, options)
    areas, crossings, *measured = curves.scan(
        AUC.measure, measure_crossing, *(r.measure for r in rules)
    )
    auc = AUC.total(areas)
    refuse_backwards(study, auc)
    choices = [
        rule.total(m, curves.positives, curves.negatives) for rule, m in zip(rules, measured)
    ]
    points = [Point(*point) for point in zip(rules, choices, fixed)]
    searched = [None if point.fixed else point.rule for point in points]
    extras = extra_columns(study, options, choices, searched, _game(options))
    crossing = np.where(curves.defined, minimax_accuracy(crossings), np.nan)
    by_rule = []
    for point, (extra, remarks) in zip(points, extras):
        found = ~np.isnan(point.cuts.key) & curves.defined
        notes = noted(study.notes(), curves.defined & ~found, point.rule.unmet)
        for where, remark in remarks:
            notes = noted(notes, where & found, remark)
        columns = (
            _point_columns(study, options, point, crossing)
            | {"auc": auc, "missing": study.missing}
            | extra
        )
        for name in columns.keys() - {"criterion", "minimax_accuracy", "auc", "missing"}:
            columns[name] = (
                pa.array(columns[name], mask=~found, from_pandas=True)
                if name != "rule"
                else np.where(found, columns[name], None)
            )
        by_rule.append(study.table(np.arange(len(curves)), columns | {"note": notes}))
    in_order = np.arange(len(points) * len(curves)).reshape(len(points), -1).T.ravel()
    return pa.concat_tables(by_rule).take(in_order)


def _game(options: ThresholdOptions) -> Game:
    default = Game()
    return Game(
        options.prevalence or default.prevalence,
        options.cost_ratio or default.cost_ratio,
        options.payoff,
    )


def _rules(study: Study, options: ThresholdOptions) -> tuple[list[Rule], list[FixedCut | None]]:
    prevalence = options.single_prevalence
    floors: tuple[tuple[Any, Fraction], ...] = tuple(
        (CRITERIA[m], least) for m, least in options.at_least
    )
    criteria = CRITERIA | {"minimax": _game(options).criterion}
    rules = [best_rule(name, Best(criteria[name], floors, prevalence)) for name in options.criteria]
    if options.fdr is not None:
        rules.append(fdr_rule(options.fdr))
    if options.grey_zone is not None:
        rules += grey_zone_rules(options.grey_zone, prevalence)
    cuts, name = list(options.at), "fixed"
    if study.saved is not None:
        cuts, name = [FixedCut(study.saved.rule, float(study.saved.threshold))], "saved"
    searched: list[FixedCut | None] = [None] * len(rules)
    for cut in cuts:
        keys, worth = cut.threshold * study.curves.signs, Best(criteria["minimax"]).value
        rules.append(fixed_rule(name, keys, strict=cut.rule in ("<", ">"), value=worth))
    return rules, [*searched, *cuts]


def _point_columns(
    study: Study, options: ThresholdOptions, point: Point, crossing: Array
) -> dict[str, Any]:
    curves, cuts = study.curves, point.cuts
    keys, strict = cuts.key, cuts.called == 0
    if point.fixed:
        keys = point.fixed.threshold * curves.signs
        strict = np.full(len(curves), point.fixed.rule in ("<", ">"))
    elif options.midpoint:
        after = following(cuts)
        beyond = after.total(list(curves.map(after.measure)), curves.positives, curves.negatives)
        keys = midpoint(keys, beyond.key)
    table = Confusion(cuts, options.single_prevalence)
    return {
        "criterion": np.full(len(curves), point.rule.name, object),
        "rule": RULES[2 * curves.lower + strict],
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

    (row,) = table.to_pylist()
    rule = saved.SavedRule(
        score=row["score"],
        rule=row["rule"],
        threshold=saved.stored_threshold(row["threshold"]),
        criterion=row["criterion"],
        missing="worst" if study.options.missing == "worst" else "drop",
        classes=study.census.contents.classes,
        transforms=study.census.transforms,
    )
    return saved.encode(rule)
