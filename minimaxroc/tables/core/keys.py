"""Text keys: IDs to join on, groups, queries and patients."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import Coded, buffers, decoded, encode, trimmed
from minimaxroc.tables.core.key_index import KeyIndex

JOINER = "\x1f"
MAX_GROUPS = 1_000_000
MOST_GROUPS_PROOFREAD = 1000


def composite(parts: Sequence[pa.Array]) -> pa.Array:
    texts = [trimmed(part) for part in parts]
    return texts[0] if len(texts) == 1 else pc.binary_join_element_wise(*texts, JOINER.encode())


def coded_key(parts: Sequence[pa.Array]) -> Coded:
    return encode(parts[0] if len(parts) == 1 else composite(parts))


class Groups(KeyIndex):
    def __init__(self, columns: Sequence[str]) -> None:
        super().__init__()
        self.columns = list(columns)
        self._order = np.zeros(0, np.int64)

    def add(self, keys: pa.Array) -> Array:
        if buffers(keys)[1].max(initial=0) > 127:
            keys = pa.array(
                [unicodedata.normalize("NFC", key) for key in decoded(keys)], pa.binary()
            )
        codes = super().add(keys)
        if len(self) > MAX_GROUPS:
            raise DataError(
                f"{', '.join(self.columns)} has more than the limit of {MAX_GROUPS:,} groups."
            )
        return codes

    def order(self) -> Array:
        """The codes, sorted by name: numbers by value, then text, then the empty name."""
        if len(self._order) < len(self):
            table = {}
            for index, values in enumerate(self._parts()):
                table[f"n{index}"] = pa.array([_as_number(value) for value in values], pa.float64())
                table[f"t{index}"] = pa.array([value or None for value in values], pa.string())
            by_all = [(name, "ascending") for name in table]
            self._order = pc.sort_indices(pa.table(table), by_all).to_numpy().astype(np.int64)
        return self._order

    def segment_order(self) -> Array:
        """As `order`; but with no groups, the whole table is the one segment."""
        return self.order() if len(self) else np.zeros(1, np.int64)

    def names(self) -> list[list[str]]:
        """For each column, the sorted groups' values."""
        order = self.order().tolist()
        return [[values[code] for code in order] for values in self._parts()]

    def values_from(self, code: int) -> list[tuple[str, ...]]:
        """Of each group from this code on."""
        return [
            tuple(key.split(JOINER, len(self.columns) - 1)) for key in decoded(self.keys[code:])
        ]

    def spelled_alike(self) -> list[str]:
        """Among a few groups, those that may be slips of the hand, like north and North."""
        keys = decoded(self.keys) if len(self) <= MOST_GROUPS_PROOFREAD else []
        bare = {key: unicodedata.normalize("NFKC", key).casefold().strip(".,;\0 ") for key in keys}
        spellings = Counter(bare.values())
        return sorted(key.replace(JOINER, " ") for key in keys if spellings[bare[key]] > 1)

    def _parts(self) -> list[list[str]]:
        keys = decoded(self.keys)
        if "\N{REPLACEMENT CHARACTER}" in "".join(keys):
            raise DataError(f"{', '.join(self.columns)} is not UTF-8. Name the file's --encoding.")
        if len(self.columns) == 1 or not keys:
            return [keys] * len(self.columns)
        return [
            list(part) for part in zip(*(key.split(JOINER, len(self.columns) - 1) for key in keys))
        ]


def _as_number(text: str) -> float | None:
    if not text or text[0] not in "0123456789-+." or "_" in text:
        return None
    try:
        number = float(text)
    except ValueError:
        return None
    return None if math.isnan(number) else number
