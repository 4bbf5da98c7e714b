"""GAS as a plain scikit-learn loop, and tables to try it on."""

from functools import cache

import numpy as np
import pandas as pd
from scipy.stats import rankdata
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC


def cohort(kind, rows, columns, seed):
    """Some informative features, with a column and a few rows repeated."""
    random = np.random.default_rng(seed)
    y = np.arange(rows) % 5 < 2
    x = random.normal(size=(rows, columns)) + 0.5 * random.normal(size=(rows, 1))
    x[:, :4] += 0.6 * y[:, None]
    if kind == "log-normal":
        x = np.exp(1.5 * x)
    if kind == "genotype":
        x = (x > 0.3) * 1.0 + (x > 1.4)
    x[:, -1] = x[:, 1]
    x[-3:] = x[:3]
    return x, y


def frame(x, y):
    return pd.DataFrame(x, columns=[f"f{i}" for i in range(x.shape[1])]).assign(label=y * 1)


def auc(scores, y):
    """By ranks: `reference.auc` compares every pair in fractions, too slowly for a search."""
    return (rankdata(scores)[y].sum() - y.sum() * (y.sum() + 1) / 2) / (y.sum() * (~y).sum())


def chi2(scores, y):
    best = 0
    for cut in np.unique(scores)[1:]:
        observed = _table(scores >= cut, y)
        expected = np.outer(observed.sum(1), observed.sum(0)) / len(y)
        best = max(best, ((observed - expected) ** 2 / expected).sum())
    return best


def _table(calls, y):
    return np.bincount(2 * calls + y, minlength=4).reshape(2, 2)


def log_loss(scores, y):
    return np.logaddexp(0, np.where(y, -scores, scores)).sum()


def fit(x, y, others=None, ridge=1.0, **svm):
    """The scores of `others` (by default, of the training rows), and the penalised loss."""
    others = x if others is None else others
    median = np.nanmedian(x, axis=0)
    x, others = (np.where(np.isnan(values), median, values) for values in (x, others))
    x, others = ((values - x.mean(0)) / x.std(0) for values in (x, others))
    if svm:
        model = SVC(**{"gamma": 1 / x.shape[1]} | svm).fit(x, y)
        own, support = model.decision_function(x), model.support_
        norm = model.dual_coef_[0] @ (own[support] - model.intercept_[0])
        hinge = np.maximum(1 - np.where(y, own, -own), 0).sum()
        return model.decision_function(others), norm / 2 + model.C * hinge
    model = LogisticRegression(alpha=max(ridge, 1e-8), solver="newton-cholesky", tol=1e-12)
    weights = model.fit(x, y).coef_[0]
    weights = np.where(abs(weights) < 1e-10, 0, weights)
    own, scores = (
        model.intercept_[0] + sum(w * c for w, c in zip(weights, v.T)) for v in (x, others)
    )
    return scores, log_loss(own, y) + ridge / 2 * weights @ weights


def merit(objective, scores, y, features):
    if objective in ("aic", "bic"):
        return -2 * log_loss(scores, y) - (features + 1) * (
            2 if objective == "aic" else np.log(len(y))
        )
    return {"auc": auc, "gini": auc, "chi2": chi2}[objective](scores, y)


def select(x, y, most, objective="auc", backtracks=20, folds=None, **model):
    """The columns chosen. `folds` are the training and held-out rows for cv-auc."""

    @cache
    def judged(columns):
        own = x[:, columns]
        if objective == "cv-auc":
            fits = [(fit(own[a], y[a], own[b], **model), y[b]) for a, b in folds]
            value = np.mean([auc(scores, held) for (scores, _), held in fits])
            return round(value, 11), sum(loss for (_, loss), _ in fits), value == 1
        scores, loss = fit(own, y, **model)
        return round(merit(objective, scores, y, len(columns)), 9), loss, auc(scores, y) == 1

    def better(columns, current):
        sets = [(*columns, c) for c in range(x.shape[1]) if c not in columns]
        sets = [s for s in sets if judged(s)[0] > current]
        return sorted(sets, key=lambda s: (-judged(s)[0], round(judged(s)[1], 7), s[-1]))

    null = np.full(len(y), np.log(y.sum() / (~y).sum()))
    start = 0.5 if objective == "cv-auc" else merit(objective, null, y, 0)
    waiting, met = [better((), start)], [((), start)]
    while True:
        fresh = [s for s in waiting[-1] if set(s) not in [set(columns) for columns, _ in met]]
        if fresh:
            value, _, perfect = judged(fresh[0])
            met.append((fresh[0], value))
            if perfect or len(fresh[0]) == most:
                break
            waiting.append(better(fresh[0], value))
        elif len(waiting) == 1 or backtracks == 0:
            break
        else:
            backtracks -= 1
            waiting.pop()
    return [f"f{c}" for c in max(met, key=lambda entry: (entry[1], -len(entry[0])))[0]]
