"""A tally: each class's sorted scores, for one curve or for many segments at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from minimaxroc.engine.arrays import joined_ranges
from minimaxroc.results import Array

LONG_TIE = 1024


class Column(Protocol):
    """An array in memory or on disk, read by index or by slice."""

    def __len__(self) -> int: ...
    def __getitem__(self, where: Any, /) -> Any: ...


class Entries(NamedTuple):
    """Scores from consecutive ranges. With no counts, each occurs once."""

    scores: Array
    counts: Array | None
    sizes: Array

    def filled_counts(self) -> Array:
        return np.ones(len(self.scores), np.int64) if self.counts is None else self.counts


@dataclass(frozen=True)
class ClassTally:
    """Segment i is scores[starts[i]:ends[i]], ascending. Equal scores may or may not be merged.

    `scored` and `unscored` are totals of counts or weights. The `unscored_rows` of a weighted
    segment follow its end, so that their weights can still be read.
    """

    scores: Column
    counts: Column | None
    starts: Array
    ends: Array
    scored: Array
    unscored: Array
    unscored_rows: Array

    def select(self, segments: Array) -> ClassTally:
        per_segment = ("starts", "ends", "scored", "unscored", "unscored_rows")
        return replace(self, **{name: getattr(self, name)[segments] for name in per_segment})

    def emptied(self, segments: Array) -> ClassTally:
        """With no rows in the marked segments."""
        totals = {
            name: getattr(self, name) * ~segments
            for name in ("scored", "unscored", "unscored_rows")
        }
        return replace(self, ends=np.where(segments, self.starts, self.ends), **totals)

    def extremes(self) -> tuple[Array, Array]:
        """Each segment's least and greatest score, or NaN."""
        filled = self.ends > self.starts
        found = np.full((2, len(filled)), np.nan)
        for row, places in enumerate([self.starts[filled], self.ends[filled] - 1]):
            in_memory = isinstance(self.scores, np.ndarray)
            found[row, filled] = (
                self.scores[places] if in_memory else [self.scores[p] for p in places.tolist()]
            )
        return found[0], found[1]

    def position(self, segment: int, score: float, after_equals: bool) -> int:
        search = bisect_right if after_equals else bisect_left
        return search(self.scores, score, int(self.starts[segment]), int(self.ends[segment]))

    def read(
        self, starts: Array, ends: Array, backwards: Array | bool = False, *, fold: bool = False
    ) -> Entries:
        """With `fold`, a range that is one long tie comes back as one score and its count."""
        first, last = int(starts[0]), int(ends[-1])
        index: Array | slice
        if len(starts) > 1 and (np.any(backwards) or (starts[1:] != ends[:-1]).any()):
            index = joined_ranges(starts - first, ends - first, backwards)
        elif fold and len(starts) == 1 and self.counts is None and self._is_long_tie(first, last):
            return Entries(self.scores[first : first + 1], ends - starts, np.ones(1, np.int64))
        else:
            index = slice(None, None, -1 if np.any(backwards) else 1)
        counts = None if self.counts is None else self.counts[first:last][index]
        return Entries(self.scores[first:last][index], counts, ends - starts)

    def _is_long_tie(self, first: int, last: int) -> bool:
        return last - first > LONG_TIE and bool(self.scores[first] == self.scores[last - 1])


@dataclass(frozen=True)
class Tally:
    positives: ClassTally
    negatives: ClassTally
    weighted: bool = False

    def __len__(self) -> int:
        return len(self.positives.starts)

    @property
    def sides(self) -> tuple[ClassTally, ClassTally]:
        return self.positives, self.negatives

    def select(self, segments: Array) -> Tally:
        return Tally(
            self.positives.select(segments), self.negatives.select(segments), self.weighted
        )


def split_points(pivots: Array) -> Iterator[tuple[Any, bool]]:
    """(pivot, after its equals) in order. A pivot met twice is a long tie, and is fenced off."""
    for pivot, times in zip(*np.unique(pivots, return_counts=True)):
        yield pivot, False
        if times > 1:
            yield pivot, True
