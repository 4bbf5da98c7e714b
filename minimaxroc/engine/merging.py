"""Merging sorted runs of one class, a bounded piece at a time, into memory or onto disk."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from minimaxroc.engine.arrays import run_starts, segmented_keys, starts_of
from minimaxroc.engine.tally import ClassTally, Column, Entries, split_points
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

PIECE_ENTRIES = 1 << 18
LEAST_STRIDE = 256


class Store(Protocol):
    def put(self, values: Array) -> Column: ...

    def join(self, consecutive: Sequence[Column]) -> Column: ...


class MemoryStore:
    def put(self, values: Array) -> Column:
        return values

    def join(self, consecutive: Sequence[Column]) -> Column:
        return np.concatenate([part[:] for part in consecutive])


class _Boundary(NamedTuple):
    segment: int
    positions: list[int]


def collapse(run: ClassTally) -> ClassTally:
    """Merges equal scores into counts."""
    scores = run.scores[:]
    begins = np.ones(len(scores) + 1, bool)
    begins[1:-1] = (scores[1:] != scores[:-1]) & ~np.isnan(scores[:-1])
    begins[run.starts] = True
    at = np.flatnonzero(begins)
    counts = np.diff(at) if run.counts is None else np.add.reduceat(run.counts[:], at[:-1])
    starts, ends = at.searchsorted(run.starts), at.searchsorted(run.ends)
    return replace(run, scores=scores[at[:-1]], counts=counts, starts=starts, ends=ends)


def merge(runs: list[ClassTally], new_store: Callable[[], Store], workers: Workers) -> ClassTally:
    """The runs must cover the same segments, each stored in segment order."""
    points = list(split_points(_pivots(runs)))
    with_counts = any(run.counts is not None for run in runs) or any(tie for _, tie in points)
    sizes = np.zeros_like(runs[0].starts)
    boundaries = [_Boundary(0, [0] * len(runs))]
    for pivot, after_equals in points:
        segment = int(pivot.real)
        positions = [run.position(segment, pivot.imag, after_equals) for run in runs]
        boundaries.append(_Boundary(segment, positions))
    boundaries.append(_Boundary(len(sizes) - 1, [len(run.scores) for run in runs]))

    score_store, count_store = new_store(), new_store()
    scores, counts = [], []
    pieces = workers.map(lambda ends: _merge_piece(runs, *ends, with_counts), pairwise(boundaries))
    for boundary, piece in zip(boundaries, pieces):
        sizes[boundary.segment : boundary.segment + len(piece.sizes)] += piece.sizes
        scores.append(score_store.put(piece.scores))
        if piece.counts is not None:
            counts.append(count_store.put(piece.counts))
    return ClassTally(
        scores=score_store.join(scores),
        counts=count_store.join(counts) if with_counts else None,
        starts=starts_of(sizes),
        ends=np.cumsum(sizes),
        scored=np.sum([run.scored for run in runs], axis=0),
        unscored=np.sum([run.unscored for run in runs], axis=0),
        unscored_rows=np.sum([run.unscored_rows for run in runs], axis=0),
    )


def _pivots(runs: list[ClassTally]) -> Array:
    stride = max(PIECE_ENTRIES // len(runs), LEAST_STRIDE)
    samples = []
    for run in runs:
        positions = np.arange(stride, len(run.scores), stride)
        scores = np.array([run.scores[position] for position in positions.tolist()], np.float64)
        keys = segmented_keys(scores, run.starts.searchsorted(positions, "right") - 1)
        samples.append(keys[~np.isnan(scores)])
    return np.sort(np.concatenate(samples))[len(runs) - 1 :: len(runs)]


def _merge_piece(
    runs: list[ClassTally], low: _Boundary, high: _Boundary, with_counts: bool
) -> Entries:
    covered = slice(low.segment, high.segment + 1)
    parts = [
        run.read(*np.clip([run.starts[covered], run.ends[covered]], first, last), fold=with_counts)
        for run, first, last in zip(runs, low.positions, high.positions)
    ]
    segment_count = len(parts[0].sizes)
    if segment_count == 1 and not with_counts:
        scores = np.concatenate([part.scores for part in parts])
        scores.sort()
        return Entries(scores, None, np.array([len(scores)]))
    segments = np.concatenate([np.repeat(np.arange(segment_count), part.sizes) for part in parts])
    keys = segmented_keys(np.concatenate([part.scores for part in parts]), segments)
    order = keys.argsort(kind="stable") if segment_count > 1 else keys.imag.argsort()
    keys, counts = keys[order], None
    if with_counts:
        distinct = run_starts(keys)
        counts = np.concatenate([part.filled_counts() for part in parts])[order]
        keys, counts = keys[distinct], np.add.reduceat(counts, distinct)
    sizes = np.bincount(keys.real.astype(np.int64), minlength=segment_count)
    return Entries(keys.imag.copy(), counts, sizes)
