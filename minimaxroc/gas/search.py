"""Greedy AUC Stepwise: forward selection that undoes its steps at a dead end."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from minimaxroc.gas.ranker import CandidateRanker, Node


class Move(NamedTuple):
    """After an `undo`, the node is the model gone back to."""

    action: str
    feature: int
    node: Node


@dataclass
class Outcome:
    """`path` leads from the root to the result. `best[k]` is the best met of at most k features."""

    path: list[Node]
    best: list[Node]
    stop: str
    moves: list[Move] = field(default_factory=list)

    @classmethod
    def at(cls, root: Node, most: int, stop: str) -> Outcome:
        return cls([root], [root] * (most + 1), stop)


def search(
    ranker: CandidateRanker, most: int, backtracks: int, stepped: Callable[[], None] = lambda: None
) -> Outcome:
    path, near = [ranker.root()], ranker.objective.near
    outcome = Outcome.at(path[0], most, "")
    rankings, entered = [ranker.improvements(path[0])], set()
    while not outcome.stop:
        node = path[-1]
        fresh = (f for f in rankings[-1] if frozenset((*node.features, f)) not in entered)
        if len(path) > most:
            outcome.stop = "complete"
        elif ranker.is_perfect(node):
            outcome.stop = "perfect"
        elif (feature := next(fresh, None)) is not None:
            node, size = ranker.extended(node, feature), len(path)
            entered.add(frozenset(node.features))
            path.append(node)
            rankings.append(ranker.improvements(node))
            outcome.moves.append(Move("add", feature, node))
            for limit in range(size, most + 1):
                held = outcome.best[limit]
                is_smaller = len(node.features) < len(held.features)
                if node.merit > held.merit + near or (
                    is_smaller and node.merit >= held.merit - near
                ):
                    outcome.best[limit] = node
            if outcome.best[most] is node:
                outcome.path = list(path)
            stepped()
        elif len(path) == 1:
            outcome.stop = "exhausted"
        elif backtracks == 0:
            outcome.stop = "budget"
        else:
            backtracks -= 1
            del path[-1], rankings[-1]
            outcome.moves.append(Move("undo", node.features[-1], path[-1]))
    return outcome


def fill(ranker: CandidateRanker, outcome: Outcome, most: int) -> None:
    """Goes on to `most` features by the model's own loss."""
    while len(outcome.path) <= most and len(ranker.unused(outcome.path[-1])):
        append(outcome, ranker.closest_fit(outcome.path[-1]), "fill")


def append(outcome: Outcome, node: Node, action: str) -> None:
    """Adds a feature to the result, whether or not it improves the objective."""
    size = len(outcome.path)
    outcome.path.append(node)
    outcome.best[size:] = [node] * len(outcome.best[size:])
    outcome.moves.append(Move(action, node.features[-1], node))
