"""Which columns are the scores."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify, notify_about
from minimaxroc.results import Array
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.spec import ReadSpec, ScoreSpec
from minimaxroc.tables.truth.id_join import JoinedTable

# This many words and no number at the top of a column make it text without reading on.
SURELY_TEXT = 100


@dataclass(frozen=True)
class ScoreColumns:
    """The scores, and the `coded` features that are text or in the sample sheet.

    An `optional` score came in by --all or a glob, and is dropped if it turns out to be text.
    """

    columns: Array
    names: list[str]
    optional: Array
    lower: Array
    coded: list[str]
    skipped: list[str]
    # Whether the one score was found for being the only numeric column.
    is_guessed: bool


def select_scores(table: JoinedTable, spec: ReadSpec, reserved: Collection[int]) -> ScoreColumns:
    """`reserved` columns have another use, and are scores only if named outright."""
    columns, asked, request = table.lookup, spec.scores, spec.request
    takes_text = request.default_scores == "all"
    excluded = {index for pattern in asked.exclude for index in columns.matching(pattern)}
    chosen: dict[int, bool] = {}
    coded, skipped, is_guessed = list(request.categories), [], False

    def add_named(name: str, may_be_text: bool) -> None:
        index = columns.require(name)
        if may_be_text and table.kinds.text[index]:
            coded.append(table.columns[index])
        else:
            chosen[index] = False

    def add_found(indices: Sequence[int]) -> None:
        is_text = (table.kinds.numbers == 0) & (table.kinds.words >= SURELY_TEXT)
        unusable = {*np.flatnonzero(is_text).tolist(), *columns.ids(), *table.non_features}
        for index in indices:
            if index in reserved or index in excluded or table.columns[index] in coded:
                continue
            if index in unusable and index not in chosen:
                skipped.append(table.columns[index] or "(unnamed)")
            else:
                chosen.setdefault(index, True)

    for name in request.numbers:
        add_named(name, False)
    for pattern in request.covariates:
        if not columns.every(pattern) and (found := columns.glob(pattern)):
            passed_over = {*reserved, *excluded, *columns.ids(), *table.non_features}
            for index in found:
                if index not in passed_over:
                    add_named(table.columns[index], True)
        else:
            add_named(pattern, True)
    for pattern in asked.score:
        if not columns.every(pattern) and (found := columns.glob(pattern)):
            add_found(found)
        elif columns.require(pattern) not in excluded:
            add_named(pattern, takes_text)
    if asked.all or (takes_text and not asked.score):
        add_found(range(table.width))
    elif request.default_scores == "one" and not asked.score:
        chosen[only := _only_score(table, spec, {*reserved, *excluded})] = False
        is_guessed = only not in columns.every("score")
    if not chosen and not coded:
        raise _no_score(table, spec, "left to use")

    indices = np.array(list(chosen), np.int64)
    names = [table.columns[index] for index in chosen]
    if any("\N{REPLACEMENT CHARACTER}" in name for name in names):
        raise DataError(f"{table.name}: the header is not UTF-8. Name the file's --encoding.")
    lower = lower_scores(columns, indices, asked, table.dialect.lower)
    told = lower_scores(columns, indices, asked)
    if (implied := list(compress(names, lower & ~told))) and not takes_text:
        notify(f"low values are taken as positive for {listed(implied)}; see --direction.")
    optional = np.array(list(chosen.values()), bool)
    return ScoreColumns(
        indices, names, optional, lower, list(dict.fromkeys(coded)), skipped, is_guessed
    )


def lower_scores(
    columns: Columns, scores: Array, asked: ScoreSpec, known: Sequence[str] = ()
) -> Array:
    """The low end of the `known` columns is positive, unless a direction is given."""
    lower = np.full(len(scores), asked.direction == "lower")
    if asked.direction is None:
        lower |= np.isin(scores, [column for name in known for column in columns.every(name)])
    for pattern in asked.lower:
        named = np.isin(scores, columns.matching(pattern))
        if not named.any():
            raise DataError(f'--lower names "{pattern}", which is not among the scores.')
        lower |= named
    return lower


def _no_score(table: JoinedTable, spec: ReadSpec, purpose: str) -> DataError:
    amounts = {"weight": spec.rows.weight, "count": spec.rows.count}
    taken = (
        f'"{name}" was taken as the {use}, by --{use}. ' for use, name in amounts.items() if name
    )
    return DataError(
        f"{table.name} has no numeric column {purpose}. {''.join(taken)}{table.lookup.listing()}"
    )


def _only_score(table: JoinedTable, spec: ReadSpec, taken: Collection[int]) -> int:
    columns = table.lookup
    named = columns.find("score") if columns.every("score") else None
    if named is not None and named not in taken:
        return named
    numeric = np.flatnonzero(table.kinds.numeric[: table.width]).tolist()
    numeric = sorted(set(numeric) - set(taken) - columns.ids() - table.non_features)
    if len(numeric) == 1:
        return int(numeric[0])
    if not numeric:
        raise _no_score(table, spec, "for a score")
    raise DataError(
        f"{table.name} has {len(numeric):,} numeric columns: "
        f"{listed([table.columns[index] for index in numeric], 40)}. Choose with -s, or use --all."
    )


def locate(scores: ScoreColumns, first_table: Table, table: Table) -> Array:
    """The same scores in another file, matched by name."""
    if table.columns == first_table.columns:
        return scores.columns
    first, columns = first_table.lookup, table.lookup
    indices = []
    for index, name in zip(scores.columns.tolist(), scores.names):
        twins, found = first.every(name), columns.every(name)
        if len(twins) > 1 and len(found) == len(twins):
            indices.append(found[twins.index(index)])
        else:
            indices.append(columns.require(name))
    if scores.optional.any():
        new = [table.columns[i] for i in np.flatnonzero(table.kinds.numeric)]
        if new := [name for name in new if not first.every(name)]:
            notify_about(
                table.name, after=f": not in the first file, and so not used: {listed(new)}."
            )
    return np.array(indices, np.int64)
