"""The first pass over a matrix with features in rows: their names, and what their cells hold."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minimaxroc.feedback import listed, notify
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.memory import GrowingMatrix
from minimaxroc.tables.core.numbers import Numbers, ParseError
from minimaxroc.tables.core.table import Chunk, Conversion, Kinds, Table, check_width

ID_COLUMN = "sample"
SAMPLED_COLUMNS = 8


class Survey(NamedTuple):
    """Column 0 holds the samples' names. Part i can be loaded again, from `first_columns[i]` on."""

    columns: list[str]
    kinds: Kinds
    parts: list[Callable[[], Chunk]]
    first_columns: Array


def survey(
    source: Table, samples: Array, whole: Transforms | None, workers: Workers
) -> tuple[Survey, Numbers | None]:
    """Given the transforms for the `whole` matrix, also its numbers, features by samples."""
    parts: list[Callable[[], Chunk]] = []

    def kept(load: Callable[[], Chunk]) -> Callable[[], Chunk]:
        parts.append(load)
        return load

    def look(load: Callable[[], Chunk]) -> tuple[list[str], Numbers, Counter[str]]:
        chunk, converted = load(), samples if whole else samples[:SAMPLED_COLUMNS]
        numbers = chunk.numbers(converted, None, Conversion(whole or Transforms()))
        return decoded(chunk.cells(0)), numbers, chunk.left_out

    columns, first_columns, kinds = [ID_COLUMN], [1], [np.array([[0], [len(samples)]])]
    matrix, faulty = GrowingMatrix(f"The matrix in {source.name}"), []
    for names, numbers, left_out in workers.map(look, map(kept, source.lasting_chunks())):
        if whole:
            if numbers.errors is not None:
                faulty.append((len(matrix.values), numbers.errors))
            matrix.append(numbers.values)
        columns += names
        check_width(f"{source.name}, transposed,", len(columns))
        first_columns.append(len(columns))
        kinds.append(_numbers_and_words(numbers))
        if dropped := +left_out:
            notify(f"{source.name}: left out features: {listed([*dropped])}.")
    found = Survey(columns, Kinds(*np.concatenate(kinds, axis=1)), parts, np.array(first_columns))
    return found, _with_errors(matrix.values, faulty) if whole else None


def _numbers_and_words(numbers: Numbers) -> Array:
    values = numbers.values[:, :SAMPLED_COLUMNS]
    errors = (
        np.zeros(values.shape) if numbers.errors is None else numbers.errors[:, :SAMPLED_COLUMNS]
    )
    words = errors == ParseError.WORD
    return np.stack([((~np.isnan(values) | (errors > 0)) & ~words).sum(1), words.sum(1)])


def _with_errors(values: Array, faulty: list[tuple[int, Array]]) -> Numbers:
    if not faulty:
        return Numbers(values)
    errors = np.zeros(values.shape, np.uint8)
    for first, part in faulty:
        errors[first : first + len(part)] = part
    return Numbers(values, errors)
