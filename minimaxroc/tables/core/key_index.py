"""Text keys as integer codes, in a hash table that is probed for many keys at once.

Arrow builds its hash table again for every lookup, which for a streamed join would cost the whole
truth table on each chunk.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import buffers, flags

BATCH_KEYS = 1 << 16
MOST_MIXED_BYTES = 512
EMPTY = np.iinfo(np.int32).max
SHORT_BYTES = 15
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# Row n keeps the first n of 16 bytes. The last row, for a long key, keeps none.
_MASKS = (np.arange(16) < np.arange(17)[:, None] % 16).astype(np.uint8) * np.uint8(255)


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


class _Keys(NamedTuple):
    """Two `words` for each key hold a short one whole, and of a longer one its hash."""

    text: pa.Array
    words: Array

    @classmethod
    def of(cls, text: pa.Array) -> _Keys:
        words = np.empty((len(text), 2), np.uint64)
        for start in range(0, len(text), BATCH_KEYS):
            _fill_words(text.slice(start, BATCH_KEYS), words[start : start + BATCH_KEYS])
        return cls(text, words)

    def take(self, rows: Array) -> _Keys:
        return _Keys(self.text.take(rows), self.words.take(rows, axis=0))


def _fill_words(keys: pa.Array, words: Array) -> None:
    offsets, data = buffers(keys)
    padded = np.concatenate([data[offsets[0] : offsets[-1]], np.zeros(16, np.uint8)])
    sixteen_at: Array = np.ndarray(len(padded) - 15, "V16", padded, strides=(1,))
    lengths, own = np.minimum(np.diff(offsets), SHORT_BYTES + 1), words.view(np.uint8)
    _MASKS.take(lengths, axis=0, out=own, mode="clip")
    own &= sixteen_at[offsets[:-1] - offsets[0]].view(np.uint8).reshape(own.shape)
    own[:, -1] = lengths
    if len(long := np.flatnonzero(lengths > SHORT_BYTES)):
        words[long, 0] = hashes_of(keys if len(long) == len(keys) else keys.take(long))


def _mixed(words: Array) -> Array:
    mixed: Array = words[:, 0] * _MIXER
    mixed ^= mixed >> np.uint64(32)
    mixed += words[:, 1]
    mixed *= _MIXER
    mixed ^= mixed >> np.uint64(32)
    mixed *= _MIXER
    return mixed


class KeyIndex:
    """Gives each distinct key a lasting code, from 0 up in the order that they are met."""

    def __init__(self) -> None:
        self._stored = _Keys.of(pa.array([], pa.large_binary()))
        self._slots = np.full(2, EMPTY, np.int32)

    @property
    def keys(self) -> pa.Array:
        return self._stored.text

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: pa.Array) -> Array:
        """-1 for a key that is not known."""
        return self._find(_Keys.of(keys))

    def _find(self, keys: _Keys) -> Array:
        if not len(self):
            return np.full(len(keys.text), -1)
        codes = self._probe(keys, self._stored)
        codes[codes == EMPTY] = -1
        return codes

    def add(self, keys: pa.Array) -> Array:
        known, given = len(self), _Keys.of(keys)
        if not known:
            return self._enter(given)
        codes = self._find(given)
        if len(new := np.flatnonzero(codes < 0)):
            codes[new] = self._enter(given.take(new))
        return codes

    def _enter(self, new: _Keys) -> Array:
        """None of these is known, but they may repeat."""
        known, met = len(self), new._replace(text=new.text.cast(pa.large_binary()))
        if known:
            met = _Keys(
                pa.concat_arrays([self.keys, met.text]), np.vstack([self._stored.words, new.words])
            )
        if 2 * len(met.text) > len(self._slots):
            # The table is a power of two in size, and at most half full.
            self._slots = np.full(2 << len(met.text).bit_length(), EMPTY, np.int32)
            self._probe(self._stored, self._stored, first_code=0)
        # Each new key is first entered under its place in `met`, and the gaps are closed after.
        places = self._probe(new, met, first_code=known)
        is_first = np.append(np.ones(known, bool), places == np.arange(known, len(met.text)))
        if is_first.all():
            self._stored = met
            return places
        self._stored, closed = met.take(np.flatnonzero(is_first)), np.cumsum(is_first) - 1
        moved = np.flatnonzero((self._slots >= known) & (self._slots != EMPTY))
        self._slots[moved] = closed[self._slots[moved]]
        return np.asarray(closed[places])

    def _probe(self, keys: _Keys, stored: _Keys, first_code: int | None = None) -> Array:
        """Each key's entry. Given the first one's code, keys that have none take a free slot."""
        slots, found = self._slots, np.empty(len(keys.text), np.int64)
        spare_bits = np.uint64(65 - len(slots).bit_length())
        for start in range(0, len(found), BATCH_KEYS):
            words = keys.words[start : start + BATCH_KEYS]
            rows, at = (
                np.arange(start, start + len(words)),
                (_mixed(words) >> spare_bits).view(np.int64),
            )
            has_long = (words.view(np.uint8)[:, -1] > SHORT_BYTES).any()
            while len(rows):
                entries = slots.take(at, mode="wrap")
                if first_code is not None:
                    # Of the keys that reach a free slot together, the first is written last.
                    free = np.flatnonzero(entries == EMPTY)[::-1]
                    slots.put(at[free], rows[free] + first_code, mode="wrap")
                    entries = slots.take(at, mode="wrap")
                found[rows] = entries
                is_taken = entries != EMPTY
                differing = stored.words.take(entries, axis=0, mode="clip") != words
                is_other = differing.view(np.uint16)[:, 0] > 0
                if has_long:
                    unsure = is_taken & ~is_other & (words.view(np.uint8)[:, -1] > SHORT_BYTES)
                    if first_code is not None:
                        unsure &= entries != rows + first_code
                    pairs = stored.text.take(entries[unsure]), keys.text.take(rows[unsure])
                    is_other[unsure] = flags(pc.not_equal(*pairs))
                going = np.flatnonzero(is_taken & is_other)
                rows, at, words = rows[going], at[going] + 1, words.take(going, axis=0)
        return found
