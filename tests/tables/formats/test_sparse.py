"""A sparse matrix gives what its dense form does."""

import tracemalloc

import numpy as np
import pytest
from pandas.testing import assert_frame_equal
from scipy import sparse

from minimaxroc import DataError, auc, gas_select, roc


@pytest.mark.parametrize(
    "form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.dok_array]
)
@pytest.mark.parametrize("kind", [np.float32, np.int64, bool])
def test_it_equals_the_dense_matrix(monkeypatch, form, kind):
    monkeypatch.setattr("minimaxroc.tables.formats.sparse.CHUNK_CELLS", 64)
    random, label = np.random.default_rng(0), np.arange(60) % 2
    dense = random.poisson(0.5 + label[:, None], (60, 4)).astype(kind)
    by = random.choice(["x", "y"], 60)
    for function, more in (auc, {"by": by}), (roc, {}), (gas_select, {"k": 1, "cv": 0}):
        expected = function(score=dense, label=label, **more)
        assert_frame_equal(function(score=form(dense), label=label, **more), expected)


def test_the_labels_must_be_as_many_as_the_rows():
    with pytest.raises(DataError, match="3 rows"):
        auc(score=sparse.eye(3), label=[0, 1])


def test_it_is_never_dense_all_at_once():
    matrix = sparse.random(40_000, 500, 0.01, "csr", random_state=np.random.default_rng(0))
    tracemalloc.start()
    table = auc(score=matrix, label=np.arange(40_000) % 2, memory="32M", threads=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(table) == 500 and peak < 8 * np.prod(matrix.shape) / 2
