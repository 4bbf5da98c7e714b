"""A selection problem, and the places where its many searches can run."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Protocol

from threadpoolctl import threadpool_limits

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.cut import MINIMAX, CutRule
from minimaxroc.gas.design import Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.models import kind_of
from minimaxroc.gas.objectives import OBJECTIVES
from minimaxroc.gas.ranker import CandidateRanker
from minimaxroc.options.gas import DEFAULT_FEATURES, DEFAULT_RIDGE, SearchOptions
from minimaxroc.parallel import SERIAL, Workers

# A search of fewer cells than this has too few blocks to share among threads.
LEAST_SHARED_CELLS = 1 << 21


@contextmanager
def fitting() -> Iterator[None]:
    """Around a whole search: our own threads share the cores, and an SVM may stop unconverged."""
    with threadpool_limits(1, "blas"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solver terminated early")
        yield


@dataclass(frozen=True)
class Problem:
    features: Features
    options: SearchOptions
    cut: CutRule = MINIMAX

    @property
    def most(self) -> int:
        asked = self.options.max_features
        return DEFAULT_FEATURES if asked == "auto" else int(asked)

    def ranker(self, samples: Samples, random_key: RandomKey, workers: Workers) -> CandidateRanker:
        features = replace(self.features, trimmed=bool(self.options.stable))
        ranker = CandidateRanker(
            features,
            samples,
            kind_of(self.options).build(self.options),
            OBJECTIVES[self.options.judged_by],
            random_key,
            workers,
        )
        options = self.options
        if options.stable and options.model == "logistic" and options.penalty > DEFAULT_RIDGE:
            # The strong ridge is against selection's luck, and kept features are not selected.
            for feature in range(features.kept):
                ranker.discount(feature, options.penalty / DEFAULT_RIDGE)
        return ranker


class Pool(Protocol):
    """Runs tasks on one problem. `workers` are for the blocks of a search that runs here."""

    @property
    def problem(self) -> Problem: ...

    @property
    def workers(self) -> Workers: ...

    def map[Task, Answer](
        self, work: Callable[[Pool, Task], Answer], tasks: Iterable[Task]
    ) -> Iterator[Answer]: ...


@dataclass(frozen=True)
class LocalPool:
    problem: Problem
    workers: Workers = SERIAL

    def map[Answer](
        self, work: Callable[[Pool, Any], Answer], tasks: Iterable[Any]
    ) -> Iterator[Answer]:
        if (
            self.problem.features.values.size >= LEAST_SHARED_CELLS
            and not self.problem.options.stable
        ):
            return (work(self, task) for task in tasks)
        alone = LocalPool(self.problem)
        return self.workers.map(lambda task: work(alone, task), tasks)
