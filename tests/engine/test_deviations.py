import numpy as np
import pytest

from minimaxroc.engine.delong import row_deviations
from tests.samples import shrink_blocks


@pytest.mark.parametrize("seed", range(20))
def test_a_long_curves_rows_are_placed_as_every_pair_places_them(seed, monkeypatch):
    shrink_blocks(monkeypatch)
    random = np.random.default_rng(seed)
    keys = np.sort(random.normal(size=70).round(seed % 3))
    keys[70 - random.choice([0, 2, 13]) :] = np.nan
    positive, counts = random.random(70) < 0.4, random.integers(1, 4, 70) ** (seed % 2)
    auc, deviations = row_deviations(keys, positive, counts if seed % 2 else None, np.array([70]))
    ranked = np.nan_to_num(keys, nan=99)
    wins = (np.sign(ranked[~positive] - ranked[positive, None]) + 1) / 2
    of_positives = np.average(wins, 1, counts[~positive])
    np.testing.assert_allclose(auc, np.average(of_positives, 0, counts[positive]))
    np.testing.assert_allclose(deviations[positive] + auc, of_positives, atol=1e-15)
    np.testing.assert_allclose(
        deviations[~positive] + auc, np.average(wins, 0, counts[positive]), atol=1e-15
    )
