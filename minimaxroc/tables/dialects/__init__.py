"""A file for each tool's format. Its `recognise` gives the Dialect, or None for another file."""

from typing import Any

from minimaxroc.tables.core.dialect import Clues, Dialect
from minimaxroc.tables.dialects import (
    blast,
    feature_counts,
    gct,
    hmmer,
    htseq,
    infernal,
    maxquant,
    percolator,
    perseus,
    plink,
)

TOOLS = (htseq, feature_counts, percolator, maxquant, perseus, plink, hmmer, infernal, blast, gct)


def dialect_of(clues: Clues) -> Dialect:
    """A table may follow several tools' conventions. Where they clash, the later one holds."""
    plain, stated = vars(Dialect()), dict[str, Any]()
    for found in filter(None, (tool.recognise(clues) for tool in TOOLS)):
        stated |= {name: value for name, value in vars(found).items() if value != plain[name]}
    return Dialect(**stated)
