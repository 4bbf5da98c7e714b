"""The input of `gas-select`: named features, numeric or categorical, and their samples."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.job import Job
from minimaxroc.engine.arrays import blocks_of
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.gas.design import BLOCK_CELLS, Features
from minimaxroc.gas.folds import Samples
from minimaxroc.options.gas import GasOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.tables import (
    SAMPLE,
    SUBJECT,
    ColumnRequest,
    Columns,
    ReadSummary,
    Rows,
    RowStream,
    check_fits,
    load_rows,
)

MAX_CATEGORIES = 100
LARGEST_VALUE = 1e150


@dataclass(frozen=True)
class Cohort:
    """Features and samples. A categorical feature has `levels`; the first has no column."""

    names: list[str]
    levels: dict[str, list[str]]
    features: Features
    samples: Samples
    summary: ReadSummary
    sample_names: list[str]
    columns: Columns


def load_cohort(job: Job, options: GasOptions) -> Cohort:
    request = ColumnRequest(
        options.keep, default_scores="all", sample_ids=bool(options.held_out), subjects=True
    )
    stream = resolve(job, options, request).stream()
    rows, summary = load_rows(stream)
    summary = summary.leaving_out(int(summary.absent.sum()), "labelled, but not in the table")
    levels, coded = _coded_features(stream, rows, options)
    features = _features(rows.scores, coded, job.workers)
    names = [*summary.scores, *stream.plan.scores.coded]
    if options.missing == "worst":
        features = replace(features, worst=_worst_ends(features, names, levels, summary))

    gaps = np.isnan(features.values)[features.starts[:-1]]
    usable = _usable_rows(gaps, names, options)
    summary.leaving_out(len(rows) - len(usable), "with features missing").notify_left_out()
    if len(usable) < len(rows):
        features = replace(features, values=features.values.take(usable, axis=1))
        rows, gaps = rows.take(usable), gaps[:, usable]
    if rows.positive.all() or not rows.positive.any():
        raise DataError("the rows that have features are of one class, and two are needed.")
    _check_values(features, names, options)
    if count := int(np.count_nonzero(gaps)):
        notify(f"filled from the training rows: {counted(count, 'missing value')}.")

    columns = stream.plan.table.lookup
    if options.keep:
        numeric = stream.plan.scores.columns[np.isin(stream.plan.scores.names, summary.scores)]
        places = [
            place for name in options.keep for place in _places(name, columns, numeric, names)
        ]
        gappy = [names[p] for p in places if names[p] not in levels and gaps[p].any()]
        if gappy and options.missing == "worst":
            notify(f"warning: gaps in kept columns are taken as non-detects too: {listed(gappy)}.")
        features, names = _kept_first(features, names, places)
    samples = Samples.of(rows.positive, rows.keys.get(SUBJECT))
    ids = stream.names(SAMPLE, rows) if SAMPLE in rows.keys else list(map(str, usable + 1))
    return Cohort(names, levels, features, samples, summary, ids, columns)


def _worst_ends(
    features: Features, names: list[str], levels: dict[str, list[str]], summary: ReadSummary
) -> Array:
    """For `Features.worst`. Categories have no order, and so no worst."""
    ends = np.array([0 if name in levels else -1 for name in names])
    ends[np.flatnonzero(summary.lower)] = 1
    return ends.repeat(np.diff(features.starts))


def _usable_rows(gaps: Array, names: list[str], options: GasOptions) -> Array:
    """`gaps` is features by rows."""
    empty = list(compress(names, np.asarray(gaps.all(axis=1))))
    if len(empty) == len(names) or (empty and options.common_rows):
        advice = "Choose other features with -s"
        advice = advice if len(empty) == len(names) else "Use -x, or drop --common-rows"
        raise DataError(f"no labelled row has a value for {listed(empty)}. {advice}.")
    if options.missing == "worst":
        return np.arange(gaps.shape[1])
    usable = np.flatnonzero(~gaps.any(axis=0) if options.common_rows else ~gaps.all(axis=0))
    if not len(usable):
        raise DataError("no row has every feature. Drop --common-rows to have the gaps filled.")
    return usable


def _coded_features(
    stream: RowStream, rows: Rows, options: GasOptions
) -> tuple[dict[str, list[str]], list[Array]]:
    """The features that came as text or from --labels: any levels, and each one's columns."""
    levels, coded = {}, []
    for name in stream.plan.scores.coded:
        if stream.is_numeric(name):
            coded.append(stream.numbers(name, rows)[None])
        else:
            levels[name] = own = stream.levels(name)
            if len(own) > MAX_CATEGORIES:
                raise DataError(
                    f'"{name}" has {len(own):,} categories; the limit is {MAX_CATEGORIES}.'
                )
            codes = stream.level_codes(name, own, rows)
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


def _places(pattern: str, columns: Columns, numeric: Array, names: list[str]) -> list[int]:
    """Where the features that one --keep names are among the features."""
    by_column = {column: place for place, column in enumerate(numeric.tolist())}
    coded = {name: place for place, name in enumerate(names) if place >= len(numeric)}
    found = (by_column.get(c, coded.get(columns.names[c])) for c in columns.matching(pattern))
    if places := [place for place in found if place is not None]:
        return places
    raise DataError(f'--keep "{pattern}" names no column that can be a feature.')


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
        cause = " The --log10 of 0 is infinite: add a pseudocount first, or leave them out with -x."
        cause = cause if options.log10 else " Leave them out with -x."
        raise DataError(
            f"a model cannot use infinite or huge values, as in {listed(infinite)}.{cause}"
        )
    if not (low < high).any():
        raise DataError("every feature is constant or empty.")
    if constant := named(~(low < high)):
        notify(f"skipped as constant or empty: {listed(constant)}.")
