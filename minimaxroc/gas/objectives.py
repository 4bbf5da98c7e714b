"""What a step must improve. A merit is an objective turned so that more is better."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.criteria import Confusion, signed_squared_mcc
from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.gas.logistic import log_loss
from minimaxroc.gas.model import signs_of
from minimaxroc.results import Array

# From candidates by rows of scores, the rows' classes, and the number of fitted parameters.
Merit = Callable[[Array, Array, int], Array]


@dataclass(frozen=True)
class Objective:
    """`ceiling` bounds the merit from flattering scores. Merits within `near` are equal."""

    merit: Merit
    ceiling: Merit | None = None
    shown: Callable[[float], float] = float
    near: float = 0
    held_out: bool = False


def auc_of(scores: Array, positive: Array, parameters: int = 0) -> Array:
    return AUC.of(curves_of_rows(-scores, positive))


def _auc_ceiling(scores: Array, positive: Array, parameters: int) -> Array:
    """By a rank sum, with each row's class carried through the sort in its score's last bit."""
    bits: Array = scores.view(np.int32)
    bits &= -2
    bits |= positive.astype(np.int32)
    scores.sort(axis=1)
    bits &= 1
    size, positives = len(positive), int(positive.sum())
    ranks: Array = np.arange(size, dtype=np.int32 if size < 1 << 16 else np.int64)
    pairs = np.einsum("ij,j->i", bits, ranks) - positives * (positives - 1) // 2
    return np.asarray(pairs / (positives * (size - positives)))


def _chi2(scores: Array, positive: Array, parameters: int) -> Array:
    cuts = curves_of_rows(-scores, positive)
    return np.asarray(
        len(positive) * np.maximum.reduceat(abs(signed_squared_mcc(Confusion(cuts))), cuts.starts)
    )


def _information(
    price: Callable[[int], float], scores: Array, positive: Array, parameters: int
) -> Array:
    margins = scores * signs_of(positive).astype(scores.dtype)
    return np.asarray(-2 * log_loss(margins) - parameters * price(len(positive)))


_aic, _bic = partial(_information, lambda size: 2), partial(_information, np.log)

OBJECTIVES = {
    "auc": Objective(auc_of, _auc_ceiling),
    "gini": Objective(auc_of, _auc_ceiling, lambda auc: 2 * auc - 1),
    "chi2": Objective(_chi2, near=1e-9),
    "aic": Objective(_aic, _aic, lambda merit: -merit, near=1e-9),
    "bic": Objective(_bic, _bic, lambda merit: -merit, near=1e-9),
    "cv-auc": Objective(auc_of, _auc_ceiling, near=1e-12, held_out=True),
}
