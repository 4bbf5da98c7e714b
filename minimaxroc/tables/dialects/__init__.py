"""A file for each tool's format. Its `recognise` gives the Dialect, or None for another file."""

from typing import Any

from minimaxroc.results import Classes
from minimaxroc.tables.core.dialect import Clues, Dialect
from minimaxroc.tables.dialects import (
    benchmark,
    blast,
    clinvar,
    feature_counts,
    gct,
    hmmer,
    htseq,
    infernal,
    maxquant,
    percolator,
    perseus,
    plink,
    vep,
)

TOOLS = (
    clinvar,
    vep,
    benchmark,
    htseq,
    feature_counts,
    percolator,
    maxquant,
    perseus,
    plink,
    hmmer,
    infernal,
    blast,
    gct,
)


def dialect_of(clues: Clues) -> Dialect:
    """A table may follow several tools' conventions. Where they clash, the later one holds."""
    plain, stated = vars(Dialect()), dict[str, Any]()
    for found in filter(None, (tool.recognise(clues) for tool in TOOLS)):
        stated |= {name: value for name, value in vars(found).items() if value != plain[name]}
    return Dialect(**stated)


def usual_classes(column: str) -> Classes | None:
    """Those of a label column that is known by its name. Its other values are left out."""
    return clinvar.usual_classes(column) or benchmark.usual_classes(column)
