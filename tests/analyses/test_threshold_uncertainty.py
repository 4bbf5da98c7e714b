import math
from fractions import Fraction
from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from minimaxroc import threshold
from tests import reference
from tests.reference import Row
from tests.samples import cases, close

case = cases(24)


def one(**options):
    (record,) = threshold(**options).to_dict("records")
    return record


def limits(record, name):
    return [record[f"{name}_low"], record[f"{name}_high"]]


def from_counts(tp, fp, fn, tn, **options):
    table = {"score": [1, 1, 0, 0], "label": [1, 0, 1, 0], "count": [tp, fp, fn, tn]}
    return one(**table, at=1, intervals=True, quiet=True, **options)


def test_intervals_of_the_rates(case):
    found = list(case.results(threshold, intervals=True, confidence=0.9))
    for _, rows, record in found:
        cut = reference.minimax_cut(rows)
        for name in ("sensitivity", "specificity", "ppv", "npv", "lr_positive", "lr_negative"):
            low, high = limits(record, name)
            assert math.isnan(record[name]) or low - 1e-12 <= record[name] <= high + 1e-12
        if "weight" in case.options:
            assert math.isnan(record["guaranteed_accuracy"]) and "weighted" in record["note"]
            continue
        tp, fp, fn, tn = map(int, cut.counts)
        rates = {"sensitivity": (tp, fn), "specificity": (tn, fp), "ppv": (tp, fp), "npv": (tn, fn)}
        for name, (hits, misses) in rates.items():
            if hits + misses:
                exact = stats.binomtest(hits, hits + misses).proportion_ci(0.9)
                assert limits(record, name) == close(exact, 1e-7)
        slack = [math.sqrt(math.log(2 * len(found) / 0.1) / (2 * n)) for n in (tp + fn, tn + fp)]
        floor = max(0, min(cut.se - slack[0], cut.sp - slack[1]))
        assert record["guaranteed_accuracy"] == close(floor)


def test_likelihood_ratios_by_the_log_method():
    record = from_counts(66, 15, 30, 30)
    for name, a, b in ("lr_positive", 66, 15), ("lr_negative", 30, 30):
        ratio, error = (a / 96) / (b / 45), math.sqrt(1 / a - 1 / 96 + 1 / b - 1 / 45)
        ends = [ratio * math.exp(z * error) for z in stats.norm.interval(0.95)]
        assert [record[name], *limits(record, name)] == close([ratio, *ends])


def test_a_small_class_widens_a_likelihood_ratio():
    # The log method alone gives 1.2 to 3.5, though Fisher's test finds nothing (p = 0.08).
    assert from_counts(7, 21, 3, 39)["lr_positive_low"] < 1


def test_predictive_values_at_a_prevalence_follow_the_likelihood_ratios():
    record = from_counts(66, 15, 30, 30, prevalence=0.2)
    odds = [ratio / 4 for ratio in (record["lr_positive"], *limits(record, "lr_positive"))]
    assert [record["ppv"], *limits(record, "ppv")] == close([o / (1 + o) for o in odds])


@pytest.mark.parametrize("criterion", ["minimax", "youden"])
def test_resampling_is_the_same_whatever_the_threads_and_the_order_of_rows(case, criterion):
    options = {"criterion": criterion, "bootstrap": 40, "cv": 3}
    found = case.run(threshold, **options, threads=1)
    case.table = case.table[::-1]
    again = case.run(threshold, **options, threads=2)
    pd.testing.assert_frame_equal(found, again, rtol=1e-12)
    found = found.dropna(subset="threshold")
    assert found["threshold"].between(found["threshold_low"], found["threshold_high"]).all()


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("criterion", ["minimax", "youden"])
def test_bootstrap_limits_are_those_of_resampled_rows(criterion, direction):
    random, sign = np.random.default_rng(5), 1 if direction == "higher" else -1
    sides = [(3 * random.normal(shift, size=300)).round() for shift in (1, 0)]
    chosen = []
    for _ in range(200):
        drawn = (np.unique(random.choice(side, 300), return_counts=True) for side in sides)
        rows = [Row(s, n == 0, int(w)) for n, own in enumerate(drawn) for s, w in zip(*own)]
        chosen.append(reference.best(reference.cuts(rows), reference.MERITS[criterion]).threshold)
    low, high = np.quantile(chosen, [0.1, 0.9], method="inverted_cdf")
    table = {"score": sign * np.concatenate(sides), "label": np.repeat([1, 0], 300)}
    record = one(**table, direction=direction, criterion=criterion, bootstrap=2000, confidence=0.8)
    assert limits(record, "threshold") == sorted([sign * (low - 1), sign * high])


def test_the_interval_reaches_past_a_small_class():
    # Every replicate cuts at a positive, but ten positives may all lie above the true cut.
    score = np.append(np.arange(90.5, 100), np.arange(100))
    record = one(score=score, label=np.arange(110) < 10, bootstrap=500)
    assert record["threshold"] == 90.5 and record["threshold_low"] <= 75


@pytest.mark.parametrize(("rows", "is_bounded"), [(10, False), (100, True)])
def test_ten_rows_cannot_bound_a_cut_that_finds_nine_in_ten(rows, is_bounded):
    table = {"score": np.arange(2 * rows), "label": np.arange(2 * rows) >= rows}
    record = one(**table, criterion="specificity", at_least="sensitivity=0.9", bootstrap=100)
    assert math.isfinite(record["threshold_low"]) == is_bounded
    assert math.isfinite(record["threshold_high"])


@pytest.mark.parametrize("midpoint", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_cross_validation_is_one_of_the_possible_splits(seed, midpoint):
    random = np.random.default_rng(seed)
    label = np.repeat([True, False], 4)
    rows = [Row(*row) for row in zip((2 * random.normal(label)).round().tolist(), label.tolist())]
    positives, negatives = reference.classes(rows)
    possible = set()
    for partners in permutations(range(4)):
        right = np.zeros(2, int)
        for p, n in enumerate(partners):
            training = positives[:p] + positives[p + 1 :] + negatives[:n] + negatives[n + 1 :]
            cut = reference.minimax_cut(training)
            limit = reference.midpoint(training, cut) if midpoint else cut.threshold
            right += positives[p].score >= limit, negatives[n].score < limit
        possible.add(tuple(right / 4))
    table = {"score": [row.score for row in rows], "label": label, "direction": "higher"}
    record = one(**table, cv=10, midpoint=midpoint)
    assert (record["cv_sensitivity"], record["cv_specificity"]) in possible


def test_cross_validation_of_counts_too_many_to_list():
    count = np.array([8, 3, 2, 7]) * 10**5
    record = one(score=[1, 1, 0, 0], label=[1, 0, 1, 0], count=count, cv=5, bootstrap=20)
    assert [record["cv_sensitivity"], record["cv_specificity"]] == close([0.8, 0.7])
    assert limits(record, "threshold") == [0, 1]


def test_folds_in_which_the_rule_fails_are_not_left_out():
    record = one(score=np.arange(20), label=np.arange(20) >= 10, fdr=Fraction(1, 10), cv=5)
    assert record["tp"] == 10 and math.isnan(record["cv_sensitivity"])
    assert record["note"] == "some folds have no such cut"


def test_a_class_of_one_row_is_not_cross_validated():
    assert "too few rows" in one(score=[3, 2, 1], label=[1, 0, 0], cv=5)["note"]
