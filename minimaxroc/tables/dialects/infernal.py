"""The --tblout of Infernal's cmsearch and cmscan, in each --fmt."""

import re

from minimaxroc.tables.core.dialect import Clues, Dialect

_HEADER = re.compile(rb"#(?:idx +)?target name +accession +query name .* mdl from .*")
_TWO_WORDS = r"(mdl|seq) (from|to|len)\b"


def recognise(clues: Clues) -> Dialect | None:
    if not (header := _HEADER.match(clues.start)):
        return None
    text = re.sub(_TWO_WORDS, r"\1_\2", header[0][1:].decode(errors="replace"))
    text = re.sub(r"(target|query) name +accession", r"\1 \1_accession", text)
    text = text.replace("clan name", "clan").replace("E-value", "evalue").replace(" of target", "")
    synonyms = {"bitscore": ["score"], "e-value": ["evalue"]}
    return Dialect(text.split(), aligned=True, lower=["evalue"], synonyms=synonyms)
