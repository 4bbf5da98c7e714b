"""Which rows of a chunk meet some conditions."""

import operator
import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import decoded, encode, flags, is_missing, lowered, matches
from minimaxroc.tables.core.classes import are_missing, spelling
from minimaxroc.tables.core.numbers import ParseError, stored_value, to_numbers
from minimaxroc.tables.core.table import Chunk, Conditions

ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def rows_matching(
    chunk: Chunk, conditions: Conditions, occurring: set[Condition]
) -> tuple[Array, dict[str, Array]]:
    """The rows that meet the conditions; and by column, those that would but for a missing number.

    All conditions must hold, except that several = on one column are alternatives, and COL=NA is
    an alternative to all others on its column. Each = that some row meets is added to `occurring`.
    """
    meets, lacking, spared = np.ones(chunk.length, bool), {}, dict[int, Array]()
    for column in dict.fromkeys(column for column, _ in conditions):
        own = [condition for at, condition in conditions if at == column]
        equal = {c: _equal(chunk, column, c.value) for c in own if c.operator == "="}
        occurring.update(condition for condition, rows in equal.items() if rows.any())
        if len(own) > 1 and (absent := [c for c in equal if _means_missing(c.value)]):
            spared[column] = np.any([equal.pop(condition) for condition in absent], axis=0)
        passes = np.any([*equal.values()], axis=0) if equal else np.ones(chunk.length, bool)
        for _, operation, value in own:
            if operation == "!=":
                passes &= ~_equal(chunk, column, value)
            elif operation in ("~", "!~"):
                passes &= _contains(chunk, column, value) == (operation == "~")
        meets &= passes | spared.get(column, False)
    for column, condition in conditions:
        if condition.operator in ORDERINGS:
            holds, gaps = _ordered(chunk, column, condition, meets)
            meets &= holds | gaps
            if column not in spared and gaps.any():
                lacking[condition.column] = gaps
    lacking = {name: gaps & meets for name, gaps in lacking.items()}
    for gaps in lacking.values():
        meets &= ~gaps
    return meets, lacking


def with_term_lists(chunk: Chunk, conditions: Conditions, occurring: set[Condition]) -> Conditions:
    """So that =missense_variant also means missense_variant&splice_region_variant."""
    found = list(conditions)
    for column, condition in conditions:
        if condition.operator in ("=", "!="):
            for cell in decoded(pc.unique(chunk.cells(column))):
                terms = re.split("[&,;]", cell.lower())
                if len(terms) > 1 and condition.value.lower() in terms:
                    found.append((column, condition._replace(value=cell)))
                    occurring.add(condition)
    return found


def _ordered(chunk: Chunk, column: int, condition: Condition, used: Array) -> tuple[Array, Array]:
    """Where an ordering holds, and where the number is missing."""
    values, errors = chunk.numbers(np.array([column]), None).reshape(-1)
    # A number beyond a double's range still compares rightly.
    if (
        errors is not None
        and (bad := used & (errors > 0) & (errors != ParseError.OUT_OF_RANGE)).any()
    ):
        problem = f"is not a number, so --where '{condition}' cannot be decided."
        raise chunk.cell_error(int(bad.argmax()), column, problem)
    limit = stored_value(float(condition.value), chunk.table.precision(column))
    return ORDERINGS[condition.operator](values, limit), np.isnan(values)


def _means_missing(value: str) -> bool:
    return value.lower() in ("", "na")


def _contains(chunk: Chunk, column: int, text: str) -> Array:
    values, codes = encode(chunk.cells(column))
    if text.isascii():
        return np.asarray(flags(pc.match_substring(lowered(values), text.lower()))[codes])
    return np.asarray(
        np.array([spelling(text) in spelling(v) for v in decoded(values)], bool)[codes]
    )


def _equal(chunk: Chunk, column: int, wanted: str) -> Array:
    values, codes = encode(chunk.cells(column))
    table = chunk.table
    if _means_missing(wanted):
        is_numeric = table.kinds.numeric[column]
        equal = (is_missing if is_numeric else are_missing)(values, table.style.na)
    elif re.fullmatch(r"[-+]?(0|[1-9]\d{0,14})(\.\d*)?([eE][-+]?\d+)?", wanted):
        equal = to_numbers(values, table.style).values == float(wanted)
        equal &= ~matches(values, r"^0\d")  # 01005 is a name.
    elif wanted.isascii():
        equal = flags(pc.equal(lowered(values), pa.scalar(wanted.lower().encode())))
    else:
        equal = np.array([spelling(value) == spelling(wanted) for value in decoded(values)], bool)
    return np.asarray(equal[codes])
