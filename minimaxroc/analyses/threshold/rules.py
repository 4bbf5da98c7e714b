"""From the options of `threshold` to the rules that choose its cuts."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.engine.criteria import CRITERIA, Best, Criterion
from minimaxroc.engine.game import Game
from minimaxroc.engine.guarantees import guaranteed_floor, rows_needed
from minimaxroc.engine.rules import (
    COMPARISONS,
    Rule,
    best_rule,
    comparison_codes,
    fdr_rule,
    grey_zone_rules,
)
from minimaxroc.errors import DataError, UsageError
from minimaxroc.options.threshold import RATES, ThresholdOptions
from minimaxroc.results import Array


class Fixed(NamedTuple):
    """A cut that is given, for each segment. `keys` are in the precision of its scores."""

    name: str
    thresholds: Array
    strict: Array
    keys: Array


def game_of(options: ThresholdOptions) -> Game:
    default = Game()
    return Game(
        options.prevalence or default.prevalence,
        options.cost_ratio or default.cost_ratio,
        options.payoff,
    )


def searches(options: ThresholdOptions, game: Game) -> list[Rule]:
    prevalence, criteria = options.single_prevalence, CRITERIA | {"minimax": game.criterion}
    floors = _floors(options)
    rules = [best_rule(name, Best(criteria[name], floors, prevalence)) for name in options.criteria]
    if options.fdr is not None:
        rules.append(fdr_rule(options.fdr))
    if options.grey_zone is not None:
        rules += grey_zone_rules(options.grey_zone, prevalence)
    return rules


def _floors(options: ThresholdOptions) -> tuple[tuple[Criterion, Fraction], ...]:
    """With --across, a guarantee is met group by group before any rule chooses."""
    if not options.guarantee or options.across:
        return tuple((CRITERIA[metric], least) for metric, least in options.at_least)
    alpha = guarantee_alpha(options, 1)
    return tuple(guaranteed_floor(RATES.index(m), least, alpha) for m, least in options.at_least)


def guarantee_alpha(options: ThresholdOptions, groups: int) -> float:
    return (1 - options.confidence) / (len(options.at_least) * groups)


def too_few_to_guarantee(options: ThresholdOptions, groups: int, sizes: Array) -> Array:
    """For each column of class sizes: what it lacks, or nothing."""
    notes = np.full(sizes.shape[1], "", object)
    for metric, least in options.at_least if options.guarantee else ():
        side, needed = RATES.index(metric), rows_needed(least, guarantee_alpha(options, groups))
        each = " in each group" if options.across else ""
        notes[(sizes[side] > 0) & (sizes[side] < needed)] = (
            f"guaranteeing a {metric} of {float(least):g} needs {needed:,} "
            f"{('positives', 'negatives')[side]}{each}"
        )
    return notes


def refuse_repeats(study: Study, options: ThresholdOptions) -> None:
    if options.guarantee and study.repeated.any():
        raise DataError(
            "--guarantee needs independent rows, and subjects repeat. Keep one row for each, or "
            "add --independent if they are not really the same."
        )


def fixed_cuts(study: Study, options: ThresholdOptions) -> list[Fixed]:
    size = len(study.curves)
    if (using := study.source.using) is None:
        return [
            _fixed(study, "fixed", np.full(size, t), np.full(size, r in ("<", ">")))
            for r, t in options.at
        ]
    if using.has_bands:
        raise UsageError(f"{using.path} has bands, and no one cut. Use evidence --using.")
    cuts = using.cuts_by_segment(study.groups, study.segments.groups)
    thresholds = np.array([float(cut.threshold) if cut else np.nan for cut in cuts])
    strict = np.array([bool(cut) and cut.rule in ("<", ">") for cut in cuts])
    return [_fixed(study, "saved", thresholds, strict)]


def _fixed(study: Study, name: str, thresholds: Array, strict: Array) -> Fixed:
    limits, codes = thresholds.copy(), comparison_codes(study.curves.lower, strict)
    for segment in np.flatnonzero(study.segments.from_scores(study.summary.precision < 8)).tolist():
        score = study.segments.split(segment)[0]
        limits[segment] = study.summary.limit(score, COMPARISONS[codes[segment]], limits[segment])
    return Fixed(name, thresholds, strict, limits * study.curves.signs)
