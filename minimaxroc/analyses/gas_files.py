"""The files that `gas-select` writes beside its table."""

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.gas_input import Cohort
from minimaxroc.errors import DataError
from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.problem import Problem
from minimaxroc.gas.selection import Selection
from minimaxroc.gas.validation import Validation
from minimaxroc.options.gas import GasOptions
from minimaxroc.results import Transforms, result_table


def files(
    cohort: Cohort,
    problem: Problem,
    selection: Selection,
    validation: Validation | None,
    table: pa.Table,
    options: GasOptions,
) -> dict[str, bytes | pa.Table]:
    found: dict[str, bytes | pa.Table] = {}
    if (options.save or options.plot) and not len(table):
        raise DataError("no feature improves on chance, so there is no model to save or draw.")
    if options.save:
        found[options.save] = _saved_model(
            cohort, selection, table, _method(problem, selection, validation), options
        )
    if options.held_out and validation:
        found[options.held_out] = _held_out(cohort, validation, options.repeats)
    if options.trace:
        found[options.trace] = _trace(cohort, selection)
    if options.plot:
        from minimaxroc.analyses.pictures import gas_picture

        found[options.plot] = gas_picture(table, options.plot)
    return found


def _held_out(cohort: Cohort, validation: Validation, repeats: int) -> pa.Table:
    tested = validation.tested
    rows, scores, calls = (
        np.concatenate([getattr(fold, name) for fold in tested])
        for name in ("rows", "scores", "calls")
    )
    repeat, fold = np.divmod(
        np.repeat(np.arange(len(tested)), [len(fold.rows) for fold in tested]),
        len(tested) // repeats,
    )
    columns = {
        "sample": pa.array(cohort.sample_names, pa.string()).take(rows),
        "repeat": repeat + 1,
        "fold": fold + 1,
        "label": cohort.samples.labels[rows].astype(np.int8),
        "gas_score": scores,
        "call": calls.astype(np.int8),
    }
    return result_table(columns).take(np.lexsort((rows, repeat)))


def _trace(cohort: Cohort, selection: Selection) -> pa.Table:
    moves, shown = selection.outcome.moves, selection.judge.objective.shown
    return result_table(
        {
            "move": np.arange(1, len(moves) + 1),
            "action": np.array([move.action for move in moves], object),
            "feature": np.array([cohort.names[move.feature] for move in moves], object),
            "features": np.array([move.size for move in moves], np.int64),
            "objective": np.array([shown(move.merit) for move in moves], np.float64),
        }
    )


def _method(problem: Problem, selection: Selection, validation: Validation | None) -> str:
    options, model = problem.options, selection.judge.model
    if isinstance(model, Logistic):
        fitted = f"logistic regression (ridge {model.ridge:g})"
    else:
        fitted = (
            f"a support vector machine ({options.kernel or 'linear'} kernel, cost {options.cost:g})"
        )
    how = (
        f"the votes of {options.stable} searches on subsamples"
        if options.stable
        else f"the objective {options.judged_by}"
    )
    checked = (
        f", with nested cross-validation over {len(validation.tested)} folds" if validation else ""
    )
    samples = len(selection.judge.design.rows)
    return f"{fitted} on {samples:,} samples, its features chosen by {how}{checked}"


def _saved_model(
    cohort: Cohort, selection: Selection, table: pa.Table, method: str, options: GasOptions
) -> bytes:
    from minimaxroc import saved
    from minimaxroc.gas.scoring import saved_predictor

    panel, starts, terms = selection.panel(), cohort.features.starts, []
    for column, scaling in zip(panel.columns, np.transpose(panel.scaling).tolist()):
        feature = int(starts.searchsorted(column, "right")) - 1
        name = cohort.names[feature]
        if len(cohort.columns.every(name)) > 1:
            raise DataError(
                f'two columns are named "{name}", and a saved model could not tell them apart.'
            )
        level = cohort.levels[name][1 + column - starts[feature]] if name in cohort.levels else None
        median, centre, scale, low, high = scaling
        limits = (low, high) if np.isfinite(low) else None
        terms.append(saved.Term(name, level, median, centre, scale, limits))
    model = saved.SavedModel(
        rule=">=",
        threshold=saved.stored_threshold(panel.threshold),
        classes=cohort.classes,
        transforms=Transforms(options.abs, options.log10, options.multi),
        terms=terms,
        levels={
            term.feature: cohort.levels[term.feature] for term in terms if term.level is not None
        },
        model=saved_predictor(panel.predictor),
        method=method,
        steps=[saved.Step(**row) for row in table.select(saved.Step.__struct_fields__).to_pylist()],
    )
    return saved.encode(model)
