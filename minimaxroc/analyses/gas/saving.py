"""`gas-select --save`: the panel as a model file, with a sentence on how it was made."""

import numpy as np
import pyarrow as pa

from minimaxroc import saved
from minimaxroc.analyses.gas.cohort import Cohort
from minimaxroc.errors import DataError
from minimaxroc.gas.fingerprint import row_hash
from minimaxroc.gas.models import kind_of
from minimaxroc.gas.problem import Problem
from minimaxroc.gas.scoring import saved_predictor
from minimaxroc.gas.selection import Selection
from minimaxroc.gas.validation import Validation


def method_of(problem: Problem, selection: Selection, validation: Validation | None) -> str:
    options = problem.options
    fitted = kind_of(options).describe(options)
    if options.stable:
        how = f"the votes of {options.stable} searches on subsamples"
    else:
        how = f"the objective {options.judged_by}"
    if validation:
        how += f", with nested cross-validation over {len(validation.tested)} folds"
    samples = len(selection.ranker.design.rows)
    return f"{fitted} on {samples:,} samples, its features chosen by {how}"


def saved_model(cohort: Cohort, selection: Selection, table: pa.Table, method: str) -> bytes:
    panel = selection.panel()
    scalings = np.transpose(panel.scaling).tolist()
    terms = [_term(cohort, column, scaling) for column, scaling in zip(panel.columns, scalings)]
    categories = [term.feature for term in terms if term.level is not None]
    values, positive = cohort.features.values[panel.columns], cohort.samples.labels
    called, format = panel.scores(values) >= panel.threshold, cohort.summary.spec.format
    tn, fp, fn, tp = np.bincount(2 * positive + called, minlength=4).tolist()
    model = saved.SavedModel(
        rule=">=",
        threshold=saved.stored_threshold(panel.threshold),
        classes=cohort.summary.classes,
        transforms=cohort.summary.transforms,
        na=list(format.na),
        decimal=format.decimal,
        at_cut=saved.AtCut.of(tp, fp, fn, tn),
        risk=None,
        kept=None,
        row_hash=row_hash(values, positive),
        terms=terms,
        levels={name: cohort.levels[name] for name in categories},
        model=saved_predictor(panel.predictor),
        method=method,
        steps=[saved.Step(**row) for row in table.select(saved.Step.__struct_fields__).to_pylist()],
    )
    return saved.encode(model)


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
