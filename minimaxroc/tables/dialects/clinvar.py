"""ClinVar's classes and review stars, in its VCF or in any table that copies its columns."""

import re

import pyarrow as pa

from minimaxroc.results import Classes
from minimaxroc.tables.core.cells import decoded, encode
from minimaxroc.tables.core.dialect import Clues, Dialect

_PATHOGENIC = ("Pathogenic", "Likely pathogenic", "Pathogenic/Likely pathogenic")
_BENIGN = ("Benign", "Likely benign", "Benign/Likely benign")
_SIGNIFICANCE = re.compile(r"(?i).*(clnsig|clin_sig|clinicalsignificance)")
_STATUS_NAMES = ("clnrevstat", "reviewstatus", "clinvar_review")
# By the words that a review status has; the first that fits holds.
_STARS = {
    "practice guideline": "4",
    "expert panel": "3",
    "no conflicts": "2",
    "no assertion": "0",
    "no classification": "0",
    "no interpretation": "0",
    "criteria provided": "1",
}


def recognise(clues: Clues) -> Dialect | None:
    if not any(name in "\n".join(clues.names) for name in _STATUS_NAMES):
        return None
    found = [name for name, own in zip(clues.row, clues.names) if own.endswith(_STATUS_NAMES)]
    return Dialect(derived={"stars": (found[0], _stars)}) if found else None


def _stars(statuses: pa.Array) -> pa.Array:
    values, codes = encode(statuses)
    words = (re.sub(r"[_\W]+", " ", value.lower()) for value in decoded(values))
    stars = [next((n for part, n in _STARS.items() if part in text), "") for text in words]
    return pa.array(stars, pa.binary()).take(codes)


def is_about_labels(column: str) -> bool:
    """Whether it holds a class or a review status, which a new variant will not have."""
    return bool(_SIGNIFICANCE.match(column)) or column.lower().endswith(_STATUS_NAMES)


def usual_classes(column: str) -> Classes | None:
    if not _SIGNIFICANCE.fullmatch(column.strip()):
        return None
    positive, negative = (
        (*terms, *(term.replace(" ", "_") for term in terms)) for terms in (_PATHOGENIC, _BENIGN)
    )
    return Classes(column, positive, negative)
