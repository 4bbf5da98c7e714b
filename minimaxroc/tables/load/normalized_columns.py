"""The columns that --normalize is over, and their values as the table has them."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.table import Chunk, Conversion
from minimaxroc.tables.load.score_columns import ScoreColumns
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_join import JoinedTable
from minimaxroc.tables.truth.label_column import find_label

_LEAVE_OUT = "If the column is not a measurement, leave it out with -x."


@dataclass(frozen=True)
class NormalizedColumns:
    """The `names` that a saved file lists, and the `columns` that must be read for them.

    The scores at `scores` are those at `places` among the columns.
    """

    names: tuple[str, ...]
    columns: Array
    scores: Array
    places: Array


@dataclass(frozen=True)
class RawValues:
    """A chunk's usable rows before normalising, and what all of its rows say of the pseudocount."""

    values: Array
    least_positive: float
    are_whole: bool


def measured_columns(table: JoinedTable, spec: ReadSpec, reserved: Collection[int]) -> list[int]:
    """The table's own numeric columns that have no other use."""
    columns, others = table.lookup, {*reserved, *table.non_features, find_label(table.main, spec)}
    others |= {*columns.ids(), *columns.subjects()}
    for pattern in (*spec.scores.exclude, *spec.request.covariates, *table.dialect.key):
        others.update(columns.found(pattern))
    numeric = np.flatnonzero(~table.kinds.text[: table.width]).tolist()
    return [column for column in numeric if column not in others]


def plan_normalizing(
    table: JoinedTable,
    spec: ReadSpec,
    scores: ScoreColumns,
    reserved: Collection[int],
    first: NormalizedColumns | None,
) -> NormalizedColumns:
    """A saved file's list of columns holds, and so does the `first` table's for the others."""
    transforms = spec.scores.transforms
    if names := first.names if first else transforms.normalized_columns:
        columns = _listed_columns(table, names, transforms)
    else:
        columns = measured_columns(table, spec, reserved)
        found = [table.columns[column] for column in columns]
        names = tuple(sorted(found))
        if len(names) < (1 if transforms.normalize == "log" else 2):
            raise DataError(f"{table.name} has too few numeric columns for --normalize.")
        if transforms.normalize != "log":
            notify(
                f"--normalize {transforms.normalize} is over {counted(len(found), 'column')}: "
                f"{listed(found, 6)}{'' if len(found) <= 6 else f', to {found[-1]}'}. "
                "Leave out any that is not a measurement, such as age, with -x."
            )
    own = np.isin(scores.columns, columns)
    if transforms.normalized_columns and spec.scores.score and not own.all():
        raise DataError(
            f'"{scores.names[own.argmin()]}" is not among the columns that were normalised when '
            "the file was saved. Give the column the name that it had then."
        )
    read = np.unique(scores.columns[own] if transforms.normalize == "log" else columns)
    return NormalizedColumns(
        names, read, np.flatnonzero(own), read.searchsorted(scores.columns[own])
    )


def _listed_columns(table: JoinedTable, names: tuple[str, ...], how: Transforms) -> list[int]:
    wanted = Counter(names)
    found = {name: table.main.lookup.every(name) for name in wanted}
    rule = f"--normalize {how.normalize} must be over the same {len(names):,} columns as before"
    if lacking := [name for name in wanted if len(found[name]) < wanted[name]]:
        raise DataError(f"{table.name} lacks {listed(lacking)}; {rule}.")
    columns = [column for own in found.values() for column in own]
    if not len(names) == len(columns) == len(set(columns)):
        times = Counter(columns)
        unclear = [n for n, own in found.items() if len(own) > wanted[n] or times[own[0]] > 1]
        raise DataError(f"{table.name}: the columns for {listed(unclear)} are unclear; {rule}.")
    return columns


def read_raw(chunk: Chunk, columns: Array, rows: Array | None, how: Transforms) -> RawValues:
    """Refuses the values that have no logarithm, and the samples that have no total."""
    every, errors = chunk.numbers(columns, None, Conversion(how))
    kept = slice(None) if rows is None else rows
    values, option = every[kept], f"--normalize {how.normalize}"

    def refuse(cells: Array, problem: str) -> None:
        if cells.any():
            row, place = divmod(int(cells.argmax()), cells.shape[1])
            row = row if rows is None else int(rows[row])
            parse_error = 0 if errors is None else int(errors[row, place])
            error = chunk.cell_error(row, int(columns[place]), parse_error or problem)
            raise DataError(f"{error} {_LEAVE_OUT}")

    if errors is not None:
        refuse(errors[kept] > 0, "")
    refuse(values < 0, f"is negative, and {option} is for counts or amounts, not their logs.")
    refuse(values > 1e150, f"is too large for {option}.")
    if how.pseudocount == 0:
        refuse(values == 0, "has no logarithm; give a --pseudocount above 0.")
    if how.normalize != "log":
        gaps = np.isnan(values)
        refuse(
            gaps & ~gaps.all(axis=1, keepdims=True),
            f"is missing, and {option} needs all of a sample's values. Write 0 if none was found.",
        )
        if (is_empty := (values == 0).all(axis=1)).any():
            row = int(is_empty.argmax() if rows is None else rows[is_empty.argmax()])
            raise DataError(
                f"{chunk.place(row, int(columns[0]))}: every value of this sample is 0, so "
                f"{option} has no answer for it. Remove it, or leave it out with --where."
            )
    if how.normalize != "clr" or how.pseudocount is not None:
        return RawValues(values, np.inf, True)
    positives = every[every > 0]
    are_whole = bool((positives == np.floor(positives)).all())
    return RawValues(values, float(positives.min(initial=np.inf)), are_whole)
