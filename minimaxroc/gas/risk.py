"""From a model's score to a probability, by the scores that it gave rows it had not seen."""

import numpy as np

from minimaxroc.engine.risk import expit
from minimaxroc.options.gas import SearchOptions
from minimaxroc.results import Array
from minimaxroc.saved import Risk

# The model's own log-odds, taken at their word.
UNCALIBRATED = Risk(0.0, 1.0)
MOST_STEPS = 100
MOST_HALVINGS = 60


def risk_of(risk: Risk, scores: Array) -> Array:
    with np.errstate(invalid="ignore"):
        return expit(risk.intercept + risk.slope * scores)


def risk_without_folds(options: SearchOptions) -> Risk | None:
    """Only a plain logistic model's score is a log-odds."""
    return UNCALIBRATED if options.model == "logistic" and not options.stable else None


def fitted_risk(scores: Array, positive: Array, repeats: int = 1) -> Risk:
    """A logistic regression on out-of-fold scores, in which each row occurs `repeats` times."""
    positives, negatives = positive.sum() / repeats, (~positive).sum() / repeats
    flat = Risk(float(np.log(positives / negatives)), 0.0)
    centre, span = np.median(scores), np.ptp(scores)
    if not 1e-12 < span < np.inf:
        return flat
    units, ones = (scores - centre) / span, np.ones(len(scores))
    # Platt's targets fall just short of 0 and 1, so the slope is finite even for a perfect score.
    targets = np.where(positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))
    slope = _regression(np.array([ones, units]), targets, 0 * ones)[1]
    if slope <= 0:
        return flat
    # With the true labels, so that the mean risk is the prevalence.
    (intercept,) = _regression(ones[None], positive * 1.0, slope * units)
    return Risk(float(intercept - slope * centre / span), float(slope / span))


def _regression(columns: Array, targets: Array, offset: Array) -> Array:
    """Logistic, by Newton steps that are halved until they lower the loss."""

    def loss(weights: Array) -> float:
        log_odds = offset + weights @ columns
        return float(np.sum(np.logaddexp(0, log_odds) - targets * log_odds))

    weights: Array = np.zeros(len(columns))
    for _ in range(MOST_STEPS):
        fitted = expit(offset + weights @ columns)
        pull = columns @ (targets - fitted)
        step = np.linalg.pinv((columns * fitted * (1 - fitted)) @ columns.T) @ pull
        if step @ pull < 1e-12 * len(targets):
            return np.asarray(weights + step)
        before = loss(weights)
        for _ in range(MOST_HALVINGS):
            if loss(weights + step) <= before:
                break
            step /= 2
        weights = weights + step
    return weights
