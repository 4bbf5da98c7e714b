"""--normalize: each sample's values on a log scale, against its own total or mean."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from minimaxroc.engine.arrays import blocks_of
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.memory import check_fits
from minimaxroc.tables.load.extraction import Extract
from minimaxroc.tables.load.row_numbers import RowNumbers

BLOCK_CELLS = 1 << 20


def normalized(values: Array, places: Array, method: str | None, pseudocount: float) -> Array:
    """The columns at `places`, of a matrix with a row for each sample."""
    chosen = values[:, places]
    if method == "log":
        return np.asarray(np.log2(chosen + pseudocount))
    if method == "logcpm":
        return np.asarray(np.log2(1e6 * chosen / _row_sums(values) + pseudocount))
    means = _row_sums(np.log(values + pseudocount)) / values.shape[1]
    return np.asarray(np.log(chosen + pseudocount) - means)


def _row_sums(values: Array) -> Array:
    """In ascending order, so that a sample on a saved cut stays on it in any layout of columns."""
    ordered = np.array(values, order="C")
    ordered.sort(axis=1)
    return np.asarray(ordered.sum(axis=1, keepdims=True))


class Normalizer:
    """Normalises one read's scores. Afterwards `transforms` is what a saved file must repeat."""

    def __init__(self, asked: Transforms, names: tuple[str, ...]) -> None:
        self._chooses_columns = not asked.normalized_columns and asked.normalize != "log"
        self.transforms = replace(asked, normalized_columns=names)
        if asked.pseudocount is None and asked.normalize != "clr":
            self.transforms = replace(self.transforms, pseudocount=1.0)

    def normalize(self, extracts: Iterable[Extract]) -> Iterator[Extract]:
        if self.transforms.pseudocount is None:
            extracts = self._settle_pseudocount(extracts)
        pseudocount, plan, numbering = self.transforms.pseudocount, None, []
        for extract in extracts:
            own, raw = extract.plan.normalized, extract.raw
            assert own is not None and raw is not None and pseudocount is not None
            if extract.plan is not plan:
                plan, asked = extract.plan, np.full(len(own.columns), self._chooses_columns)
                numbering.append((RowNumbers(asked, logged=False), plan.table, own.columns))
            numbering[-1][0].add(raw.values, extract.chunk.length)
            scores = np.array(extract.scores)
            # A transposed matrix comes whole, and each step would copy it.
            for rows in blocks_of(len(scores), max(raw.values.shape[1], 1), BLOCK_CELLS):
                scores[rows, own.scores] = normalized(
                    raw.values[rows], own.places, self.transforms.normalize, pseudocount
                )
            yield replace(extract, scores=scores, raw=None, raw_scores=extract.scores)
        for row_numbers, table, columns in numbering:
            if len(found := row_numbers.found()):
                raise DataError(
                    f'{table.name}: "{table.columns[columns[found[0]]]}" numbers the rows, and '
                    "--normalize would count it. Leave it out with -x."
                )

    def _settle_pseudocount(self, extracts: Iterable[Extract]) -> list[Extract]:
        """Only the last row can show the least value, so the others wait for it."""
        held, size, least, are_whole = [], 0, np.inf, True
        for extract in extracts:
            assert extract.raw is not None
            held.append(extract)
            size += 2 * extract.raw.values.nbytes
            check_fits(size, "Without --pseudocount, the table for --normalize clr")
            least = min(least, extract.raw.least_positive)
            are_whole &= extract.raw.are_whole
        if not are_whole:
            notify(f"the pseudocount is {least / 2:g}, half the least positive value.")
        self.transforms = replace(self.transforms, pseudocount=1.0 if are_whole else least / 2)
        return held
