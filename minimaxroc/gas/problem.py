"""A selection problem, and the places where its many searches can run."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol, TypeVar

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.design import Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.model import Model
from minimaxroc.gas.objectives import OBJECTIVES
from minimaxroc.gas.ranker import CandidateRanker
from minimaxroc.options.gas import DEFAULT_FEATURES, STABLE_RIDGE, SearchOptions
from minimaxroc.parallel import SERIAL, Workers

Task = TypeVar("Task")
Answer = TypeVar("Answer")

# A search of fewer cells than this has too few blocks to share among threads.
LEAST_SHARED_CELLS = 1 << 21


@dataclass(frozen=True)
class Problem:
    features: Features
    options: SearchOptions

    @property
    def most(self) -> int:
        asked = self.options.max_features
        return DEFAULT_FEATURES if asked == "auto" else int(asked)

    def model(self) -> Model:
        options = self.options
        if options.model == "logistic":
            usual = STABLE_RIDGE if options.stable else 1.0
            return Logistic(usual if options.ridge is None else options.ridge)
        if options.model == "svm":
            from minimaxroc.gas.kernels import Kernel
            from minimaxroc.gas.svm import Svm

            return Svm(
                Kernel(options.kernel or "linear", options.gamma, options.degree), options.cost
            )
        from minimaxroc.gas.sklearn_model import SklearnModel

        return SklearnModel(options.model, options.seed)

    def ranker(self, samples: Samples, random_key: RandomKey, workers: Workers) -> CandidateRanker:
        features = replace(self.features, trimmed=bool(self.options.stable))
        return CandidateRanker(
            features, samples, self.model(), OBJECTIVES[self.options.judged_by], random_key, workers
        )


class Pool(Protocol):
    """Runs tasks on one problem. `workers` are for the blocks of a search that runs here."""

    @property
    def problem(self) -> Problem: ...

    @property
    def workers(self) -> Workers: ...

    def map(
        self, work: "Callable[[Pool, Task], Answer]", tasks: Iterable[Task]
    ) -> Iterator[Answer]: ...


@dataclass(frozen=True)
class LocalPool:
    problem: Problem
    workers: Workers = SERIAL

    def map(self, work: Callable[[Pool, Any], Answer], tasks: Iterable[Any]) -> Iterator[Answer]:
        if (
            self.problem.features.values.size >= LEAST_SHARED_CELLS
            and not self.problem.options.stable
        ):
            return (work(self, task) for task in tasks)
        alone = LocalPool(self.problem)
        return self.workers.map(lambda task: work(alone, task), tasks)
