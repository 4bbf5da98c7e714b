"""BLAST's -outfmt 6 and 7, and the tools that copy its twelve columns."""

import re
from collections.abc import Sequence
from itertools import pairwise

from minimaxroc.tables.core.dialect import Clues, Dialect

# As -outfmt 7 describes a column, and as -outfmt asks for it. The first twelve are the default.
_NAMES = {
    "query id": "qseqid", "subject id": "sseqid", "% identity": "pident",
    "alignment length": "length", "mismatches": "mismatch", "gap opens": "gapopen",
    "q. start": "qstart", "q. end": "qend", "s. start": "sstart", "s. end": "send",
    "evalue": "evalue", "bit score": "bitscore", "query length": "qlen", "subject length": "slen",
    "query acc.ver": "qaccver", "subject acc.ver": "saccver", "query acc.": "qacc",
    "subject acc.": "sacc", "identical": "nident", "positives": "positive", "% positives": "ppos",
    "% query coverage per subject": "qcovs", "% query coverage per hsp": "qcovhsp",
    "subject title": "stitle", "subject strand": "sstrand", "subject tax ids": "staxids",
}  # fmt: skip
COLUMNS = list(_NAMES.values())[:12]
_FIELDS = re.compile(rb"^# Fields: ([^\r\n]*)", re.MULTILINE)
_ROW = re.compile(r"([^\t]+\t){2}\d+(\.\d+)?(\t\d+){7}(\t\d+(\.\d*)?([eE][-+]?\d+)?){2}")


def recognise(clues: Clues) -> Dialect | None:
    if fields := _FIELDS.search(clues.start):
        described = [name.strip() for name in fields[1].decode(errors="replace").split(",")]
        columns, comment = [_NAMES.get(name, name) for name in described], fields[0]
        # By default the IDs are described as accessions.
        for accession, usual in ("qaccver", "qseqid"), ("saccver", "sseqid"):
            if accession in columns and usual not in columns:
                columns[columns.index(accession)] = usual
    elif _fits(clues.row) and _is_ranked(clues.start):
        columns, comment = COLUMNS, b""
    else:
        return None
    synonyms = {"e-value": ["evalue"], "qaccver": ["qseqid"], "saccver": ["sseqid"]}
    return Dialect(columns, header_comment=comment, lower=["evalue"], synonyms=synonyms)


def _fits(row: Sequence[str]) -> bool:
    """Other columns may have been asked for, and nothing in the file says so."""
    if not _ROW.fullmatch("\t".join(row[:12])):
        return False
    identity, length, mismatches, gaps, *_, evalue, bits = map(float, row[2:12])
    are_lengths = row[10].isdecimal() and row[11].isdecimal() and evalue > 0
    is_alignment = identity <= 100 and mismatches + gaps <= length
    return is_alignment and bits >= 1 and not are_lengths


def _is_ranked(start: bytes) -> bool:
    """Among a query's hits, the lower E-value has the higher bit score."""
    lines = start.decode(errors="replace").splitlines()[:200]
    rows = [row for row in ([c.strip() for c in line.split("\t")] for line in lines) if _fits(row)]
    agree = [
        (float(a[10]) - float(b[10])) * (float(a[11]) - float(b[11])) < 0
        for a, b in pairwise(rows)
        if a[0] == b[0] and max(float(a[10]), float(b[10])) > 4 * min(float(a[10]), float(b[10]))
    ]
    return len(agree) < 3 or sum(agree) >= 0.8 * len(agree)
