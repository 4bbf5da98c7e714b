import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

from minimaxroc import DataError, auc
from tests import reference
from tests.reference_inference import delong_variance, envelope_interval, mann_whitney_p
from tests.samples import cases, close

case = cases(30)


def test_default_columns(case):
    found = list(case.results(auc))
    for sign, rows, record in found:
        area = reference.auc(rows)
        sizes = [reference.total(side) for side in reference.classes(rows)]
        assert record["direction"] == ("higher" if sign > 0 else "lower")
        assert [record["positives"], record["negatives"]] == close(sizes)
        assert [record["auc"], record["gini"]] == close([area, 2 * area - 1])
        assert record["average_precision"] == close(reference.average_precision(rows))
        assert [record["auc_low"], record["auc_high"]] == close(envelope_interval(rows))
        if "weight" not in case.options:
            assert record["p_value"] == close(mann_whitney_p(rows))
    adjusted = stats.false_discovery_control([record["p_value"] for *_, record in found])
    assert [record["q_value"] for *_, record in found] == close(list(adjusted))


def test_delong_interval(case):
    for _, rows, record in case.results(auc, ci="delong", confidence=0.9):
        margin = stats.norm.isf(0.05) * math.sqrt(delong_variance(rows))
        ends = np.clip(float(reference.auc(rows)) + np.array([-margin, margin]), 0, 1)
        assert [record["auc_low"], record["auc_high"]] == close(list(ends))


@pytest.mark.parametrize(("rate", "limits"), [("fpr", "0:0.1"), ("tpr", "0.25:0.9")])
def test_partial_areas(case, rate, limits):
    ends = [Fraction(end) for end in limits.split(":")]
    for _, rows, record in case.results(auc, **{f"partial_{rate}": limits}):
        area = reference.partial_auc(rows, *ends, rate == "tpr")
        assert record["partial_auc"] == close(area)
        assert record["partial_auc_mcclish"] == close(reference.mcclish(area, *ends, rate == "tpr"))


def test_screening_metrics(case):
    names = ["interpolated_pr_auc", "roc3", "bedroc", "enrichment:0.15"]
    for _, rows, record in case.results(auc, metric=names):
        assert record["interpolated_pr_auc"] == close(reference.interpolated_pr_auc(rows), 1e-7)
        assert record["roc3"] == close(reference.roc_n(rows, 3))
        if "weight" not in case.options:
            assert record["bedroc_20"] == close(reference.bedroc(rows, 20), 1e-7)
            enrichment = reference.enrichment_factor(rows, Fraction(15, 100))
            assert record["enrichment_factor_15pct"] == close(enrichment)


def test_auto_direction_is_chosen_once_on_the_scored_rows(case):
    case.options.pop("lower", None)
    case.options["direction"] = "higher"
    found = case.run(auc, direction="auto").groupby("score")["direction"].unique()
    for score, directions in found.items():
        rows = [row for row in case.rows(case.table, score) if row.score is not None]
        assert list(directions) == ["lower" if reference.auc(rows) < 0.5 else "higher"]


def test_bootstrap_limits_are_in_order_whatever_the_threads(case):
    options = {"bootstrap": 40, "partial_fpr": "0:0.3", "metric": ["roc3", "enrichment:0.2"]}
    found = case.run(auc, **options, threads=1)
    pd.testing.assert_frame_equal(found, case.run(auc, **options, threads=2), check_exact=True)
    found = found.dropna(subset="auc")
    for name in ("auc", "average_precision", "partial_auc", "roc3"):
        assert found[f"{name}_low"].between(0, found[name] + 1e-12).all()
        assert found[f"{name}_high"].between(found[name] - 1e-12, 1 + 1e-12).all()


@pytest.fixture
def groups():
    random = np.random.default_rng(1)
    group = np.repeat(list("pqrs"), [40, 60, 80, 6])
    label = np.arange(len(group)) % 2
    scores = {name: random.normal(label * shift).round(1) for name, shift in (("a", 1), ("b", 2))}
    return pd.DataFrame({**scores, "label": label, "group": group})


