"""Which end of a score is positive."""

from collections.abc import Sequence

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.delong import auc_with_spread, envelope_interval
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted
from minimaxroc.results import Array


def auto_direction(pooled: Curves) -> Array:
    """Marks the scores whose low end is positive: those known to be, and those that look it."""
    return np.asarray(pooled.lower | (AUC.total(list(pooled.map(AUC.measure))) < 0.5))


def refuse_backwards(
    scored: Curves, names: Sequence[str], unchecked: Array, multi: str | None = None
) -> None:
    """A result for a score that points the wrong way would look like a finding.

    `scored` has a curve for each name, of the rows that have a score.
    """
    pooled, spread = auc_with_spread(scored)
    low, high = envelope_interval(pooled, spread, 0.95)
    if len(backwards := np.flatnonzero((high < 0.5) & unchecked)):
        first = int(backwards[0])
        name, more = names[first], len(backwards) - 1
        end = "high" if scored.lower[first] else "low"
        others = f" The same goes for {counted(more, 'other score')}." if more else ""
        auto = ", or --direction auto"
        if multi == "extreme":
            auto = ""
            others += (
                " --multi extreme took the wrong end too, so the true AUC is not 1 minus this."
            )
        raise DataError(
            f'"{name}" points the wrong way: on the rows that have it, its AUC is '
            f"{pooled[first]:.3f} "
            f"(95% interval {low[first]:.3f} to {high[first]:.3f}).{others}\n"
            f"If {end} scores are positive, add --direction {end}er (or --lower COL{auto}); "
            "if the classes are swapped, name the other with --positive."
        )
