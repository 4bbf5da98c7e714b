"""Scores as predicted probabilities: how right they are, and how useful."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array

MOST_STEPS, LONGEST_STEP, TOLERANCE = 100, 5, 1e-9
GROUPS = 10
THRESHOLDS = np.arange(1, 100) / 100


def expit(logits: Array) -> Array:
    return np.asarray(np.exp(-np.logaddexp(0, -logits)))


@dataclass(frozen=True)
class Risks:
    """For each segment: the score `is_risk`, or its risk is expit(intercept + slope * score).

    A segment with no risk has an intercept of NaN.
    """

    is_risk: Array
    intercepts: Array
    slopes: Array

    @property
    def known(self) -> Array:
        return np.asarray(self.is_risk | ~np.isnan(self.intercepts))

    def select(self, segment: int) -> Risks:
        return Risks(*(values[segment : segment + 1] for values in vars(self).values()))

    def at(self, cuts: Cuts) -> tuple[Array, Array]:
        """The risk at each cut, and its logit."""
        is_risk, intercept, slope = (cuts.spread(own[cuts.segments]) for own in vars(self).values())
        scores = -cuts.key
        with np.errstate(all="ignore"):
            logits = np.where(is_risk, np.log(scores / (1 - scores)), intercept + slope * scores)
            return np.where(is_risk, scores, expit(logits)), logits


def net_benefit(tp: Array, fp: Array, rows: Array | float, threshold: Array) -> Array:
    """At a threshold of 1, a false positive costs without limit, and the result is NaN."""
    with np.errstate(all="ignore"):
        harm = np.where(
            fp > 0, fp * np.where(threshold < 1, threshold / (1 - threshold), np.nan), 0
        )
    return ratio(tp - harm, rows)


class Calibration(NamedTuple):
    """`certain` marks the segments that have a risk of 0 or 1."""

    brier: Array
    observed_expected: Array
    intercept: Array
    slope: Array
    certain: Array


# Given cuts and the risk and logit at each, some terms to sum.
_Terms = Callable[[Cuts, Array, Array], list[Array]]


def _summed(curves: Curves, risks: Risks, terms: _Terms) -> Array:
    def measure(cuts: Cuts) -> tuple[Array, Array]:
        has_rows = cuts.tp_gain + cuts.fp_gain > 0
        with np.errstate(all="ignore"):
            found = terms(cuts, *risks.at(cuts))
            return cuts.segments, np.array([cuts.sums(np.where(has_rows, own, 0)) for own in found])

    segments, sums = map(np.hstack, zip(*curves.map(measure)))
    return np.array([np.bincount(segments, own, len(curves)) for own in sums])


def calibration(curves: Curves, risks: Risks) -> Calibration:
    def terms(cuts: Cuts, risk: Array, logit: Array) -> list[Array]:
        squares = cuts.tp_gain * (1 - risk) ** 2 + cuts.fp_gain * risk**2
        return [squares, (cuts.tp_gain + cuts.fp_gain) * risk, np.isinf(logit) * 1.0]

    squares, expected, certain = _summed(curves, risks, terms)
    fits = curves.defined & (certain == 0) & ~np.isnan(expected)
    # Where the classes do not overlap, the slope grows without end.
    (a, b), (c, d) = (side.extremes() for side in curves.tally.sides)
    return Calibration(
        brier=ratio(squares, curves.positives + curves.negatives),
        observed_expected=ratio(curves.positives, expected),
        intercept=_fitted(curves, risks, fits, free_slope=False)[0],
        slope=_fitted(curves, risks, fits & (a < d) & (c < b), free_slope=True)[1],
        certain=certain > 0,
    )


def _fitted(curves: Curves, risks: Risks, wanted: Array, *, free_slope: bool) -> Array:
    """The intercept and slope of each segment's regression on its logit, by Newton's method."""
    fit = np.where(wanted, np.array([[0.0], [0.0 if free_slope else 1.0]]), np.nan)

    def terms(cuts: Cuts, risk: Array, logit: Array) -> list[Array]:
        intercept, slope = (cuts.spread(own[cuts.segments]) for own in fit)
        fitted, rows = expit(intercept + slope * logit), cuts.tp_gain + cuts.fp_gain
        residual, weight = cuts.tp_gain - rows * fitted, rows * fitted * (1 - fitted)
        return [residual, residual * logit, weight, weight * logit, weight * logit**2]

    for _ in range(MOST_STEPS):
        pull, tilt, weight, first, second = _summed(curves, risks, terms)
        turn = ratio(weight * tilt - first * pull, weight * second - first**2) if free_slope else 0
        step = np.array(np.broadcast_arrays(ratio(pull - first * turn, weight), turn))
        size = abs(step).max(axis=0)
        fit += step / np.maximum(size / (LONGEST_STEP + abs(fit[1] * free_slope)), 1)
        if not (size > TOLERANCE).any():
            break
    return np.where(size <= TOLERANCE, fit, np.nan)


class RiskCurves(NamedTuple):
    """Rows in tenths by risk: their mean risk, positives and number. And at each of THRESHOLDS,
    the net benefit of acting on the risk, and of acting on everyone."""

    predicted: Array
    positives: Array
    rows: Array
    net_benefit: Array
    treat_all: Array


def risk_curves(curve: Curves, risks: Risks) -> RiskCurves:
    """Of one segment. Tied rows stay together."""
    positives, negatives = curve.positives[0], curve.negatives[0]
    total = positives + negatives

    def measure(cuts: Cuts) -> tuple[Array, Array]:
        rows = cuts.tp_gain + cuts.fp_gain
        risk = np.where(rows > 0, risks.at(cuts)[0], 0)
        tenth = np.minimum(GROUPS * (cuts.called - rows / 2) // total, GROUPS - 1).astype(int)
        passed, gains = THRESHOLDS.searchsorted(risk, "right"), (cuts.tp_gain, cuts.fp_gain)
        return (
            np.array([np.bincount(tenth, own, GROUPS) for own in (rows * risk, gains[0], rows)]),
            np.array([np.bincount(passed, own, len(THRESHOLDS) + 1) for own in gains]),
        )

    tenths, counts = (np.sum(parts, axis=0) for parts in zip(*curve.map(measure)))
    expected, observed, rows = tenths[:, tenths[2] > 0][:, ::-1]
    tp, fp = counts[:, :0:-1].cumsum(axis=1)[:, ::-1]
    everyone = net_benefit(np.array(positives), np.array(negatives), total, THRESHOLDS)
    return RiskCurves(
        expected / rows, observed, rows, net_benefit(tp, fp, total, THRESHOLDS), everyone
    )
