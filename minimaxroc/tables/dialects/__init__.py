"""A file for each tool's format. Its `recognise` gives the Dialect, or None for another file."""

from typing import Any

from minimaxroc.tables.core.dialect import Clues, Dialect
from minimaxroc.tables.dialects import blast, gct, hmmer, percolator, plink


def dialect_of(clues: Clues) -> Dialect:
    """A table may follow several tools' conventions. Where they clash, the later one holds."""
    plain, stated = vars(Dialect()), dict[str, Any]()
    for tool in percolator, plink, blast, hmmer, gct:
        found = vars(tool.recognise(clues) or Dialect())
        stated |= {name: value for name, value in found.items() if value != plain[name]}
    return Dialect(**stated)
