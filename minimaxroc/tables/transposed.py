"""A matrix with features in rows and samples in columns, seen the other way round.

The file is passed over twice, first for the features' names, so that only numbers are ever held.
"""

from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.tables.cells import as_bytes, decoded
from minimaxroc.tables.columns import is_id_name
from minimaxroc.tables.memory import check_fits
from minimaxroc.tables.numbers import Flaw, Numbers
from minimaxroc.tables.table import PLAIN, Chunk, Conversion, Kinds, Table, check_width

ID_COLUMN = "sample"
SAMPLED_COLUMNS = 8


def _sample_columns(source: Table) -> Array:
    is_sample = ~source.kinds.text
    is_sample[0] = False
    if source.declared_samples:
        is_sample[: -source.declared_samples] = False
    if not is_sample.any():
        raise DataError(f"{source.name} has no numeric column for --transpose to take as a sample.")
    if skipped := [source.columns[i] for i in np.flatnonzero(~is_sample)[1:]]:
        notify(f"{source.name}: not taken as samples: {listed(skipped)}.")
    return np.flatnonzero(is_sample)


class TransposedTable(Table, Chunk):
    """It is its own single chunk. Column 0 holds the samples' names."""

    def __init__(self, source: Table, workers: Workers) -> None:
        self.name, self.style, self.empty, self.table = source.name, source.style, False, self
        self.is_sheet = source.is_sheet
        self._workers = workers
        self._parts: list[Callable[[], Chunk]] = []
        if source.kinds.numeric[0] and not is_id_name(source.columns[0]):
            self.doubtful_corner = source.columns[0]
        self._samples = _sample_columns(source)
        self._ids = pa.array([source.columns[index] for index in self._samples], pa.binary())
        self.length, self.left_out = len(self._samples), Counter()
        self._survey(source)

    def _survey(self, source: Table) -> None:
        """Finds the features' names and kinds, and keeps a way to load each part again."""

        def look(load: Callable[[], Chunk]) -> tuple[list[str], Array, Counter[str]]:
            chunk = load()
            values, flaws = chunk.numbers(self._samples[:SAMPLED_COLUMNS], None)
            flaws = np.zeros(values.shape, np.uint8) if flaws is None else flaws
            words = flaws == Flaw.WORD
            numbers = (~np.isnan(values) | (flaws > 0)) & ~words
            return decoded(chunk.cells(0)), np.stack([numbers.sum(1), words.sum(1)]), chunk.left_out

        def kept(load: Callable[[], Chunk]) -> Callable[[], Chunk]:
            self._parts.append(load)
            return load

        self.columns, sizes, kinds = [ID_COLUMN], [1], [np.array([[0], [self.length]])]
        for names, found, left_out in self._workers.map(look, map(kept, source.lasting_chunks())):
            self.columns += names
            check_width(f"{self.name}, transposed,", len(self.columns))
            sizes.append(len(names))
            kinds.append(found)
            if dropped := +left_out:
                notify(f"{self.name}: left out features: {listed([*dropped])}.")
        self._first_columns = np.cumsum(sizes)
        self.kinds = Kinds(*np.concatenate(kinds, axis=1))

    def chunks(self, wanted: Sequence[int]) -> list[Callable[[], Chunk]]:
        # A list of one is run on the calling thread, which leaves every worker for `numbers`.
        return [lambda: self]

    def _locate(self, column: int) -> tuple[Chunk, int]:
        part = int(self._first_columns.searchsorted(column, "right")) - 1
        return self._parts[part](), int(column - self._first_columns[part])

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        if column == 0:
            return self._ids if rows is None else self._ids.take(rows)
        chunk, row = self._locate(column)
        samples = self._samples if rows is None else self._samples[rows]
        cells = [as_bytes(chunk.cells(sample, np.array([row]))) for sample in samples.tolist()]
        return pa.concat_arrays([pa.array([], pa.binary()), *cells])

    def place(self, row: int, column: int) -> str:
        if column == 0:
            return f"{self.name}, the header"
        chunk, feature = self._locate(column)
        return f'{chunk.place(feature, self._samples[row])}, row "{self.columns[column]}"'

    def verbatim(self, rows: Array | None) -> list[pa.Array]:
        return [self.cells(0, rows)]

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        if (columns == 0).any():
            raise DataError(
                f'{self.name}: "{ID_COLUMN}" holds the names of the samples, not scores.'
            )
        samples = self._samples if rows is None else self._samples[rows]
        check_fits(len(samples) * len(columns) * 8, f"The matrix in {self.name}")
        order = np.argsort(columns, kind="stable")
        edges = columns[order].searchsorted(self._first_columns)
        lower = np.broadcast_to(False if how.lower is None else how.lower, len(columns))
        values, flaws = np.empty((len(samples), len(columns)), order="F"), None

        def convert(part: int) -> tuple[Array, Array | None]:
            here = order[edges[part] : edges[part + 1]]
            features = columns[here] - self._first_columns[part]
            turned = Conversion(how.transforms, lower[here, None])
            found = self._parts[part]().numbers(samples, features, turned)
            values.T[here] = found.values
            return here, found.flaws

        for here, found in self._workers.map(convert, np.flatnonzero(np.diff(edges)).tolist()):
            if found is not None:
                flaws = np.zeros(values.shape, np.uint8) if flaws is None else flaws
                flaws[:, here] = found.T
        return Numbers(values, flaws)
