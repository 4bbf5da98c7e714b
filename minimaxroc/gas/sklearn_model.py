"""Any scikit-learn classifier as the model, fitted to one candidate at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone

from minimaxroc.gas.model import Predictor, Trials
from minimaxroc.results import Array


@dataclass(frozen=True)
class SklearnPredictor:
    """It knows only the columns that varied in training; with none, it has no classifier."""

    classifier: Any
    varied: Array

    def scores(self, columns: Array) -> Array:
        if not self.varied.any():
            return np.zeros(columns.shape[1])
        # Each distinct row is scored once, so that equal rows tie exactly.
        rows, places = np.unique(columns[self.varied].T, axis=0, return_inverse=True)
        if hasattr(self.classifier, "decision_function"):
            scores = self.classifier.decision_function(rows)
        else:
            scores = self.classifier.predict_proba(rows)[:, 1]
        return np.asarray(scores, np.float64).ravel()[places.ravel()]


@dataclass(frozen=True)
class SklearnModel:
    classifier: Any
    seed: int
    block_cells: int = 1 << 10
    screen: None = None

    def fit(
        self, base: Array, candidates: Array, positive: Array, start: Predictor | None
    ) -> Trials:
        fits, scores = [], np.empty(candidates.shape)
        for index, column in enumerate(candidates):
            columns, classifier = np.vstack([base, column]), clone(self.classifier)
            unseeded = [
                k
                for k, v in classifier.get_params().items()
                if k.endswith("random_state") and v is None
            ]
            classifier.set_params(**dict.fromkeys(unseeded, self.seed % 2**32))
            training = columns[:, : len(positive)]
            if (varied := training.any(axis=1)).any():
                classifier.fit(training[varied].T, positive.astype(int))
            fits.append(SklearnPredictor(classifier, np.asarray(varied)))
            scores[index] = fits[-1].scores(columns)
        # Its loss is unknown, so equal candidates go by column order.
        return Trials(scores, np.zeros(len(candidates)), fits.__getitem__)
