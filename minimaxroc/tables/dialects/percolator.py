"""Percolator's input, whose first row may hold starting weights in place of data."""

from minimaxroc.tables.core.dialect import Clues, Dialect


def recognise(clues: Clues) -> Dialect | None:
    weights = "DefaultDirection"
    return Dialect(skipped_first_row=weights) if weights.encode() in clues.start else None
