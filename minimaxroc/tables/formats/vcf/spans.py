"""Stretches of a block's bytes, cut further without copying any."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from minimaxroc.engine.arrays import joined_ranges, starts_of
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import slices


class Text:
    """A block's bytes, and where each character is in them, found when first asked."""

    def __init__(self, data: Array) -> None:
        self.data, self._places = data, dict[str, Array]()

    def places(self, character: str) -> Array:
        """With the end of the data last, so that there is always a next one."""
        if character not in self._places:
            found = np.flatnonzero(self.data == ord(character))
            self._places[character] = np.append(found, len(self.data))
        return self._places[character]


@dataclass(frozen=True)
class Spans:
    """Span i is text.data[starts[i]:ends[i]]."""

    text: Text
    starts: Array
    ends: Array

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sizes(self) -> Array:
        return np.asarray(self.ends - self.starts)

    def take(self, index: Array) -> Spans:
        return Spans(self.text, self.starts.take(index), self.ends.take(index))

    def blanked(self, where: Array) -> Spans:
        return Spans(self.text, self.starts, np.where(where, self.starts, self.ends))

    def cells(self) -> pa.Array:
        data, starts, ends = self.text.data, self.starts, self.ends
        if (starts[1:] >= ends[:-1]).all():
            return slices(data, starts, ends)
        offsets = np.append(0, np.cumsum(self.sizes))
        return slices(data[joined_ranges(starts, ends)], offsets[:-1], offsets[1:])

    def count(self, separator: str) -> Array:
        places = self.text.places(separator)
        return np.asarray(places.searchsorted(self.ends) - places.searchsorted(self.starts) + 1)

    def part(self, separator: str, number: Array | int) -> Spans:
        """Empty where there are too few parts."""
        places = self.text.places(separator)
        after = places.searchsorted(self.starts) + number
        starts = np.where(number > 0, places.take(after - 1, mode="clip") + 1, self.starts)
        ends = np.minimum(places.take(after, mode="clip"), self.ends)
        return Spans(self.text, np.minimum(starts, self.ends), ends)

    def split(self, separator: str) -> tuple[Spans, Array]:
        """All the parts, and how many each span has."""
        places = self.text.places(separator)
        first, last = places.searchsorted(self.starts), places.searchsorted(self.ends)
        counts = last - first + 1
        if (counts == 1).all():
            return self, counts
        after, firsts = joined_ranges(first, last + 1), starts_of(counts)
        starts, ends = places.take(after - 1, mode="clip") + 1, places.take(after)
        starts[firsts], ends[firsts + counts - 1] = self.starts, self.ends
        return Spans(self.text, starts, ends), counts

    def starting_with(self, prefix: bytes) -> Array:
        """The indices of those that do."""
        data = self.text.data
        found = np.flatnonzero(data.take(self.starts, mode="clip") == prefix[0])
        starts = self.starts.take(found)
        is_match = self.ends.take(found) - starts >= len(prefix)
        for offset, code in enumerate(prefix[1:], 1):
            is_match &= data.take(starts + offset, mode="clip") == code
        return found[is_match]

    def equal(self, text: bytes) -> Array:
        found = np.zeros(len(self), bool)
        if len(fitting := np.flatnonzero(self.sizes == len(text))):
            found[fitting[self.take(fitting).starting_with(text)]] = True
        return found
