"""Noticing raw counts whose samples were sequenced to very different depths."""

import numpy as np

from minimaxroc.feedback import notify
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.formats.transposed import TransposedTable
from minimaxroc.tables.load.extraction import Extract
from minimaxroc.tables.spec import ReadSpec

LEAST_FEATURES = 20
LEAST_FOLD = 3
# Genotypes and ratings are whole numbers too, but small ones.
LEAST_TOP_COUNT = 20
# For a few of its features, a matrix up to this size is read whole to find the totals.
MOST_EXTRA_CELLS = 1 << 22


class LibrarySizes:
    """The least and greatest total of a sample, for as long as the values look like counts."""

    def __init__(self, spec: ReadSpec) -> None:
        is_saved = spec.request.tallied or not spec.request.truth
        self._may_be_counts = spec.scores.transforms == Transforms() and not is_saved
        self._least, self._greatest, self._top = np.inf, 0.0, 0.0

    def add(self, extract: Extract) -> None:
        if not (self._may_be_counts and len(extract.scores)):
            return
        table, columns = extract.plan.table, extract.plan.scores.columns
        values, is_own = extract.scores, columns < table.width
        if is_own.sum() >= LEAST_FEATURES:
            values = values if is_own.all() else values[:, is_own]
        elif (
            isinstance(table.base, TransposedTable)
            and table.width * extract.chunk.length <= MOST_EXTRA_CELLS
            and is_own.any()
            and _are_counts(values[:, is_own])
        ):
            features = np.setdiff1d(np.arange(1, table.width), list(table.non_features))
            values = extract.chunk.numbers(features, extract.rows).values
        self._may_be_counts = (
            values.shape[1] >= LEAST_FEATURES and _are_counts(values[:1]) and _are_counts(values)
        )
        if self._may_be_counts:
            totals = np.sum(values, axis=1, where=values > 0)
            self._least = min(self._least, float(totals[totals > 0].min(initial=np.inf)))
            self._greatest = max(self._greatest, float(totals.max()))
            self._top = max(self._top, np.max(values, initial=0, where=values > 0))

    def notify(self) -> None:
        fold = self._greatest / self._least
        if self._may_be_counts and fold >= LEAST_FOLD and self._top >= LEAST_TOP_COUNT:
            notify(
                f"these look like raw counts, and the samples' totals differ {fold:,.0f}-fold, "
                "which can hide a marker or fake one. See --normalize logcpm."
            )


def _are_counts(values: Array) -> bool:
    """Some rows at a time, as the matrix may be most of the memory."""
    parts = np.array_split(values, min(len(values), 1 + (values.size >> 20)))
    return not any(((p < 0) | (p > 1e15) | (p > np.floor(p))).any() for p in parts)
