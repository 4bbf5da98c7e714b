"""From a chunk of one table to a batch of usable rows. Runs on any thread."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.settings import MAX_TOTAL, Condition
from minimaxroc.tables.core.cells import Coded
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE
from minimaxroc.tables.core.keys import coded_key
from minimaxroc.tables.core.numbers import ParseError
from minimaxroc.tables.core.table import Chunk, Conversion
from minimaxroc.tables.load.column_plan import CLASS, SUBJECT, ColumnPlan
from minimaxroc.tables.load.normalized_columns import RawValues, read_raw
from minimaxroc.tables.load.saved_where import UNCHOSEN
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_join import JoinedChunk
from minimaxroc.tables.truth.id_matching import joined_classes
from minimaxroc.tables.truth.label_column import RowClasses
from minimaxroc.tables.truth.where import failing_rows


@dataclass(frozen=True)
class Extract:
    """The usable `rows` of a chunk. `occurring` has each = of --where that some row meets.

    `filtered_positives` are the rows of the positive class that --where left out.
    `unchosen` marks the rows that fail a saved --where, and stay only to be written back.
    With --normalize, `raw` waits to be normalised, and `raw_scores` are then the scores as read.
    """

    plan: ColumnPlan
    chunk: JoinedChunk
    rows: Array | None
    scores: Array
    errors: Array | None
    has_gaps: bool
    positive: Array
    counts: Array | None
    keys: dict[str, Coded]
    label_counts: Counter[str]
    left_out: Counter[str]
    occurring: set[Condition]
    filtered_positives: Array
    verbatim: list[pa.Array] | None
    raw: RawValues | None
    unchosen: Array | None
    raw_scores: Array | None = None

    def cell_error(self, row: int, score: int) -> DataError:
        """The error for a score that cannot be parsed, or is missing under --missing error."""
        error = 0 if self.errors is None else int(self.errors[row, score])
        row = row if self.rows is None else self.rows[row]
        problem = error or "is missing. Use --missing drop or worst to go on without it."
        return self.chunk.cell_error(row, int(self.plan.scores.columns[score]), problem)


def extract_rows(plan: ColumnPlan, spec: ReadSpec, load: Callable[[], JoinedChunk]) -> Extract:
    chunk, occurring = load(), set[Condition]()
    # First, as it may choose among a row's parts, which then give its label.
    failing = failing_rows(chunk, plan.conditions, occurring)
    unchosen = plan.saved_where.failing(chunk)
    if unchosen is not None and not spec.request.verbatim:
        failing, unchosen = {UNCHOSEN: unchosen} | failing, None
    unfiltered = _classes(chunk, plan, spec)
    row_classes, filtered = unfiltered.without(failing), np.empty(0, np.int64)
    if failing:
        fails = np.any(list(failing.values()), axis=0)
        filtered = np.flatnonzero(fails & (unfiltered.classes() == POSITIVE))
    left_out, classes = chunk.left_out + row_classes.left_out(), row_classes.classes()
    rows = np.flatnonzero(classes >= 0) if classes.min(initial=0) < 0 else None
    counts = None
    if plan.amount is not None:
        counts = _amounts(chunk, plan.amount, rows, weights=bool(spec.rows.weight))
        left_out["of weight or count zero"] = int(np.sum(counts == 0))
        if not counts.all():
            rows, counts = _places(rows, np.flatnonzero(counts)), counts[counts > 0]
    kept = slice(None) if rows is None else rows
    positive = classes[kept] == POSITIVE
    scores, errors = np.empty((len(positive), 0)), None
    if len(plan.scores.columns):
        how = Conversion(spec.scores.transforms, plan.scores.lower)
        scores, errors = chunk.numbers(plan.scores.columns, rows, how)
    if unchosen is not None:
        unchosen = unchosen[kept]
        scores = np.where(unchosen[:, None], np.nan, scores)
        errors = None if errors is None else errors * ~unchosen[:, None]
    raw = None
    if plan.normalized:
        raw = RawValues(np.empty((len(positive), 0)), np.inf, True)
        if len(plan.normalized.columns):
            raw = read_raw(chunk, plan.normalized.columns, rows, spec.scores.transforms)
    keys = {
        role: coded_key([chunk.cells(column, rows) for column in columns])
        for role, columns in plan.keys.items()
        if not (role == SUBJECT and plan.subject_is_entry)
    }
    if spec.truth.each_class:
        keys[CLASS] = Coded(pa.array(row_classes.values, pa.binary()), row_classes.codes[kept])
    is_source = spec.request.source and plan.table.base.is_vcf
    label_counts = row_classes.label_counts() if plan.label else Counter()
    verbatim = chunk.verbatim(rows) if spec.request.verbatim and not is_source else None
    return Extract(
        plan, chunk, rows, scores, errors, bool(np.isnan(scores).any()), positive, counts, keys,
        label_counts, left_out, occurring, filtered, verbatim, raw, unchosen,
    )  # fmt: skip


def _classes(chunk: JoinedChunk, plan: ColumnPlan, spec: ReadSpec) -> RowClasses:
    if plan.truth_sheet is not None:
        return joined_classes(chunk, plan.truth_sheet, spec)
    if plan.label:
        return plan.label.classes_of(chunk)
    return RowClasses.uniform(plan.side or NEGATIVE, chunk.length)


def _places(rows: Array | None, chosen: Array) -> Array:
    """Where some of the usable rows are in their chunk."""
    return chosen if rows is None else rows[chosen]


def _amounts(chunk: Chunk, column: int, rows: Array | None, *, weights: bool) -> Array:
    values, errors = chunk.numbers(np.array([column]), rows).reshape(-1)
    if errors is not None:
        wrong = np.flatnonzero(errors)
        raise chunk.cell_error(_places(rows, wrong)[0], column, ParseError(errors[wrong[0]]))
    if weights:
        usable = (values == 0) | ((values >= 1e-100) & (values <= 1e100))
        problem = "is not a weight: 0, or a number from 1e-100 to 1e100."
    else:
        usable = (values >= 0) & (values <= MAX_TOTAL) & (values == np.floor(values))
        problem = "is not a whole number from 0 to 10^15. For fractions, use --weight."
    if not usable.all():
        raise chunk.cell_error(_places(rows, np.flatnonzero(~usable))[0], column, problem)
    return values if weights else values.astype(np.int64)
