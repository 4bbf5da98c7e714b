"""A hash of a table's features and labels, to know a model's training table when it comes back."""

import numpy as np

from minimaxroc.engine.arrays import scrambled
from minimaxroc.results import Array


def row_hashes(values: Array, positive: Array) -> Array:
    """`values` is a model's columns by rows. A row that has none of them counts for nothing."""
    hashes = positive.astype(np.uint64) + np.uint64(1)
    # In single precision, so that the last digit of an export does not matter.
    with np.errstate(over="ignore"):
        columns = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float32)
    for column in columns:
        hashes = scrambled(hashes) + np.ascontiguousarray(column).view(np.uint32)
    return np.asarray(scrambled(hashes) * ~np.isnan(values).all(axis=0))


def total_hash(hashes: Array) -> int:
    """The hashes of parts add up, in any order of rows."""
    return int(hashes.sum(dtype=np.uint64)) % 2**63