def test_weighted_areas_are_scikit_learns(groups):
    weights = np.random.default_rng(2).random(len(groups))
    found = auc(score=groups["a"], label=groups["label"], weight=weights)
    arguments = {"y_true": groups["label"], "y_score": groups["a"], "sample_weight": weights}
    assert found["auc"][0] == close(metrics.roc_auc_score(**arguments))
    assert found["average_precision"][0] == close(metrics.average_precision_score(**arguments))


def test_equal_weights_change_nothing(groups):
    options = {"score": groups["a"], "label": groups["label"], "metric": ["bedroc", "enrichment"]}
    plain, weighted = auc(**options), auc(**options, weight=np.full(len(groups), 0.01))
    columns = plain.select_dtypes(float).columns
    pd.testing.assert_frame_equal(plain[columns], weighted[columns], rtol=1e-9, atol=0)


def test_totals_are_rows_ranked_last(groups):
    options = {"score": "a", "metric": "roc50", "bootstrap": 50}
    unlisted = pd.DataFrame({"a": np.nan, "label": [1] * 7 + [0] * 107})
    listed = auc(pd.concat([groups, unlisted]), missing="worst", **options)
    pd.testing.assert_frame_equal(
        auc(groups, total_positives=100, total_negatives=200, **options), listed
    )


def test_top_keeps_the_q_values_of_all_rows(groups):
    everything = auc(groups, all=True, by="group").sort_values("auc", ascending=False)
    top = auc(groups, all=True, by="group", top=3)
    pd.testing.assert_frame_equal(top, everything[:3].reset_index(drop=True))


def test_mean_of_the_groups_that_are_large_enough(groups):
    found = auc(groups, all=True, by="group", min_class=4, mean=True, quiet=True)
    assert list(found["group"]) == [*"pqrpqr", "(mean)", "(mean)"]
    for _, part in found.groupby("score"):
        own, mean = part[:-1], part.iloc[-1]
        assert (mean["positives"], mean["note"]) == (90, "mean of 3 groups")
        assert mean["auc"] == close(own["auc"].mean())
        assert mean["average_precision"] == close(own["average_precision"].mean())
        assert 0 <= mean["auc_low"] < mean["auc"] < mean["auc_high"] <= 1


def test_min_class_that_no_group_meets(groups):
    with pytest.raises(DataError, match="--min-class 41"):
        auc(groups, score="a", by="group", min_class=41)


def test_separated_classes_still_have_an_interval():
    found = auc(score=np.arange(40), label=np.arange(40) >= 20)
    assert [found["auc_low"][0], found["auc_high"][0]] == close([0.898668136, 1])


def test_counts_past_the_range_of_exact_doubles():
    count = np.array([3, 1, 1, 3]) * 10**12
    (found,) = auc(score=[1, 1, 0, 0], label=[1, 0, 1, 0], count=count).to_dict("records")
    assert found["auc"] == 0.75 and found["p_value"] == 0
    assert 0.749999 < found["auc_low"] < 0.75 < found["auc_high"] < 0.750001


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--partial-fpr 0:0.1 --partial-tpr 0.9:1", "cannot be used together"),
        ("--partial-fpr 0.1", "LO:HI"),
        ("--bootstrap 1", "replicates"),
        ("--mean", "--by"),
        ("--min-class 3", "--by"),
        ("--metric roc0", "--metric"),
        ("--metric accuracy", "bedroc"),
    ],
)
def test_refused_options(cli, options, words):
    cli(f"auc scores.tsv {options}").assert_fails(2, words)


@pytest.mark.parametrize("command", ["auc", "threshold", "compare -s other"])
def test_the_extreme_of_a_backwards_score_is_refused(cli, folder, command):
    rows = (f"{n};{n + 9}\t{-n}\t{int(n < 30)}\n" for n in range(60))
    (folder / "t.tsv").write_text("sift\tother\tlabel\n" + "".join(rows))
    line = f"{command} t.tsv -s sift --multi extreme"
    run = cli(line)
    run.assert_fails(1, '"sift" points the wrong way', "took the wrong end", "--lower COL")
    assert "auto" not in run.err
    assert cli(f"{line} --lower sift").status == cli(f"{line} --direction higher").status == 0
