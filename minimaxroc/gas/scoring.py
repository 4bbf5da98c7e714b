"""A panel as saved data, and scoring new rows with it."""

from collections.abc import Mapping

import numpy as np

from minimaxroc import saved
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import notify_about
from minimaxroc.gas.design import Scaling
from minimaxroc.gas.fingerprint import row_hashes, total_hash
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
    rows, weights = vectors.T.tolist(), predictor.weights.tolist()
    return saved.KernelMachine(
        kernel.name, gamma, kernel.degree, rows, weights, predictor.intercept
    )


def _predictor(model: saved.Linear | saved.KernelMachine, user_kernel: str | None) -> Predictor:
    if isinstance(model, saved.Linear):
        _check_kernel("linear", user_kernel)
        return LinearPredictor(model.intercept, np.array(model.coefficients))
    _check_kernel(model.kernel, user_kernel)
    kernel = Kernel(user_kernel or model.kernel, model.gamma, model.degree)
    vectors = np.array(model.support_vectors).T
    return KernelPredictor(kernel, vectors, np.array(model.weights), model.intercept)


def _check_kernel(fitted: str, given: str | None) -> None:
    if fitted in KERNELS:
        if given not in (None, fitted):
            raise UsageError("This model has no kernel of the user's own; drop --kernel.")
    elif given is None:
        # A saved file is only data, and must not be able to name code that is then run.
        raise DataError(
            f"this model needs its kernel. If you trust that code, add --kernel {fitted}."
        )
    elif given in KERNELS:
        raise DataError(f"this model was fitted with the kernel {fitted}, not {given}.")


class Scorer:
    """Scores batches of rows, and watches for features that are unlike those of training."""

    def __init__(self, model: saved.SavedModel, kernel: str | None) -> None:
        self.model, self._predictor = model, _predictor(model.model, kernel)
        terms = [
            (t.median, t.centre, t.scale, *(t.limits or (-np.inf, np.inf))) for t in model.terms
        ]
        self._scaling = Scaling(*np.array(terms).T)
        self._hashes = np.zeros(1, np.uint64)
        self._totals = np.zeros((5, len(terms)))

    @property
    def row_hash(self) -> int:
        return total_hash(self._hashes)

    @property
    def fitted_groups(self) -> tuple[int, ...]:
        """The codes of the groups whose rows are exactly those of training."""
        hashes = (self._hashes % np.uint64(2**63)).tolist()
        return tuple(code for code, own in enumerate(hashes) if own == self.model.row_hash)

    def score(self, features: Mapping[str, Array], positive: Array, groups: Array) -> Array:
        """From each feature's numbers, or its places among its levels."""

        def column(term: saved.Term) -> Array:
            values = features[term.feature]
            if term.level is None:
                return values
            place = self.model.levels[term.feature].index(term.level)
            return np.where(np.isnan(values), np.nan, values == place)

        values, scaling = np.array([column(term) for term in self.model.terms]), self._scaling
        new_groups = max(groups.max(initial=0) + 1 - len(self._hashes), 0)
        self._hashes = np.pad(self._hashes, (0, new_groups))
        np.add.at(self._hashes, groups, row_hashes(values, positive))
        gaps = np.isnan(values)
        beyond = (values < scaling.low[:, None]) | (values > scaling.high[:, None])
        with np.errstate(all="ignore"):
            scaled = scaling.apply(values)
            seen = np.where(gaps, 0, scaled)
            self._totals += [counts.sum(axis=1) for counts in (gaps, ~gaps, beyond, seen, seen**2)]
            return self._predictor.scores(scaled)

    def report(self) -> None:
        gaps, rows, beyond, sums, squares = self._totals
        with np.errstate(all="ignore"):
            mean = sums / rows
            spread = np.sqrt(np.maximum(squares / rows - mean**2, 0))
            far = abs(mean) > FAR_MEAN * (1 + 1 / np.sqrt(rows))
        is_spread_off = (spread > FAR_SPREAD) | (spread < 1 / FAR_SPREAD)
        far |= (is_spread_off & (rows >= LEAST_ROWS_FOR_SPREAD)) | (beyond > 2 + rows / 2)
        terms = self.model.terms
        if names := [term.feature for term, off in zip(terms, far) if off and term.level is None]:
            notify_about(
                *names, before="warning: far off the training scale: ", after=". Check the units."
            )
        filled = [f"{term.feature} ({count:,.0f})" for term, count in zip(terms, gaps) if count]
        # A category has a term for each level, all with the same gaps.
        if once_each := list(dict.fromkeys(filled)):
            notify_about(*once_each, before="missing values were filled as in training: ")
