"""What a tool's format means, beyond what the general reader can see."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from minimaxroc.tables.core.columns import plain_names


class Clues(NamedTuple):
    """A text file's first bytes; and, once it is found, the header or else the first row."""

    start: bytes
    row: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        """The row in lower case."""
        return plain_names(tuple(self.row))


@dataclass(frozen=True)
class Dialect:
    """A tool's conventions. The defaults are those of an ordinary table."""

    # The names of the first columns, in a file with no header.
    columns: Sequence[str] = ()
    # Runs of spaces separate the columns, and the last is free text.
    aligned: bool = False
    # The last column may run on over several fields.
    open_ended: bool = False
    preamble_lines: int = 0
    # A comment that names the columns, and must say the same wherever it stands.
    header_comment: bytes = b""
    # Lines that start like this are comments, however much they look like rows.
    comment_starts: tuple[str, ...] = ()
    # Rows that start with one of these, in lower case, are not data.
    skipped_rows: Sequence[str] = ()
    declared_rows: int | None = None
    # In a matrix: the first so many rows describe the samples, and these columns are the samples.
    detail_rows: int = 0
    samples: Sequence[int] | None = None
    feature_id: int = 0
    # Columns that are neither features nor samples, in lower case.
    annotations: Sequence[str] = ()
    # Columns that are + or blank. In a matrix, a row with a + is not a feature.
    flags: Sequence[str] = ()
    # The columns that name a row; those that both tables of a join have are its key.
    key: Sequence[str] = ()
    # The truth, where no column is named label.
    labels: Sequence[str] = ()
    # From a label column's name, its codes for a missing value.
    missing_labels: Callable[[str], Sequence[str]] | None = None
    # A label of 0 is missing beside 1 and 2.
    one_two_labels: bool = False
    # Other ways to write a missing value.
    na: tuple[str, ...] = ()
    # Columns that are made from another: for each name, that column and how to make it.
    derived: Mapping[str, tuple[str, Callable[[pa.Array], pa.Array]]] = field(default_factory=dict)
    # A positive with no score was missed, and ranks last.
    has_misses: bool = False
    # Columns whose low end is positive.
    lower: Sequence[str] = ()
    # Other names under which a column is found, when no column has that name.
    synonyms: Mapping[str, Sequence[str]] = field(default_factory=dict)
    # For a name that is no column, in lower case: what to write instead.
    advice: Mapping[str, str] = field(default_factory=dict)
