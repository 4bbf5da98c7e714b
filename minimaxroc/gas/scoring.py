"""A panel as saved data, and scoring new rows with it."""

from collections.abc import Mapping, Sequence

import numpy as np

from minimaxroc import saved
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import listed, notify
from minimaxroc.gas.design import Scaling
from minimaxroc.gas.kernels import Kernel, KernelPredictor
from minimaxroc.gas.model import LinearPredictor, Predictor
from minimaxroc.options.gas import KERNELS
from minimaxroc.results import Array

# In training SDs: how far a feature's mean may move, and how many times its SD may grow or shrink.
FAR_MEAN = 3
FAR_SPREAD = 10
LEAST_ROWS_FOR_SPREAD = 10


def saved_predictor(predictor: Predictor) -> saved.Linear | saved.KernelMachine:
    if isinstance(predictor, LinearPredictor):
        return saved.Linear(predictor.coefficients.tolist(), predictor.intercept)
    assert isinstance(predictor, KernelPredictor)
    kernel, vectors = predictor.kernel, predictor.support_vectors
    gamma = kernel.gamma or 1 / len(vectors)
    return saved.KernelMachine(
        kernel.name,
        gamma,
        kernel.degree,
        vectors.T.tolist(),
        predictor.weights.tolist(),
        predictor.intercept,
    )


def _predictor(model: saved.Linear | saved.KernelMachine, kernel: str | None) -> Predictor:
    if isinstance(model, saved.Linear) or model.kernel in KERNELS:
        if kernel not in (None, getattr(model, "kernel", "linear")):
            raise UsageError("This model has no kernel of the user's own; drop --kernel.")
    elif kernel is None:
        # A saved file is only data, and must not be able to name code that is then run.
        raise DataError(
            f"this model needs its kernel. If you trust that code, add --kernel {model.kernel}."
        )
    elif kernel in KERNELS:
        raise DataError(f"this model was fitted with the kernel {model.kernel}, not {kernel}.")
    if isinstance(model, saved.Linear):
        return LinearPredictor(model.intercept, np.array(model.coefficients))
    vectors = np.array(model.support_vectors).T
    return KernelPredictor(
        Kernel(kernel or model.kernel, model.gamma, model.degree),
        vectors,
        np.array(model.weights),
        model.intercept,
    )


class Scorer:
    """Scores batches of rows, and watches for features that are unlike those of training."""

    def __init__(self, model: saved.SavedModel, kernel: str | None) -> None:
        self.model, self._predictor = model, _predictor(model.model, kernel)
        terms = [
            (t.median, t.centre, t.scale, *(t.limits or (-np.inf, np.inf))) for t in model.terms
        ]
        self._scaling = Scaling(*np.array(terms).T)
        self._moments = np.zeros((3, len(model.terms)))
        self._rows = 0
        self._unknown: dict[str, set[str]] = {}

    def level_codes(self, feature: str, values: Sequence[str | None]) -> Array:
        """Each value's place among the feature's levels; NaN if it is missing or new."""
        known = {level.casefold(): code for code, level in enumerate(self.model.levels[feature])}
        codes = np.array([np.nan if v is None else known.get(v.casefold(), np.nan) for v in values])
        new = {value for value, code in zip(values, codes) if value is not None and np.isnan(code)}
        self._unknown[feature] = new
        return codes

    def score(self, features: Mapping[str, Array]) -> Array:
        """From each feature's numbers or level codes. A row that has none of them has no score."""

        def column(term: saved.Term) -> Array:
            values = features[term.feature]
            if term.level is None:
                return values
            return np.where(
                np.isnan(values),
                np.nan,
                values == self.model.levels[term.feature].index(term.level),
            )

        values = np.array([column(term) for term in self.model.terms])
        present = ~np.isnan(values)
        with np.errstate(all="ignore"):
            scaled = self._scaling.apply(values)
            scores, seen = self._predictor.scores(scaled), np.where(present, scaled, 0)
            self._moments += present.sum(axis=1), seen.sum(axis=1), np.vecdot(seen, seen)
        self._rows += len(scores)
        return np.where(present.any(axis=0), scores, np.nan)

    def report(self) -> None:
        for feature, values in self._unknown.items():
            if values:
                notify(
                    f'warning: "{feature}" has values that training lacked, taken as '
                    f"missing: {listed(sorted(values))}."
                )
        rows, sums, squares = self._moments
        with np.errstate(all="ignore"):
            mean = sums / rows
            spread = np.sqrt(np.maximum(squares / rows - mean**2, 0))
            far = abs(mean) > FAR_MEAN * (1 + 1 / np.sqrt(rows))
        far |= (rows >= LEAST_ROWS_FOR_SPREAD) & ((spread > FAR_SPREAD) | (spread < 1 / FAR_SPREAD))
        if names := [
            term.feature for term, off in zip(self.model.terms, far) if off and term.level is None
        ]:
            notify(f"warning: far off the training scale: {listed(names)}. Check the units.")
        gaps = {
            term.feature: self._rows - int(found) for term, found in zip(self.model.terms, rows)
        }
        if filled := [f"{name} ({count:,})" for name, count in gaps.items() if count]:
            notify(f"missing values took the training median: {listed(filled)}.")
