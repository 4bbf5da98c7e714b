"""A block of cuts: the one shape of data that every statistic is written over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts, running_sums, starts_of, take_rows
from minimaxroc.results import Array

BLOCK_CUTS = 1 << 16


class Steps(NamedTuple):
    """A class's count at each cut, what the step to it added, and twice the count halfway along
    that step. Whole numbers stay exact in these doubles, and are converted only once."""

    reached: Array
    gain: Array
    twice_midway: Array


@dataclass(frozen=True)
class Cuts:
    """Pieces of ROC curves, end to end, each running from its strictest cut to its loosest.

    A key is a score turned so that the most positive comes first; a cut calls the rows up to its
    key. A piece begins with the cut before it, which for a curve's first piece calls nothing, so
    each piece can be measured alone. A key of NaN closes a curve with its unscored rows.
    `segments`, `starts`, `positives` and `negatives` have an entry for each piece.
    """

    key: Array
    tp: Array
    fp: Array
    segments: Array
    starts: Array
    positives: Array
    negatives: Array
    # For weighted rows: the sums of squared weights that each cut adds.
    tp_squares: Array | None = None
    fp_squares: Array | None = None
    # No rows tie, so a longer step than one row is a run of negatives.
    is_untied: bool = False

    def __len__(self) -> int:
        return len(self.key)

    @property
    def weighted(self) -> bool:
        return self.tp.dtype.kind == "f"

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(np.append(self.starts[1:], len(self)) - self.starts)

    @property
    def lasts(self) -> Array:
        """Where each piece's loosest cut is."""
        return np.asarray(self.starts + self.sizes - 1)

    @cached_property
    def tp_gain(self) -> Array:
        return self.gains(self.tp)

    @cached_property
    def fp_gain(self) -> Array:
        return self.gains(self.fp)

    @cached_property
    def tp_steps(self) -> Steps:
        return self._steps(self.tp)

    @cached_property
    def fp_steps(self) -> Steps:
        return self._steps(self.fp)

    def _steps(self, counts: Array) -> Steps:
        reached = counts.astype(np.float64, copy=False)
        doubled = np.empty(len(self))
        doubled[:1] = 0
        np.add(reached[1:], reached[:-1], out=doubled[1:])
        return Steps(reached, self.gains(reached), doubled)

    @cached_property
    def tpr(self) -> Array:
        return ratio(self.tp, self.spread(self.positives))

    @cached_property
    def fpr(self) -> Array:
        return ratio(self.fp, self.spread(self.negatives))

    @property
    def called(self) -> Array:
        return np.asarray(self.tp + self.fp)

    def gains(self, running: Array) -> Array:
        gains = np.empty_like(running)
        np.subtract(running[1:], running[:-1], out=gains[1:])
        gains[self.starts] = 0
        return gains

    def spread(self, per_piece: Array) -> Array:
        """A value for each cut, or one that broadcasts to them."""
        return per_piece if len(per_piece) == 1 else np.repeat(per_piece, self.sizes)

    def each(self, per_piece: Array) -> Array:
        return np.repeat(per_piece, self.sizes)

    def sums(self, per_cut: Array) -> Array:
        return np.asarray(np.add.reduceat(per_cut, self.starts))

    def piece_of(self, index: Array) -> Array:
        return np.asarray(self.starts.searchsorted(index, "right") - 1)

    def take(self, index: Array) -> Cuts:
        """The cuts at ascending indices. Pieces that are left empty disappear."""
        pieces = self.piece_of(index)
        starts = run_starts(pieces)
        kept = pieces[starts]
        return Cuts(
            self.key[index],
            self.tp[index],
            self.fp[index],
            self.segments[kept],
            starts,
            self.positives[kept],
            self.negatives[kept],
        )

    def where(self, mask: Array) -> Cuts:
        return self.take(np.flatnonzero(mask))

    def first_of_each(self) -> Cuts:
        return self.take(self.starts)

    def without_repeats(self) -> Cuts:
        """Drops each cut that calls the same rows as the one before it."""
        moves = (self.tp_gain > 0) | (self.fp_gain > 0)
        moves[self.starts] = True
        return self.where(moves)

    def one_each(self, positives: Array, negatives: Array) -> Cuts:
        """These choices as a cut for every segment, with a key of NaN where none was chosen."""
        key = np.full(len(positives), np.nan)
        tp, fp = np.zeros_like(positives), np.zeros_like(negatives)
        key[self.segments], tp[self.segments], fp[self.segments] = self.key, self.tp, self.fp
        return single_cuts(key, tp, fp, positives, negatives)

    def part(self, start: int, end: int | None = None) -> Cuts:
        """Some consecutive cuts of a single piece, without a copy."""
        key, tp, fp = (values[start:end] for values in (self.key, self.tp, self.fp))
        return Cuts(key, tp, fp, self.segments, self.starts, self.positives, self.negatives)

    def blocks(self) -> list[Cuts]:
        """A long single piece as several that each fit the cache; anything else as it is."""
        if len(self.starts) > 1:
            return [self]
        starts = range(0, max(len(self) - 1, 1), BLOCK_CUTS)
        return [self.part(start, start + BLOCK_CUTS + 1) for start in starts]

    def split(self) -> list[Cuts]:
        return [self.take(np.arange(a, a + size)) for a, size in zip(self.starts, self.sizes)]


