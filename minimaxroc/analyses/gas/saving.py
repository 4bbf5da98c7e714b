"""`gas-select --save`: the panel as a model file, with a sentence on how it was made."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
from msgspec import structs

from minimaxroc import saved
from minimaxroc.analyses.gas.cohort import Cohort
from minimaxroc.analyses.gas.steps import steps_table
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify
from minimaxroc.gas.cut import MINIMAX, CutRule
from minimaxroc.gas.fingerprint import row_hashes, total_hash
from minimaxroc.gas.models import kind_of
from minimaxroc.gas.panel import Panel
from minimaxroc.gas.risk import risk_without_folds
from minimaxroc.gas.scoring import saved_predictor
from minimaxroc.gas.selection import Selection
from minimaxroc.gas.validation import KEPT_ALONE, Validation
from minimaxroc.options.gas import DEFAULT_RIDGE, GasOptions
from minimaxroc.views.formula import FormulaRow, formula_rows


def saved_model(
    cohort: Cohort,
    cut: CutRule,
    selection: Selection,
    validation: Validation | None,
    table: pa.Table,
    options: GasOptions,
) -> saved.SavedModel:
    if options.stable:
        how = f"the votes of {options.stable} searches on subsamples"
    else:
        how = f"the objective {options.judged_by}"
    if validation:
        how += f", with nested cross-validation over {len(validation.tested)} folds"
    method = _method(
        cohort, kind_of(options).describe(options), f"its features chosen by {how}", cut
    )
    risk = validation.risk(cohort.samples.labels) if validation else risk_without_folds(options)
    if risk is None:
        notify("under --cv 0 this model has no risk, only a score and a call.")
    elif validation is None:
        notify("under --cv 0 the model's risk is uncalibrated, and may be far too sure.")
    elif risk.slope == 0:
        notify("warning: held-out scores did no better than chance, so every risk is the same.")
    model = _model(cohort, selection.panel(cut), table, method, risk, options)
    if not options.has_baseline:
        return model
    return structs.replace(model, kept=_kept_model(cohort, cut, selection, validation, options))


def formula_table(model: saved.SavedModel) -> pa.Table:
    text = ("part", "feature", "level", "transform")
    types = {name: pa.string() if name in text else pa.float64() for name in FormulaRow._fields}
    return pa.Table.from_pylist([row._asdict() for row in formula_rows(model)], pa.schema(types))


def _kept_model(
    cohort: Cohort,
    cut: CutRule,
    selection: Selection,
    validation: Validation | None,
    options: GasOptions,
) -> saved.SavedModel | None:
    root = selection.outcome.path[0]
    if not root.features:
        return None
    alone = Selection(selection.ranker, replace(selection.outcome, path=[root]))
    if np.isnan(alone.panel(cut).threshold):
        notify("no cut of the kept columns alone meets --at-least, so theirs is the minimax cut.")
        cut = MINIMAX
    search = options.search()
    if options.stable and options.model == "logistic":
        search = replace(search, ridge=min(options.penalty, DEFAULT_RIDGE))
    method = _method(cohort, kind_of(search).describe(search), "of the kept columns alone", cut)
    labels = cohort.samples.labels
    risk = validation.risk(labels, KEPT_ALONE) if validation else risk_without_folds(options)
    table = steps_table(cohort, alone, validation, options, KEPT_ALONE)
    return _model(cohort, alone.panel(cut), table, method, risk, options)


def _method(cohort: Cohort, fitted: str, features: str, cut: CutRule) -> str:
    method = f"{fitted} on {len(cohort.samples.rows):,} samples, {features}"
    return method if cut == MINIMAX else f"{method}; its cut chosen by {cut.describe()}"


def _model(
    cohort: Cohort,
    panel: Panel,
    table: pa.Table,
    method: str,
    risk: saved.Risk | None,
    options: GasOptions,
) -> saved.SavedModel:
    scalings = np.transpose(panel.scaling).tolist()
    terms = [_term(cohort, column, scaling) for column, scaling in zip(panel.columns, scalings)]
    categories = [term.feature for term in terms if term.level is not None]
    values, positive = cohort.features.values[panel.columns], cohort.samples.labels
    called, format = panel.scores(values) >= panel.threshold, cohort.summary.spec.format
    tn, fp, fn, tp = np.bincount(2 * positive + called, minlength=4).tolist()
    return saved.SavedModel(
        rule=">=",
        threshold=saved.stored_threshold(panel.threshold),
        classes=cohort.summary.classes,
        transforms=cohort.summary.transforms,
        where=saved.stored_where(cohort.summary.where),
        na=list(format.na),
        decimal=format.decimal,
        at_cut=saved.AtCut.of(tp, fp, fn, tn),
        missing="worst" if options.missing == "worst" else "drop",
        risk=risk,
        kept=None,
        row_hash=total_hash(row_hashes(values, positive)),
        terms=terms,
        levels={name: cohort.levels[name] for name in categories},
        model=saved_predictor(panel.predictor),
        method=method,
        steps=[saved.Step(**row) for row in table.select(saved.Step.__struct_fields__).to_pylist()],
    )


def _term(cohort: Cohort, column: int, scaling: list[float]) -> saved.Term:
    starts = cohort.features.starts
    feature = int(starts.searchsorted(column, "right")) - 1
    name = cohort.names[feature]
    if len(cohort.columns.every(name)) > 1:
        raise DataError(
            f'two columns are named "{name}", and a saved model could not tell them apart.'
        )
    level = cohort.levels[name][1 + column - starts[feature]] if name in cohort.levels else None
    median, centre, scale, low, high = scaling
    return saved.Term(name, level, median, centre, scale, (low, high) if np.isfinite(low) else None)
