"""Rows that are not independent: variances from the sums over each subject's rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts, stable_order
from minimaxroc.engine.delong import row_deviations
from minimaxroc.engine.inference import FEW_ERRORS, normal_quantile, quantile
from minimaxroc.results import Array

# The subject of a row that stands for several, each with no score and each a subject of its own.
UNLISTED = -1


@dataclass(frozen=True)
class Subjects:
    """Rows in order of group and subject. A subject of two groups is one in each.

    `starts` has each subject's first row, and `groups` and `unlisted` an entry for each subject.
    """

    starts: Array
    groups: Array
    unlisted: Array
    group_count: int

    @classmethod
    def sorting(cls, codes: Array, groups: Array, group_count: int) -> tuple[Array, "Subjects"]:
        """Also gives the order that the rows must be put in."""
        order = stable_order(codes + 1)
        order = order[stable_order(groups[order])] if group_count > 1 else order
        codes, groups = codes[order], groups[order]
        begins = codes == UNLISTED
        begins[run_starts(codes)] = begins[run_starts(groups)] = True
        starts = np.flatnonzero(begins)
        return order, cls(starts, groups[starts], codes[starts] == UNLISTED, group_count)

    def sums(self, per_row: Array) -> Array:
        return np.asarray(np.add.reduceat(per_row, self.starts, axis=-1))

    def totals(self, per_subject: Array) -> Array:
        """For each group."""
        firsts = run_starts(self.groups)
        totals = np.zeros((*per_subject.shape[:-1], self.group_count))
        totals[..., self.groups[firsts]] = np.add.reduceat(per_subject, firsts, -1, np.float64)
        return totals


@dataclass(frozen=True)
class SubjectClasses:
    """How much of each class each subject has, for some scores. A row not in use has no amount."""

    subjects: Subjects
    positive: Array
    amounts: Array

    @cached_property
    def held(self) -> tuple[Array, Array]:
        return self._by_class(self.amounts)

    def _by_class(self, per_row: Array) -> tuple[Array, Array]:
        sums = self.subjects.sums
        return sums(per_row * self.positive), sums(per_row * ~self.positive)

    @cached_property
    def copies(self) -> Array:
        """How many subjects each one stands for."""
        amounts = self.held[0] + self.held[1]
        return np.where(self.subjects.unlisted, amounts, amounts > 0)

    def squares(self, a: Array, b: Array) -> Array:
        return self.subjects.totals(a * b / np.maximum(self.copies, 1))

    @cached_property
    def totals(self) -> Array:
        return np.array([self.subjects.totals(own) for own in self.held])

    @cached_property
    def counts(self) -> Array:
        """The subjects with a positive, with a negative, and with either."""
        having = (self.held[0] > 0, self.held[1] > 0, True)
        return np.array([self.subjects.totals(self.copies * own) for own in having])

    @cached_property
    def sizes(self) -> Array:
        """Each class's effective number of subjects (Kish's), which is less if a few dominate."""
        return ratio(self.totals**2, np.array([self.squares(own, own) for own in self.held]))

    @cached_property
    def freedom(self) -> Array:
        return np.asarray(np.maximum(self.sizes.min(axis=0) - 1, 1))

    @cached_property
    def _unbiasing(self) -> Array:
        return self.counts / np.where(self.counts > 1, self.counts - 1, np.nan)

    def variance(self, deviations: Array) -> Array:
        """Obuchowski's, of an AUC or a difference, from each row's placement less their mean."""
        a, b = self._by_class(deviations * self.amounts)
        (positives, negatives), factors = self.totals, self._unbiasing
        variance = factors[0] * ratio(self.squares(a, a), positives**2)
        variance += factors[1] * ratio(self.squares(b, b), negatives**2)
        variance += 2 * factors[2] * ratio(self.squares(a, b), positives * negatives)
        return np.asarray(np.maximum(variance, 0))

    def null_variance(self, leads: Array) -> Array:
        """Of the AUC if the score is useless, from how far each row's placement is from a half."""
        a, b = self._by_class(leads * self.amounts)
        positives, negatives = self.totals[..., self.subjects.groups]
        own = np.nan_to_num(ratio(a, positives) + ratio(b, negatives))
        return self.squares(own, own)

    def rate_sizes(self, called: Array, rows: Array, confidence: float) -> Array:
        """Each class's effective size for the share that is called (Korn and Graubard's)."""
        sizes = []
        for side, own in enumerate(self._by_class(called * self.amounts)):
            rate = ratio(self.subjects.totals(own), self.totals[side])
            excess = np.nan_to_num(own - rate[..., self.subjects.groups] * self.held[side])
            variance = ratio(self.squares(excess, excess), self.totals[side] ** 2)
            variance *= self._unbiasing[side]
            variance *= (quantile(confidence, self.freedom) / normal_quantile(confidence)) ** 2
            size = ratio(rate * (1 - rate), variance)
            sizes.append(effective_size(size, rate, self.sizes[side], rows[side]))
        return np.array(sizes)


def effective_size(implied: Array, rate: Array, subjects: Array, rows: Array) -> Array:
    """What a variance implies, between the subjects and the rows, unless errors are few."""
    is_telling = np.minimum(rate, 1 - rate) * subjects >= FEW_ERRORS
    return np.where(is_telling, np.fmin(np.fmax(implied, subjects), rows), subjects)


class SubjectAreas(NamedTuple):
    variance: Array
    null_variance: Array


def subject_areas(keys: Array, classes: SubjectClasses, groups: Array) -> SubjectAreas:
    """`keys` is scores by rows, and `groups` has each row's."""
    scores, rows = keys.shape
    order = keys.argsort(axis=1) + rows * np.arange(scores)[:, None]
    order, sizes = order.ravel(), np.bincount(groups, minlength=classes.subjects.group_count)
    if len(sizes) > 1:
        order = order[stable_order(order // rows * len(sizes) + groups[order % rows])]
    positive, amounts = classes.positive[order % rows], classes.amounts.ravel()[order]
    auc, ordered = row_deviations(keys.ravel()[order], positive, amounts, np.tile(sizes, scores))
    deviations = np.empty(keys.shape)
    deviations.ravel()[order] = np.nan_to_num(ordered)
    # If the score is useless, the AUC's lead over a half is noise too, and each class has a part.
    lead = np.nan_to_num(auc - 0.5).reshape(scores, -1)[:, groups]
    share = np.nan_to_num(ratio(classes.totals[1], classes.totals.sum(axis=0)))[:, groups]
    leads = deviations + lead * np.where(classes.positive, share, 1 - share)
    return SubjectAreas(classes.variance(deviations), classes.null_variance(leads))
