"""--stable: the features that most searches on subsamples choose.

With few samples a search fits their noise. Three things hold it back here: the votes, a strong
ridge that is stronger still on features with few votes, and trimming each feature's outliers.
"""

from dataclasses import dataclass, replace

import numpy as np

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.problem import Pool, Problem
from minimaxroc.gas.ranker import CandidateRanker
from minimaxroc.gas.search import Outcome, append, fill, search

SHORTLIST = 200
# Each search leaves out one of this many parts.
PARTS = 5
LEAST_SHARE = 0.05


@dataclass(frozen=True)
class _Ballot:
    samples: Samples
    shortlist: list[int]
    size: int
    random_key: RandomKey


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
    random_keys = (random_key.branch("vote", number) for number in range(problem.options.stable))
    votes, delays = np.zeros((2, len(problem.features)))
    for chosen in pool.map(_cast, (_Ballot(samples, shortlist, size, own) for own in random_keys)):
        votes[chosen] += 1
        delays[chosen] += np.arange(len(chosen))
    # Of equal votes, the feature that was chosen sooner, and then the better one alone.
    for feature in ranked[np.lexsort((delays[ranked], -votes[ranked]))][:size].tolist():
        ranker.discount(feature, max(votes[feature] / problem.options.stable, LEAST_SHARE))
        append(outcome, ranker.extended(outcome.path[-1], feature), "vote")
    return ranker, outcome


def _cast(pool: Pool, ballot: _Ballot) -> list[int]:
    problem = replace(pool.problem, features=pool.problem.features.select(ballot.shortlist))
    parts = ballot.samples.folds(PARTS, ballot.random_key)
    part = parts[ballot.random_key.generator().integers(len(parts))][0] if parts else ballot.samples
    ranker = problem.ranker(part, ballot.random_key, pool.workers)
    if _by_likelihood(problem):
        outcome = Outcome.at(ranker.root(), ballot.size, "")
    else:
        outcome = search(ranker, ballot.size, backtracks=0)
    fill(ranker, outcome, ballot.size)
    return [ballot.shortlist[node.features[-1]] for node in outcome.path[1:]]


def _by_likelihood(problem: Problem) -> bool:
    """On few samples the AUC is coarse, and soon 1; the likelihood still tells features apart."""
    return problem.options.model == "logistic" and problem.options.objective is None
