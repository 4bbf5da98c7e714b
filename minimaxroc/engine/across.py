"""One cut for several groups: the curve of their lowest sensitivity and lowest specificity.

Along the cuts the first only rises and the second only falls, so it is a ROC curve like any other,
and the same criteria choose on it. Only the cuts at which one of them moves are kept.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.cuts import Cuts, single_cuts
from minimaxroc.engine.rules import Rule
from minimaxroc.parallel import SERIAL, Workers
from minimaxroc.results import Array

BLOCK_CUTS = 1 << 16


class _Front(NamedTuple):
    """In order of place, the points that are lower than all before them, and their groups."""

    places: Array
    rates: Array
    groups: Array

    @classmethod
    def of(cls, parts: Sequence[_Front]) -> _Front:
        places, rates, groups = map(np.concatenate, zip(*parts))
        order = places.argsort()
        lowest = np.minimum.accumulate(rates[order])
        kept = order[np.diff(lowest, prepend=np.inf) < 0]
        return cls(places[kept], rates[kept], groups[kept])

    def without(self, group: int) -> _Front:
        return _Front(*(values[self.groups != group] for values in self))


@dataclass(frozen=True)
class GroupCurves:
    """`cuts` has a whole curve for each group. A group with one class counts for that class.

    `needed` has the true positives, and the true negatives, that a cut must reach in each group.
    """

    cuts: Cuts
    needed: tuple[Array, Array] | None = None
    workers: Workers = SERIAL

    def at(self, keys: Array | float, *, strict: Array | bool = False) -> Cuts:
        """Each group's cut at one key, or at a key of its own."""
        cuts = self.cuts
        at, lasts = cuts.starts, cuts.lasts
        # Every group's curve is bisected at once.
        for bit in reversed(range(int(cuts.sizes.max()).bit_length())):
            further = np.minimum(at + (1 << bit), lasts)
            key = cuts.key[further]
            at = np.where(np.where(strict, key < keys, key <= keys), further, at)
        return single_cuts(cuts.key[at], cuts.tp[at], cuts.fp[at], cuts.positives, cuts.negatives)

    def following(self, key: float, left_out: int | None = None) -> float:
        """The next score of any group."""
        beyond = self.cuts.key > key
        if left_out is not None:
            beyond[self.cuts.starts[left_out] : self.cuts.lasts[left_out] + 1] = False
        return float(np.fmin.reduce(self.cuts.key[beyond], initial=np.nan))

    def _points(self, block: int) -> tuple[_Front, _Front]:
        """Each group's sensitivity just short of a key, placed from the loosest end; and its
        specificity from a key on."""
        cuts = self.cuts
        first, end = max(block * BLOCK_CUTS, 1), min((block + 1) * BLOCK_CUTS, len(cuts))
        groups = np.arange(len(cuts.starts)).repeat(
            np.diff(cuts.starts.clip(first, end), append=end)
        )
        key, before, after = cuts.key[first:end], slice(first - 1, end - 1), slice(first, end)
        # The counts fall back to zero where a curve begins, so that is no step.
        rises, falls = (
            np.flatnonzero((counts[after] > counts[before]) & ~np.isnan(key))
            for counts in (cuts.tp, cuts.fp)
        )
        sensitivity = cuts.tp[before][rises] / cuts.positives[groups[rises]]
        specificity = 1 - cuts.fp[after][falls] / cuts.negatives[groups[falls]]
        return (
            _Front(-key[rises], sensitivity, groups[rises]),
            _Front(key[falls], specificity, groups[falls]),
        )

    @cached_property
    def _fronts(self) -> list[list[_Front]]:
        def reduced(block: int) -> list[_Front]:
            return [_Front.of([points]) for points in self._points(block)]

        return list(self.workers.map(reduced, list(range(-(-len(self.cuts) // BLOCK_CUTS)))))

    @cached_property
    def _ceilings(self) -> Array:
        """Each group's sensitivity once all its scores are called."""
        return np.nan_to_num(self.at(np.inf).tpr, nan=np.inf)

    @cached_property
    def _allowed(self) -> tuple[Array, Array]:
        """Each group's first key with enough true positives, and with too few true negatives."""
        cuts, size = self.cuts, len(self.cuts.starts)
        if self.needed is None:
            return np.full(size, -np.inf), np.full(size, np.nan)
        has_enough = cuts.tp >= cuts.each(self.needed[0])
        has_too_few = cuts.each(cuts.negatives - self.needed[1]) < cuts.fp
        first, beyond = (
            np.fmin.reduceat(np.where(where, cuts.key, np.nan), cuts.starts)
            for where in (has_enough, has_too_few)
        )
        return first, beyond

    def lowest(self, left_out: int | None = None) -> Cuts:
        """The curve of the lowest rates, in classes of size 1. Cuts that fall short are dropped."""
        fronts, kept = list(self._fronts), np.arange(len(self.cuts.starts)) != left_out
        if left_out is not None:
            first, last = self.cuts.starts[left_out], self.cuts.lasts[left_out]
            for block in range(first // BLOCK_CUTS, last // BLOCK_CUTS + 1):
                fronts[block] = [points.without(left_out) for points in self._points(block)]
        rising, falling = map(_Front.of, zip(*fronts))
        first, beyond = (keys[kept] for keys in self._allowed)
        strictest, ceiling = first.max(initial=-np.inf), self._ceilings[kept].min(initial=np.inf)
        extra = [strictest] if strictest > -np.inf else []
        keys = np.unique(np.concatenate([-rising.places, falling.places, extra]))
        se = np.minimum.accumulate(np.append(ceiling, rising.rates))[
            rising.places.searchsorted(-keys)
        ]
        sp = np.append(1, falling.rates)[falling.places.searchsorted(keys, "right")]
        one, zero = np.ones(1), np.zeros(1, np.int64)
        curve = Cuts(
            np.append(-np.inf, keys), np.append(0.0, se), np.append(0, 1 - sp), zero, zero, one, one
        )
        has_both = np.isfinite(ceiling) and self.cuts.negatives[kept].any()
        is_beyond = curve.key >= np.fmin.reduce(beyond, initial=np.nan)
        return curve.where((curve.key >= strictest) & ~is_beyond & has_both)

    def choose(self, rule: Rule, left_out: int | None = None) -> Cuts:
        """One cut of the lowest rates; its key is NaN if there is none."""
        curve, one = self.lowest(left_out), np.ones(1)
        if not len(curve):
            return single_cuts(np.full(1, np.nan), 0 * one, 0 * one, one, one)
        return rule.choose(curve)

    def keys_without_each(self, rule: Rule) -> Array:
        """For each group, the key that the others choose; -inf stands for calling nothing."""
        keys = np.full(len(self.cuts.starts), self.choose(rule).key[0])
        # Only a group that sets a lowest rate somewhere, or a limit, can move the cut.
        first, beyond = self._allowed
        setters = [front.groups for front in map(_Front.of, zip(*self._fronts))]
        setters.append(
            np.array([self._ceilings.argmin(), first.argmax(), np.fmin(beyond, np.inf).argmin()])
        )
        groups = np.unique(np.concatenate(setters)).tolist()
        keys[groups] = list(self.workers.map(lambda group: self.choose(rule, group).key[0], groups))
        return keys


def rates(cuts: Cuts) -> Array:
    """Sensitivity and specificity; NaN for a class that a group lacks."""
    return np.array([cuts.tpr, ratio(cuts.negatives - cuts.fp, cuts.negatives)])
