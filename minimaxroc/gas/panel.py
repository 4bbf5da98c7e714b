"""A panel: the chosen columns, their scaling, the fitted model and its threshold."""

from dataclasses import dataclass

from minimaxroc.engine.criteria import CRITERIA, Best, midpoint
from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.engine.rules import following
from minimaxroc.gas.design import Design, Scaling
from minimaxroc.gas.model import Predictor
from minimaxroc.gas.ranker import Node
from minimaxroc.results import Array


@dataclass(frozen=True)
class Panel:
    """A row is called positive when its score is at least the threshold."""

    columns: list[int]
    scaling: Scaling
    predictor: Predictor
    threshold: float

    @classmethod
    def of(cls, node: Node, design: Design) -> "Panel":
        threshold = minimax_midpoint(node.scores, node.positive)
        return cls(node.columns, design.full_scaling(node.columns), node.predictors[0], threshold)

    def scores(self, values: Array) -> Array:
        """From this panel's columns by rows, as they stand in the input."""
        return self.predictor.scores(self.scaling.apply(values))


def minimax_midpoint(scores: Array, positive: Array) -> float:
    curve = curves_of_rows(-scores[None], positive)
    chosen = Best(CRITERIA["minimax"])(curve)
    return -float(midpoint(chosen.key, following(chosen).choose(curve).key)[0]) + 0.0
