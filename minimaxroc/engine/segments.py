"""The numbering of a run's curves: one segment for each score in each group, score by score."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from minimaxroc.results import Array


class Segments(NamedTuple):
    """How many scores and groups there are. With no --by, the whole table is the one group."""

    scores: int
    groups: int

    def at(self, score: Any, group: Any) -> Any:
        return score * self.groups + group

    def split(self, segments: Any) -> tuple[Any, Any]:
        """Each one's score and group."""
        return segments // self.groups, segments % self.groups

    def of_scores(self, scores: Array) -> Array:
        return np.asarray(self.at(scores[:, None], np.arange(self.groups)).ravel())

    def by_score(self, per_segment: Array) -> Array:
        """A row for each score, and a column for each group."""
        return per_segment.reshape(self.scores, self.groups)

    def from_scores(self, per_score: Array) -> Array:
        return per_score.repeat(self.groups)

    def from_groups(self, per_group: ArrayLike) -> Array:
        return np.tile(per_group, self.scores)

    def code(self, score: Any, group_code: Any) -> Any:
        """A lasting name for a segment, while groups are still being met."""
        return group_code * self.scores + score

    def code_order(self, group_order: Array) -> Array:
        return np.asarray(self.code(np.arange(self.scores)[:, None], group_order).ravel())
