"""--stable: the features that most searches on subsamples choose.

With few samples a search fits their noise. Three things hold it back here: the votes, a strong
ridge that is stronger still on features with few votes, and trimming each feature's outliers.
"""

from dataclasses import dataclass, replace

import numpy as np

from minimaxroc.engine.resampling import Stream
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.judge import Judge
from minimaxroc.gas.problem import Pool, Problem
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
    stream: Stream


def voted(pool: Pool, samples: Samples, stream: Stream, size: int) -> tuple[Judge, Outcome]:
    problem = pool.problem
    judge = problem.judge(samples, stream, pool.workers)
    outcome = Outcome.at(judge.root(), size, "voted")
    candidates = judge.unused(outcome.path[0])
    merits, losses = judge.exact(outcome.path[0], candidates, merits=not _by_likelihood(problem))
    # Rounded, so that copies of a column keep their order.
    ranked = candidates[np.lexsort((losses.round(9), -merits))][: max(SHORTLIST, 2 * size)]
    shortlist = [*range(problem.features.kept), *np.sort(ranked).tolist()]
    streams = (stream.branch("vote", number) for number in range(problem.options.stable))
    votes, delays = np.zeros((2, len(problem.features)))
    for chosen in pool.map(_cast, (_Ballot(samples, shortlist, size, own) for own in streams)):
        votes[chosen] += 1
        delays[chosen] += np.arange(len(chosen))
    # Of equal votes, the feature that was chosen sooner, and then the better one alone.
    for feature in ranked[np.lexsort((delays[ranked], -votes[ranked]))][:size].tolist():
        judge.discount(feature, max(votes[feature] / problem.options.stable, LEAST_SHARE))
        append(judge, outcome, feature, "vote")
    return judge, outcome


def _cast(pool: Pool, ballot: _Ballot) -> list[int]:
    problem = replace(pool.problem, features=pool.problem.features.select(ballot.shortlist))
    parts = ballot.samples.folds(PARTS, ballot.stream)
    part = parts[ballot.stream.generator().integers(len(parts))][0] if parts else ballot.samples
    judge = problem.judge(part, ballot.stream, pool.workers)
    if _by_likelihood(problem):
        outcome = Outcome.at(judge.root(), ballot.size, "")
    else:
        outcome = search(judge, ballot.size, backtracks=0)
    fill(judge, outcome, ballot.size)
    return [ballot.shortlist[node.features[-1]] for node in outcome.path[1:]]


def _by_likelihood(problem: Problem) -> bool:
    """On few samples the AUC is coarse, and soon 1; the likelihood still tells features apart."""
    return problem.options.model == "logistic" and problem.options.objective is None
