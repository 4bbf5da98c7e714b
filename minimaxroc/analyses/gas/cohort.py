"""The input of `gas-select`: named features, numeric or categorical, and their samples."""

from dataclasses import dataclass, replace
from itertools import chain, compress

import numpy as np

from minimaxroc.analyses.inputs.resolve import Input, notify_left_out
from minimaxroc.analyses.job import Job
from minimaxroc.engine.arrays import blocks_of
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.gas.design import BLOCK_CELLS, Features
from minimaxroc.gas.folds import Samples
from minimaxroc.options.gas import GasOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.categories import is_numeric, level_codes, levels_of
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.columns import Columns, is_id_name
from minimaxroc.tables.core.keys import JOINER
from minimaxroc.tables.core.memory import check_fits
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.count import absent_ids
from minimaxroc.tables.load.reader import Reader, Rows
from minimaxroc.tables.load.rows import collect, own_keys
from minimaxroc.tables.truth.label_column import LABEL_NAMES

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
    columns: Columns


def load_cohort(job: Job, options: GasOptions) -> Cohort:
    reader = _open(job, options)
    rows, contents = collect(reader, common_rows=options.common_rows)
    if absent := int(np.sum(absent_ids(contents, reader.groups, options))):
        contents.left_out["labelled, but not in the table"] = absent
    levels, coded = _coded_features(reader, rows, options)
    features = _features(rows.scores, coded, job.workers)
    names = [*contents.scores, *reader.categories]

    gaps = np.isnan(features.values)[features.starts[:-1]]
    usable = np.flatnonzero(~gaps.any(axis=0) if options.common_rows else ~gaps.all(axis=0))
    contents.left_out["with features missing"] = len(rows) - len(usable)
    notify_left_out(contents)
    if len(usable) < len(rows):
        features = replace(features, values=features.values.take(usable, axis=1))
        rows, gaps = rows.take(usable), gaps[:, usable]
    if rows.positive.all() or not rows.positive.any():
        raise DataError("the rows that have features are of one class, and two are needed.")
    _check_values(features, names, options)
    if count := int(np.count_nonzero(gaps)):
        notify(f"filled from the training rows: {counted(count, 'missing value')}.")

    columns = Columns(reader.first_table.name, reader.first_table.columns)
    if options.keep:
        numeric = reader.plan.columns[np.isin(reader.plan.names, contents.scores)]
        places = [_place(name, columns, numeric.tolist(), names) for name in options.keep]
        features, names = _kept_first(features, names, places)
    units = own_keys(rows.keys[FOLD], reader.keys[FOLD]) if options.fold_by else None
    samples = Samples.of(rows.positive, units)
    ids = _sample_names(reader, rows, usable) if options.held_out else []
    return Cohort(names, levels, features, samples, contents.classes, ids, columns)


def _open(job: Job, options: GasOptions) -> Reader:
    keys = {FOLD: [options.fold_by] if options.fold_by else []}
    source = Input.open(
        job, options, ColumnRequest(keys, covariates=options.keep, default_scores="all")
    )
    if not options.held_out:
        return source.reader()
    first = next(source.tables)
    needs = replace(source.needs, keys=keys | {ID: _id_columns(first, options)})
    return replace(source, tables=chain([first], source.tables), needs=needs).reader()


def _id_columns(table: Table, options: GasOptions) -> list[str]:
    """What names a sample: --id, or else a first column that is joined on or is spare text."""
    columns = Columns(table.name, table.columns)
    named = [name if columns.every(name) else name.split("=")[0] for name in options.id]
    if named and all(map(columns.every, named)):
        return named
    if columns.every("IID"):
        return ["IID"]
    in_use = (*options.score, *options.keep, *([options.label] if options.label else LABEL_NAMES))
    is_spare_text = table.kinds.text[0] and all(columns.every(name) != [0] for name in in_use)
    is_joined = options.given("labels", "positive_ids")
    return ["@1"] if is_joined or is_spare_text or is_id_name(table.columns[0]) else []


def _sample_names(reader: Reader, rows: Rows, places: Array) -> list[str]:
    if ID not in rows.keys:
        return list(map(str, places + 1))
    return [name.replace(JOINER, " ") for name in decoded(reader.keys[ID].keys.take(rows.keys[ID]))]


def _coded_features(
    reader: Reader, rows: Rows, options: GasOptions
) -> tuple[dict[str, list[str]], list[Array]]:
    """The features that came as text or from --labels: any levels, and each one's columns."""
    levels, coded = {}, []
    for name, index in reader.categories.items():
        if is_numeric(index):
            coded.append(reader.numbers_of(name, rows)[None])
        else:
            levels[name] = own = levels_of(index, options.na)
            if len(own) > MAX_CATEGORIES:
                raise DataError(
                    f'"{name}" has {len(own):,} categories; the limit is {MAX_CATEGORIES}.'
                )
            codes = level_codes(index, own)[rows.keys[name]]
            indicators = codes == np.arange(1, max(len(own), 2))[:, None]
            coded.append(np.where(np.isnan(codes), np.nan, indicators))
        if options.missing == "error" and np.isnan(coded[-1]).any():
            raise DataError(
                f'"{name}" has missing values. Drop --missing error to have them filled.'
            )
    return levels, coded


def _features(numbers: Array, coded: list[Array], workers: Workers) -> Features:
    size, width = numbers.shape
    starts = np.append(np.arange(width), width + np.cumsum([0, *map(len, coded)]))
    if not coded and numbers.flags.f_contiguous:
        return Features(numbers.T, starts)
    check_fits(8 * int(starts[-1]) * size, "The matrix of features")
    values = np.empty((starts[-1], size))

    def turn(samples: slice) -> None:
        values[:width, samples] = numbers[samples].T

    # A few rows at a time, so that what is read and what is written both stay in the cache.
    list(workers.map(turn, blocks_of(size, min(width + 1, BLOCK_CELLS // 32), BLOCK_CELLS)))
    values[width:] = np.vstack([np.empty((0, size)), *coded])
    return Features(values, starts)


def _place(name: str, columns: Columns, numeric: list[int], names: list[str]) -> int:
    """Where a kept feature is among the features."""
    column = columns.find(name)
    if column in numeric:
        return numeric.index(column)
    return names.index(name if column is None else columns.names[column], len(numeric))


def _kept_first(
    features: Features, names: list[str], places: list[int]
) -> tuple[Features, list[str]]:
    kept = dict.fromkeys(places)
    order = [*kept, *(index for index in range(len(names)) if index not in kept)]
    return replace(features.select(order), kept=len(kept)), [names[index] for index in order]


def _check_values(features: Features, names: list[str], options: GasOptions) -> None:
    def named(columns: Array) -> list[str]:
        return list(compress(names, np.logical_or.reduceat(columns, features.starts[:-1])))

    low, high = np.fmin.reduce(features.values, axis=1), np.fmax.reduce(features.values, axis=1)
    if infinite := named((low < -LARGEST_VALUE) | (high > LARGEST_VALUE)):
        cause = " The --log10 of 0 is infinite." if options.log10 else ""
        raise DataError(
            f"a model cannot use infinite or huge values, as in {listed(infinite)}.{cause} "
            "Leave them out with -x or --na."
        )
    if not (low < high).any():
        raise DataError("every feature is constant or empty.")
    if constant := named(~(low < high)):
        notify(f"skipped as constant or empty: {listed(constant)}.")
