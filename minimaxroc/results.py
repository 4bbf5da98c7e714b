"""What an analysis returns, and the facts about the input that travel with it."""

from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Array = NDArray[Any]
# The key, in a one-row table's metadata, of the sentence that leads its card in the terminal.
HEADLINE = b"headline"


@dataclass(frozen=True)
class Result:
    """A table, in parts so that a long one need never exist at once, and any files beside it.

    With a `failure`, the table is still shown for its notes, but the command fails.
    """

    parts: Iterable[pa.Table] | None
    files: Mapping[str, bytes | pa.Table] = field(default_factory=dict)
    format: str | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Classes:
    """The label values of each class. `named` says that the user chose them."""

    label: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    named: bool = False
    rest_negative: bool = False


@dataclass(frozen=True)
class Transforms:
    """What was done to each cell to make it a score.

    Unless they are given, a read settles the `pseudocount` and the `normalized_columns`.
    """

    abs: bool = False
    log10: bool = False
    multi: Literal["extreme", "mean", "first"] | None = None
    normalize: Literal["log", "logcpm", "clr"] | None = None
    pseudocount: float | None = None
    normalized_columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if not 0 <= (self.pseudocount or 0) <= 1e100:
            raise ValueError("its pseudocount is out of range")


def result_table(columns: Mapping[str, Any]) -> pa.Table:
    """A table from arrays and lists. NaN and masked entries become nulls."""
    return pa.table({name: _column(values) for name, values in columns.items()})


def unused_name(name: str, taken: Container[str]) -> str:
    """A user's column must not be mistaken for one of ours."""
    candidates = (f"{name}_{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if candidate not in taken)


def _column(values: Any) -> pa.Array:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if isinstance(values, np.ndarray) and values.dtype.kind in "OU":
        return pa.array(values.tolist(), pa.string())
    return pa.array(values, from_pandas=True)
