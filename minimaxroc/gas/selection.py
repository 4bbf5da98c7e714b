"""Choosing a panel from some samples, and trying it on others. Whatever is chosen from the data
is chosen in `select`, so a fold that calls it repeats all of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.cut import MINIMAX, CutRule
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.objectives import auc_of
from minimaxroc.gas.panel import Panel
from minimaxroc.gas.problem import LocalPool, Pool
from minimaxroc.gas.ranker import INNER_FOLDS, CandidateRanker
from minimaxroc.gas.search import Outcome, fill, search
from minimaxroc.gas.stable import voted
from minimaxroc.results import Array


class Selection(NamedTuple):
    ranker: CandidateRanker
    outcome: Outcome

    def panel(self, cut: CutRule = MINIMAX) -> Panel:
        return Panel.of(self.outcome.path[-1], self.ranker.design, cut)


@dataclass(frozen=True)
class Fold:
    """With a size, the fold selects that many features, whatever the options say. With `donors`,
    the features that are not kept are first shuffled by them."""

    training: Samples
    held_out: Array
    random_key: RandomKey
    size: int | None = None
    donors: Array | None = None


@dataclass(frozen=True)
class Tested:
    """`rates[k]` is the held-out AUC, sensitivity and specificity of the best panel of at most k
    features, and `features[k]` and `scores_by_size[k]` are that panel's. The last, like `calls`,
    is for the panel that the fold returned. Without a cut, the two rates are NaN."""

    rates: Array
    features: list[tuple[int, ...]]
    rows: Array
    scores_by_size: list[Array]
    calls: Array

    @property
    def scores(self) -> Array:
        return self.scores_by_size[-1]


def select(
    pool: Pool,
    samples: Samples,
    random_key: RandomKey,
    size: int | None = None,
    stepped: Callable[[], None] = lambda: None,
) -> Selection:
    problem, options = pool.problem, pool.problem.options
    if size is None:
        size = (
            _enough_features(pool, samples, random_key)
            if options.max_features == "auto"
            else problem.most
        )
    if options.stable:
        return Selection(*voted(pool, samples, random_key, size))
    ranker = problem.ranker(samples, random_key, pool.workers)
    outcome = search(ranker, size, options.max_backtracks, stepped)
    if options.fill:
        fill(ranker, outcome, size)
    return Selection(ranker, outcome)


def try_fold(pool: Pool, fold: Fold) -> Tested:
    if fold.donors is not None:
        shuffled = pool.problem.features.shuffled(fold.donors)
        pool = LocalPool(replace(pool.problem, features=shuffled), pool.workers)
    ranker, outcome = select(pool, fold.training, fold.random_key, fold.size)
    positive, rates, previous = fold.training.labels[fold.held_out], [], None
    features, scores_by_size = [], []
    for size in range(pool.problem.most + 1):
        node = outcome.best[min(size, len(outcome.best) - 1)]
        if node is not previous:
            panel, previous = Panel.of(node, ranker.design, pool.problem.cut), node
            scores = panel.scores(ranker.features.values[panel.columns][:, fold.held_out])
            calls = scores >= panel.threshold
            found = [auc_of(scores[None], positive)[0], np.nan, np.nan]
            if not np.isnan(panel.threshold):
                found[1:] = calls[positive].mean(), (~calls[~positive]).mean()
        rates.append(found)
        features.append(node.features)
        scores_by_size.append(scores)
    return Tested(np.array(rates), features, fold.held_out, scores_by_size, calls)


def _enough_features(pool: Pool, samples: Samples, random_key: RandomKey) -> int:
    """The fewest whose held-out AUC is within one standard error of the best."""
    random_key, most = random_key.branch("size"), pool.problem.most
    splits = enumerate(samples.folds(INNER_FOLDS, random_key))
    folds = [
        Fold(training, held, random_key.branch(number), most) for number, (training, held) in splits
    ]
    if not folds:
        return 1
    aucs = np.array([tested.rates[1:, 0] for tested in pool.map(try_fold, folds)])
    means = aucs.mean(axis=0)
    error = aucs[:, means.argmax()].std(ddof=1) / np.sqrt(len(folds))
    return 1 + int(np.argmax(means >= means.max() - error - 1e-12))
