"""GenePattern's GCT matrix, which declares its shape above its header."""

import re

from minimaxroc.tables.core.dialect import Clues, Dialect

_PREAMBLE = re.compile(rb"#1\.[23]\s*\n(\d{1,15})\s+(\d{1,15})(?:[\t ]+\d+[\t ]+(\d{1,15}))?")


def recognise(clues: Clues) -> Dialect | None:
    if not (shape := _PREAMBLE.match(clues.start)):
        return None
    genes, samples, details = (int(number or 0) for number in shape.groups())
    last_columns = range(max(len(clues.row) - samples, 1), len(clues.row))
    return Dialect(preamble_lines=2, declared_rows=genes, detail_rows=details, samples=last_columns)
