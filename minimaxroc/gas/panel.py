"""A panel: the chosen columns, their scaling, the fitted model and its threshold."""

from dataclasses import dataclass

from minimaxroc.gas.cut import MINIMAX, CutRule
from minimaxroc.gas.design import Design, Scaling
from minimaxroc.gas.model import Predictor
from minimaxroc.gas.ranker import Node
from minimaxroc.results import Array


@dataclass(frozen=True)
class Panel:
    """A row is called positive when its score is at least the threshold.

    That is NaN if no cut met the rule.
    """

    columns: list[int]
    scaling: Scaling
    predictor: Predictor
    threshold: float

    @classmethod
    def of(cls, node: Node, design: Design, cut: CutRule = MINIMAX) -> Panel:
        threshold = cut.threshold(node.scores, node.positive)
        return cls(node.columns, design.full_scaling(node.columns), node.predictors[0], threshold)

    def scores(self, values: Array) -> Array:
        """From this panel's columns by rows, as they stand in the input."""
        return self.predictor.scores(self.scaling.apply(values))
