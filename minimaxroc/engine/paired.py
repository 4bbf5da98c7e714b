"""Scores of the same rows: their curves, and DeLong's variance of the difference in their AUCs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from minimaxroc.engine.arrays import blocks_of, sorted_matrix
from minimaxroc.engine.cuts import accumulate
from minimaxroc.engine.delong import class_variance, row_deviations
from minimaxroc.engine.resampling import Sample, Units, ranking_of, subject_sample
from minimaxroc.engine.subjects import SubjectClasses, Subjects
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

BLOCK_CELLS = 1 << 16


@dataclass(frozen=True)
class PairedRows:
    """`keys` is scores by rows, with the positives' rows first. A key of NaN ranks last."""

    keys: Array
    positives: int
    counts: Array | None
    subjects: Array | None = None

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

    @cached_property
    def _by_subject(self) -> SubjectClasses | None:
        """None unless a subject has several rows."""
        if self.subjects is None:
            return None
        subjects = Subjects.of(self.subjects, np.zeros_like(self.subjects), 1)
        if len(subjects) == (rows := len(self.subjects)):
            return None
        return SubjectClasses(subjects, np.arange(rows) < self.positives, self.amounts)

    @property
    def has_subjects(self) -> bool:
        return self._by_subject is not None

    @property
    def smaller_class(self) -> float:
        """Its effective size, in rows or in subjects."""
        if self._by_subject is None:
            return min(units.effective_rows for units in self.units)
        classes = self._by_subject
        return float(max(classes.sizes.min(), min(classes.counts.min(), 2)))

    def _sorted(self, scores: slice) -> tuple[Array, tuple[Array, Array, Array | None, Array]]:
        order, keys = sorted_matrix(self.keys[scores])
        ordered, rows = keys.ravel(), order.ravel()
        counts = None if self.counts is None else self.counts[rows]
        return order, (ordered, rows < self.positives, counts, np.full(len(keys), keys.shape[1]))

    def _placed(self, scores: slice) -> tuple[Array, Array]:
        """Some scores' AUCs, and how far each row's placement is from them."""
        order, rows = self._sorted(scores)
        auc, ranked = row_deviations(*rows)
        deviations = np.empty(order.shape)
        np.put_along_axis(deviations, order, ranked.reshape(order.shape), axis=1)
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
        if self.counts is not None and not self.has_subjects:
            deviations *= np.sqrt(squares)
        totals = [(amounts[s].sum(dtype=float), squares[s].sum(dtype=float)) for s in self.sides]

        def variances(pairs: slice) -> Array:
            gaps = deviations[first[pairs]]
            # A lone row is read in place, as it may be very long.
            gaps -= deviations[second[pairs] if len(gaps) > 1 else second[pairs.start]]
            if classes := self._by_subject:
                return np.asarray(classes.variance(classes.by_class(gaps * amounts))[:, 0])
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
            curve = accumulate(*self._sorted(slice(score, score + 1))[1])
            if self._by_subject:
                samples.append(subject_sample(curve, keys, self._by_subject))
                continue
            above, below = (ranking_of(keys[side], curve) for side in self.sides)
            samples.append(Sample(curve, self.units, (above, below)))
        return samples
