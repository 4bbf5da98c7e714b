"""What each column of a table is for, settled before any row is read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from minimaxroc.errors import DataError
from minimaxroc.settings import Condition
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.score_columns import ScoreColumns, locate, select_scores
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.label_column import LABEL_NAMES, LabelColumn
from minimaxroc.tables.truth.sample_sheet import SampleSheet, id_columns

# The roles of keys.
GROUP, BEST, SAMPLE = "--by", "--best-per", "--id"


@dataclass(frozen=True)
class ColumnPlan:
    """The places of one table's columns. A part of a key that is a name is in the sample sheet.

    `side` is the class of every row, where the file itself is the truth.
    """

    table: Table
    sheet: SampleSheet | None
    side: int | None
    ids: list[int]
    label: LabelColumn | None
    conditions: list[tuple[int, Condition]]
    amount: int | None
    keys: Mapping[str, Sequence[int | str]]
    scores: ScoreColumns
    wanted: Sequence[int]

    def key_names(self, role: str) -> list[str]:
        """As the table writes them."""
        parts = self.keys.get(role, [])
        return [part if isinstance(part, str) else self.table.columns[part] for part in parts]


def key_columns(table: Table, spec: ReadSpec) -> dict[str, Sequence[str]]:
    keys = {GROUP: spec.rows.by, BEST: spec.rows.best_per, **spec.request.keys}
    return keys | ({SAMPLE: _sample_names(table, spec)} if spec.request.sample_ids else {})


def plan_columns(
    table: Table,
    spec: ReadSpec,
    sheet: SampleSheet | None,
    side: int | None,
    first: ColumnPlan | None = None,
) -> ColumnPlan:
    """A table after the `first` has the same scores, found by their names."""
    columns, rows = table.lookup, spec.rows

    def part(name: str) -> int | str:
        is_beside = sheet and name in sheet.details and not columns.every(name)
        return name if is_beside else columns.require(name)

    ids = _id_columns(table, spec) if sheet or spec.truth.id else []
    has_label = spec.request.truth and sheet is None and side is None
    label = LabelColumn(table, spec) if has_label else None
    own = [c for c in rows.where if spec.truth.labels is None or columns.every(c.column)]
    conditions = [(columns.require(condition.column), condition) for condition in own]
    amount = columns.require(name) if (name := rows.weight or rows.count) else None
    named = key_columns(first.table if first else table, spec)
    keys = {role: list(map(part, names)) for role, names in named.items() if names}
    used = [*ids, amount, label and label.column, *(p for key in keys.values() for p in key)]
    if first:
        scores = replace(first.scores, columns=locate(first.scores, first.table, table))
    else:
        scores = select_scores(table, spec, {c for c in used if isinstance(c, int)})
        if label and label.column in scores.columns:
            name = table.columns[label.column]
            raise DataError(f'"{name}" cannot be both a score and the label.')
    keys |= {name: [part(name)] for name in scores.coded}
    used += [*map(part, scores.coded), *scores.columns.tolist(), *(c for c, _ in conditions)]
    wanted = [column for column in used if isinstance(column, int)]
    every = range(len(table.columns)) if spec.request.verbatim else wanted
    return ColumnPlan(table, sheet, side, ids, label, conditions, amount, keys, scores, every)


def _id_columns(table: Table, spec: ReadSpec) -> list[int]:
    asked = spec.truth.id
    only_in_labels = len(asked) == 1 and "=" not in asked[0] and not table.lookup.every(asked[0])
    return id_columns(table, () if only_in_labels and spec.truth.labels is not None else asked, 0)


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
    is_joined = truth.labels is not None or truth.positive_ids is not None
    return ["@1"] if is_joined or is_spare_text or is_id_name(table.columns[0]) else []
