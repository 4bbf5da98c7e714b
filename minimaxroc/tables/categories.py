"""A coded column as a covariate: numbers, or categories."""

import pyarrow as pa

from minimaxroc.tables.cells import decoded, is_missing
from minimaxroc.tables.keys import KeyIndex
from minimaxroc.tables.table import classify


def is_numeric(index: KeyIndex) -> bool:
    numbers, words = classify(index.keys.cast(pa.binary()), ())
    return bool(numbers.sum() > words.sum())


def category_names(index: KeyIndex, na: tuple[str, ...] = ()) -> list[str | None]:
    """For each code; None where it means missing."""
    cells = index.keys.cast(pa.binary())
    return [
        None if missing else name for name, missing in zip(decoded(cells), is_missing(cells, na))
    ]
