"""Intervals for the true AUC of the panel that is saved, and for its gain over the kept columns.

DeLong's variance takes the scores as given. But the folds' models share their training rows, and
the saved panel is none of them, so the variance is multiplied by a factor: the more, the less the
folds agree on their features. The factors were set by simulation (verification/gas_intervals.py).
"""

from collections.abc import Callable

import numpy as np

from minimaxroc.engine.inference import normal_quantile
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.validation import KEPT_ALONE, Validation
from minimaxroc.results import Array

QUANTILE = normal_quantile(0.95)
# For folds that all choose the same features, and for folds that have none in common.
LEAST_FACTOR, MOST_FACTOR = 2.0, 3.0
# The saved panel saw more rows than any fold, and may have found a marker that they missed. So the
# upper end is measured from this far towards the training figure, as in the .632 bootstrap.
TRAINING_WEIGHT = 0.368


def auc_interval(
    validation: Validation, samples: Samples, size: int, trained: float
) -> tuple[float, float]:
    """Newcombe's score interval, which has a width even at an AUC of 1; wider if DeLong's is.

    `trained` is the panel's training AUC.
    """
    auc = float(validation.rates(size)[:, 0].mean())
    positives, negatives = _class_sizes(samples)

    def variance_at(true: float) -> float:
        shape = (1 - true) / (2 - true) + true / (1 + true)
        pairs = 1 + ((positives + negatives) / 2 - 1) * shape
        return true * (1 - true) * pairs / (positives * negatives)

    measured = _variance(validation, samples, _placements(validation, samples, size))
    excess = max(1, measured / variance_at(auc)) if 0 < auc < 1 else 1
    reach = QUANTILE**2 * _factor(validation, size) * excess

    def end(start: float, limit: float) -> float:
        return _edge(lambda true: (true - start) ** 2 <= reach * variance_at(true), start, limit)

    return end(auc, 0), end(_hopeful(auc, trained), 1)


def gain_interval(
    validation: Validation, samples: Samples, size: int, trained: float
) -> tuple[float, float]:
    """`trained` is the gain on the training rows."""
    both = zip(*(_placements(validation, samples, own) for own in (size, KEPT_ALONE)))
    variance = _variance(validation, samples, [panel - kept for panel, kept in both])
    # Two models that rank these rows alike may still differ on a row that was not drawn.
    unseen = 1 / min(_class_sizes(samples)) ** 2
    reach = QUANTILE * float(np.sqrt(_factor(validation, size) * variance + unseen))
    gain = validation.gain(size)
    return max(gain - reach, -1), min(_hopeful(gain, trained) + reach, 1)


def _hopeful(held_out: float, trained: float) -> float:
    return held_out + TRAINING_WEIGHT * max(trained - held_out, 0)


def _factor(validation: Validation, size: int) -> float:
    chosen = [set(f.features[size]) - set(f.features[KEPT_ALONE]) for f in validation.tested]
    counts = np.unique([feature for own in chosen for feature in own], return_counts=True)[1]
    if not len(counts):
        return LEAST_FACTOR
    # The chance that a feature of one fold is in another.
    agreement = float(counts @ (counts - 1) / (counts.sum() * (len(chosen) - 1)))
    return MOST_FACTOR - (MOST_FACTOR - LEAST_FACTOR) * agreement


def _class_sizes(samples: Samples) -> tuple[int, int]:
    """In subjects, as a subject's rows may all say the same."""
    units, positive = samples.units[samples.rows], samples.labels[samples.rows]
    return len(set(units[positive].tolist())), len(set(units[~positive].tolist()))


def _placements(validation: Validation, samples: Samples, size: int) -> list[Array]:
    """For each row of each fold, the share of the fold's other class that it is right against."""
    found = []
    for fold in validation.tested:
        scores, positive = fold.scores_by_size[size], samples.labels[fold.rows]
        placements = np.empty(len(scores))
        for own, signed in (positive, scores), (~positive, -scores):
            others, ours = np.sort(signed[~own]), signed[own]
            beaten = others.searchsorted(ours, "left") + others.searchsorted(ours, "right")
            placements[own] = beaten / (2 * len(others))
        found.append(placements)
    return found


def _variance(validation: Validation, samples: Samples, placements: list[Array]) -> float:
    """Of the mean over one repeat's folds, with each subject's rows added up first.

    More repeats bring no more samples, so their variances are averaged.
    """
    folds = len(validation.tested) // validation.repeats
    units = np.unique(samples.units, return_inverse=True)[1]
    mean, total = np.mean([own.mean() for own in placements]), 0.0
    for fold, own in zip(validation.tested, placements):
        positive = samples.labels[fold.rows]
        shares = (own - mean) / (folds * np.where(positive, positive.sum(), (~positive).sum()))
        total += float(np.sum(np.bincount(units[fold.rows], shares) ** 2))
    return total / validation.repeats


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    for _ in range(50):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
