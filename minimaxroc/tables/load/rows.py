"""Rows held in memory, for the work that needs to know which row is which."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from minimaxroc.engine.arrays import run_starts, stable_order, starts_of
from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import is_missing
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.memory import GrowingMatrix
from minimaxroc.tables.load.reader import BEST, GROUP, Reader, ReadSummary, Rows


def collect(reader: Reader, *, common_rows: bool) -> tuple[Rows, ReadSummary]:
    batches: list[Rows] = []
    matrix = GrowingMatrix(f"The matrix in {reader.first_table.name}")
    for batch in reader.batches():
        matrix.append(batch.scores)
        batches.append(replace(batch, scores=np.empty(0)))
    contents = reader.finish()
    counts = [batch.counts for batch in batches if batch.counts is not None]
    keys = {
        role: np.concatenate([batch.keys[role] for batch in batches]) for role in batches[0].keys
    }
    positive = np.concatenate([batch.positive for batch in batches])
    scores = matrix.values if contents.kept.all() else matrix.values.compress(contents.kept, axis=1)
    if common_rows:
        scores = on_common_rows(scores)
        contents = replace(contents, gap_patterns=np.zeros(len(contents.scores), np.int64))
    rows = Rows(scores, positive, np.concatenate(counts) if counts else None, keys)
    return rows, replace(contents, kept=np.ones(len(contents.scores), bool))


def on_common_rows(scores: Array) -> Array:
    incomplete = np.isnan(scores).any(axis=1, keepdims=True)
    return np.where(incomplete, np.nan, scores) if incomplete.any() else scores


def own_keys(codes: Array, index: KeyIndex) -> Array:
    """Rows with no key share nothing: each gets a code of its own."""
    keyless = is_missing(index.keys.cast("binary"), ())[codes]
    return np.where(keyless, len(index) + np.arange(len(codes)), codes)


def best_rows(rows: Rows, index: KeyIndex, lower: Array) -> Iterator[Array]:
    """For each score, the most positive row of each key within each group.

    A tie between the classes goes to the negative, so that the order of rows cannot flatter.
    """
    keys = own_keys(rows.keys[BEST], index)
    keys += rows.keys.get(GROUP, 0) * (keys.max(initial=0) + 1)
    ordered = np.argsort(2 * keys + rows.positive, kind="stable")
    starts = run_starts(keys[ordered])
    sizes = np.diff(starts, append=len(ordered))
    for scores, is_lower in zip(rows.scores.T, lower):
        values = scores[ordered]
        best = np.repeat((np.fmin if is_lower else np.fmax).reduceat(values, starts), sizes)
        winners = np.flatnonzero((values == best) | np.isnan(best))
        yield ordered[winners[winners.searchsorted(starts)]]


def best_of_each(rows: Rows, reader: Reader, contents: ReadSummary) -> tuple[Rows, ReadSummary]:
    """One row for each key, holding each score's best."""
    bests = list(best_rows(rows, reader.keys[BEST], contents.lower))
    if any((rows.positive[best] != rows.positive[bests[0]]).any() for best in bests):
        raise DataError(
            "with --best-per, the scores pick rows of different classes, so they cannot be paired. "
            "CandidateRanker each alone with auc."
        )
    scores = np.column_stack([values[best] for values, best in zip(rows.scores.T, bests)])
    contents.left_out["not the best for --best-per"] = len(rows) - len(scores)
    gaps = np.packbits(np.isnan(scores.T), axis=1)
    patterns = np.unique(gaps, axis=0, return_inverse=True)[1].ravel()
    return replace(rows.take(bests[0]), scores=scores), replace(contents, gap_patterns=patterns)


def by_group(rows: Rows, order: Array) -> Iterator[Rows]:
    """The rows of each group, in the given order of codes."""
    if GROUP not in rows.keys:
        yield rows
        return
    sizes = np.bincount(rows.keys[GROUP], minlength=len(order))
    grouped, starts = stable_order(rows.keys[GROUP]), starts_of(sizes)
    for code in order.tolist():
        yield rows.take(grouped[starts[code] : starts[code] + sizes[code]])
