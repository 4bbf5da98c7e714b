"""Nested cross-validation of a whole selection, and its permutation test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.problem import Pool
from minimaxroc.gas.selection import Fold, Tested, try_fold
from minimaxroc.results import Array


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

    def rates(self, size: int) -> Array:
        """Folds by AUC, sensitivity and specificity. A size of -1 is each fold's own panel."""
        return np.array([fold.rates[size] for fold in self.tested])

    def frequency(self, feature: int) -> float:
        return sum(feature in fold.features for fold in self.tested) / len(self.tested)


def validate(
    pool: Pool,
    samples: Samples,
    plan: ValidationPlan,
    random_key: RandomKey,
    advance: Callable[[float], None],
) -> Validation:
    def folds(permutation: int) -> Iterator[Fold]:
        own = random_key.branch("validation", permutation)
        labelled = samples.permuted(own) if permutation else samples
        for repeat in range(plan.repeats):
            for number, (training, held) in enumerate(
                labelled.folds(plan.folds, own.branch(repeat))
            ):
                yield Fold(training, held, own.branch(repeat, number))

    def results() -> Iterator[Tested]:
        for tested in pool.map(
            try_fold, chain.from_iterable(map(folds, range(1 + plan.permutations)))
        ):
            advance(1)
            yield tested

    def mean_auc(run: list[Tested]) -> float:
        return float(np.mean([fold.rates[-1, 0] for fold in run]))

    pending = results()
    runs = iter(lambda: list(islice(pending, plan.folds * plan.repeats)), [])
    tested = next(runs)
    as_good = sum(mean_auc(run) >= mean_auc(tested) - 1e-12 for run in runs)
    return Validation(
        tested, (1 + as_good) / (1 + plan.permutations) if plan.permutations else None
    )
