"""Building a tally from batches of rows, within a memory budget."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import (
    blocks_of,
    range_sums,
    sort_in_place,
    sorted_matrix,
    stable_order,
    starts_of,
)
from minimaxroc.engine.merging import MemoryStore, Store, collapse, merge
from minimaxroc.engine.tally import ClassTally, Tally
from minimaxroc.errors import DataError
from minimaxroc.parallel import SERIAL, Workers
from minimaxroc.results import Array

# Scores that repeat are folded into counts this often, which keeps their memory constant.
FOLD_CELLS = 1 << 21
FOLD_RUNS = 8
PROBE_ROWS = 1 << 18
GROWTH = 16
# A batch this large was in memory already, so no reading keeps the other threads busy.
SHARED_CELLS = 1 << 20
LARGE_MATRIX_CELLS = 1 << 24
SORTED_CELLS = 1 << 16


@dataclass(frozen=True)
class Budget:
    memory: int = 1 << 60
    new_store: Callable[[], Store] = MemoryStore
    workers: Workers = SERIAL


class _Run(NamedTuple):
    group_order: Array
    tally: ClassTally


class _GrowableArray:
    """Rows appended in place. Spare capacity costs nothing until it is written."""

    def __init__(self) -> None:
        self.buffer: Array | None = None
        self.length = 0

    def extend(self, values: Array, rows: Array, most: int) -> None:
        needed = self.length + len(rows)
        if self.buffer is None and values.flags.f_contiguous and not values.flags.c_contiguous:
            # A transposed matrix is already laid out score by score, as the sort wants it.
            self.buffer, self.length = values.T.take(rows, axis=1).T, needed
            return
        if self.buffer is None or needed > len(self.buffer):
            capacity = max(needed, min(needed * GROWTH, most), self.length * 2)
            grown = np.empty((capacity, *values.shape[1:]), values.dtype)
            if self.buffer is not None:
                grown[: self.length] = self.buffer[: self.length]
            self.buffer = grown
        values.take(rows, axis=0, out=self.buffer[self.length : needed], mode="clip")
        self.length = needed

    def pop(self) -> Array | None:
        buffer, length = self.buffer, self.length
        self.buffer, self.length = None, 0
        return None if buffer is None else buffer[:length]


class _ClassRows:
    def __init__(self) -> None:
        self.scores, self.groups, self.counts = _GrowableArray(), _GrowableArray(), _GrowableArray()
        # For rows that come a group at a time, and so need no `groups`: how many each one has.
        self.whole_groups: Counter[int] = Counter()
        self.held: list[_Run] = []
        self.spilled: list[_Run] = []

    @property
    def is_lone(self) -> bool:
        """Whether there is one score to a row, and no groups or counts to carry along."""
        buffer = self.scores.buffer
        return not (
            buffer is None or buffer.shape[1] > 1 or self.groups.length or self.counts.length
        )

    def lone_columns(self) -> list[Array]:
        if self.scores.buffer is None or not self.is_lone:
            return []
        column = self.scores.buffer[: self.scores.length, 0]
        return np.split(column, np.cumsum(list(self.whole_groups.values()), dtype=np.int64)[:-1])


class TallyBuilder:
    """Segments come out score by score, and within a score in `group_order()`.

    `group_order` gives the group codes met so far. A new code may fall anywhere in that order,
    but must leave the others as they were.
    """

    def __init__(
        self,
        width: int,
        group_order: Callable[[], Array] = lambda: np.zeros(1, np.int64),
        *,
        weighted: bool = False,
        budget: Budget = Budget(),
    ) -> None:
        self._width, self._group_order = width, group_order
        self._weighted, self._budget = weighted, budget
        self._classes = [_ClassRows(), _ClassRows()]
        self._may_repeat = not weighted
        self._store: Store | None = None

    def add(
        self, scores: Array, positive: Array, groups: Array | int | None, counts: Array | None
    ) -> None:
        """`scores` is rows by scores, NaN where missing. Counts and weights must be above zero.

        Either every batch has a group for each row, or each is of one group, in the groups' order.
        """
        group, groups = (0, groups) if isinstance(groups, np.ndarray) else (groups or 0, None)
        row_bytes = 8 * (self._width + (groups is not None) + (counts is not None))
        # A lone column is sorted in place; anything else needs room for copies.
        most = max(1, self._budget.memory // (row_bytes * (2 if row_bytes == 8 else 6)))

        def add_side(side: int) -> None:
            rows, index = self._classes[side], np.flatnonzero(~positive if side else positive)
            if groups is None:
                rows.whole_groups[group] += len(index)
            for array, values in (
                (rows.scores, scores),
                (rows.groups, groups),
                (rows.counts, counts),
            ):
                if values is not None:
                    array.extend(values, index, most + len(positive))

        workers = self._budget.workers if scores.size > SHARED_CELLS else SERIAL
        list(workers.map(add_side, [0, 1]))
        pending = sum(rows.scores.length for rows in self._classes)
        if self._weighted:
            if pending * row_bytes > self._budget.memory:
                raise DataError("Weighted rows are held in memory, and these exceed --memory.")
        elif pending > most or self._is_worth_folding(pending):
            self._sort_lone_columns()
            for rows in self._classes:
                self._flush(rows)

    def finish(self) -> Tally:
        order = self._group_order()
        self._sort_lone_columns()
        # Sorting a matrix copies it, so a large one's classes take turns.
        cells = self._width * sum(rows.scores.length for rows in self._classes)
        workers = SERIAL if self._width > 1 and cells > LARGE_MATRIX_CELLS else self._budget.workers
        last_runs = workers.map(lambda rows: self._sort(rows, order), self._classes)
        merged = []
        for rows, last in zip(self._classes, list(last_runs)):
            runs = [*rows.spilled, *rows.held, _Run(order, last)]
            merged.append(
                self._merge(runs, self._budget.new_store if rows.spilled else MemoryStore)
            )
        return Tally(merged[0].tally, merged[1].tally, self._weighted)

    def _sort_lone_columns(self) -> None:
        """Comes before `_sort`, so that every thread can have a part of each class."""
        columns = [column for rows in self._classes for column in rows.lone_columns()]
        sort_in_place(columns, self._budget.workers)

    def _is_worth_folding(self, pending: int) -> bool:
        if not self._may_repeat or pending * self._width < FOLD_CELLS or pending < PROBE_ROWS:
            return False
        array = max((rows.scores for rows in self._classes), key=lambda array: array.length)
        assert array.buffer is not None
        probe = np.sort(array.buffer[: min(array.length, PROBE_ROWS), 0])
        self._may_repeat = repeats_much(probe, 2)
        return self._may_repeat

    def _flush(self, rows: _ClassRows) -> None:
        order = self._group_order()
        run = self._sort(rows, order)
        if repeats_much(run.scores[:], 8):
            run = collapse(run)
        elif len(run.scores) > PROBE_ROWS:
            self._may_repeat = False
        if not len(run.scores):
            return
        rows.held.append(_Run(order, run))
        if sum(len(held.tally.scores) for held in rows.held) * 256 > self._budget.memory:
            rows.spilled += [_Run(held.group_order, self._spill(held.tally)) for held in rows.held]
            rows.held = []
        elif len(rows.held) > FOLD_RUNS:
            rows.held = [self._merge(rows.held, MemoryStore)]

    def _spill(self, run: ClassTally) -> ClassTally:
        self._store = self._store or self._budget.new_store()
        counts = None if run.counts is None else self._store.put(run.counts[:])
        return replace(run, scores=self._store.put(run.scores[:]), counts=counts)

    def _sort(self, rows: _ClassRows, order: Array) -> ClassTally:
        is_sorted, places, ranks = rows.is_lone, np.argsort(order), None
        scores, groups, counts = rows.scores.pop(), rows.groups.pop(), rows.counts.pop()
        if scores is None:
            scores, counts = np.empty((0, self._width)), np.empty(0) if self._weighted else None
        if groups is None:
            sizes = np.zeros(len(order), np.int64)
            sizes[places[list(rows.whole_groups)]] = list(rows.whole_groups.values())
            rows.whole_groups.clear()
        else:
            ranks = places.take(groups)
            sizes = np.bincount(ranks, minlength=len(order))
        if counts is not None or (ranks is not None and self._width == 1):
            if ranks is None and len(order) > 1:
                ranks = np.arange(len(order)).repeat(sizes)
            return _tally_of(*_sorted_with_counts(scores, ranks, counts), sizes)
        matrix = np.ascontiguousarray(
            (scores if ranks is None else scores.take(stable_order(ranks), axis=0)).T
        )
        if not is_sorted:
            for first, last in pairwise([0, *np.cumsum(sizes[sizes > 0]).tolist()]):
                matrix[:, first:last].sort()
        return _tally_of(matrix, None, sizes)

    def _merge(self, runs: list[_Run], new_store: Callable[[], Store]) -> _Run:
        if len(runs) == 1:
            return runs[0]
        order = runs[-1].group_order
        aligned = [self._align(run, order) for run in runs]
        return _Run(order, merge(aligned, new_store, self._budget.workers))

    def _align(self, run: _Run, order: Array) -> ClassTally:
        """Gives a run empty segments for the groups that were met after it."""
        if len(run.group_order) == len(order):
            return run.tally
        ranks = np.argsort(order)[run.group_order]
        known = (np.arange(self._width)[:, None] * len(order) + ranks).ravel()

        def widened(values: Array, fill: int) -> Array:
            wide = np.full(self._width * len(order), fill, values.dtype)
            wide[known] = values
            return wide

        old = run.tally
        starts = np.minimum.accumulate(widened(old.starts, len(old.scores))[::-1])[::-1].copy()
        return replace(
            old,
            starts=starts,
            ends=starts + widened(old.ends - old.starts, 0),
            scored=widened(old.scored, 0),
            unscored=widened(old.unscored, 0),
            unscored_rows=widened(old.unscored_rows, 0),
        )


def repeats_much(ordered: Array, times: int) -> bool:
    return bool(np.count_nonzero(ordered[1:] > ordered[:-1]) * times < len(ordered))


def _sorted_with_counts(
    scores: Array, ranks: Array | None, counts: Array | None
) -> tuple[Array, Array | None]:
    """A row for each score, sorted within each group; and any counts in the same order."""
    if scores.shape[1] == 1:
        order, matrix = sorted_matrix(scores.T, ranks)
        return matrix, None if counts is None else counts.take(order)
    assert counts is not None
    matrix, sorted_counts = np.empty(scores.T.shape), np.empty(scores.T.shape, counts.dtype)
    for block in blocks_of(len(matrix), max(len(scores), 1), SORTED_CELLS):
        order, matrix[block] = sorted_matrix(np.ascontiguousarray(scores.T[block]), ranks)
        sorted_counts[block] = counts.take(order)
    return matrix, sorted_counts


def _tally_of(matrix: Array, sorted_counts: Array | None, sizes: Array) -> ClassTally:
    """NaN has sorted last."""
    scores = matrix.ravel()
    starts = (np.arange(len(matrix))[:, None] * matrix.shape[1] + starts_of(sizes)).ravel()
    ends = stops = starts + np.tile(sizes, len(matrix))
    if np.isnan(scores[stops[stops > starts] - 1]).any():
        ends = stops - range_sums(np.isnan(scores), starts, stops)
    if sorted_counts is None:
        return ClassTally(scores, None, starts, ends, ends - starts, stops - ends, stops - ends)
    counts = sorted_counts.ravel()
    scored, unscored = range_sums(counts, starts, ends), range_sums(counts, ends, stops)
    unscored_rows = stops - ends if counts.dtype.kind == "f" else unscored
    return ClassTally(scores, counts, starts, ends, scored, unscored, unscored_rows)


def pool_groups(tally: Tally, pools: Array, budget: Budget) -> Tally:
    """Merges the scored rows of segments. `pools` has the new segment of each, ascending."""
    pooled = int(pools[-1]) + 1
    builder = TallyBuilder(1, lambda: np.arange(pooled), weighted=tally.weighted, budget=budget)
    with_counts = tally.positives.counts is not None or tally.negatives.counts is not None
    for positive, side in (True, tally.positives), (False, tally.negatives):
        for first in range(0, len(side.scores), PROBE_ROWS):
            last = min(first + PROBE_ROWS, len(side.scores))
            part = side.read(side.starts.clip(first, last), side.ends.clip(first, last))
            owners = np.repeat(pools, part.sizes) if pooled > 1 else None
            counts = part.filled_counts() if with_counts else None
            builder.add(part.scores[:, None], np.full(len(part.scores), positive), owners, counts)
    return builder.finish()
