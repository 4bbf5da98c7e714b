"""Text keys as integer codes, in a hash table that is probed for many keys at once.

Arrow builds its hash table again for every lookup, which for a streamed join would cost the whole
truth table on each chunk.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import buffers, flags

BATCH_KEYS = 1 << 16
MOST_MIXED_BYTES = 512
EMPTY = np.iinfo(np.int32).max
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def hashes_of(keys: pa.Array) -> Array:
    """Eight bytes at a time, for all keys at once. A long key is hashed by itself."""
    offsets, data = buffers(keys)
    padded = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(8, np.uint8)])
    word_at: Array = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    at: Array = (offsets[:-1] - offsets[0]).astype(np.int64)
    left: Array = np.diff(offsets).astype(np.int64)
    long = np.flatnonzero(left > MOST_MIXED_BYTES)
    left[long] = 0
    hashes: Array = left.astype(np.uint64) * _MIXER
    rows: Array = np.arange(len(left))
    mixed = hashes
    while len(rows):
        # The shift drops the bytes that belong to the next key.
        mixed ^= word_at[at] << (64 - 8 * np.minimum(left, 8)).astype(np.uint64)
        for _ in range(2):
            mixed ^= mixed >> np.uint64(32)
            mixed *= _MIXER
        at, left = at + 8, left - 8
        if (left <= 0).any():
            hashes[rows] = mixed
            going = np.flatnonzero(left > 0)
            rows, at, left, mixed = (v[going] for v in (rows, at, left, mixed))
    if len(long):
        hashes.view(np.int64)[long] = [hash(key) for key in keys.take(long).to_pylist()]
    return hashes


class KeyIndex:
    """Gives each distinct key a lasting code, from 0 up in the order that they are met."""

    def __init__(self) -> None:
        self.keys = pa.array([], pa.large_binary())
        self._slots = np.full(2, EMPTY, np.int32)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: pa.Array) -> Array:
        """-1 for a key that is not known."""
        codes = self._probe(keys, self.keys)
        return np.where(codes == EMPTY, np.int64(-1), codes)

    def add(self, keys: pa.Array) -> Array:
        known = len(self)
        codes = self.find(keys) if known else np.full(len(keys), -1)
        if not len(new := np.flatnonzero(codes < 0)):
            return codes
        met = (keys if len(new) == len(keys) else keys.take(new)).cast(pa.large_binary())
        met = pa.concat_arrays([self.keys, met]) if known else met
        self._make_room(len(met))
        # Each new key is first entered under its place in `met`, and the gaps are closed after.
        places = self._probe(met[known:], met, first_code=known)
        is_first = np.append(np.ones(known, bool), places == np.arange(known, len(met)))
        if is_first.all():
            self.keys, codes[new] = met, places
        else:
            self.keys, closed = met.filter(is_first), np.cumsum(is_first, dtype=np.int32) - 1
            moved = np.flatnonzero((self._slots >= known) & (self._slots != EMPTY))
            self._slots[moved], codes[new] = closed[self._slots[moved]], closed[places]
        return codes

    def _make_room(self, keys: int) -> None:
        """Keeps the table a power of two in size, and at most half full."""
        if 2 * keys > len(self._slots):
            self._slots = np.full(2 << keys.bit_length(), EMPTY, np.int32)
            self._probe(self.keys, self.keys, first_code=0)

    def _probe(self, keys: pa.Array, stored: pa.Array, first_code: int | None = None) -> Array:
        """Each key's entry. Given the first one's code, keys that have none take a free slot."""
        slots, found = self._slots, np.full(len(keys), EMPTY, np.int32)
        spare_bits = np.uint64(65 - len(slots).bit_length())
        for start in range(0, len(keys), BATCH_KEYS):
            batch = keys.slice(start, BATCH_KEYS)
            rows = np.arange(start, start + len(batch), dtype=np.int32)
            at = (hashes_of(batch) >> spare_bits).view(np.int64)
            while len(rows):
                entries = slots[at]
                if first_code is None:
                    going = np.flatnonzero(entries != EMPTY)
                else:
                    # Of the keys that reach a free slot together, the first takes it.
                    free = np.flatnonzero(entries == EMPTY)
                    np.minimum.at(slots, at[free], rows[free] + first_code)
                    found[rows] = entries = slots[at]
                    going = np.flatnonzero(entries != rows + first_code)
                rows, at, entries = rows[going], at[going], entries[going]
                own = batch if len(rows) == len(batch) else keys.take(rows)
                is_match = flags(pc.equal(stored.take(entries), own))
                found[rows[is_match]] = entries[is_match]
                rows, at = rows[~is_match], (at[~is_match] + 1) & (len(slots) - 1)
        return found
