"""From a stream of rows to a tally, with a segment for each score and group."""

import numpy as np

from minimaxroc.engine.counting import Budget, TallyBuilder
from minimaxroc.engine.tally import Tally
from minimaxroc.tables.load.column_plan import GROUP
from minimaxroc.tables.load.common_rows import on_common_rows
from minimaxroc.tables.load.row_stream import RowStream
from minimaxroc.tables.load.rows import best_rows, collect
from minimaxroc.tables.load.summary import ReadSummary


def count_scores(stream: RowStream, budget: Budget) -> tuple[Tally, ReadSummary]:
    if stream.spec.rows.best_per:
        return _count_best_rows(stream, Budget(workers=budget.workers))
    stream = on_common_rows(stream, budget)
    builder, summary = _filled(stream, budget), stream.finish()
    tally = builder.finish()
    if not summary.kept.all():
        tally = tally.select(summary.segments.of_scores(np.flatnonzero(summary.kept)))
    return tally, summary


def _filled(stream: RowStream, budget: Budget) -> TallyBuilder:
    """On return the last batch is let go, and with --transpose that is the whole matrix."""
    weighted, order = bool(stream.spec.rows.weight), stream.groups.segment_order
    builder = TallyBuilder(stream.width, order, weighted=weighted, budget=budget)
    comes_by_group = stream.spec.truth.each_class and not stream.spec.rows.by
    for rows in stream.batches:
        groups = int(rows.keys[GROUP][0]) if comes_by_group else rows.keys.get(GROUP)
        builder.add(rows.scores, rows.positive, groups, rows.counts)
    return builder


def _count_best_rows(stream: RowStream, budget: Budget) -> tuple[Tally, ReadSummary]:
    """Each score has its own best rows, so the score becomes part of the group."""
    rows, summary = collect(stream)
    bests, summary = best_rows(stream, rows, summary)
    order = summary.segments.code_order(stream.groups.segment_order())
    builder = TallyBuilder(1, lambda: order, weighted=bool(stream.spec.rows.weight), budget=budget)
    groups = rows.keys.get(GROUP, np.zeros(len(rows), np.int64))
    for score, best in enumerate(bests):
        codes = summary.segments.code(score, groups[best])
        counts = None if rows.counts is None else rows.counts[best]
        builder.add(rows.scores[best, score : score + 1], rows.positive[best], codes, counts)
    return builder.finish(), summary
