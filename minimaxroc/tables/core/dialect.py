"""What a tool's format means, beyond what the general reader can see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Clues(NamedTuple):
    """A text file's first bytes; and, once it is found, the header or else the first row."""

    start: bytes
    row: Sequence[str] = ()


@dataclass(frozen=True)
class Dialect:
    """A tool's conventions. The defaults are those of an ordinary table."""

    # The names of the first columns, in a file with no header.
    columns: Sequence[str] = ()
    # Runs of spaces separate the columns, and the last is free text.
    aligned: bool = False
    preamble_lines: int = 0
    # A first row that starts with this is not data.
    skipped_first_row: str | None = None
    declared_rows: int | None = None
    # In a matrix, only the last so many columns are samples.
    declared_samples: int | None = None
    key: Sequence[str] = ()
    # The truth, in a sample sheet that has no column named label.
    label: str | None = None
    # From a label column's name, its codes for a missing value.
    missing_labels: Callable[[str], Sequence[str]] | None = None
    # Other names under which a column is found, when no column has that name.
    synonyms: Mapping[str, str] = field(default_factory=dict)
