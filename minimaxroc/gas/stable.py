"""--stable: the features that most searches on subsamples choose.

With few samples a search fits their noise. Three things hold it back here: the votes, a strong
ridge that is stronger still on features with few votes, and trimming each feature's outliers.
"""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from minimaxroc.engine.arrays import blocks_of
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.lockstep import forward
from minimaxroc.gas.model import signs_of
from minimaxroc.gas.problem import Pool, Problem
from minimaxroc.gas.ranker import CandidateRanker
from minimaxroc.gas.search import Outcome, append, fill, search
from minimaxroc.options.gas import DEFAULT_RIDGE

SHORTLIST = 200
# Each search leaves out one of this many parts.
PARTS = 5
LEAST_SHARE = 0.05
BATCH_CELLS = 1 << 19


@dataclass(frozen=True)
class _Ballots:
    """A search for each random key."""

    samples: Samples
    shortlist: list[int]
    size: int
    random_keys: list[RandomKey]


def voted(
    pool: Pool, samples: Samples, random_key: RandomKey, size: int
) -> tuple[CandidateRanker, Outcome]:
    problem = pool.problem
    ranker = problem.ranker(samples, random_key, pool.workers)
    outcome = Outcome.at(ranker.root(), size, "voted")
    candidates = ranker.unused(outcome.path[0])
    merits, losses = ranker.exact(outcome.path[0], candidates, merits=not _by_likelihood(problem))
    # Rounded, so that copies of a column keep their order.
    ranked = candidates[np.lexsort((losses.round(9), -merits))][: max(SHORTLIST, 2 * size)]
    shortlist = [*range(problem.features.kept), *np.sort(ranked).tolist()]
    random_keys = [random_key.branch("vote", number) for number in range(problem.options.stable)]
    cells = len(shortlist) * len(samples.rows) if _by_likelihood(problem) else BATCH_CELLS
    batches = (
        _Ballots(samples, shortlist, size, random_keys[part])
        for part in blocks_of(len(random_keys), max(cells, 1), BATCH_CELLS)
    )
    votes, delays = np.zeros((2, len(problem.features)))
    for chosen in chain.from_iterable(pool.map(_cast, batches)):
        votes[chosen] += 1
        delays[chosen] += np.arange(len(chosen))
    # Of equal votes, the feature that was chosen sooner, and then the better one alone.
    for feature in ranked[np.lexsort((delays[ranked], -votes[ranked]))][:size].tolist():
        ranker.discount(feature, max(votes[feature] / problem.options.stable, LEAST_SHARE))
        append(outcome, ranker.extended(outcome.path[-1], feature), "vote")
    return ranker, outcome


def _cast(pool: Pool, ballots: _Ballots) -> list[list[int]]:
    problem = replace(pool.problem, features=pool.problem.features.select(ballots.shortlist))
    rankers = [
        problem.ranker(_subsample(ballots.samples, own), own, pool.workers)
        for own in ballots.random_keys
    ]
    has_categories = len(problem.features.values) != len(problem.features)
    # A weak ridge leaves most gains unbounded, and one model's candidates are quicker to fit.
    is_bounded = problem.options.penalty >= DEFAULT_RIDGE
    if _by_likelihood(problem) and len(rankers) > 1 and is_bounded and not has_categories:
        found = _in_lockstep(problem, rankers, ballots.size)
    else:
        found = [_alone(problem, ranker, ballots.size) for ranker in rankers]
    return [[ballots.shortlist[feature] for feature in own] for own in found]


def _subsample(samples: Samples, random_key: RandomKey) -> Samples:
    parts = samples.folds(PARTS, random_key)
    return parts[random_key.generator().integers(len(parts))][0] if parts else samples


def _alone(problem: Problem, ranker: CandidateRanker, size: int) -> list[int]:
    if _by_likelihood(problem):
        outcome = Outcome.at(ranker.root(), size, "")
    else:
        outcome = search(ranker, size, backtracks=0)
    fill(ranker, outcome, size)
    return [node.features[-1] for node in outcome.path[1:]]


def _in_lockstep(problem: Problem, rankers: list[CandidateRanker], size: int) -> list[list[int]]:
    """As `_alone` finds by likelihood, where each feature is one column."""
    designs, kept = [ranker.design for ranker in rankers], problem.features.kept
    every = np.arange(len(problem.features))
    columns = np.zeros((len(designs), 1 + len(every), max(len(d.rows) for d in designs)))
    for own, design in zip(columns, designs):
        own[0, : len(design.rows)] = signs = signs_of(design.positive)
        np.multiply(design.scaled(every), signs, out=own[1:, : len(signs)])
    base, candidates = np.split(columns, [1 + kept], axis=1)
    found = forward(base, candidates, problem.options.penalty, size)
    return [[kept + candidate for candidate in own] for own in found]


def _by_likelihood(problem: Problem) -> bool:
    """On few samples the AUC is coarse, and soon 1; the likelihood still tells features apart."""
    return problem.options.model == "logistic" and problem.options.objective is None
