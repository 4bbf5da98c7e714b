"""Slow, obvious versions of the AUC's variance, intervals and test."""

import math

import numpy as np
from scipy import optimize, stats

from tests.reference import auc, beats, classes, curve, total


def effective_size(rows):
    return total(rows) ** 2 / sum(row.weight**2 for row in rows)


def _deviations(rows):
    """For each class: how far each row's share of won pairs is from the AUC."""
    (positives, negatives), area = classes(rows), auc(rows)
    won = [sum(n.weight * beats(p, n) for n in negatives) / total(negatives) for p in positives]
    lost = [sum(p.weight * beats(p, n) for p in positives) / total(positives) for n in negatives]
    return [share - area for share in won], [share - area for share in lost]


def delong_variance(rows, other=None):
    """Of the AUC, or of its difference from the AUC of another score of the same rows."""
    deviations = _deviations(rows)
    if other is not None:
        deviations = [np.subtract(a, b) for a, b in zip(deviations, _deviations(other))]
    variance = 0
    for side, own in zip(classes(rows), deviations):
        if (size := effective_size(side)) == 1:
            return math.nan
        scatter = sum((row.weight * d / total(side)) ** 2 for row, d in zip(side, own))
        variance += scatter * size / (size - 1)
    return float(variance)


def newcombe_interval(area, positives, negatives, z):
    def excess(t):
        shape = 1 + ((positives + negatives) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t))
        return (area - t) ** 2 - z * z * t * (1 - t) * shape / (positives * negatives)

    inside = min(max(area, 1e-9), 1 - 1e-9)
    return [optimize.brentq(excess, end, inside) if area != end else end for end in (0, 1)]


def envelope_interval(rows, confidence=0.95):
    area, variance, z = (
        float(auc(rows)),
        delong_variance(rows),
        stats.norm.isf(0.5 - confidence / 2),
    )
    ends = newcombe_interval(area, *(float(effective_size(side)) for side in classes(rows)), z)
    if variance > 0:
        margin = z * math.sqrt(variance) / (area * (1 - area))
        ends += [1 / (1 + (1 - area) / area * math.exp(sign * margin)) for sign in (1, -1)]
    return min(ends), max(ends)


def mann_whitney_p(rows):
    places = {cut.threshold: -place for place, cut in enumerate(curve(rows))}
    if len({row.score for row in rows}) == 1:
        return 1
    ranks = ([places[row.score] for row in side] for side in classes(rows))
    return stats.mannwhitneyu(*ranks, method="asymptotic").pvalue
