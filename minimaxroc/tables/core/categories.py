"""A coded column as a covariate: numbers, or categories."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from minimaxroc.results import Array
from minimaxroc.tables.core.cells import MISSING_TOKENS, decoded
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.table import classify


def is_numeric(index: KeyIndex) -> bool:
    numbers, words = classify(index.keys.cast(pa.binary()), ())
    return bool(numbers.sum() > words.sum())


def levels_of(index: KeyIndex, na: Sequence[str]) -> list[str]:
    """The sorted categories, whatever their case. None is one, and so is - beside +."""
    spelled = {value.casefold(): value for value in sorted(decoded(index.keys), reverse=True)}
    missing = set(MISSING_TOKENS) - {"none", *["-"] * ("+" in spelled)}
    return [spelled[key] for key in sorted(spelled.keys() - missing - set(map(str.casefold, na)))]


def level_codes(index: KeyIndex, levels: Sequence[str]) -> Array:
    """For each of the index's codes, its place among the levels, or NaN."""
    places = {level.casefold(): place for place, level in enumerate(levels)}
    return np.array([places.get(value.casefold(), np.nan) for value in decoded(index.keys)])
