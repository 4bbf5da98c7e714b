"""Nested cross-validation of a whole selection, and its permutation test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.problem import Pool
from minimaxroc.gas.risk import fitted_risk
from minimaxroc.gas.selection import Fold, Tested, try_fold
from minimaxroc.results import Array
from minimaxroc.saved import Risk

# As sizes: the model of the kept features alone, and the panel that each fold returned.
KEPT_ALONE, RETURNED = 0, -1


@dataclass(frozen=True)
class ValidationPlan:
    folds: int
    repeats: int
    permutations: int

    @property
    def searches(self) -> int:
        return self.folds * self.repeats * (1 + self.permutations)


@dataclass(frozen=True)
class Validation:
    """`tested` has each fold of each repeat in turn."""

    tested: list[Tested]
    p_value: float | None
    repeats: int

    def rates(self, size: int) -> Array:
        """Folds by AUC, sensitivity and specificity."""
        return np.array([fold.rates[size] for fold in self.tested])

    def frequency(self, feature: int) -> float:
        return sum(feature in fold.features[RETURNED] for fold in self.tested) / len(self.tested)

    def gain(self, size: int) -> float:
        """The held-out AUC over that of the kept features alone."""
        return float(np.mean(self.rates(size)[:, 0] - self.rates(KEPT_ALONE)[:, 0]))

    def risk(self, labels: Array, size: int = RETURNED) -> Risk:
        scores = np.concatenate([fold.scores_by_size[size] for fold in self.tested])
        rows = np.concatenate([fold.rows for fold in self.tested])
        return fitted_risk(scores, labels[rows], self.repeats)


def validate(
    pool: Pool,
    samples: Samples,
    plan: ValidationPlan,
    random_key: RandomKey,
    advance: Callable[[float], None],
) -> Validation:
    tests_gain = pool.problem.features.kept > 0

    def folds(permutation: int) -> Iterator[Fold]:
        own = random_key.branch("validation", permutation)
        # Shuffled labels would lose what the kept features know, and so test them too.
        labelled = samples.permuted(own) if permutation and not tests_gain else samples
        donors = samples.donors(own) if permutation and tests_gain else None
        for repeat in range(plan.repeats):
            for number, (training, held) in enumerate(
                labelled.folds(plan.folds, own.branch(repeat))
            ):
                yield Fold(training, held, own.branch(repeat, number), donors=donors)

    def results() -> Iterator[Tested]:
        for tested in pool.map(
            try_fold, chain.from_iterable(map(folds, range(1 + plan.permutations)))
        ):
            advance(1)
            yield tested

    def statistic(run: list[Tested]) -> float:
        found = Validation(run, None, plan.repeats)
        return found.gain(RETURNED) if tests_gain else float(found.rates(RETURNED)[:, 0].mean())

    pending = results()
    runs = iter(lambda: list(islice(pending, plan.folds * plan.repeats)), [])
    tested = next(runs)
    as_good = sum(statistic(run) >= statistic(tested) - 1e-12 for run in runs)
    p_value = (1 + as_good) / (1 + plan.permutations) if plan.permutations else None
    return Validation(tested, p_value, plan.repeats)
