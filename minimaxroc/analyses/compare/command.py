"""`compare`: the difference between two areas, on the same rows or between groups."""

from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.compare.paired import (
    TOO_FEW,
    Comparisons,
    check_directions,
    check_pairs,
    load_pairing,
)
from minimaxroc.analyses.inputs.direction import refuse_backwards
from minimaxroc.analyses.inputs.study import HANDFUL_NOTE, TRAINING_NOTE, Study, load_study, noted
from minimaxroc.analyses.job import Job
from minimaxroc.engine.area_bootstrap import area_replicates, unseen_margins
from minimaxroc.engine.areas import AUC, Area
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.delong import auc_with_spread
from minimaxroc.engine.differences import (
    closing_auc_gap,
    held_to_level,
    judge_difference,
    small_sample,
    unseen_area_gap,
    unseen_auc_gap,
)
from minimaxroc.engine.inference import SMALL_CLASS, benjamini_hochberg
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import listed, notify, progress
from minimaxroc.options.auc import CompareOptions, Metric
from minimaxroc.results import Array, Result, result_table, unused_name
from minimaxroc.tables import missing_among, spelling

PLAIN_AUC = Metric("auc", AUC)
NO_TEST = "no test is valid on a model's own rows"


def compare(job: Job, options: CompareOptions) -> Result:
    metric = next(iter(options.metrics), PLAIN_AUC)
    if options.between in options.by:
        raise UsageError("--between and --by must name different columns.")
    if options.between:
        study = load_study(job, options, subjects=True)
        found = _between_groups(study, options, metric.area)
        if not study.saved and _may_be_backwards(found, options, metric):
            pooled = study.pooled(np.arange(len(study.scores)))
            refuse_backwards(pooled, study.scores, ~study.summary.lower)
    else:
        pairing, summary = load_pairing(job, options)
        found = pairing.compare(options, metric.area)
        if not options.using and _may_be_backwards(found, options, metric):
            check_directions(pairing, summary)
    return Result([comparison_table(found, options, metric)])


def _may_be_backwards(found: Comparisons, options: CompareOptions, metric: Metric) -> bool:
    """A good marker read from the wrong end loses to any other, with a tiny p-value.

    The check sorts every score again, so it is spared where the AUCs already rule that out.
    """
    is_low = (found.first < 0.5) | (found.second < 0.5)
    return options.direction is None and (metric.column != "auc" or bool(is_low.any()))


def comparison_table(
    found: Comparisons, options: CompareOptions, metric: Metric = PLAIN_AUC
) -> pa.Table:
    if not options.between:
        # A fit to these rows leads by its making, most of all over a model nested within it.
        why = np.where(found.training, NO_TEST, found.why_untested)
        variance = np.where(found.training, np.nan, found.variance)
        found = replace(found, variance=variance, why_untested=why)
    unseen = 0 if options.ci == "delong" else found.unseen
    tested = judge_difference(
        found.first - found.second, found.variance, found.freedom, unseen, options.confidence
    )
    if options.ci != "delong":
        tested = held_to_level(
            tested, found.variance, found.closing, found.rows, options.confidence
        )
    defined, untested = ~np.isnan(tested.estimate), np.isnan(tested.statistic)
    notes = noted(np.full(len(defined), "", object), ~defined, "a class has no rows")
    too_few = np.isnan(found.variance)
    notes = noted(notes, defined & too_few, found.why_untested)
    notes = noted(notes, defined & ~too_few & found.handful, HANDFUL_NOTE)
    notes = noted(notes, found.training, TRAINING_NOTE)
    notes = noted(notes, untested & ~too_few, "the difference has no variance, so it has no test")
    design = "unpaired" if options.between else "paired"
    columns: dict[str, Any] = {
        "positives": found.positives,
        "negatives": found.negatives,
        "missing": found.missing,
        "auc_a": found.first,
        "auc_b": found.second,
        "difference": tested.estimate,
        "difference_low": np.maximum(tested.low, -metric.highest),
        "difference_high": np.minimum(tested.high, metric.highest),
        "statistic": tested.statistic,
        "p_value": tested.p_value,
        "q_value": benjamini_hochberg(tested.p_value),
        "test": np.full(len(notes), f"{'bootstrap' if options.bootstrap else 'delong'}-{design}"),
        **({} if metric.column == "auc" else {"metric": np.full(len(notes), metric.column)}),
        "note": notes,
    }
    naming: dict[str, Any] = {}
    for name, values in found.names:
        cells = pa.array([value or None for value in values], pa.string())
        naming[unused_name(name, {*naming, *columns})] = cells
    return result_table(naming | columns)


