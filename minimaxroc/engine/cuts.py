"""A block of cuts: the one shape of data that every statistic is written over."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from minimaxroc.engine.arrays import ratio, run_starts, running_sums, starts_of
from minimaxroc.results import Array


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

    def __len__(self) -> int:
        return len(self.key)

    @property
    def weighted(self) -> bool:
        return self.tp.dtype.kind == "f"

    @cached_property
    def sizes(self) -> Array:
        return np.asarray(np.append(self.starts[1:], len(self)) - self.starts)

    @cached_property
    def tp_gain(self) -> Array:
        return self.gains(self.tp)

    @cached_property
    def fp_gain(self) -> Array:
        return self.gains(self.fp)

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

    def take(self, index: Array) -> "Cuts":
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

    def where(self, mask: Array) -> "Cuts":
        return self.take(np.flatnonzero(mask))

    def first_of_each(self) -> "Cuts":
        return self.take(self.starts)

    def without_repeats(self) -> "Cuts":
        """Drops each cut that calls the same rows as the one before it."""
        moves = (self.tp_gain > 0) | (self.fp_gain > 0)
        moves[self.starts] = True
        return self.where(moves)

    def one_each(self, positives: Array, negatives: Array) -> "Cuts":
        """These choices as a cut for every segment, with a key of NaN where none was chosen."""
        key = np.full(len(positives), np.nan)
        tp, fp = np.zeros_like(positives), np.zeros_like(negatives)
        key[self.segments], tp[self.segments], fp[self.segments] = self.key, self.tp, self.fp
        return single_cuts(key, tp, fp, positives, negatives)

    def split(self) -> list["Cuts"]:
        return [self.take(np.arange(a, a + size)) for a, size in zip(self.starts, self.sizes)]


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
    ends = np.cumsum(sizes)
    closes = np.empty(len(keys), bool)
    np.not_equal(keys[1:], keys[:-1], out=closes[:-1])
    if np.isnan(keys[ends[sizes > 0] - 1]).any():
        closes &= ~np.isnan(keys)
    closes[ends[sizes > 0] - 1] = True
    at = np.flatnonzero(closes)
    starts = at.searchsorted(ends - sizes)
    pick = slice(None) if len(at) == len(keys) else at

    def opened(values: Array, first: float) -> Array:
        return np.insert(values, starts, first)

    squares = []
    if counts is None:
        tp = running_sums(positive, sizes)[pick]
        fp = at + 1 - tp
        if len(sizes) > 1:
            fp -= np.repeat(ends - sizes, np.diff(starts, append=len(at)))
    else:
        by_class = [counts * positive, counts * ~positive]
        tp, fp = (running_sums(added, sizes)[pick] for added in by_class)
        if counts.dtype.kind == "f":
            firsts = np.append(0, at + 1)[:-1]
            squares = [opened(np.add.reduceat(added**2, firsts), 0) for added in by_class]
    key, tp, fp = opened(keys[pick], -np.inf), opened(tp, 0), opened(fp, 0)
    segments = np.arange(len(sizes))
    starts = starts + segments
    lasts = np.append(starts[1:], len(key)) - 1
    return Cuts(key, tp, fp, segments, starts, tp[lasts], fp[lasts], *squares)


def curves_of_rows(keys: Array, positive: Array, counts: Array | None = None) -> Cuts:
    """A curve for each row of `keys`, whose columns are the same samples."""
    order = keys.argsort(axis=1)
    ordered = np.take_along_axis(keys, order, axis=1).ravel()
    order = order.ravel()
    sizes = np.full(len(keys), keys.shape[1])
    return accumulate(ordered, positive[order], None if counts is None else counts[order], sizes)


def repeated(curve: Cuts, tp: Array, fp: Array) -> Cuts:
    """One curve's cuts with other counts, given a row for each copy."""
    copies = np.arange(len(tp))
    return replace(
        curve,
        key=np.tile(curve.key, len(tp)),
        tp=tp.ravel(),
        fp=fp.ravel(),
        segments=copies,
        starts=copies * len(curve),
        positives=tp[:, -1],
        negatives=fp[:, -1],
        tp_squares=None,
        fp_squares=None,
    )
