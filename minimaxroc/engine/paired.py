"""Scores of the same rows: their curves, and DeLong's variance of the difference in their AUCs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.arrays import blocks_of
from minimaxroc.engine.cuts import Cuts, accumulate
from minimaxroc.engine.delong import class_variance, placements
from minimaxroc.engine.resampling import Sample, Units, ranking_of
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

BLOCK_CELLS = 1 << 16


@dataclass(frozen=True)
class PairedRows:
    """`keys` is scores by rows, with the positives' rows first. A key of NaN ranks last."""

    keys: Array
    positives: int
    counts: Array | None

    @property
    def sides(self) -> tuple[slice, slice]:
        return slice(self.positives), slice(self.positives, None)

    @cached_property
    def amounts(self) -> Array:
        return np.ones(self.keys.shape[1], np.int64) if self.counts is None else self.counts

    @cached_property
    def units(self) -> tuple[Units, Units]:
        positives, negatives = (
            Units(np.ones(len(own), np.int64), own) if own.dtype.kind == "f" else Units(own)
            for own in (self.amounts[side] for side in self.sides)
        )
        return positives, negatives

    def _ranked(self, scores: slice) -> tuple[Cuts, Array, Array]:
        keys = self.keys[scores]
        order = keys.argsort(axis=1)
        ordered, rows = np.take_along_axis(keys, order, axis=1), order.ravel()
        counts = None if self.counts is None else self.counts[rows]
        sizes = np.full(len(keys), keys.shape[1])
        return accumulate(ordered.ravel(), rows < self.positives, counts, sizes), order, ordered

    def _placed(self, scores: slice) -> tuple[Array, Array]:
        """Some scores' AUCs, and how far each row's placement is from them."""
        cuts, order, ordered = self._ranked(scores)
        advances = np.ones(ordered.shape, np.int64)
        advances[:, 1:] = (ordered[:, 1:] != ordered[:, :-1]) & ~np.isnan(ordered[:, :-1])
        advances[1:, 0] = 2  # Past the next curve's opening cut.
        cut, auc = np.cumsum(advances).reshape(ordered.shape), AUC.of(cuts)
        of_positive, of_negative = placements(cuts)
        ranked = np.where(order < self.positives, of_positive[cut], of_negative[cut]) - auc[:, None]
        deviations = np.empty(ranked.shape)
        np.put_along_axis(deviations, order, ranked, axis=1)
        return auc, deviations

    def delong(self, first: Array, second: Array, workers: Workers) -> tuple[Array, Array]:
        """Each score's AUC, and the variance of each pair's difference."""
        rows = self.keys.shape[1]
        auc, deviations = np.empty(len(self.keys)), np.empty(self.keys.shape)
        blocks = blocks_of(len(self.keys), rows, BLOCK_CELLS)
        for block, placed in zip(blocks, workers.map(self._placed, blocks)):
            auc[block], deviations[block] = placed
        amounts = self.amounts
        squares = amounts**2 if amounts.dtype.kind == "f" else amounts
        if self.counts is not None:
            deviations *= np.sqrt(squares)
        totals = [(amounts[s].sum(dtype=float), squares[s].sum(dtype=float)) for s in self.sides]

        def variances(pairs: slice) -> Array:
            gaps = deviations[first[pairs]]
            # A lone row is read in place, as it may be very long.
            gaps -= deviations[second[pairs] if len(gaps) > 1 else second[pairs.start]]
            variance = np.zeros(len(gaps))
            for side, (total, total_squares) in zip(self.sides, totals):
                scatter = np.einsum("ij,ij->i", gaps[:, side], gaps[:, side])
                variance += class_variance(scatter, total, total_squares)[0]
            return variance

        blocks = blocks_of(len(first), rows, BLOCK_CELLS)
        return auc, np.concatenate(list(workers.map(variances, blocks)))

    def samples(self) -> Sequence[Sample]:
        """A sample for each score. They share their units, so one draw serves them all."""
        samples = []
        for score, keys in enumerate(self.keys):
            curve = self._ranked(slice(score, score + 1))[0]
            above, below = (ranking_of(keys[side], curve) for side in self.sides)
            samples.append(Sample(curve, self.units, (above, below)))
        return samples
