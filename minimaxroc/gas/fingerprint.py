"""A hash of a table's features and labels, to know a model's training table when it comes back."""

import numpy as np

from minimaxroc.engine.arrays import scrambled
from minimaxroc.results import Array


def row_hash(values: Array, positive: Array) -> int:
    """`values` is a model's columns by rows. The hashes of parts add up, in any order of rows."""
    known = ~np.isnan(values).all(axis=0)
    hashes = positive[known].astype(np.uint64) + np.uint64(1)
    # In single precision, so that the last digit of an export does not matter.
    with np.errstate(over="ignore"):
        columns = np.where(np.isnan(values), np.nan, values + 0.0)[:, known].astype(np.float32)
    for column in columns:
        hashes = scrambled(hashes) + np.ascontiguousarray(column).view(np.uint32)
    return int(scrambled(hashes).sum(dtype=np.uint64)) % 2**63
