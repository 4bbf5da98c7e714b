"""What a cut can be best at, and the search for the best one."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array

# Cuts this close in floating point are compared again exactly. Sums of weights are not exact, so
# there it is a tie.
NEAR = 1e-12
ROUNDING = 1e-15

_fractions = np.frompyfunc(Fraction, 1, 1)


class Confusion:
    """The 2x2 table at each cut, in floats or in Fractions, reweighted to any given prevalence."""

    def __init__(self, cuts: Cuts, prevalence: Fraction | None = None, *, exact: bool = False):
        self.number: Callable[[Fraction], Any] = Fraction if exact else float
        counts = cuts.tp, cuts.fp, cuts.spread(cuts.positives), cuts.spread(cuts.negatives)
        self.tp, self.fp, self.positives, self.negatives = (
            _fractions(values.astype(object)) if exact else values.astype(np.float64, copy=False)
            for values in counts
        )
        self.rows = self.positives, self.negatives
        self.se = ratio(self.tp, self.positives)
        self.sp = ratio(self.negatives - self.fp, self.negatives)
        if prevalence is not None:
            self.positives, self.negatives = self.number(prevalence), self.number(1 - prevalence)
            self.tp, self.fp = self.positives * self.se, self.negatives * (1 - self.sp)

    @cached_property
    def fn(self) -> Any:
        return self.positives - self.tp

    @cached_property
    def tn(self) -> Any:
        return self.negatives - self.fp


Formula = Callable[[Confusion], Any]


@dataclass(frozen=True)
class Criterion:
    """Where `value` is not a ratio to maximise, `rank` is one that orders the cuts alike.

    It is monotone if neither a true positive more nor a false one fewer can lower the rank.
    """

    value: Formula
    rank: Formula | None = None
    is_monotone: bool = True


def _or_zero(numerator: Array, denominator: Array) -> Array:
    return ratio(numerator, np.where(denominator == 0, 1, denominator))


def _squared_distance(m: Confusion) -> Any:
    return (1 - m.se) ** 2 + (1 - m.sp) ** 2


def _agreement(m: Confusion) -> Any:
    return m.tp * m.tn - m.fp * m.fn


def signed_squared_mcc(m: Confusion) -> Array:
    margins = m.positives * m.negatives * (m.tp + m.fp) * (m.tn + m.fn)
    return _or_zero(_agreement(m) * abs(_agreement(m)), margins)


def _kappa(m: Confusion) -> Array:
    return _or_zero(2 * _agreement(m), (m.tp + m.fp) * m.negatives + (m.tn + m.fn) * m.positives)


CRITERIA = {
    "minimax": Criterion(lambda m: np.minimum(m.se, m.sp)),
    "equal": Criterion(lambda m: abs(m.se - m.sp), lambda m: -abs(m.se - m.sp), False),
    "youden": Criterion(lambda m: m.se + m.sp - 1),
    "closest": Criterion(lambda m: np.sqrt(_squared_distance(m)), lambda m: -_squared_distance(m)),
    "product": Criterion(lambda m: m.se * m.sp),
    "accuracy": Criterion(lambda m: ratio(m.tp + m.tn, m.positives + m.negatives)),
    "f1": Criterion(lambda m: _or_zero(2 * m.tp, m.tp + m.fp + m.positives)),
    "mcc": Criterion(
        lambda m: np.sign(_agreement(m)) * np.sqrt(abs(signed_squared_mcc(m))), signed_squared_mcc
    ),
    "kappa": Criterion(_kappa, is_monotone=False),
    "sensitivity": Criterion(lambda m: m.se),
    "specificity": Criterion(lambda m: m.sp),
    "ppv": Criterion(lambda m: ratio(m.tp, m.tp + m.fp)),
    "npv": Criterion(lambda m: ratio(m.tn, m.tn + m.fn)),
}


@dataclass(frozen=True)
class Best:
    """The cut with the best criterion; among equals the largest se + sp, then the strictest.

    Like every chooser, it gives at most one cut for each piece, and applied to the joined
    choices of a curve's pieces gives the choice for the curve.
    """

    criterion: Criterion
    floors: tuple[tuple[Criterion, Fraction], ...] = ()
    prevalence: Fraction | None = None

    def value(self, cuts: Cuts) -> Array:
        return np.asarray(self.criterion.value(Confusion(cuts, self.prevalence)))

    def ranks(self, cuts: Cuts) -> Array:
        """Higher is better; NaN where a cut cannot be chosen."""
        table = Confusion(cuts, self.prevalence)
        ranks: Array = np.where(np.isnan(cuts.key), np.nan, self._rank(table))
        for criterion, least in self.floors:
            slack = NEAR if cuts.weighted else ROUNDING
            ranks[~(criterion.value(table) >= float(least) - slack)] = np.nan
        return ranks

    def __call__(self, cuts: Cuts) -> Cuts:
        if not len(cuts):
            return cuts
        ranks = self.ranks(cuts)
        contenders = _near_best(cuts, ranks)
        cuts = cuts.take(contenders)
        if len(cuts) == len(cuts.starts):
            return cuts
        if cuts.weighted:
            return cuts.take(_near_best(cuts, cuts.tpr - cuts.fpr)).first_of_each()
        return self._settle(cuts.where(~_dominated(cuts, ranks[contenders])))

    def interest(self, first: Cuts, last: Cuts) -> Array:
        """Which blocks could beat the best of the blocks' ends, if their positives came first."""
        if self.floors or not self.criterion.is_monotone:
            return np.ones(len(first), bool)
        starts = run_starts(last.segments)
        blocks_each = np.diff(starts, append=len(last))
        reached = np.fmax.reduceat(self.ranks(last), starts).repeat(blocks_each)
        return np.asarray(~(self.ranks(replace(first, tp=last.tp)) < reached - 2 * NEAR))

    def _rank(self, table: Confusion) -> Any:
        return (self.criterion.rank or self.criterion.value)(table)

    def _settle(self, contenders: Cuts) -> Cuts:
        """Decides in exact fractions between the cuts that floats cannot tell apart."""
        disputed = np.flatnonzero(contenders.each(contenders.sizes > 1))
        tied = contenders.take(disputed)
        table = Confusion(tied, self.prevalence, exact=True)
        merits = list(zip(self._rank(table), table.se + table.sp))
        chosen = contenders.starts.copy()
        chosen[contenders.sizes > 1] = [
            disputed[max(range(start, start + size), key=merits.__getitem__)]
            for start, size in zip(tied.starts.tolist(), tied.sizes.tolist())
        ]
        return contenders.take(chosen)


