"""A whole input, counted: the tally, and what must travel with it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from minimaxroc.engine.counting import Budget, TallyBuilder
from minimaxroc.engine.merging import MemoryStore, Store
from minimaxroc.engine.tally import Tally
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.keys import Groups
from minimaxroc.tables.load.reader import BEST, GROUP, Reader, ReadSummary
from minimaxroc.tables.load.rows import best_rows, collect, on_common_rows

# What TallyBuilder.add takes: scores, classes, and any groups and counts.
Batch = tuple[Any, ...]


@dataclass(frozen=True)
class Counts:
    """The tally has a segment for each score and group, score by score.

    `model` is the fingerprint of the saved model that made the scores, if one did.
    """

    tally: Tally
    contents: ReadSummary
    groups: Groups
    transforms: Transforms
    common_rows: bool
    model: int | None = None


class ClassCounts(NamedTuple):
    positives: Array
    negatives: Array


def count_scores(reader: Reader, options: InputOptions, budget: Budget) -> Counts:
    def builder(width: int) -> TallyBuilder:
        weighted = options.weight is not None
        return TallyBuilder(width, reader.group_order, weighted=weighted, budget=budget)

    if options.best_per:
        tally, contents = _count_best_rows(reader, options, Budget(workers=budget.workers))
    elif options.common_rows and reader.plan.optional.any():
        # Until the end it is not known which of --all's columns are scores.
        waiting = _set_aside(_batches(reader), budget)
        contents = reader.finish()
        contents = replace(contents, gap_patterns=np.zeros_like(contents.gap_patterns))
        batches = _taken_back(waiting, contents.kept)
        tally = _filled(builder(len(contents.scores)), batches, common_rows=True).finish()
    else:
        filled = _filled(builder(reader.width), _batches(reader), common_rows=options.common_rows)
        contents = reader.finish()
        tally = filled.finish()
        if not contents.kept.all():
            tally = tally.select(np.flatnonzero(contents.kept.repeat(len(reader.group_order()))))
    transforms = Transforms.of(options)
    return Counts(tally, contents, reader.groups, transforms, options.common_rows)


def _batches(reader: Reader) -> Iterator[Batch]:
    return ((r.scores, r.positive, r.keys.get(GROUP), r.counts) for r in reader.batches())


def _filled(builder: TallyBuilder, batches: Iterator[Batch], *, common_rows: bool) -> TallyBuilder:
    """On return the last batch is let go, and with --transpose that is the whole matrix."""
    for scores, *rest in batches:
        builder.add(on_common_rows(scores) if common_rows else scores, *rest)
    return builder


def _set_aside(batches: Iterator[Batch], budget: Budget) -> deque[Batch]:
    """The batches with their arrays flat, in memory at first and then on disk."""
    waiting: deque[Batch] = deque()
    store: Store = MemoryStore()
    size = 0
    for batch in batches:
        size += sum(values.nbytes for values in batch if values is not None)
        if 4 * size > budget.memory and isinstance(store, MemoryStore):
            store = budget.new_store()
        waiting.append(tuple(None if a is None else store.put(a.ravel()) for a in batch))
    return waiting


def _taken_back(waiting: deque[Batch], kept: Array) -> Iterator[Batch]:
    while waiting:
        scores, *rest = waiting.popleft()
        matrix = scores[:].reshape(-1, len(kept)).compress(kept, axis=1)
        yield matrix, *(None if values is None else values[:] for values in rest)


def _count_best_rows(
    reader: Reader, options: InputOptions, budget: Budget
) -> tuple[Tally, ReadSummary]:
    rows, contents = collect(reader, common_rows=options.common_rows)
    width, weighted = len(contents.scores), options.weight is not None
    # Each score has its own best rows, so the score becomes part of the group.
    order = score_major(reader.group_order(), width)
    builder = TallyBuilder(1, lambda: order, weighted=weighted, budget=budget)
    for score, best in enumerate(best_rows(rows, reader.keys[BEST], contents.lower)):
        codes = rows.keys.get(GROUP, np.zeros(len(rows), np.int64))[best] * width + score
        counts = None if rows.counts is None else rows.counts[best]
        builder.add(rows.scores[best, score : score + 1], rows.positive[best], codes, counts)
    contents.left_out["not the best for --best-per"] = len(rows) - len(best)
    return builder.finish(), contents


def score_major(group_order: Array, width: int) -> Array:
    """The codes group * width + score, in the order of a tally's segments."""
    return np.asarray((group_order * width + np.arange(width)[:, None]).ravel())


def absent_ids(contents: ReadSummary, groups: Groups, options: InputOptions) -> ClassCounts:
    """For each group, the labelled IDs that had no row: their scores are missing."""
    size, labelled = max(len(groups), 1), contents.labelled
    nobody = ClassCounts(np.zeros(size, np.int64), np.zeros(size, np.int64))
    if labelled is None or not (absent := labelled.absent & ~labelled.doubtful).any():
        return nobody
    found = f"{counted(int(absent.sum()), 'labelled ID')} had no row"
    if options.missing == "error":
        raise DataError(f"{found}. Use --missing drop or worst to go on without them.")
    if labelled.groups is None or options.weight:
        if options.missing == "worst":
            lacking = "weights" if options.weight else "groups, unless --labels has the --by column"
            raise DataError(f"{found}, and cannot be ranked last without their {lacking}.")
        contents.left_out["labelled, but not in the table"] = int(absent.sum())
        return nobody
    fate = "ranked last" if options.missing == "worst" else "counted as missing"
    regardless = ", whatever --where asks of a row" if options.where else ""
    notify(f"{found}: {fate}{regardless}.")
    ranks = np.argsort(groups.segment_order())[labelled.groups]
    by_class = (absent & labelled.positive, absent & ~labelled.positive)
    return ClassCounts(*(np.bincount(ranks[chosen], minlength=size) for chosen in by_class))


def unlisted(total: int, listed: Array, side: str) -> Array:
    """How many of a class are not in a file that lists only hits."""
    if total < listed.max():
        raise DataError(f"--total-{side} is {total:,}, but the input has {listed.max():,} {side}.")
    return np.asarray(total - listed)
