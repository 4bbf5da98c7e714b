"""Column names for the tools that write none, or none that can be split."""

import re
from typing import NamedTuple

_BLAST = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore"
_BLAST_ROW = re.compile(r"([^\t]+\t){2}[\d.]+(\t\d+){7}(\t[\d.]+([eE][-+]\d+)?){2}")
_FAM = "FID IID PAT MAT SEX PHENO"
_FAM_ROW = re.compile(r"[^\t]+\t[^\t]+\t[^\t]+\t[^\t]+\t[012]\t(-9|[012])")

_HMMER_HEADER = re.compile(rb"^# target name +accession +(?:tlen +)?query name.*$", re.MULTILINE)
_HMMER = {
    b"tlen": "target target_accession tlen query query_accession qlen evalue score bias domain "
    "domains c_evalue i_evalue domain_score domain_bias hmm_from hmm_to ali_from ali_to env_from "
    "env_to acc description",
    b"hmmfrom": "target target_accession query query_accession hmm_from hmm_to ali_from ali_to "
    "env_from env_to length strand evalue score bias description",
    b"exp reg": "target target_accession query query_accession evalue score bias domain_evalue "
    "domain_score domain_bias exp reg clu ov env dom rep inc description",
}

# Percolator's first row may hold starting weights in place of data.
PERCOLATOR_WEIGHTS = "DefaultDirection"

# Other names under which a column is found, when no column has that name.
SYNONYMS = {"bitscore": "score", "e-value": "evalue"}


def hmmer_columns(head: bytes) -> list[str] | None:
    header = _HMMER_HEADER.search(head, 0, 4096)
    return header and next((v.split() for k, v in _HMMER.items() if k in header[0]), None)


def headerless_names(first_row: list[str]) -> list[str]:
    """The names of a BLAST table's or a PLINK .fam file's columns; for any other row, none."""
    if _BLAST_ROW.fullmatch("\t".join(first_row[:12])):
        return _BLAST.split()
    return _FAM.split() if _FAM_ROW.fullmatch("\t".join(first_row[:7])) else []


class GctShape(NamedTuple):
    rows: int
    samples: int


def gct_shape(head: bytes) -> GctShape | None:
    """What a GCT file says that it has, below its two lines of preamble and its header."""
    match = re.match(rb"#1\.[23]\s*\n(\d{1,15})\s+(\d{1,15})(?:[\t ]+\d+[\t ]+(\d{1,15}))?", head)
    return match and GctShape(int(match[1]) + int(match[3] or 0), int(match[2]))
