import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from minimaxroc import auc, compare
from minimaxroc.engine.resampling import RandomKey, Units
from tests.samples import close


@pytest.mark.parametrize(("size", "tolerance"), [(60, 0.025), (2000, 0.002)])
def test_the_interval_is_near_the_percentile_one(size, tolerance):
    random = np.random.default_rng(0)
    sides = [random.normal(shift, size=size).round(1) for shift in (1, 0)]
    areas = []
    for _ in range(2000):
        positives, negatives = (np.sort(random.choice(side, size)) for side in sides)
        beaten = [negatives.searchsorted(positives, side) for side in ("left", "right")]
        areas.append(np.mean(beaten) / size)
    score, label = np.concatenate(sides), np.repeat([1, 0], size)
    (found,) = auc(score=score, label=label, bootstrap=2000).to_dict("records")
    assert found["auc"] == close(roc_auc_score(label, score))
    percentiles = list(np.quantile(areas, [0.025, 0.975]))
    assert [found["auc_low"], found["auc_high"]] == pytest.approx(percentiles, abs=tolerance)


def test_separated_classes_leave_room_for_unseen_rows():
    table = {"score": np.arange(50), "label": np.arange(50) >= 30}
    (found,) = auc(**table, bootstrap=100).to_dict("records")
    assert [found["auc_low"], found["auc_high"]] == close([0.05 ** (1 / 20), 1])
    assert found["average_precision_low"] < 0.9 and found["ci_method"] == "bootstrap"


def test_a_named_interval_is_kept_beside_the_bootstrap():
    table = {"score": np.arange(50) % 37, "label": np.arange(50) >= 25, "ci": "delong"}
    both = auc(**table, bootstrap=100)
    assert both["auc_low"][0] == auc(**table)["auc_low"][0]
    assert both["ci_method"][0] == "delong" and both["average_precision_low"][0] > 0


@pytest.mark.parametrize("bootstrap", [0, 100])
def test_two_perfect_scores_of_few_rows_may_still_differ(bootstrap):
    label = np.arange(20) >= 10
    found = compare(score={"a": np.arange(20), "b": label * 1.0}, label=label, bootstrap=bootstrap)
    margin = 1 - 0.05 ** (1 / 10)
    assert [found["difference_low"][0], found["difference_high"][0]] == close([-margin, margin])


@pytest.mark.parametrize("scale", [1, 100])
def test_draws_and_folds_keep_the_size_of_a_class(scale):
    units, random = Units(np.array([1, 5, 2]) * scale), RandomKey(("test",)).generator()
    drawn = units.draw(random, 4000)
    assert (drawn.sum(axis=1) == units.rows).all()
    assert drawn.mean(axis=0) == pytest.approx(units.counts, rel=0.05)
    folds = np.array(list(units.folds(random, 3)))
    assert (folds.sum(axis=0) == units.counts).all() and np.ptp(folds.sum(axis=1)) <= 1