def _near_best(cuts: Cuts, ranks: Array) -> Array:
    return np.flatnonzero(ranks >= cuts.spread(np.fmax.reduceat(ranks, cuts.starts)) - NEAR)


def _dominated(cuts: Cuts, ranks: Array) -> Array:
    """Thins a plateau: a neighbour that ranks as well and makes fewer errors wins the tie."""
    follows = np.ones(len(cuts), bool)
    follows[cuts.starts] = False
    change = cuts.gains(ranks)
    dominated = follows & (cuts.tp_gain == 0) & (change <= 0)
    dominated[:-1] |= ((cuts.tp_gain > 0) & (cuts.fp_gain == 0) & (change >= 0))[1:]
    return np.asarray(dominated)


@dataclass(frozen=True)
class Loosest:
    """The loosest cut that passes a test. With `fails_for_good`, none passes after a failure."""

    passes: Callable[[Cuts], Array]
    fails_for_good: bool = False

    def interest(self, first: Cuts, last: Cuts) -> Array:
        return np.asarray((self.passes(first) & ~self.passes(last)) | (not self.fails_for_good))

    def __call__(self, cuts: Cuts) -> Cuts:
        passing = cuts.where(self.passes(cuts) & ~np.isnan(cuts.key)).without_repeats()
        return passing.take(passing.lasts)


def target_decoy_fdr(cuts: Cuts) -> Array:
    return ratio(cuts.fp + 1, cuts.tp)


def midpoint(key: Array, following: Array) -> Array:
    """Halfway to the next key, unless no finite double lies between the two."""
    with np.errstate(invalid="ignore"):
        middle = key / 2 + following / 2
    return np.where((middle > key) & (middle < following), middle, key)
