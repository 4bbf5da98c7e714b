"""`gas-select`: the panel, step by step, beside what it does on rows that it has not seen."""

from itertools import count
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.gas.cohort import Cohort, load_cohort
from minimaxroc.analyses.gas.files import files
from minimaxroc.analyses.job import Job
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify, progress
from minimaxroc.gas.model import LinearPredictor
from minimaxroc.gas.objectives import auc_of
from minimaxroc.gas.problem import LocalPool, Pool, Problem, fitting
from minimaxroc.gas.selection import Selection, select
from minimaxroc.gas.validation import Validation, ValidationPlan, validate
from minimaxroc.options.gas import GasOptions
from minimaxroc.results import Result
from minimaxroc.tables import check_fits

STOPS = {
    "complete": "it reached the size asked for",
    "perfect": "the AUC is 1",
    "exhausted": "no other set of features is left to try",
    "budget": "no feature improves it, and no backtracks are left",
    "voted": "these features had the most votes",
}
_TRAINING = ("train_auc", "gain", "objective", "coefficient")
_HELD_OUT = ("cv_auc", "cv_auc_sd", "cv_sensitivity", "cv_specificity", "frequency")
_SCHEMA = pa.schema(
    [("step", pa.int64()), ("feature", pa.string())]
    + [(name, pa.float64()) for name in _TRAINING + _HELD_OUT]
)


def gas_select(job: Job, options: GasOptions) -> Result:
    client = None
    if options.scheduler:
        from minimaxroc.gas.cluster import cluster_pool, connected

        client = job.cleanup.enter_context(connected(options.scheduler))
    cohort = load_cohort(job, options)
    if options.model == "svm":
        matrix_bytes = 16 * len(cohort.samples.rows) ** 2
        check_fits(job.workers.count * matrix_bytes, "The SVM's kernel matrix")
    problem, plan = Problem(cohort.features, options.search()), _plan(cohort, options)
    pool: Pool = (
        cluster_pool(client, problem, job.workers) if client else LocalPool(problem, job.workers)
    )
    selection, validation = _search(pool, problem, cohort, plan, RandomKey((options.seed,)))
    table = _table(cohort, selection, validation)
    _warn_of_leaks(cohort, selection)
    _sum_up(selection, validation, options)
    return Result([table], files(cohort, problem, selection, validation, table, options))


def _search(
    pool: Pool, problem: Problem, cohort: Cohort, plan: ValidationPlan, random_key: RandomKey
) -> tuple[Selection, Validation | None]:
    with fitting(), progress("Selecting", 1 + plan.searches) as advance:
        steps = count(1)

        # The main search is one unit of progress, however many steps it takes.
        def stepped() -> None:
            advance((next(steps) <= problem.most) / problem.most)

        selection = select(pool, cohort.samples, random_key, stepped=stepped)
        advance(max(0, 1 - (next(steps) - 1) / problem.most))
        validation = (
            validate(pool, cohort.samples, plan, random_key, advance) if plan.folds else None
        )
    return selection, validation


def _plan(cohort: Cohort, options: GasOptions) -> ValidationPlan:
    folds = min(options.cv, cohort.samples.most_folds())
    unit = "subjects" if cohort.summary.repeats else "samples"
    if options.cv and folds < 2:
        raise DataError(
            f"cross-validation needs 2 {unit} in each class, and one has 1. "
            "To go on without it, add --cv 0."
        )
    if folds < options.cv:
        notify(f"the smaller class has {folds} {unit}, so there are {folds} folds.")
    return ValidationPlan(folds, options.repeats, options.permutations)


def _table(cohort: Cohort, selection: Selection, validation: Validation | None) -> pa.Table:
    ranker, (root, *added) = selection.ranker, selection.outcome.path
    steps = [(0, feature, root) for feature in root.features]
    steps += [(step, node.features[-1], node) for step, node in enumerate(added, 1)]
    before = [0.5, *(node.auc for node in selection.outcome.path)]
    coefficients, rows = _coefficients(cohort, selection), []
    for step, feature, node in steps:
        row: dict[str, Any] = {
            "step": step,
            "feature": cohort.names[feature],
            "train_auc": node.auc,
            "gain": node.auc - before[step],
            "objective": ranker.objective.shown(node.merit),
            "coefficient": coefficients.get(feature),
        }
        if validation:
            rates = validation.rates(-1 if step == len(added) else step)
            row["cv_auc"], row["cv_sensitivity"], row["cv_specificity"] = rates.mean(axis=0)
            row["cv_auc_sd"] = rates[:, 0].std(ddof=1)
            row["frequency"] = validation.frequency(feature)
        rows.append(row)
    table = pa.Table.from_pylist(rows, _SCHEMA)
    if validation is None or validation.p_value is None:
        return table
    p_values = [validation.p_value if row is rows[-1] else None for row in rows]
    return table.append_column("p_value", pa.array(p_values, pa.float64()))


def _coefficients(cohort: Cohort, selection: Selection) -> dict[int, float]:
    """On the input's scale, for the features that are one column of a linear model."""
    node, scale = selection.outcome.path[-1], selection.ranker.design.scaling.scale
    if not isinstance(predictor := node.predictors[0], LinearPredictor):
        return {}
    by_column = dict(zip(node.columns, (predictor.coefficients / scale[node.columns]).tolist()))
    columns = {feature: cohort.features.columns_of([feature]) for feature in node.features}
    return {feature: by_column[own[0]] for feature, own in columns.items() if len(own) == 1}


def _warn_of_leaks(cohort: Cohort, selection: Selection) -> None:
    design = selection.ranker.design
    for feature in selection.outcome.path[-1].features:
        columns = design.scaled(cohort.features.columns_of([feature]))
        if np.isin(auc_of(columns, design.positive), (0, 1)).any():
            notify(
                f'warning: "{cohort.names[feature]}" alone parts the classes perfectly. It may '
                "define the outcome, or follow from it; if so, leave it out with -x."
            )


def _sum_up(selection: Selection, validation: Validation | None, options: GasOptions) -> None:
    outcome, node = selection.outcome, selection.outcome.path[-1]
    filled = sum(move.action == "fill" for move in outcome.moves)
    found = counted(len(outcome.path) - 1 - filled, "feature")
    more = f", and --fill added {filled}" if filled else ""
    notify(f"the search stopped ({outcome.stop}): {STOPS[outcome.stop]}. It chose {found}{more}.")
    if validation is None:
        notify(
            f"training AUC {node.auc:.3f}, which overstates: there is no held-out AUC under --cv 0."
        )
    else:
        aucs = validation.rates(-1)[:, 0]
        tested = "" if validation.p_value is None else f"; permutation p = {validation.p_value:.3g}"
        notify(
            f"held-out AUC {np.mean(aucs):.3f} (SD {aucs.std(ddof=1):.3f} over {len(aucs)} folds"
            f"{tested}); training AUC {node.auc:.3f}."
        )
    if options.ridge == 0 and node.auc == 1:
        notify(
            "the classes are separated, so without a ridge the coefficients' size means nothing."
        )
