"""How far a chosen cut can be trusted: intervals, its bootstrap, and cross-validation."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import islice

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion, midpoint
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.inference import clopper_pearson, rate_ratio_interval, unseen_share
from minimaxroc.engine.minimax_bootstrap import minimax_replicates
from minimaxroc.engine.resampling import BATCH_CELLS, RandomKey, Sample, bootstrap
from minimaxroc.engine.rules import Rule, following
from minimaxroc.parallel import Workers
from minimaxroc.results import Array


def rate_intervals(
    chosen: Cuts, sizes: tuple[Array, Array], prevalence: Fraction | None, confidence: float
) -> dict[str, tuple[Array, Array]]:
    """`sizes` are the classes' effective sizes, less than their totals by weights or subjects."""
    table, (positives, negatives) = Confusion(chosen), sizes
    is_scaled = chosen.weighted | (positives != chosen.positives) | (negatives != chosen.negatives)
    tp = np.where(is_scaled, table.se * positives, chosen.tp)
    fp = np.where(is_scaled, (1 - table.sp) * negatives, chosen.fp)
    fn, tn = positives - tp, negatives - fp
    intervals = {
        "sensitivity": clopper_pearson(tp, fn, confidence),
        "specificity": clopper_pearson(tn, fp, confidence),
        "ppv": clopper_pearson(tp, fp, confidence),
        "npv": clopper_pearson(tn, fn, confidence),
        "lr_positive": rate_ratio_interval(tp, positives, fp, negatives, confidence),
        "lr_negative": rate_ratio_interval(fn, positives, tn, negatives, confidence),
    }
    if (by_bayes := is_scaled | (prevalence is not None)).any():
        # The rows no longer show the prevalence, so predictive values follow from Bayes' rule.
        mix = Confusion(chosen, prevalence)
        odds = ratio(mix.positives, mix.negatives)
        with np.errstate(invalid="ignore"):
            low, high = (ratio(1, 1 + ratio(1, odds * lr)) for lr in intervals["lr_positive"])
            intervals["ppv"] = tuple(np.where(by_bayes, [low, high], intervals["ppv"]))
            high, low = (ratio(1, 1 + odds * lr) for lr in intervals["lr_negative"])
            intervals["npv"] = tuple(np.where(by_bayes, [low, high], intervals["npv"]))
    return intervals


def cut_replicates(
    sample: Sample, rule: Rule, replicates: int, random_key: RandomKey, workers: Workers
) -> Array:
    """Two rows: each replicate's chosen key, and the key of its next cut."""
    if rule.choosers == (Best(CRITERIA["minimax"]),) and not (
        sample.curve.weighted or sample.subjects
    ):
        return np.stack(minimax_replicates(sample.curve, replicates, random_key.generator()))

    def keys(amounts: list[Array]) -> Array:
        curves = sample.recount(amounts)
        chosen = rule.choose(curves)
        return np.stack([chosen.key, following(chosen).choose(curves).key])

    return np.concatenate(bootstrap(sample, keys, replicates, random_key, workers), axis=1)


def _percentile_keys(replicates: Array, confidence: float) -> tuple[float, float]:
    """From the strictest cuts to the scores just past the loosest, as any threshold between two
    scores is the same cut. Each end is the inverted-CDF quantile of the scores."""
    keys, beyond = -replicates[:, ~np.isnan(replicates[0])]
    if not len(keys):
        return math.nan, math.nan
    tail = (1 - Fraction(str(confidence))) / 2
    strict = np.sort(keys)[math.ceil((1 - tail) * len(keys)) - 1]
    loose = np.sort(np.where(np.isnan(beyond), -np.inf, beyond))[math.ceil(tail * len(keys)) - 1]
    return -float(strict), -float(loose)


def _rival_keys(sample: Sample, best: Best, confidence: float) -> Array:
    """The cuts that would match the best one if it miscalled an unseen share of a class."""
    curve = sample.curve
    if not len(chosen := best(curve)):
        return np.empty(0)
    missed, mistaken = (unseen_share(size, confidence) for size in sample.sizes)
    worse = (
        replace(chosen, tp=chosen.tp * (1 - missed)),
        replace(chosen, fp=chosen.fp + (chosen.negatives - chosen.fp) * mistaken),
    )
    least = np.fmin.reduce([best.ranks(cuts)[0] for cuts in (chosen, *worse)])
    return np.concatenate([cuts.key[best.ranks(cuts) >= least] for cuts in curve.blocks()])


def _displaced_keys(sample: Sample, rule: Rule, confidence: float) -> Array:
    """Where a rule with a floor to meet would cut if an unseen share of a class ranked wrongly."""
    _, _, positives_last, negatives_first, _ = rule.choose(sample.with_unseen_rows(confidence)).key
    # If the floor can then not be met, the cut runs off the end of the scores.
    return np.array([np.fmin(positives_last, np.inf), np.fmax(negatives_first, -np.inf)])


def cut_interval(
    sample: Sample, rule: Rule, replicates: Array, confidence: float
) -> tuple[float, float]:
    """The strictest and the loosest key that the population's own cut may have.

    No replicate can cut beyond a small class's last row, though the population may.
    """
    best, *others = rule.choosers
    if isinstance(best, Best) and not best.floors and not others:
        beyond = _rival_keys(sample, best, confidence)
    else:
        beyond = _displaced_keys(sample, rule, confidence)
    keys = np.append(beyond, _percentile_keys(replicates, confidence))
    return np.fmin.reduce(keys), np.fmax.reduce(keys)


def cross_validated(
    sample: Sample, rule: Rule, folds: int, random_key: RandomKey, *, at_midpoint: bool
) -> tuple[float, float]:
    """Sensitivity and specificity on the rows that each fold's cut was chosen without."""
    counts = [side.rows for side in sample.units]
    folds = min(folds, sum(counts) if sample.subjects else min(counts))
    if folds < 2:
        return math.nan, math.nan
    held_out, totals = sample.folds(random_key, folds), np.zeros(4)
    while batch := list(islice(held_out, max(1, BATCH_CELLS // len(sample.curve)))):
        held = [(side, np.stack(counts)) for side, counts in zip(sample.units, zip(*batch))]
        training = sample.recount([side.weighed(side.counts - counts) for side, counts in held])
        chosen = rule.choose(training)
        keys = chosen.key
        if np.isnan(keys).any():
            # Leaving out the folds where the rule fails would flatter it.
            return math.nan, math.nan
        if at_midpoint:
            keys = midpoint(keys, following(chosen).choose(training).key)
        place = np.where(chosen.called > 0, sample.curve.key.searchsorted(keys, "right") - 1, 0)
        del training
        test = sample.recount([side.weighed(counts) for side, counts in held])
        at = test.starts + place
        totals += np.sum([test.tp[at], test.positives, test.fp[at], test.negatives], axis=1)
        del test
    tp, positives, fp, negatives = totals.tolist()
    return tp / positives, (negatives - fp) / negatives
