import numpy as np
import pytest

from minimaxroc.engine.arrays import sorted_matrix, sorted_order


def awkward(random, size):
    """Ties, neighbouring doubles, both zeros, infinities and gaps of either sign."""
    values = random.choice(random.normal(size=8) * 10.0 ** random.integers(-300, 300, 8), size)
    values = (values.view(np.int64) + random.integers(random.choice([1, 5, 999]), size=size)).view(
        np.float64
    )
    for special in 0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan, 5e-324, np.finfo(float).max:
        values[random.random(size) < random.choice([0, 0.1])] = special
    return values


@pytest.mark.parametrize("seed", range(80))
def test_sorted_order_is_a_sort_by_segment_and_value(seed):
    random = np.random.default_rng(seed)
    size = random.choice([0, 1, 2, 40, 300])
    values, segments = awkward(random, size), random.integers(random.choice([1, 3, 900]), size=size)
    order, ordered = sorted_order(values, segments if seed % 3 else None)
    segments *= bool(seed % 3)
    expected = np.lexsort((values, segments))
    assert sorted(order) == list(range(size))
    np.testing.assert_array_equal(segments[order], segments[expected])
    np.testing.assert_array_equal(values[order], values[expected])
    np.testing.assert_array_equal(ordered, values[expected])


@pytest.mark.parametrize("seed", range(10))
def test_sorted_matrix_sorts_each_row_within_its_groups(seed):
    random = np.random.default_rng(seed)
    matrix, groups = awkward(random, 120).reshape(4, 30), random.integers(3, size=30)
    for row, order, ordered in zip(matrix, *sorted_matrix(matrix, groups)):
        np.testing.assert_array_equal(ordered, row[np.lexsort((row, groups))])
        np.testing.assert_array_equal(row[order], ordered)
