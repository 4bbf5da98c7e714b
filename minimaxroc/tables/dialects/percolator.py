"""Percolator's input. A row may hold starting weights, and a peptide any number of proteins."""

from minimaxroc.tables.core.dialect import Clues, Dialect

_WEIGHTS = "defaultdirection"
_ANNOTATIONS = ("scannr", "expmass", "calcmass", "rt", "retentiontime")


def recognise(clues: Clues) -> Dialect | None:
    if "scannr" in clues.names and "label" in clues.names:
        return Dialect(open_ended=True, skipped_rows=[_WEIGHTS], annotations=_ANNOTATIONS)
    return Dialect(skipped_rows=[_WEIGHTS]) if _WEIGHTS.encode() in clues.start.lower() else None
