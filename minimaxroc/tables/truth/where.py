"""Which rows meet --where."""

import operator
import re
from collections.abc import Container, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.feedback import listed, notify
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import decoded, encode, flags, is_missing, lowered, matches
from minimaxroc.tables.core.classes import spelling
from minimaxroc.tables.core.numbers import ParseError, stored_value, to_numbers
from minimaxroc.tables.core.table import Chunk

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def rows_matching(
    chunk: Chunk, conditions: Sequence[tuple[int, Condition]], occurring: set[Condition]
) -> Array:
    """All conditions must hold, except that several = on one column are alternatives.

    Each = whose value the chunk has is added to `occurring`.
    """
    meets = np.ones(chunk.length, bool)
    alternatives: dict[int, Array] = {}
    for column, condition in conditions:
        if condition.operator == "=":
            equal = _equal(chunk, column, condition.value)
            alternatives[column] = alternatives.get(column, False) | equal
            if equal.any():
                occurring.add(condition)
        elif condition.operator == "!=":
            meets &= ~_equal(chunk, column, condition.value)
    for equal in alternatives.values():
        meets &= equal
    for column, condition in conditions:
        if condition.operator in ORDERINGS:
            values, errors = chunk.numbers(np.array([column]), None).reshape(-1)
            # A number beyond a double's range still compares rightly.
            unusable = meets & (
                errors is not None and (errors > 0) & (errors != ParseError.OUT_OF_RANGE)
            )
            if unusable.any():
                row = int(unusable.argmax())
                raise chunk.cell_error(
                    row, column, f"is not a number, so --where '{condition}' cannot be decided."
                )
            limit = stored_value(float(condition.value), chunk.cells(column, np.arange(0)).type)
            meets &= ORDERINGS[condition.operator](values, limit)
    return meets


def notify_unmet(conditions: Sequence[Condition], occurring: Container[Condition]) -> None:
    """Beside alternatives that do occur, a mistyped one would go unseen."""
    if unmet := [str(c) for c in conditions if c.operator == "=" and c not in occurring]:
        notify(f"no row meets --where {listed(unmet)}.")


def _equal(chunk: Chunk, column: int, wanted: str) -> Array:
    values, codes = encode(chunk.cells(column))
    if wanted.lower() in ("", "na"):
        equal = is_missing(values, chunk.table.style.na)
    elif re.fullmatch(r"[-+]?(0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?", wanted):
        equal = to_numbers(values, chunk.table.style).values == float(wanted)
        equal &= ~matches(values, r"^0\d")  # 01005 is a name.
    elif wanted.isascii():
        equal = flags(pc.equal(lowered(values), pa.scalar(wanted.lower().encode())))
    else:
        equal = np.array([spelling(value) == spelling(wanted) for value in decoded(values)], bool)
    return np.asarray(equal[codes])
