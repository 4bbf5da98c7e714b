"""--each-class: the rows once for each class, as a group in which that class is the positive."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from minimaxroc.engine.counting import Budget
from minimaxroc.errors import DataError
from minimaxroc.results import Array, unused_name
from minimaxroc.settings import CLASS_MARK
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.classes import spelling
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.keys import Groups, composite
from minimaxroc.tables.load.column_plan import CLASS, GROUP
from minimaxroc.tables.load.row_stream import Rows, RowStream
from minimaxroc.tables.load.summary import ReadSummary


def against_the_rest(stream: RowStream, budget: Budget) -> RowStream:
    """Only the last row shows which classes there are, so the others wait for it."""
    held, size = [], 0
    for rows in filter(len, stream.batches):
        held.append(rows)
        size += rows.scores.nbytes + 8 * len(rows) * (len(rows.keys) + 1)
        if size > budget.memory:
            raise DataError("--each-class holds the rows in memory, and these exceed --memory.")
    summary = stream.finish()
    if summary.has_misses:
        raise DataError("--each-class is not for a benchmark's table, whose misses rank last.")
    classes = summary.classes.positive
    known = {spelling(name): place for place, name in enumerate(classes)}
    labels = decoded(stream.keys[CLASS].keys)
    class_of = np.array([known.get(spelling(label), -1) for label in labels])
    groups, group_codes = _class_groups(summary.groups, classes)
    summary, chosen = _class_scores(summary, classes)

    own_classes = [class_of.astype(np.int16).take(rows.keys[CLASS]) for rows in held]
    if summary.common_rows:
        held = [_without_partial_rows(rows, np.unique(chosen)) for rows in held]

    def batches() -> Iterator[Rows]:
        # In the groups' order, which spares the tally from sorting the rows into them.
        ranks = np.argsort(groups.order())
        for place in np.argsort([ranks[codes[0]] for codes in group_codes]).tolist():
            codes, columns = group_codes[place], chosen[place]
            for rows, own_class in zip(held, own_classes):
                is_whole = np.array_equal(columns, np.arange(rows.scores.shape[1]))
                scores = rows.scores if is_whole else rows.scores.take(columns, axis=1)
                own = np.broadcast_to(codes[rows.keys.get(GROUP, 0)], len(rows))
                yield Rows(scores, own_class == place, rows.counts, rows.keys | {GROUP: own})
        held.clear()

    final = replace(summary, groups=groups, absent=np.zeros((2, len(groups)), np.int64))
    return replace(
        stream,
        width=len(final.scores),
        keys={**stream.keys, GROUP: groups},
        groups=groups,
        batches=batches(),
        finish=lambda: final,
    )


def _without_partial_rows(rows: Rows, columns: Array) -> Rows:
    lacking = np.isnan(rows.scores[:, columns]).any(axis=1, keepdims=True)
    return replace(rows, scores=np.where(lacking, np.nan, rows.scores))


def _class_groups(by: Groups, classes: tuple[str, ...]) -> tuple[Groups, list[Array]]:
    """Also, for each class, the new code of each of the --by groups."""
    groups = Groups([unused_name("class", by.columns), *by.columns])
    others = [by.keys.cast(pa.binary())] if by.columns else []
    names = (pa.array([name] * max(len(by), 1), pa.binary()) for name in classes)
    return groups, [groups.add(composite([own, *others])) for own in names]


def _class_scores(summary: ReadSummary, classes: tuple[str, ...]) -> tuple[ReadSummary, Array]:
    """Also, for each class, where its scores are among the columns of a batch."""
    places, forms = np.flatnonzero(summary.kept), summary.spec.scores.class_forms
    if not forms:
        return replace(summary, kept=np.ones(len(places), bool)), np.tile(places, (len(classes), 1))
    columns = Columns(f"the input, among its scores like {forms[0]},", summary.scores)

    def column(form: str, name: str) -> int:
        # pandas writes the class 1 as 1.0 where some rows have none.
        written, plainly = (form.replace(CLASS_MARK, text) for text in (name, spelling(name)))
        return columns.require(
            plainly if columns.every(plainly) and not columns.every(written) else written
        )

    found = np.array([[column(form, name) for form in forms] for name in classes])
    if (summary.lower[found] != summary.lower[found[0]]).any():
        raise DataError("--lower must name the columns of every class, or of none.")
    patterns = np.unique(summary.gap_patterns[found].T, axis=0, return_inverse=True)[1].ravel()
    return replace(
        summary,
        scores=list(forms),
        class_scores={
            name: [summary.scores[index] for index in own] for name, own in zip(classes, found)
        },
        kept=np.ones(len(forms), bool),
        lower=summary.lower[found[0]],
        precision=summary.precision[found].min(axis=0),
        optional=[],
        gap_patterns=patterns,
    ), places[found]
