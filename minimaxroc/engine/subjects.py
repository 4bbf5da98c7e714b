"""Rows that are not independent: variances from the sums over each subject's rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts, sorted_matrix, take_rows
from minimaxroc.engine.delong import row_deviations
from minimaxroc.engine.inference import FEW_ERRORS, normal_quantile, quantile
from minimaxroc.results import Array

# The subject of a row that stands for several, each with no score and each a subject of its own.
UNLISTED = -1


@dataclass(frozen=True)
class Subjects:
    """Subjects in order of group. A subject of two groups is one in each.

    `owners` has each row's subject, and `groups` and `unlisted` an entry for each subject.
    """

    owners: Array
    groups: Array
    unlisted: Array
    group_count: int

    @classmethod
    def of(cls, codes: Array, groups: Array, group_count: int) -> Subjects:
        unlisted, width = np.flatnonzero(codes == UNLISTED), int(codes.max(initial=0)) + 1
        keys = codes
        if len(unlisted):
            keys = codes + len(unlisted)
            keys[unlisted], width = np.arange(len(unlisted)), width + len(unlisted)
        if group_count > 1:
            distinct, owners = np.unique(groups * width + keys, return_inverse=True)
        else:
            is_met = np.bincount(keys) > 0
            distinct = np.flatnonzero(is_met)
            owners = keys if is_met.all() else (np.cumsum(is_met) - 1).take(keys)
        return cls(owners, distinct // width, distinct % width < len(unlisted), group_count)

    def __len__(self) -> int:
        return len(self.groups)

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
    def is_one_each(self) -> bool:
        return bool((self.amounts == 1).all())

    @cached_property
    def held(self) -> Array:
        if self.is_one_each:
            rows = np.bincount(self.bins, minlength=2 * len(self.subjects)).reshape(2, -1)
            each_score = np.broadcast_to(rows, (*self.amounts.shape[:-1], *rows.shape))
            return np.moveaxis(each_score, -2, 0).astype(self.amounts.dtype)
        return np.asarray(self.by_class(self.amounts), self.amounts.dtype)

    @cached_property
    def bins(self) -> Array:
        """A number for each row's class and subject."""
        bins: Array = ~self.positive * len(self.subjects)
        bins += self.subjects.owners
        return bins

    def by_class(self, per_row: Array, bins: Array | None = None) -> Array:
        """Each subject's sum over its positives, and over its negatives. `bins` are for rows that
        are in another order."""
        bins, size = self.bins if bins is None else bins, 2 * len(self.subjects)
        if (scores := per_row.size // per_row.shape[-1]) > 1:
            bins = bins + size * np.arange(scores)[:, None]
        sums = np.bincount(bins.ravel(), per_row.ravel(), scores * size)
        return np.asarray(np.moveaxis(sums.reshape(*per_row.shape[:-1], 2, -1), -2, 0))

    @cached_property
    def copies(self) -> Array:
        """How many subjects each one stands for."""
        amounts = self.held[0] + self.held[1]
        return np.asarray(np.where(self.subjects.unlisted, amounts, amounts > 0))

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
        """Obuchowski's, of an AUC or a difference, from the rows' placements less their mean, as
        summed `by_class`."""
        a, b = deviations
        (positives, negatives), factors = self.totals, self._unbiasing
        variance = factors[0] * ratio(self.squares(a, a), positives**2)
        variance += factors[1] * ratio(self.squares(b, b), negatives**2)
        variance += 2 * factors[2] * ratio(self.squares(a, b), positives * negatives)
        return np.asarray(np.maximum(variance, 0))

    def null_variance(self, deviations: Array, auc: Array) -> Array:
        """Of the AUC if the score is useless."""
        positives, negatives = self.totals[..., self.subjects.groups]
        # Its lead over a half is then noise too, and each class has a part in it.
        lead = np.nan_to_num(auc - 0.5)[..., self.subjects.groups]
        share = np.nan_to_num(ratio(negatives, positives + negatives))
        a, b = deviations + lead * np.array([share, 1 - share]) * self.held
        own = np.nan_to_num(ratio(a, positives) + ratio(b, negatives))
        return self.squares(own, own)

    def rate_sizes(self, called: Array, rows: Array, confidence: float) -> Array:
        """Each class's effective size for the share that is called (Korn and Graubard's)."""
        sizes = []
        for side, own in enumerate(self.by_class(called * self.amounts)):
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
    count = classes.subjects.group_count
    order, ordered = sorted_matrix(keys, groups if count > 1 else None)
    bins = classes.bins.take(order)
    amounts = None if classes.is_one_each else take_rows(classes.amounts, order).ravel()
    del order
    sizes = np.tile(np.bincount(groups, minlength=count) if count > 1 else len(groups), len(keys))
    positive = bins.ravel() < len(classes.subjects)
    auc, deviations = row_deviations(ordered.ravel(), positive, amounts, sizes)
    if amounts is not None:
        deviations *= amounts
    sums = np.nan_to_num(classes.by_class(deviations.reshape(keys.shape), bins))
    return SubjectAreas(classes.variance(sums), classes.null_variance(sums, auc.reshape(-1, count)))
