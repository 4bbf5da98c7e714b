"""Areas and their spread from a curve's corners alone, beside those from every cut."""

from dataclasses import astuple

import numpy as np
import pytest

from minimaxroc.engine import areas, delong
from minimaxroc.engine.counting import Budget, TallyBuilder
from minimaxroc.engine.curves import Curves
from tests.samples import shrink_blocks

MEASURES = [
    *(areas.AUC, areas.AVERAGE_PRECISION, areas.INTERPOLATED_PR_AUC),
    *(areas.roc_n(20), areas.bedroc(20), areas.enrichment_factor(0.13)),
    *(areas.partial_auc(0.11, 0.57, over_tpr=over_tpr) for over_tpr in (True, False)),
]


def curves_of(scores, positive, counts, lower, last):
    builder = TallyBuilder(1, lambda: np.arange(1), budget=Budget())
    builder.add(scores[:, None], positive, None, counts)
    return Curves(builder.finish(), np.array([lower]), np.array([last]), np.array([0]))


def measured(curves, for_areas):
    measures = delong.measure_spread, *(area.measure for area in MEASURES)
    spreads, *parts = curves.scan(*measures, for_areas=for_areas)
    values = [area.total(own) for area, own in zip(MEASURES, parts)]
    return np.concatenate([*values, *astuple(delong.total_spread(spreads, values[0]))[:4]])


@pytest.mark.parametrize("seed", range(24))
def test_corners_give_the_areas_of_every_cut_however_rows_are_counted(seed, monkeypatch):
    shrink_blocks(monkeypatch)
    random = np.random.default_rng(seed)
    positive = random.random(300) < 0.25
    scores = (random.normal(size=300) + positive).round(random.choice([3, 9]))
    counts = 1 + (random.random(300) < 0.02)
    ends = bool(seed % 2), seed % 3
    counted = curves_of(scores, positive, counts, *ends)
    listed = curves_of(scores.repeat(counts), positive.repeat(counts), None, *ends)
    assert any(listed.map(lambda cuts: cuts.is_untied, for_areas=True))
    np.testing.assert_allclose(measured(listed, True), measured(listed, False), 1e-11, 1e-14)
    np.testing.assert_array_equal(measured(counted, True), measured(listed, True))
