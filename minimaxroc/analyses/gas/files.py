"""The files that `gas-select` writes beside its table."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from minimaxroc import feedback
from minimaxroc.analyses.gas.cohort import Cohort
from minimaxroc.errors import DataError, MinimaxrocError
from minimaxroc.gas.problem import Problem
from minimaxroc.gas.selection import Selection
from minimaxroc.gas.validation import RETURNED, Validation
from minimaxroc.options.gas import GasOptions
from minimaxroc.results import Result, result_table

if TYPE_CHECKING:
    from minimaxroc.saved import SavedModel


def result_with_files(
    cohort: Cohort,
    problem: Problem,
    selection: Selection,
    validation: Validation | None,
    table: pa.Table,
    options: GasOptions,
    *,
    returning: bool,
) -> Result:
    """When `returning` to a Python caller, the table carries the model."""

    @cache
    def model() -> SavedModel:
        from minimaxroc.analyses.gas.saving import saved_model

        return saved_model(cohort, problem.cut, selection, validation, table, options)

    found: dict[str, bytes | pa.Table] = {}
    if (options.save or options.formula or options.plot) and not len(table):
        raise DataError("no feature improves on chance, so there is no model to save or draw.")
    if options.save or options.formula:
        from minimaxroc.analyses.gas.saving import formula_table
        from minimaxroc.saved import encode

        if options.save:
            found[options.save] = encode(model())
        if options.formula:
            found[options.formula] = formula_table(model())
    if options.held_out and validation:
        found[options.held_out] = _held_out(cohort, validation, options.repeats)
    if options.trace:
        found[options.trace] = _trace(cohort, selection)
    if options.plot:
        from minimaxroc.analyses.report.pictures import gas_picture

        found |= gas_picture(table, options.plot, options.plot_size)
    has_model = len(table) and isinstance(options.model, str) and not callable(options.kernel)
    return Result([_with_model(table, model) if returning and has_model else table], found)


def _with_model(table: pa.Table, model: Callable[[], SavedModel]) -> pa.Table:
    """With the model among its metadata, where one could be saved."""
    from minimaxroc.saved import encode

    with suppress(MinimaxrocError), feedback.silenced():
        return table.replace_schema_metadata({"model": encode(model())})
    return table


def _held_out(cohort: Cohort, validation: Validation, repeats: int) -> pa.Table:
    tested = validation.tested
    rows = np.concatenate([fold.rows for fold in tested])
    numbers = np.repeat(np.arange(len(tested)), [len(fold.rows) for fold in tested])
    repeat, within_repeat = np.divmod(numbers, len(tested) // repeats)
    has_no_cut = np.isnan(validation.rates(RETURNED)[numbers, 1])
    calls = np.concatenate([fold.calls for fold in tested]).astype(np.int8)
    columns = {
        "sample": pa.array(cohort.sample_names, pa.string()).take(rows),
        "repeat": repeat + 1,
        "fold": within_repeat + 1,
        "label": cohort.samples.labels[rows].astype(np.int8),
        "gas_score": np.concatenate([fold.scores for fold in tested]),
        "call": pa.array(calls, mask=has_no_cut),
    }
    return result_table(columns).take(np.lexsort((rows, repeat)))


def _trace(cohort: Cohort, selection: Selection) -> pa.Table:
    moves, shown = selection.outcome.moves, selection.ranker.objective.shown
    return result_table(
        {
            "move": np.arange(1, len(moves) + 1),
            "action": np.array([move.action for move in moves], object),
            "feature": np.array([cohort.names[move.feature] for move in moves], object),
            "features": np.array([len(move.node.features) for move in moves], np.int64),
            "objective": np.array([shown(move.node.merit) for move in moves], np.float64),
        }
    )
