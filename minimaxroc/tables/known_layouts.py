"""Column names for the tools that write none, or none that can be split."""

import re

_BLAST = "qseqid sseqid pident length mismatch gapopen qstart qend sstart send evalue bitscore"
_BLAST_ROW = re.compile(r"[^\t]+\t[^\t]+\t[\d.]+(\t\d+){7}\t[\d.]+(e[-+]\d+)?\t[\d.]+(e\+\d+)?")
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

# Other names under which a column is found, when no column has that name.
SYNONYMS = {"bitscore": "score", "e-value": "evalue"}


def hmmer_columns(head: bytes) -> list[str] | None:
    header = _HMMER_HEADER.search(head, 0, 4096)
    return header and next((v.split() for k, v in _HMMER.items() if k in header[0]), None)


def headerless_columns(first_row: list[str]) -> list[str]:
    positions = [f"@{number}" for number in range(1, len(first_row) + 1)]
    if _BLAST_ROW.fullmatch("\t".join(first_row[:12])):
        return _BLAST.split() + positions[12:]
    return _FAM.split() if _FAM_ROW.fullmatch("\t".join(first_row[:7])) else positions


def gct_rows(head: bytes) -> int | None:
    """How many rows a GCT file says that it has, below its two lines of preamble and its header."""
    match = re.match(rb"#1\.[23]\s*\n(\d+)\s+\d+(?:[\t ]+\d+[\t ]+(\d+))?", head)
    return match and int(match[1]) + int(match[2] or 0)
