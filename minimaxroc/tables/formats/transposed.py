"""A matrix with features in rows and samples in columns, seen the other way round.

The file is passed over twice, first for the features' names, so that only the numbers that are
needed are ever held.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify_about
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import as_bytes, decoded, matches, trimmed
from minimaxroc.tables.core.columns import is_id_name
from minimaxroc.tables.core.dialect import Clues
from minimaxroc.tables.core.memory import check_fits
from minimaxroc.tables.core.numbers import Numbers, ParseError
from minimaxroc.tables.core.table import (
    PLAIN,
    TEXT_WORDS_A_NUMBER,
    Chunk,
    Conversion,
    Kinds,
    Table,
    check_width,
)
from minimaxroc.tables.dialects import dialect_of

ID_COLUMN = "sample"
SAMPLED_COLUMNS = 8


class _Features(NamedTuple):
    """What the first pass finds. Part i can be loaded again, and starts at `first_columns[i]`."""

    columns: list[str]
    kinds: Kinds
    flagged: Array
    parts: list[Callable[[], Chunk]]
    first_columns: Array


def _find_features(source: Table, samples: Array, names: int, workers: Workers) -> _Features:
    flags = [column for flag in source.dialect.flags for column in source.lookup.every(flag)]

    def look(load: Callable[[], Chunk]) -> tuple[Callable[[], Chunk], list[str], Array, list[str]]:
        chunk = load()
        values, errors = chunk.numbers(samples[:SAMPLED_COLUMNS], None)
        errors = np.zeros(values.shape) if errors is None else errors
        words = errors == ParseError.WORD
        numbers = (~np.isnan(values) | (errors > 0)) & ~words
        flagged = np.zeros(chunk.length, bool)
        for column in flags:
            flagged |= matches(trimmed(chunk.cells(column)), r"^\+$")
        facts = np.stack([numbers.sum(1), words.sum(1), flagged])
        return load, decoded(chunk.cells(names)), facts, list(+chunk.left_out)

    columns, first_columns, parts = [ID_COLUMN], [1], []
    facts = [np.array([[0], [len(samples)], [0]])]
    for load, own_names, own_facts, left_out in workers.map(look, source.lasting_chunks()):
        parts.append(load)
        columns += own_names
        check_width(f"{source.name}, transposed,", len(columns))
        first_columns.append(len(columns))
        facts.append(own_facts)
        if left_out:
            notify_about(source.name, after=f": left out features: {listed(left_out)}.")
    numbers, words, flagged = np.concatenate(facts, axis=1)
    return _Features(columns, Kinds(numbers, words), flagged, parts, np.array(first_columns))


def _sample_columns(source: Table, names: int) -> Array:
    is_sample = source.kinds.words <= TEXT_WORDS_A_NUMBER * source.kinds.numbers
    if declared := source.dialect.samples:
        is_sample = np.isin(np.arange(len(is_sample)), declared)
    flags = (column for flag in source.dialect.flags for column in source.lookup.every(flag))
    is_sample[[names, *source.non_features, *flags]] = False
    if not is_sample.any():
        raise DataError(f"{source.name} has no numeric column for --transpose to take as a sample.")
    return np.flatnonzero(is_sample)


class TransposedTable(Table, Chunk):
    """It is its own single chunk. Column 0 holds the samples' names."""

    def __init__(self, source: Table, feature_id: str | None, workers: Workers) -> None:
        self.name, self.style, self.empty, self.table = source.name, source.style, False, self
        self.is_sheet = source.is_sheet
        self._source, self._workers = source, workers
        self._names = source.lookup.require(feature_id) if feature_id else source.dialect.feature_id
        self._samples = _sample_columns(source, self._names)
        others = np.setdiff1d(np.arange(len(source.columns)), [self._names, *self._samples])
        if skipped := [source.columns[column] for column in others]:
            notify_about(source.name, after=f": not taken as samples: {listed(skipped)}.")
        words = "its cells are mostly words. If they mean missing, name them with --na"
        self.doubtful_samples = {source.columns[i]: words for i in others if source.kinds.text[i]}
        corner = source.columns[self._names]
        if source.kinds.numeric[self._names] and not (feature_id or is_id_name(corner)):
            problem = "--transpose takes it for the names of the features; see --feature-id"
            self.doubtful_samples = {**self.doubtful_samples, corner: problem}
        self._ids = pa.array([source.columns[index] for index in self._samples], pa.binary())
        self.length, self.left_out = len(self._samples), Counter()

    @cached_property
    def _features(self) -> _Features:
        return _find_features(self._source, self._samples, self._names, self._workers)

    @cached_property
    def non_features(self) -> set[int]:
        counters = dialect_of(Clues(b"", self.columns)).annotations
        found = {column for name in counters for column in self.lookup.every(name)}
        details = range(1, 1 + self._source.dialect.detail_rows)
        return {*found, *details, *np.flatnonzero(self._features.flagged).tolist()}

    def precision(self, column: int) -> int:
        return self._source.precision(int(self._samples[0]))

    @property
    def columns(self) -> list[str]:  # type: ignore[override]
        return self._features.columns

    @property
    def kinds(self) -> Kinds:  # type: ignore[override]
        return self._features.kinds

    def chunks(self, wanted: Sequence[int]) -> list[Callable[[], Chunk]]:
        # A list of one is run on the calling thread, which leaves every worker for `numbers`.
        return [lambda: self]

    def _locate(self, column: int) -> tuple[Chunk, int]:
        part = int(self._features.first_columns.searchsorted(column, "right")) - 1
        return self._features.parts[part](), int(column - self._features.first_columns[part])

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
        edges = columns[order].searchsorted(self._features.first_columns)
        lower = np.broadcast_to(False if how.lower is None else how.lower, len(columns))
        values, errors = np.empty((len(samples), len(columns)), order="F"), None

        def convert(part: int) -> tuple[Array, Array | None]:
            here = order[edges[part] : edges[part + 1]]
            features = columns[here] - self._features.first_columns[part]
            turned = Conversion(how.transforms, lower[here, None])
            found = self._features.parts[part]().numbers(samples, features, turned)
            values.T[here] = found.values
            return here, found.errors

        for here, found in self._workers.map(convert, np.flatnonzero(np.diff(edges)).tolist()):
            if found is not None:
                errors = np.zeros(values.shape, np.uint8) if errors is None else errors
                errors[:, here] = found.T
        return Numbers(values, errors)
