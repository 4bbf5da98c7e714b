"""HMMER's --tblout and --domtblout, whose two lines of header cannot be split into names."""

import re

from minimaxroc.tables.core.dialect import Clues, Dialect

_HEADER = re.compile(rb"^# target name +accession +(?:tlen +)?query name.*$", re.MULTILINE)
# By a word that tells the header apart.
_COLUMNS = {
    b"tlen": "target target_accession tlen query query_accession qlen evalue score bias domain "
    "domains c_evalue i_evalue domain_score domain_bias hmm_from hmm_to ali_from ali_to env_from "
    "env_to acc description",
    b"hmmfrom": "target target_accession query query_accession hmm_from hmm_to ali_from ali_to "
    "env_from env_to length strand evalue score bias description",
    b"exp reg": "target target_accession query query_accession evalue score bias domain_evalue "
    "domain_score domain_bias exp reg clu ov env dom rep inc description",
}
_SYNONYMS = {"bitscore": ["score"], "e-value": ["evalue"]}


def recognise(clues: Clues) -> Dialect | None:
    header = _HEADER.search(clues.start, 0, 4096)
    for word, columns in _COLUMNS.items():
        if header and word in header[0]:
            lower = [name for name in columns.split() if name.endswith("evalue")]
            return Dialect(columns.split(), aligned=True, lower=lower, synonyms=_SYNONYMS)
    return Dialect(synonyms=_SYNONYMS) if "evalue" in clues.row else None
