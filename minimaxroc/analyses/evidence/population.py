"""`--population`: the scores of unlabelled variants, which size the windows."""

from dataclasses import replace

import numpy as np

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.errors import DataError
from minimaxroc.results import Array
from minimaxroc.tables import ColumnRequest, FormatSpec, ReadSpec, RowSpec, ScoreSpec, TruthSpec

# A score, and its copy as it is sorted.
BYTES_A_SCORE = 16


def population_keys(study: Study, table: object) -> list[Array]:
    """Sorted, for each score. The scores are taken as the study's were, but from every row."""
    summary, format = study.summary, study.summary.spec.format
    lower = tuple(name for name, low in zip(study.scores, summary.lower) if low)
    spec = ReadSpec(
        [table],
        FormatSpec(na=format.na, usual_decimal=format.decimal or format.usual_decimal),
        TruthSpec(),
        ScoreSpec(tuple(study.scores), lower=lower, transforms=summary.transforms),
        RowSpec(),
        ColumnRequest(truth=False),
    )
    stream, parts, cells = replace(study.source, spec=spec, using=None).stream(), [], 0
    for rows in stream.batches:
        parts.append(rows.scores)
        if (cells := cells + rows.scores.size) * BYTES_A_SCORE > study.source.budget.memory:
            raise DataError("--population is held in memory, and exceeds --memory.")
    names = stream.finish().scores
    signs = study.segments.by_score(study.curves.signs)[:, 0]
    least, greatest = map(study.segments.by_score, study.curves.extremes())
    found = []
    for score, name in enumerate(study.scores):
        values = np.concatenate([np.empty(0), *(part[:, names.index(name)] for part in parts)])
        values = values[~np.isnan(values)]
        low = np.fmin.reduce(least[score])
        high = np.fmax.reduce(greatest[score])
        if (inside := np.count_nonzero((values >= low) & (values <= high))) <= len(values) / 2:
            raise DataError(
                f'--population has {len(values):,} values of "{name}", and only {inside:,} lie '
                f"within the labelled scores, {low:g} to {high:g}. Is it the same score?"
            )
        found.append(np.sort(values * signs[score]))
    return found
