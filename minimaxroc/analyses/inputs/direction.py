"""Which end of a score is positive."""

from typing import TYPE_CHECKING

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.delong import auc_with_spread, envelope_interval
from minimaxroc.engine.tally import Tally
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

if TYPE_CHECKING:
    from minimaxroc.analyses.inputs.study import Study


def auto_direction(pooled: Tally, lower: Array, workers: Workers) -> Array:
    """Marks the scores whose low end is positive: those known to be, and those that look it."""
    nothing = np.zeros_like(pooled.positives.scored)
    curves = Curves(pooled, lower, nothing, nothing, workers)
    return np.asarray(lower | (AUC.total(list(curves.map(AUC.measure))) < 0.5))


def refuse_backwards(study: "Study", auc: Array) -> None:
    """A threshold on a score that points the wrong way would look like a finding."""
    if study.summary.spec.scores.direction is not None:
        return
    leaning = np.nan_to_num(auc - 0.5) * study.curves.positives * study.curves.negatives
    suspects = np.flatnonzero((study.segments.by_score(leaning).sum(1) < 0) & ~study.summary.lower)
    if not len(suspects):
        return
    pooled, spread = auc_with_spread(study.pooled(suspects))
    low, high = envelope_interval(pooled, spread, 0.95)
    if len(backwards := np.flatnonzero(high < 0.5)):
        first = backwards[0]
        name, more = study.scores[suspects[first]], len(backwards) - 1
        others = f" The same goes for {counted(more, 'other score')}." if more else ""
        raise DataError(
            f'"{name}" points the wrong way: its AUC is {pooled[first]:.3f} '
            f"(95% interval {low[first]:.3f} to {high[first]:.3f}).{others}\n"
            "If low scores are positive, add --direction lower (or --lower COL, or --direction "
            "auto); if the classes are swapped, name the other with --positive."
        )
