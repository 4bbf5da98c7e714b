"""The columns that `threshold` adds on request: the solved game, intervals and validation."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.threshold.rules import Fixed
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import Confusion
from minimaxroc.engine.cut_uncertainty import (
    cross_validated,
    cut_interval,
    cut_replicates,
    rate_intervals,
)
from minimaxroc.engine.cuts import Cuts, join
from minimaxroc.engine.delong import auc_with_spread
from minimaxroc.engine.game import Game
from minimaxroc.engine.inference import guaranteed_rate
from minimaxroc.engine.rules import Rule, grey_fraction
from minimaxroc.engine.shape import hull
from minimaxroc.feedback import progress
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.results import Array


class Point(NamedTuple):
    """A rule's cut on every curve."""

    rule: Rule
    cuts: Cuts
    fixed: Fixed | None


class Extra(NamedTuple):
    """One rule's columns, and remarks for the notes of the marked segments."""

    columns: dict[str, Array]
    remarks: list[tuple[Array, str]]


def extra_columns(
    study: Study, options: ThresholdOptions, points: Sequence[Point], game: Game
) -> list[Extra]:
    shared = _solved_game(study, game) if options.mixed else {}
    if options.grey_zone is not None:
        rule_in, rule_out = (point.cuts for point in points)
        shared["grey_fraction"] = grey_fraction(rule_in, rule_out, options.single_prevalence)
    extras = [Extra(dict(shared), []) for _ in points]
    if options.has_intervals:
        _add_intervals(study, options, points, extras)
    if options.bootstrap or options.cv:
        _add_resampling(study, options, points, extras)
    return extras


def _solved_game(study: Study, game: Game) -> dict[str, Array]:
    curves = study.curves
    pieces = curves.map(lambda cuts: hull(cuts.where(~np.isnan(cuts.key))))
    mixes = np.full((len(curves), 5), np.nan)
    for own in hull(join(list(pieces)).without_repeats()).split():
        if curves.defined[segment := own.segments[0]]:
            mixes[segment] = game.solve(own)
    return {
        "mixed_value": mixes[:, 0],
        "mixed_strict": mixes[:, 1] * curves.signs + 0.0,
        "mixed_loose": mixes[:, 2] * curves.signs + 0.0,
        "mixed_probability": mixes[:, 3],
        "nature_prevalence": mixes[:, 4],
    }


def row_sizes(study: Study) -> Array:
    """Each class's rows in each segment; with weights, their effective number."""
    curves = study.curves
    if not curves.tally.weighted:
        return np.array([curves.positives, curves.negatives])
    spread = auc_with_spread(curves)[1]
    return np.array([spread.positives, spread.negatives])


def intervals_at(
    study: Study, cuts: Cuts, sizes: Array, prevalence: Fraction | None, confidence: float
) -> dict[str, Array]:
    """Of the rates and ratios at a cut of each segment, by subject where one repeats."""
    if study.subjects is not None:
        keys = np.where(cuts.called > 0, cuts.key, np.nan)
        sizes = np.where(
            study.repeated, study.subjects.rate_sizes(study.curves, keys, sizes, confidence), sizes
        )
    intervals = rate_intervals(cuts, (sizes[0], sizes[1]), prevalence, confidence)
    is_known = study.testable | ~(study.repeated | study.curves.defined)
    return {name: np.where(is_known, ends, np.nan) for name, ends in intervals.items()}


def guaranteed_accuracy(study: Study, cuts: Cuts, alpha: float) -> Array:
    """At a cut of each segment; NaN where none holds."""
    table = Confusion(cuts)
    lowest = np.fmin(*map(partial(guaranteed_rate, alpha=alpha), (table.se, table.sp), table.rows))
    return np.where(study.curves.tally.weighted | study.repeated | study.training, np.nan, lowest)


def no_guarantee(study: Study) -> list[tuple[Array, str]]:
    weighted = np.full(len(study.curves), study.curves.tally.weighted)
    return [
        (study.repeated, "no guarantee holds where subjects repeat"),
        (weighted, "no guarantee holds for weighted rows"),
    ]


def _add_intervals(
    study: Study, options: ThresholdOptions, points: Sequence[Point], extras: list[Extra]
) -> None:
    # Shared among the curves, so that the guarantee holds for the best of them too.
    alpha = (1 - options.confidence) / max(int(study.curves.defined.sum()), 1)
    sizes = row_sizes(study)
    for (_, cuts, _), (columns, remarks) in zip(points, extras):
        table = Confusion(cuts)
        columns["guaranteed_accuracy"] = guaranteed_accuracy(study, cuts, alpha)
        columns["lr_positive"] = ratio(table.se, cuts.fpr)
        columns["lr_negative"] = ratio(ratio(table.fn, table.positives), table.sp)
        intervals = intervals_at(study, cuts, sizes, options.single_prevalence, options.confidence)
        for name, ends in intervals.items():
            columns[f"{name}_low"], columns[f"{name}_high"] = ends
        remarks += no_guarantee(study)


def _add_resampling(
    study: Study, options: ThresholdOptions, points: Sequence[Point], extras: list[Extra]
) -> None:
    curves = study.curves
    limits, rates = np.full((2, len(points), len(curves), 2), np.nan)
    unmet = np.zeros((len(points), len(curves)), bool)
    searched = {index: point.rule for index, point in enumerate(points) if not point.fixed}
    with progress("Resampling", int(study.testable.sum())) as advance:
        for segment in np.flatnonzero(study.testable).tolist():
            sample = study.sample(segment)
            for index, rule in searched.items():
                if options.bootstrap:
                    random_key = study.random_key("bootstrap", segment)
                    keys = cut_replicates(
                        sample, rule, options.bootstrap, random_key, curves.workers
                    )
                    limits[index, segment] = cut_interval(sample, rule, keys, options.confidence)
                    unmet[index, segment] = np.isnan(keys[0]).any()
                if options.cv:
                    random_key = study.random_key("cv", segment)
                    rates[index, segment] = cross_validated(
                        sample, rule, options.cv, random_key, at_midpoint=options.midpoint
                    )
            advance(1)
    for index, (columns, remarks) in enumerate(extras):
        if options.bootstrap:
            ends = np.sort(limits[index] * curves.signs[:, None] + 0.0)
            columns["threshold_low"], columns["threshold_high"] = ends.T
            remarks.append((unmet[index], "some replicates have no such cut"))
        if options.cv:
            columns["cv_sensitivity"], columns["cv_specificity"] = rates[index].T
        if index not in searched:
            remarks.append((curves.defined, "a fixed cut is not resampled"))
        elif options.cv:
            too_few = np.minimum(*curves.row_counts()) < 2
            remarks.append((too_few, "too few rows to cross-validate"))
            failed = np.isnan(rates[index, :, 0]) & ~too_few & study.testable
            remarks.append((failed, "some folds have no such cut"))
