"""Rows held in memory, for the work that needs to know which row is which."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from minimaxroc.engine.arrays import run_starts, stable_order, starts_of
from minimaxroc.engine.counting import Budget
from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables.core.memory import GrowingMatrix
from minimaxroc.tables.load.column_plan import BEST, GROUP, SUBJECT
from minimaxroc.tables.load.common_rows import on_common_rows
from minimaxroc.tables.load.row_stream import Rows, RowStream
from minimaxroc.tables.load.summary import ReadSummary


def load_rows(stream: RowStream) -> tuple[Rows, ReadSummary]:
    """Every row; or with --best-per, one for each key, holding each score's best."""
    rows, summary = collect(stream)
    if not stream.spec.rows.best_per:
        return rows, summary
    bests, summary = best_rows(stream, rows, summary)
    if any((rows.positive[best] != rows.positive[bests[0]]).any() for best in bests):
        raise DataError(
            "with --best-per, the scores pick rows of different classes, so they cannot be paired. "
            "Judge each alone with auc."
        )
    scores = np.column_stack([values[best] for values, best in zip(rows.scores.T, bests)])
    gaps = np.packbits(np.isnan(scores.T), axis=1)
    patterns = np.unique(gaps, axis=0, return_inverse=True)[1].ravel()
    return replace(rows.take(bests[0]), scores=scores), replace(summary, gap_patterns=patterns)


def collect(stream: RowStream) -> tuple[Rows, ReadSummary]:
    """The rows have a key for their subject only if one repeats within a group."""
    stream, batches = on_common_rows(stream, Budget()), []
    matrix = GrowingMatrix(f"The matrix in {stream.plan.table.name}")
    for batch in stream.batches:
        matrix.append(batch.scores)
        batches.append(replace(batch, scores=np.empty(0)))
    summary = stream.finish()
    scores = matrix.values if summary.kept.all() else matrix.values.compress(summary.kept, axis=1)
    patterns = summary.gap_patterns * (not summary.common_rows)
    rows = Rows.joined(batches, scores)
    if summary.repeats == "within":
        rows.keys[SUBJECT] = stream.units(SUBJECT, rows)
    else:
        rows.keys.pop(SUBJECT, None)
    return rows, replace(summary, kept=np.ones(len(patterns), bool), gap_patterns=patterns)


def best_rows(
    stream: RowStream, rows: Rows, summary: ReadSummary
) -> tuple[list[Array], ReadSummary]:
    """For each score, the most positive row of each key within each group.

    A tie between the classes goes to the negative, so that the order of rows cannot flatter.
    """
    keys, bests = stream.units(BEST, rows), []
    keys += rows.keys.get(GROUP, 0) * (keys.max(initial=0) + 1)
    ordered = np.argsort(2 * keys + rows.positive, kind="stable")
    starts = run_starts(keys[ordered])
    sizes = np.diff(starts, append=len(ordered))
    for scores, is_lower in zip(rows.scores.T, summary.lower):
        values = scores[ordered]
        best = np.repeat((np.fmin if is_lower else np.fmax).reduceat(values, starts), sizes)
        winners = np.flatnonzero((values == best) | np.isnan(best))
        bests.append(ordered[winners[winners.searchsorted(starts)]])
    copies = len(summary.classes.positive) if stream.spec.truth.each_class else 1
    others = (len(rows) - len(starts)) // copies
    return bests, summary.leaving_out(others, "not the best for --best-per")


def by_group(rows: Rows, order: Array) -> Iterator[Rows]:
    """The rows of each group, in the given order of codes."""
    if GROUP not in rows.keys:
        yield rows
        return
    sizes = np.bincount(rows.keys[GROUP], minlength=len(order))
    grouped, starts = stable_order(rows.keys[GROUP]), starts_of(sizes)
    for code in order.tolist():
        yield rows.take(grouped[starts[code] : starts[code] + sizes[code]])
