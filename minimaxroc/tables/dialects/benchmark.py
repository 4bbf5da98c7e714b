"""The VCF of hap.py or vcfeval, whose samples TRUTH and QUERY hold a decision on each record."""

from minimaxroc.results import Classes
from minimaxroc.tables.core.dialect import Clues, Dialect

DECISION, TRUTH_DECISION, MISSED = "QUERY/BD", "TRUTH/BD", "FN"
# The kind of variant and of genotype.
DESCRIPTIONS = ("BVT", "BLT", "BI")


def recognise(clues: Clues) -> Dialect | None:
    return (
        Dialect(has_misses=True) if DECISION in clues.row and TRUTH_DECISION in clues.row else None
    )


def usual_classes(column: str) -> Classes | None:
    return Classes(column, ("TP", MISSED), ("FP",)) if column == DECISION else None
