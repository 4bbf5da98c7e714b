"""`compare`: the difference between two areas, on the same rows or between groups."""

from dataclasses import replace
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.job import Job
from minimaxroc.analyses.measures import named_areas
from minimaxroc.analyses.paired import Comparisons, check_pairs, load_pairing
from minimaxroc.analyses.study import Study, load_study, noted
from minimaxroc.engine.area_bootstrap import area_replicates
from minimaxroc.engine.areas import AUC, Area
from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.delong import auc_with_spread
from minimaxroc.engine.inference import (
    benjamini_hochberg,
    normal_quantile,
    student_quantile,
    two_sided_p,
)
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import listed, notify, progress
from minimaxroc.options.auc import CompareOptions
from minimaxroc.results import Array, Result, result_table, unused_name
from minimaxroc.tables.cells import MISSING_TOKENS
from minimaxroc.tables.classes import spelling


def compare(job: Job, options: CompareOptions) -> Result:
    metric, area = next(iter((named_areas(options) or {"auc": AUC}).items()))
    if options.between in options.by:
        raise UsageError("--between and --by must name different columns.")
    if options.between:
        study = load_study(job, replace(options, by=(*options.by, options.between)))
        found = _between_groups(study, options, area)
    else:
        found = load_pairing(job, options).compare(options, area)
    return Result([comparison_table(found, options, metric)])


def comparison_table(found: Comparisons, options: CompareOptions, metric: str = "auc") -> pa.Table:
    difference, error = found.first - found.second, np.sqrt(found.variance)
    # Rounding must not turn two curves that agree on every row into a finding.
    error[error < 1e-14] = 0
    difference[(error == 0) & (abs(difference) < 1e-14)] = 0
    certain = (error == 0) & (difference != 0)
    error[certain] = np.nan
    statistic = np.where((difference == 0) & ~np.isnan(error), 0, ratio(difference, error))
    p_values = two_sided_p(statistic, found.freedom)
    if found.freedom is None:
        margin = normal_quantile(options.confidence) * error
    else:
        margin = student_quantile(options.confidence, found.freedom) * error
    defined = ~np.isnan(difference)
    notes = noted(np.full(len(difference), "", object), ~defined, "a class has no rows")
    notes = noted(notes, certain, "the difference has no variance, so it cannot be tested")
    notes = noted(notes, defined & np.isnan(found.variance), "too few rows for a test")
    widest = np.inf if metric.startswith("enrichment") else 1
    design = "unpaired" if options.between else "paired"
    columns: dict[str, Any] = {
        "positives": found.positives,
        "negatives": found.negatives,
        "missing": found.missing,
        "auc_a": found.first,
        "auc_b": found.second,
        "difference": difference,
        "difference_low": np.maximum(difference - margin, -widest),
        "difference_high": np.minimum(difference + margin, widest),
        "statistic": statistic,
        "p_value": p_values,
        "q_value": benjamini_hochberg(p_values),
        "test": np.full(len(notes), f"{'bootstrap' if options.bootstrap else 'delong'}-{design}"),
        **({} if metric == "auc" else {"metric": np.full(len(notes), metric)}),
        "note": notes,
    }
    naming: dict[str, Any] = {}
    for name, values in found.names:
        naming[unused_name(name, {*naming, *columns})] = pa.array(
            [value or None for value in values], pa.string()
        )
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
    offsets = np.arange(len(study.scores)).repeat(len(pairs)) * study.group_count
    return between_segments(study, offsets + first, offsets + second, names, options, area)


def between_segments(
    study: Study,
    a: Array,
    b: Array,
    names: list[tuple[str, list[str]]],
    options: CompareOptions,
    area: Area = AUC,
) -> Comparisons:
    """Compares each of the curves `a` with its partner in `b`, as independent samples."""
    curves, freedom = study.curves, None
    if options.bootstrap:
        values = area.total(list(curves.map(area.measure)))
        variance = _bootstrap_variances(study, area, options.bootstrap)
    else:
        values, spread = auc_with_spread(curves)
        variance = spread.variance
        shares = ratio(variance**2, spread.positives + spread.negatives - 1)
        welch = ratio((variance[a] + variance[b]) ** 2, shares[a] + shares[b])
        freedom = np.nan_to_num(welch, nan=1)
    return Comparisons(
        names=names,
        positives=curves.positives[a] + curves.positives[b],
        negatives=curves.negatives[a] + curves.negatives[b],
        missing=study.missing[a] + study.missing[b],
        first=values[a],
        second=values[b],
        variance=variance[a] + variance[b],
        freedom=freedom,
    )


def _bootstrap_variances(study: Study, area: Area, replicates: int) -> Array:
    curves, variances = study.curves, np.full(len(study.curves), np.nan)
    segments = np.flatnonzero(np.minimum(*curves.row_counts()) > 1).tolist()
    with progress("Resampling", len(segments)) as advance:
        for segment in segments:
            sample, stream = study.sample(segment), study.stream("bootstrap", segment)
            drawn = area_replicates([sample], [area], replicates, stream, curves.workers)
            variances[segment] = drawn.var(ddof=1)
            advance(1)
    return variances


def _group_pairs(
    column: str, levels: list[str], outer: list[list[str]], reference: str | None, scores: int
) -> list[tuple[int, int]]:
    """Pairs of groups that differ only in the --between column."""
    strata: dict[tuple[str, ...], list[int]] = {}
    for group, (level, *stratum) in enumerate(zip(levels, *outer)):
        if level.lower() not in MISSING_TOKENS:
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