def _between_groups(study: Study, options: CompareOptions, area: Area) -> Comparisons:
    *outer, (column, levels) = study.groups.items()
    strata = [values for _, values in outer]
    pairs = _group_pairs(column, levels, strata, options.reference, len(study.scores))
    first, second = zip(*pairs * len(study.scores))
    scores = [score for score in study.scores for _ in pairs]
    names = [
        ("score_a", scores),
        ("score_b", scores),
        *((name, [values[group] for group in first]) for name, values in outer),
        ("group_a", [levels[group] for group in first]),
        ("group_b", [levels[group] for group in second]),
    ]
    owners = np.arange(len(study.scores)).repeat(len(pairs))
    a, b = (study.segments.at(owners, np.array(side)) for side in (first, second))
    return between_segments(study, a, b, names, options, area)


def between_segments(
    study: Study,
    a: Array,
    b: Array,
    names: list[tuple[str, list[str]]],
    options: CompareOptions,
    area: Area = AUC,
) -> Comparisons:
    """Compares each of the curves `a` with its partner in `b`, as independent samples."""
    curves = study.curves
    values, by_row = auc_with_spread(curves)
    spread = study.spread(values, by_row)[0]
    smaller = np.minimum(spread.positives, spread.negatives)
    rows = np.minimum(smaller[a], smaller[b])
    if options.bootstrap:
        values = area.total(list(curves.map(area.measure)))
        variances, margins = _resampled(study, area, options)
        variance, freedom = small_sample(variances[a] + variances[b], rows)
        unseen = unseen_area_gap(values[a] >= values[b], margins[a], margins[b])
        closing = unseen_area_gap(values[a] < values[b], margins[a], margins[b])
        closing *= (rows < SMALL_CLASS) | (np.minimum(variances[a], variances[b]) == 0)
    else:
        variance = spread.variance[a] + spread.variance[b]
        freedom = spread.positives + spread.negatives - 1
        if spread.freedom is not None:
            freedom = np.minimum(freedom, spread.freedom)
        shares = ratio(spread.variance**2, freedom)
        freedom = np.nan_to_num(ratio(variance**2, shares[a] + shares[b]), nan=1)
        closing = closing_auc_gap(values[a], values[b], rows, options.confidence)
        unseen = unseen_auc_gap(values[a], values[b], rows, options.confidence)
    return Comparisons(
        names=names,
        positives=curves.positives[a] + curves.positives[b],
        negatives=curves.negatives[a] + curves.negatives[b],
        missing=study.missing[a] + study.missing[b],
        first=values[a],
        second=values[b],
        variance=variance,
        unseen=unseen,
        freedom=freedom,
        rows=rows,
        closing=closing,
        handful=study.handful[a] | study.handful[b],
        why_untested=np.where(study.repeated[a] | study.repeated[b], study.why_untestable, TOO_FEW),
        training=study.training[a] | study.training[b],
    )


def _resampled(study: Study, area: Area, options: CompareOptions) -> tuple[Array, Array]:
    """Each curve's bootstrap variance, and its unseen margins."""
    curves = study.curves
    variances, margins = np.full(len(curves), np.nan), np.full((len(curves), 2), np.nan)
    segments = np.flatnonzero(study.testable).tolist()
    with progress("Resampling", len(segments)) as advance:
        for segment in segments:
            sample, random_key = study.sample(segment), study.random_key("bootstrap", segment)
            drawn = area_replicates([sample], [area], options.bootstrap, random_key, curves.workers)
            variances[segment] = drawn.var(ddof=1)
            margins[segment] = unseen_margins(sample, area, options.confidence)
            advance(1)
    return variances, margins


def _group_pairs(
    column: str, levels: list[str], outer: list[list[str]], reference: str | None, scores: int
) -> list[tuple[int, int]]:
    """Pairs of groups that differ only in the --between column."""
    strata: dict[tuple[str, ...], list[int]] = {}
    missing = missing_among(levels)
    for group, (level, *stratum) in enumerate(zip(levels, *outer)):
        if spelling(level) not in missing:
            strata.setdefault(tuple(stratum), []).append(group)
    if sum(map(len, strata.values())) < len(levels):
        notify(f'left out: the rows with no "{column}".')
    if reference is None:
        check_pairs(scores * sum(comb(len(groups), 2) for groups in strata.values()))
        pairs = [pair for groups in strata.values() for pair in combinations(groups, 2)]
    else:
        alike = (level for level in levels if spelling(level) == spelling(reference))
        wanted = reference if reference in levels else next(alike, None)
        found = [(groups, b) for groups in strata.values() for b in groups if levels[b] == wanted]
        pairs = [(a, b) for groups, b in found for a in groups if a != b]
        check_pairs(scores * len(pairs))
    if not pairs:
        against, known = f' with "{reference}"' if reference else "", listed(sorted(set(levels)))
        raise DataError(f'"{column}" has no two groups to compare{against}. It has: {known}.')
    return pairs
