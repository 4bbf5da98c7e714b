"""--common-rows: a row that lacks one score loses them all."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from minimaxroc.engine.counting import Budget
from minimaxroc.engine.merging import MemoryStore, Store
from minimaxroc.results import Array
from minimaxroc.tables.load.row_stream import Rows, RowStream


def on_common_rows(stream: RowStream, budget: Budget) -> RowStream:
    if not stream.spec.scores.common_rows:
        return stream
    if stream.plan.scores.optional.any():
        stream = _of_true_scores(stream, budget)
    return replace(stream, batches=map(_blanked, stream.batches))


def _blanked(rows: Rows) -> Rows:
    incomplete = np.isnan(rows.scores).any(axis=1, keepdims=True)
    return replace(rows, scores=np.where(incomplete, np.nan, rows.scores))


def _of_true_scores(stream: RowStream, budget: Budget) -> RowStream:
    """Only the end shows which of --all's columns are scores, so the batches wait for it."""
    waiting: deque[list[Any]] = deque()
    store: Store = MemoryStore()
    size = 0
    for rows in stream.batches:
        arrays = [rows.scores, rows.positive, rows.counts, *map(rows.keys.get, stream.keys)]
        size += sum(values.nbytes for values in arrays if values is not None)
        if 4 * size > budget.memory and isinstance(store, MemoryStore):
            store = budget.new_store()
        waiting.append([None if values is None else store.put(values.ravel()) for values in arrays])
    summary = stream.finish()

    def taken_back(kept: Array) -> Iterator[Rows]:
        while waiting:
            arrays: list[Any] = [None if a is None else a[:] for a in waiting.popleft()]
            scores, positive, counts, *codes = arrays
            keys = {role: own for role, own in zip(stream.keys, codes) if own is not None}
            matrix = scores.reshape(len(positive), len(kept)).compress(kept, axis=1)
            yield Rows(matrix, positive, counts, keys)

    batches, width = taken_back(summary.kept), len(summary.scores)
    final = replace(summary, kept=np.ones(width, bool), gap_patterns=np.zeros(width, np.int64))
    return replace(stream, width=width, batches=batches, finish=lambda: final)
