"""What each column of a table is for, settled before any row is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.columns import FILE, is_id_name
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.normalized_columns import NormalizedColumns, plan_normalizing
from minimaxroc.tables.load.saved_where import SavedWhere, plan_saved_where
from minimaxroc.tables.load.score_columns import ScoreColumns, locate, select_scores
from minimaxroc.tables.load.subjects import default_subject
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_join import JoinedTable
from minimaxroc.tables.truth.ids import id_columns
from minimaxroc.tables.truth.label_column import LABEL_NAMES, LabelColumn, find_label, no_label
from minimaxroc.tables.truth.sample_sheet import SampleSheet

# The roles of keys.
GROUP, BEST, SAMPLE, SUBJECT = "--by", "--best-per", "--id", "--subject"
CLASS = "--each-class"


@dataclass(frozen=True)
class ColumnPlan:
    """The places of one table's columns, and of those that are joined to it.

    The truth is in the `label` column, in the sheet at `truth_sheet`, or else the file itself is
    the truth and every row is of one `side`.
    """

    table: JoinedTable
    label: LabelColumn | None
    truth_sheet: int | None
    side: int | None
    conditions: list[tuple[int, Condition]]
    saved_where: SavedWhere
    amount: int | None
    keys: Mapping[str, Sequence[int]]
    scores: ScoreColumns
    wanted: Sequence[int]
    normalized: NormalizedColumns | None

    @cached_property
    def precision(self) -> Array:
        """The bytes that each score is stored in."""
        stored = np.array(list(map(self.table.precision, self.scores.columns.tolist())), np.int8)
        if self.normalized:
            stored[self.normalized.scores] = 8
        return stored

    @property
    def subject_is_entry(self) -> bool:
        """Whether the subject is the key of the truth's sheet, whose entries then code it."""
        if self.truth_sheet is None or not self.table.sheets[self.truth_sheet].has_every_row:
            return False
        return self.keys.get(SUBJECT) == list(self.table.ids[self.truth_sheet].columns)

    def key_names(self, role: str) -> list[str]:
        """As the table writes them."""
        names = [self.table.columns[column] for column in self.keys.get(role, [])]
        return ["file" if name == FILE else name for name in names]


def plan_columns(
    main: Table,
    spec: ReadSpec,
    sheets: Sequence[SampleSheet],
    side: int | None,
    first: ColumnPlan | None = None,
) -> ColumnPlan:
    """A table after the `first` has the same scores, found by their names."""
    table, rows = JoinedTable(main, sheets, spec), spec.rows
    columns = table.lookup
    truth_sheet = next((index for index, sheet in enumerate(sheets) if sheet.has_truth), None)
    label = None
    if spec.request.truth and truth_sheet is None and side is None:
        if (column := find_label(main, spec)) is None:
            raise no_label([main], spec)
        label = LabelColumn(main, column, spec)
    decided = {condition for sheet in sheets for condition in sheet.conditions}
    conditions = [(columns.require(c.column), c) for c in rows.where if c not in decided]
    saved_where = plan_saved_where(
        table, rows.saved_where, conditions, label.column if label else None
    )
    amount = columns.require(name) if (name := rows.weight or rows.count) else None
    named: dict[str, Sequence[str]] = {GROUP: rows.by, BEST: rows.best_per}
    named[SUBJECT] = [rows.subject] if rows.subject else []
    if spec.request.sample_ids:
        named[SAMPLE] = _sample_names(first.table.main if first else main, spec)
    keys = {role: list(map(columns.require, names)) for role, names in named.items() if names}
    ids = table.ids or ([id_columns(main, spec.truth, 0, ())] if spec.truth.id else [])
    used = [column for own in (*(i.columns for i in ids), *keys.values()) for column in own]
    other = [column for column in (amount, label.column if label else None) if column is not None]
    used += other
    if first:
        scores = replace(first.scores, columns=locate(first.scores, first.table, table))
    else:
        scores = select_scores(table, spec, set(used))
        if label and label.column in scores.columns:
            name = table.columns[label.column]
            raise DataError(f'"{name}" cannot be both a score and the label.')
    normalized = None
    if spec.scores.transforms.normalize:
        normalized = plan_normalizing(
            table, spec, scores, used, first.normalized if first else None
        )
        used += normalized.columns.tolist()
    coded = {name: [columns.require(name)] for name in scores.coded}
    if first and SUBJECT in first.keys and not rows.subject:
        is_key = first.table.ids and first.keys[SUBJECT] == list(first.table.ids[0].columns)
        keys[SUBJECT] = (
            list(ids[0].columns) if is_key else [*map(columns.require, first.key_names(SUBJECT))]
        )
    elif not (first or rows.subject or rows.independent) and spec.request.subjects:
        named_scores = scores.columns[~scores.optional].tolist()
        taken = [*keys.get(GROUP, ()), *named_scores, *map(columns.require, scores.coded), *other]
        if (found := default_subject(table, spec, taken)) and found != keys.get(BEST):
            keys[SUBJECT] = found
    if not spec.request.subjects:
        keys.pop(SUBJECT, None)
    used += [
        *keys.get(SUBJECT, ()),
        *(c for (c,) in coded.values()),
        *scores.columns.tolist(),
        *(c for c, _ in (*conditions, *saved_where.used)),
    ]
    wanted = range(table.width) if spec.request.verbatim else used
    return ColumnPlan(
        table,
        label,
        truth_sheet,
        side,
        conditions,
        saved_where,
        amount,
        keys | coded,
        scores,
        wanted,
        normalized,
    )


def _sample_names(table: Table, spec: ReadSpec) -> Sequence[str]:
    """What names a sample: --id, or else a first column that is joined on or is spare text."""
    columns, truth = table.lookup, spec.truth
    named = [name if columns.every(name) else name.split("=")[0] for name in truth.id]
    if named and all(map(columns.every, named)):
        return named
    if table.dialect.key:
        return table.dialect.key
    labels = [truth.label] if truth.label else LABEL_NAMES
    in_use = (*spec.scores.score, *spec.request.covariates, *labels)
    is_spare_text = table.kinds.text[0] and all(columns.every(name) != [0] for name in in_use)
    is_joined = truth.labels or truth.positive_ids is not None
    return ["@1"] if is_joined or is_spare_text or is_id_name(table.columns[0]) else []
