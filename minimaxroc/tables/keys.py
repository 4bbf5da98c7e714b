"""Text keys as integer codes: IDs to join on, groups, queries and patients.

Arrow builds its hash table again for every lookup, which for a streamed join would cost the whole
truth table on each chunk. A sorted array of fingerprints is built once.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import joined_ranges, run_starts, starts_of
from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.cells import Coded, buffers, decoded, encode, trimmed

JOINER = "\x1f"
MAX_GROUPS = 1_000_000
MOST_GROUPS_PROOFREAD = 1000
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def composite(parts: Sequence[pa.Array]) -> pa.Array:
    texts = [trimmed(part) for part in parts]
    return texts[0] if len(texts) == 1 else pc.binary_join_element_wise(*texts, JOINER.encode())


def coded_key(parts: Sequence[pa.Array]) -> Coded:
    return encode(parts[0] if len(parts) == 1 else composite(parts))


def _mixed(words: Array) -> Array:
    for shift in (32, 29):
        words *= _MIXER
        words ^= words >> np.uint64(shift)
    return words


def _fingerprints(keys: pa.Array, salt: int) -> Array:
    offsets, data = buffers(keys)
    lengths = np.diff(offsets).astype(np.int64)
    words = lengths // 8 + 1
    padded = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(8, np.uint8)])
    unaligned: Array = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    depth = joined_ranges(np.zeros_like(words), words)
    values = unaligned[np.repeat(offsets[:-1] - offsets[0], words) + 8 * depth]
    firsts = starts_of(words)
    # The last word ends in a set bit, where the next key's bytes would be.
    closing = np.uint64(1) << (8 * (lengths % 8)).astype(np.uint64)
    values[firsts + words - 1] = values[firsts + words - 1] & (closing - np.uint64(1)) | closing
    values ^= _mixed((depth + (salt << 32) + 1).astype(np.uint64))
    return np.asarray(np.add.reduceat(_mixed(values), firsts))


class KeyIndex:
    """Gives each distinct key a lasting code, from 0 up."""

    def __init__(self) -> None:
        self.keys = pa.array([], pa.large_binary())
        self._salt, self._prints, self._codes = 0, np.empty(0, np.uint64), np.empty(0, np.int64)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: pa.Array) -> Array:
        """-1 for a key that is not known."""
        if not len(self):
            return np.full(len(keys), -1)
        prints = _fingerprints(keys, self._salt)
        order = prints.argsort()
        codes = np.empty(len(keys), np.int64)
        codes[order] = self._codes.take(self._prints.searchsorted(prints[order]), mode="clip")
        return np.where(self._are(codes, keys), codes, -1)

    def add(self, keys: pa.Array) -> Array:
        codes = self.find(keys)
        new = np.flatnonzero(codes < 0)
        if len(new):
            codes[new] = self._append(keys if len(new) == len(keys) else keys.take(new))
        return codes

    def _append(self, keys: pa.Array) -> Array:
        prints = _fingerprints(keys, self._salt)
        order = prints.argsort()
        firsts = run_starts(prints[order])
        distinct = np.minimum.reduceat(order, firsts)
        in_order = np.sort(distinct)
        # Codes follow the order in which the keys were met.
        code_at = np.empty(len(keys), np.int64)
        code_at[in_order] = len(self) + np.arange(len(distinct))
        codes = np.empty(len(keys), np.int64)
        codes[order] = np.repeat(code_at[distinct], np.diff(firsts, append=len(keys)))
        before, places = self.keys, self._prints.searchsorted(prints[distinct])
        self.keys = pa.concat_arrays([before, keys.take(in_order).cast(pa.large_binary())])
        self._prints = np.insert(self._prints, places, prints[distinct])
        self._codes = np.insert(self._codes, places, code_at[distinct])
        if self._are(codes, keys).all() and (self._prints[1:] != self._prints[:-1]).all():
            return codes
        self._rehash(before)
        return self._append(keys)

    def _are(self, codes: Array, keys: pa.Array) -> Array:
        return np.asarray(pc.equal(self.keys.take(codes), keys).to_numpy(zero_copy_only=False))

    def _rehash(self, keys: pa.Array) -> None:
        """Two keys shared a fingerprint, so all get new ones."""
        self._salt += 1
        prints = _fingerprints(keys, self._salt)
        self.keys, self._codes = keys, prints.argsort()
        self._prints = prints[self._codes]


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

    def names(self) -> list[list[str]]:
        """For each column, the sorted groups' values."""
        order = self.order().tolist()
        return [[values[code] for code in order] for values in self._parts()]

    def spelled_alike(self) -> list[str]:
        """Among a few groups, those that may be slips of the hand, like north and North."""
        keys = decoded(self.keys) if len(self) <= MOST_GROUPS_PROOFREAD else []
        spellings = Counter(map(str.casefold, keys))
        return sorted(key.replace(JOINER, " ") for key in keys if spellings[key.casefold()] > 1)

    def _parts(self) -> list[list[str]]:
        keys = decoded(self.keys)
        if any("\N{REPLACEMENT CHARACTER}" in key for key in keys):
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
