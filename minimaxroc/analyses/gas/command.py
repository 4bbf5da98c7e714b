"""`gas-select`: the panel, step by step, beside what it does on rows that it has not seen."""

from itertools import count

import numpy as np

from minimaxroc.analyses.gas.cohort import Cohort, load_cohort
from minimaxroc.analyses.gas.files import result_with_files
from minimaxroc.analyses.gas.steps import steps_table
from minimaxroc.analyses.job import Job
from minimaxroc.engine.game import Game
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify, progress
from minimaxroc.gas.cut import MINIMAX, CutRule
from minimaxroc.gas.intervals import auc_interval, gain_interval
from minimaxroc.gas.objectives import auc_of
from minimaxroc.gas.problem import LocalPool, Pool, Problem, fitting
from minimaxroc.gas.selection import Selection, select
from minimaxroc.gas.validation import KEPT_ALONE, RETURNED, Validation, ValidationPlan, validate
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


def gas_select(job: Job, options: GasOptions) -> Result:
    client = None
    if options.scheduler:
        from minimaxroc.gas.cluster import cluster_pool, connected

        client = job.cleanup.enter_context(connected(options.scheduler))
    cohort = load_cohort(job, options)
    if options.model == "svm":
        matrix_bytes = 16 * len(cohort.samples.rows) ** 2
        check_fits(job.workers.count * matrix_bytes, "The SVM's kernel matrix")
    problem = Problem(cohort.features, options.search(), _cut_rule(options))
    plan = _plan(cohort, options)
    pool: Pool = (
        cluster_pool(client, problem, job.workers) if client else LocalPool(problem, job.workers)
    )
    selection, validation = _search(pool, problem, cohort, plan, RandomKey((options.seed,)))
    _check_cuts(problem.cut, selection, validation)
    table = steps_table(cohort, selection, validation, options)
    _warn_of_leaks(cohort, selection)
    _sum_up(cohort, selection, validation, options)
    return result_with_files(
        cohort, problem, selection, validation, table, options, returning=job.returning
    )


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
    if options.permutations and options.keep and (fixed := cohort.samples.unswappable()):
        notify(
            f"{counted(fixed, 'row')} cannot be shuffled, as no other subject has as many rows as "
            "theirs. That makes a small p-value harder to reach."
        )
    return ValidationPlan(folds, options.repeats, options.permutations)


def _cut_rule(options: GasOptions) -> CutRule:
    usual = MINIMAX.game
    game = Game(options.prevalence or usual.prevalence, options.cost_ratio or usual.cost_ratio)
    criterion = options.criterion[0] if options.criterion else MINIMAX.criterion
    return CutRule(criterion, options.at_least, game)


def _check_cuts(cut: CutRule, selection: Selection, validation: Validation | None) -> None:
    if cut == MINIMAX:
        return
    node = selection.outcome.path[-1]
    if np.isnan(threshold := cut.threshold(node.scores, node.positive)):
        raise DataError("no cut of the panel's score meets --at-least. Ask for less.")
    if len(np.unique(node.scores >= threshold)) == 1:
        notify("warning: the cut that was asked for gives every training row the same call.")
    if validation and (unmet := int(np.isnan(validation.rates(RETURNED)[:, 1]).sum())):
        notify(
            f"in {counted(unmet, 'fold')} no cut meets --at-least, so cv_sensitivity and "
            "cv_specificity are NA."
        )


def _warn_of_leaks(cohort: Cohort, selection: Selection) -> None:
    design = selection.ranker.design
    for feature in selection.outcome.path[-1].features:
        columns = design.scaled(cohort.features.columns_of([feature]))
        if np.isin(auc_of(columns, design.positive), (0, 1)).any():
            notify(
                f'warning: "{cohort.names[feature]}" alone parts the classes perfectly. It may '
                "define the outcome, or follow from it; if so, leave it out with -x."
            )


def _sum_up(
    cohort: Cohort, selection: Selection, validation: Validation | None, options: GasOptions
) -> None:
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
        aucs = validation.rates(RETURNED)[:, 0]
        tested = "" if validation.p_value is None else f"; permutation p = {validation.p_value:.3g}"
        low, high = auc_interval(validation, cohort.samples, RETURNED, node.auc)
        own_test = "" if options.has_baseline else tested
        notify(
            f"held-out AUC {np.mean(aucs):.3f} ({low:.3f} to {high:.3f}; SD {aucs.std(ddof=1):.3f} "
            f"over {len(aucs)} folds{own_test}); training AUC {node.auc:.3f}."
        )
        if options.keep and not options.has_baseline:
            notify("an SVM has no cv_gain: on the kept columns alone it is no fair baseline.")
        if options.has_baseline:
            trained = node.auc - outcome.path[0].auc
            low, high = gain_interval(validation, cohort.samples, RETURNED, trained)
            notify(
                f"held-out gain over the kept columns alone {validation.gain(RETURNED):+.3f} "
                f"({low:+.3f} to {high:+.3f}{tested})."
            )
            if (alone := validation.rates(KEPT_ALONE)[:, 0].mean()) < 0.5:
                notify(
                    f"warning: the kept columns alone did worse than chance ({alone:.3f}), so the "
                    "gain overstates what the panel adds."
                )
    if options.ridge == 0 and node.auc == 1:
        notify(
            "the classes are separated, so without a ridge the coefficients' size means nothing."
        )