def key_signs(lower: Array) -> Array:
    """What turns a score into a key, and back."""
    return np.where(lower, 1.0, -1.0)


def single_cuts(key: Array, tp: Array, fp: Array, positives: Array, negatives: Array) -> Cuts:
    segments = np.arange(len(key))
    return Cuts(key, tp, fp, segments, segments, positives, negatives)


def join(blocks: Sequence[Cuts]) -> Cuts:
    """One block, in which consecutive pieces of a segment become one piece."""
    offsets = starts_of(np.array([len(block) for block in blocks]))
    starts = np.concatenate([block.starts + offset for block, offset in zip(blocks, offsets)])
    key, tp, fp, segments, positives, negatives = (
        np.concatenate([getattr(block, name) for block in blocks])
        for name in ("key", "tp", "fp", "segments", "positives", "negatives")
    )
    first = run_starts(segments)
    return Cuts(key, tp, fp, segments[first], starts[first], positives[first], negatives[first])


def accumulate(keys: Array, positive: Array, counts: Array | None, sizes: Array) -> Cuts:
    """Whole curves from rows that are sorted by key within each segment, NaN last."""
    ends, segments = np.cumsum(sizes), np.arange(len(sizes))
    closes = np.empty(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=closes[:-1])
    final_rows = ends[sizes > 0] - 1
    if np.isnan(keys[final_rows]).any():
        closes &= ~np.isnan(keys)
    closes[final_rows] = True
    last_rows = np.flatnonzero(closes)
    openings = last_rows.searchsorted(ends - sizes)
    # How many rows each cut has passed. A curve opens where the one before it ended.
    passed, starts = np.insert(last_rows, openings, ends - sizes - 1), openings + segments
    key = keys.take(passed, mode="clip") if len(keys) else np.empty(len(passed))
    key[starts] = -np.inf
    passed += 1
    lengths = np.diff(starts, append=len(key))

    def running(amounts: Array) -> Array:
        if amounts.dtype.kind == "f":
            sums = running_sums(amounts, sizes).take(passed)
            sums[starts] = 0
            return sums
        sums = np.empty(len(amounts) + 1, np.int64)
        sums[0], sums[1:] = 0, amounts
        return from_each_start(np.cumsum(sums, out=sums).take(passed))

    def from_each_start(sums: Array) -> Array:
        if len(sizes) > 1:
            sums -= sums[starts].repeat(lengths)
        return sums

    squares: list[Array | None] = [None, None]
    if counts is None:
        tp = running(positive)
        fp = np.subtract(from_each_start(passed), tp, out=passed)
    else:
        by_class = [counts * positive, counts * ~positive]
        tp, fp = map(running, by_class)
        if counts.dtype.kind == "f":
            added = [own**2 for own in by_class]
            if len(last_rows) < len(keys):
                added = [np.add.reduceat(own, np.append(0, last_rows[:-1] + 1)) for own in added]
            squares = [np.insert(own, openings, 0) for own in added]
    lasts = starts + lengths - 1
    return Cuts(key, tp, fp, segments, starts, tp[lasts], fp[lasts], squares[0], squares[1])


def untied_corners(positives: Array, negatives: Array) -> Cuts | None:
    """From each class's ascending keys, only the cuts on either side of a positive.

    No area depends on the other cuts. These are for areas alone, and have no keys. None if any tie.
    """
    ahead = negatives.searchsorted(positives)
    if (negatives.take(ahead, mode="clip") == positives).any() or any(
        (keys[1:] == keys[:-1]).any() for keys in (positives, negatives)
    ):
        return None
    tp, fp = np.arange(2 * len(positives) + 2) >> 1, np.empty(2 * len(positives) + 2, np.int64)
    fp[0], fp[1:-1:2], fp[2::2], fp[-1] = 0, ahead, ahead, len(negatives)
    zero = np.zeros(1, np.int64)
    return Cuts(np.empty(len(tp)), tp, fp, zero, zero, tp[-1:], fp[-1:], is_untied=True)


def curves_of_rows(keys: Array, positive: Array, counts: Array | None = None) -> Cuts:
    """A curve for each row of `keys`, whose columns are the same samples."""
    order = keys.argsort(axis=1)
    ordered = take_rows(keys, order).ravel()
    order = order.ravel()
    sizes = np.full(len(keys), keys.shape[1])
    return accumulate(ordered, positive[order], None if counts is None else counts[order], sizes)


def repeated(curve: Cuts, tp: Array, fp: Array) -> Cuts:
    """One curve's cuts with other counts, given a row for each copy."""
    copies = np.arange(len(tp))
    return replace(
        curve,
        key=np.tile(curve.key, len(tp)) if len(tp) > 1 else curve.key,
        tp=tp.ravel(),
        fp=fp.ravel(),
        segments=copies,
        starts=copies * len(curve),
        positives=tp[:, -1],
        negatives=fp[:, -1],
        tp_squares=None,
        fp_squares=None,
    )
