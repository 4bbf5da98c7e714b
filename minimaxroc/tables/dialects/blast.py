"""BLAST's -outfmt 6 and 7, and the tools that copy its twelve columns."""

import re

from minimaxroc.tables.core.dialect import Clues, Dialect

COLUMNS = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore"
_ROW = re.compile(r"([^\t]+\t){2}[\d.]+(\t\d+){7}(\t[\d.]+([eE][-+]\d+)?){2}")


def recognise(clues: Clues) -> Dialect | None:
    if not _ROW.fullmatch("\t".join(clues.row[:12])):
        return None
    return Dialect(columns=COLUMNS.split(), synonyms={"e-value": "evalue"})
