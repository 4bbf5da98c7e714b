"""GAS as a scikit-learn classifier and feature selector."""

from dataclasses import fields
from inspect import signature
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.design import Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.model import LinearPredictor
from minimaxroc.gas.problem import LocalPool, Problem, fitting
from minimaxroc.gas.risk import risk_of, risk_without_folds
from minimaxroc.gas.selection import select
from minimaxroc.gas.validation import ValidationPlan, validate
from minimaxroc.options.docstrings import documented, meaning_of
from minimaxroc.options.gas import DEFAULT_FEATURES, GasOptions, SearchOptions
from minimaxroc.parallel import thread_workers
from minimaxroc.results import Array

_CHECKS = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
# What the estimator takes beyond the option of the same name.
_ALSO = {
    "model": " It may also be any scikit-learn classifier.",
    "kernel": " It may also be a function.",
    "keep": " Here it is a column's name or number, or a list of them.",
    "threads": " -1 is the same as None.",
}


class GasClassifier(ClassifierMixin, SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Selects features by Greedy AUC Stepwise, and calls at the minimax threshold.

    The second of `classes_` is the positive one.

    After `fit`, `selected_` has the chosen columns in order, `train_auc_` the training AUC after
    each, `threshold_` the cut on the model's own scale, and `stop_` why the search ended.
    `risk_` has the intercept and slope behind `predict_proba`. They are fitted to the held-out
    scores of `cv` folds, each a search of its own; `cv=0` saves that time.
    """

    def __init__(
        self,
        max_features: int | str = DEFAULT_FEATURES,
        *,
        model: Any = "logistic",
        objective: str | None = None,
        keep: Any = None,
        max_backtracks: int = 20,
        fill: bool = False,
        stable: int = 0,
        ridge: float | None = None,
        kernel: Any = None,
        cost: float = 1.0,
        gamma: float | None = None,
        degree: int = 3,
        cv: int = 5,
        seed: int = 0,
        threads: int | None = None,
    ) -> None:
        self.max_features, self.model, self.objective = max_features, model, objective
        self.max_backtracks, self.fill, self.stable = max_backtracks, fill, stable
        self.ridge, self.kernel, self.cost, self.gamma, self.degree = (
            ridge,
            kernel,
            cost,
            gamma,
            degree,
        )
        self.keep, self.cv, self.seed, self.threads = keep, cv, seed, threads

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows that share a value of `groups` stay together in any inner fold or subsample."""
        options = SearchOptions(**{f.name: getattr(self, f.name) for f in fields(SearchOptions)})
        if not isinstance(self.cv, int | np.integer) or self.cv < 0 or self.cv == 1:
            raise ValueError("cv must be a number of folds, at least 2, or 0 for none.")
        X, y = validate_data(self, X, y, **_CHECKS)
        check_classification_targets(y)
        check_consistent_length(y, groups)
        if type_of_target(y) != "binary":
            raise ValueError("Only binary classification is supported.")
        self.classes_, codes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class, and two are needed.")
        kept = self._kept_columns()
        order = np.append(kept, np.setdiff1d(np.arange(X.shape[1]), kept))
        features = Features(np.ascontiguousarray(X.T[order]), np.arange(X.shape[1] + 1), len(kept))
        problem = Problem(features, options)
        samples = Samples.of(codes == 1, None if groups is None else np.asarray(groups, str))
        plan = ValidationPlan(min(self.cv, samples.most_folds()), repeats=1, permutations=0)
        self.risk_ = risk_without_folds(options)
        with fitting(), thread_workers(None if self.threads == -1 else self.threads) as workers:
            pool, random_key = LocalPool(problem, workers), RandomKey((options.seed,))
            selection = select(pool, samples, random_key)
            if plan.folds > 1:
                validation = validate(pool, samples, plan, random_key, lambda done: None)
                self.risk_ = validation.risk(samples.labels)
        self.panel_, self.stop_ = selection.panel(), selection.outcome.stop
        self.selected_, self.threshold_ = order[list(self.panel_.columns)], self.panel_.threshold
        self.train_auc_ = np.array([node.auc for node in selection.outcome.path[1:]])
        return self

    def _kept_columns(self) -> Array:
        names = list(getattr(self, "feature_names_in_", []))
        places = {name: place for place, name in enumerate(names)}
        places |= {place: place for place in range(self.n_features_in_)}
        wanted = [] if self.keep is None else np.atleast_1d(np.array(self.keep, object)).tolist()
        if unknown := [own for own in wanted if own not in places or isinstance(own, bool)]:
            raise ValueError(f"keep has {unknown[0]!r}, which is no column's name or number.")
        return np.array(list(dict.fromkeys(places[own] for own in wanted)), np.intp)

    @property
    def coef_(self) -> Array:
        """Of a linear model, in each column's own units; 0 for those that were not chosen."""
        predictor = self.panel_.predictor
        if not isinstance(predictor, LinearPredictor):
            raise AttributeError("Only a logistic model or a linear SVM has coef_.")
        coefficients = np.zeros((1, self.n_features_in_))
        coefficients[0, self.selected_] = predictor.coefficients / self.panel_.scaling.scale
        return coefficients

    def _scores(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.panel_.scores(validate_data(self, X, reset=False, **_CHECKS).T[self.selected_])

    def decision_function(self, X: Any) -> Array:
        """The model's score less the threshold."""
        scores = self._scores(X)
        # A model that calls nothing has an infinite threshold.
        return (
            scores - self.threshold_ if np.isfinite(self.threshold_) else np.full(len(scores), -1.0)
        )

    def predict(self, X: Any) -> Array:
        calls = self.decision_function(X) >= 0
        return np.asarray(self.classes_[calls.astype(np.intp)])

    def _has_risk(self) -> bool:
        return bool(self.cv or (self.model == "logistic" and not self.stable))

    @available_if(_has_risk)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Array:
        """The risk, at the training prevalence. `predict` cuts at the threshold, not at a half."""
        scores = self._scores(X)
        if self.risk_ is None:
            raise ValueError("This model's risk needs folds, and so 2 samples of each class.")
        positive = risk_of(self.risk_, scores)
        return np.column_stack([1 - positive, positive])

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(self.n_features_in_), self.selected_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


def _meaning(name: str) -> str:
    text = meaning_of(GasOptions.__dataclass_fields__[name])
    # The estimator matches no patterns against its columns.
    return text.removesuffix(" It may be a list; * is a wildcard.") + _ALSO.get(name, "")


GasClassifier.__doc__ = documented(
    GasClassifier.__doc__, {name: _meaning(name) for name in signature(GasClassifier).parameters}
)
