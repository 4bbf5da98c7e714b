"""The input of `gas-select`: named features, numeric or categorical, and their samples."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from minimaxroc.analyses.job import Job
from minimaxroc.analyses.reading import Input, notify_left_out
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.gas.design import BLOCK_CELLS, Features, blocks_of
from minimaxroc.gas.folds import Samples
from minimaxroc.options.gas import GasOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes
from minimaxroc.tables.categories import category_names, is_numeric
from minimaxroc.tables.cells import decoded
from minimaxroc.tables.census import absent_ids
from minimaxroc.tables.columns import Columns, is_id_name
from minimaxroc.tables.keys import JOINER
from minimaxroc.tables.memory import check_fits
from minimaxroc.tables.reader import Reader, Rows
from minimaxroc.tables.rows import collect, own_keys
from minimaxroc.tables.selection import Needs
from minimaxroc.tables.table import Table

FOLD, ID = "--fold-by", "--id"
MAX_CATEGORIES = 100
LARGEST_VALUE = 1e150


@dataclass(frozen=True)
class Cohort:
    """A categorical feature has its `levels`, of which the first has no column."""

    names: list[str]
    levels: dict[str, list[str]]
    features: Features
    samples: Samples
    classes: Classes
    sample_names: list[str]


def load_cohort(job: Job, options: GasOptions) -> Cohort:
    keys = {FOLD: [options.fold_by] if options.fold_by else []}
    source = Input.open(job, options, Needs(keys, covariates=options.keep, default_scores="all"))
    if options.held_out:
        first = next(source.tables)
        needs = replace(source.needs, keys=keys | {ID: _id_columns(first, options)})
        source = replace(source, tables=chain([first], source.tables), needs=needs)
    reader = source.reader()
    rows, contents = collect(reader, common_rows=options.common_rows)
    if absent := int(np.sum(absent_ids(contents, reader.groups, options))):
        contents.left_out["labelled, but not in the table"] = absent
    values, names, levels, widths = _columns(reader, rows, contents.scores, options.na, job.workers)
    is_present = ~np.isnan(values)
    usable = is_present.all(axis=0) if options.common_rows else is_present.any(axis=0)
    contents.left_out["with features missing"] = int(np.sum(~usable))
    notify_left_out(contents)
    if not usable.all():
        values, is_present, rows = (
            values[:, usable],
            is_present[:, usable],
            rows.take(np.flatnonzero(usable)),
        )
    if rows.positive.all() or not rows.positive.any():
        raise DataError("the rows that have features are of one class, and two are needed.")
    features = Features(values, np.append(0, np.cumsum(widths)))
    _check_values(features, names, is_present)
    if options.keep:
        kept = list(dict.fromkeys(_find(name, names, reader) for name in options.keep))
        order = kept + [index for index in range(len(names)) if index not in kept]
        features, names = replace(features.select(order), kept=len(kept)), [names[i] for i in order]
    units = own_keys(rows.keys[FOLD], reader.keys[FOLD]) if options.fold_by else None
    ids = (
        decoded(reader.keys[ID].keys.take(rows.keys[ID]))
        if ID in rows.keys
        else map(str, np.flatnonzero(usable) + 1 if options.held_out else ())
    )
    sample_names = [name.replace(JOINER, " ") for name in ids]
    return Cohort(
        names, levels, features, Samples.of(rows.positive, units), contents.classes, sample_names
    )


def _id_columns(table: Table, options: GasOptions) -> list[str]:
    """What names a sample: --id, or else a first column that is joined on or is text."""
    columns = Columns(table.name, table.columns)
    named = [name if columns.every(name) else name.split("=")[0] for name in options.id]
    if named and all(map(columns.every, named)):
        return named
    if columns.every("IID"):
        return ["IID"]
    is_joined = options.given("labels", "positive_ids")
    return (
        ["@1"]
        if is_joined
        or is_id_name(table.columns[0])
        or (table.kinds.text[0] and columns.every(options.label or "label") != [0])
        else []
    )


def _columns(
    reader: Reader, rows: Rows, names: list[str], na: tuple[str, ...], workers: Workers
) -> tuple[Array, list[str], dict[str, list[str]], list[int]]:
    """Columns by samples: the table's numeric features, and then those that came as text."""
    extra, levels, widths = [], {}, [1] * len(names)
    for name, index in reader.categories.items():
        if is_numeric(index):
            extra.append(reader.numbers_of(name, rows)[None])
        else:
            levels[name], codes = _levels(name, category_names(index, na))
            codes = codes[rows.keys[name]]
            extra.append(
                np.where(
                    np.isnan(codes),
                    np.nan,
                    codes == np.arange(1, max(len(levels[name]), 2))[:, None],
                )
            )
        widths.append(len(extra[-1]))
    check_fits(8 * sum(widths) * len(rows), "The matrix of features")
    values = np.empty((sum(widths), len(rows)))

    def turn(samples: slice) -> None:
        values[: len(names), samples] = rows.scores[samples].T

    list(
        workers.map(
            turn, blocks_of(len(rows), min(max(len(names), 1), BLOCK_CELLS // 32), BLOCK_CELLS)
        )
    )
    values[len(names) :] = np.vstack([np.empty((0, len(rows))), *extra])
    return values, [*names, *reader.categories], levels, widths


def _levels(name: str, values: list[str | None]) -> tuple[list[str], Array]:
    """The sorted categories, whatever their case, and each value's place among them."""
    spelled = {value.casefold(): value for value in sorted(filter(None, values), reverse=True)}
    if len(spelled) > MAX_CATEGORIES:
        raise DataError(f'"{name}" has {len(spelled):,} categories; the limit is {MAX_CATEGORIES}.')
    places = {key: place for place, key in enumerate(sorted(spelled))}
    codes = np.array([np.nan if value is None else places[value.casefold()] for value in values])
    return [spelled[key] for key in places], codes


def _find(name: str, names: list[str], reader: Reader) -> int:
    table = reader.first_table
    column = Columns(table.name, table.columns).find(name)
    return Columns("the features", names).require(name if column is None else table.columns[column])


def _check_values(features: Features, names: list[str], is_present: Array) -> None:
    def named(columns: Array) -> list[str]:
        return [
            names[index]
            for index in np.unique(
                features.starts.searchsorted(np.flatnonzero(columns), "right") - 1
            )
        ]

    low, high = np.fmin.reduce(features.values, axis=1), np.fmax.reduce(features.values, axis=1)
    if infinite := named((low < -LARGEST_VALUE) | (high > LARGEST_VALUE)):
        raise DataError(
            f"a model cannot use infinite or huge values, as in {listed(infinite)}. "
            "Leave them out with -x or --na."
        )
    if constant := named(~(low < high)):
        notify(f"skipped as constant or empty: {listed(constant)}.")
    if not (low < high).any():
        raise DataError("every feature is constant or empty.")
    if gaps := is_present.size - int(np.count_nonzero(is_present)):
        notify(
            f"{counted(gaps, 'missing value')} take the median of their feature's training rows."
        )
