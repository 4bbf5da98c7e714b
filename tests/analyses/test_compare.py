import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from minimaxroc import DataError, auc, compare
from tests import reference
from tests.reference_inference import delong_variance, effective_size
from tests.samples import SCORES, cases, close

case = cases(36)


def assert_difference(record, first, second, variance, distribution):
    difference = float(reference.auc(first) - reference.auc(second))
    assert [record["auc_a"], record["auc_b"]] == close(
        [reference.auc(first), reference.auc(second)]
    )
    assert record["difference"] == close(difference)
    if math.isnan(variance):
        assert math.isnan(record["p_value"]) and record["note"]
    elif variance > 0:
        statistic = difference / math.sqrt(variance)
        assert record["statistic"] == close(statistic)
        assert record["p_value"] == close(2 * distribution.sf(abs(statistic)))
    elif difference == 0:
        assert record["p_value"] == 1


def paired_rows(case):
    for (a, b), part in product(combinations(SCORES, 2), case.groups()):
        both = part.dropna(subset=[a, b]) if case.options["missing"] == "drop" else part
        yield case.rows(both, a), case.rows(both, b)


def test_paired(case):
    found = case.run(compare, ci="delong").to_dict("records")
    for record, (first, second) in zip(found, paired_rows(case), strict=True):
        sides = reference.classes(first)
        assert [record["positives"], record["negatives"]] == close([*map(reference.total, sides)])
        if all(sides):
            variance = delong_variance(first, second)
            assert_difference(record, first, second, variance, stats.norm)
        else:
            assert record["note"] == "a class has no rows"


def test_between_groups(case):
    case.options["by"] = "group"
    pairs = list(product(SCORES, combinations(case.groups(), 2)))
    if not pairs:
        with pytest.raises(DataError, match="no two groups"):
            case.run(compare, by=(), between="group")
        return
    found = case.run(compare, by=(), between="group", ci="delong").to_dict("records")
    for record, (score, parts) in zip(found, pairs, strict=True):
        samples = [case.rows(part, score) for part in parts]
        sides = [reference.classes(rows) for rows in samples]
        if not all(map(all, sides)):
            assert record["note"] == "a class has no rows"
            continue
        variances = np.array([delong_variance(rows) for rows in samples])
        sizes = np.array([sum(map(effective_size, own)) for own in sides], float)
        freedom = variances.sum() ** 2 / (sum(variances**2 / (sizes - 1)) or 1)
        assert_difference(record, *samples, variances.sum(), stats.t(freedom))


def test_bootstrap_compares_the_named_area_whatever_the_threads(case):
    options = {"metric": "average_precision", "bootstrap": 30}
    found = case.run(compare, **options, threads=1)
    pd.testing.assert_frame_equal(found, case.run(compare, **options, threads=2), check_exact=True)
    for record, pair in zip(found.to_dict("records"), paired_rows(case), strict=True):
        if all(reference.classes(pair[0])):
            areas = [reference.average_precision(rows) for rows in pair]
            assert [record["auc_a"], record["auc_b"]] == close(areas)


@pytest.fixture
def table():
    random = np.random.default_rng(3)
    label = np.arange(400) % 2
    shared = random.normal(label)
    scores = {
        name: (shared + random.normal(0, sd, 400)).round(1) for name, sd in zip(SCORES, (0.5, 1, 2))
    }
    return pd.DataFrame({**scores, "label": label, "site": random.choice(["n", "s", "w"], 400)})


@pytest.mark.parametrize("design", [{}, {"between": "site"}])
def test_bootstrap_agrees_with_delong_on_enough_rows(table, design):
    delong = compare(table, all=True, **design)
    bootstrap = compare(table, all=True, bootstrap=1500, **design)
    assert list(bootstrap["statistic"]) == pytest.approx(list(delong["statistic"]), rel=0.08)


@pytest.mark.parametrize("design", [{}, {"by": (), "between": "group"}])
def test_the_interval_holds_delongs_and_agrees_with_the_test(case, design):
    case.table["group"] = np.arange(len(case.table)) % 2
    found = case.run(compare, **design).dropna(subset="p_value")
    plain = case.run(compare, **design, ci="delong").dropna(subset="p_value")
    assert (found["difference_low"] <= plain["difference_low"]).all()
    assert (found["difference_high"] >= plain["difference_high"]).all()
    assert (found["p_value"] >= plain["p_value"]).all()
    excludes_zero = found["difference_low"] * found["difference_high"] > 0
    assert (excludes_zero == (found["p_value"] < 0.05)).all()


def test_reference_is_always_second(table):
    every = compare(table, all=True).set_index(["score_a", "score_b"])
    found = compare(table, score=["b", "c"], reference="a")
    assert list(zip(found["score_a"], found["score_b"])) == [("b", "a"), ("c", "a")]
    assert list(found["statistic"]) == close(list(-every.loc["a", "statistic"]))
    assert list(found["q_value"]) == close(list(stats.false_discovery_control(found["p_value"])))
    groups = compare(table, score="a", between="site", reference="s")
    assert list(zip(groups["group_a"], groups["group_b"])) == [("n", "s"), ("w", "s")]


def test_a_pair_does_not_depend_on_the_other_scores(table):
    table.loc[:30, "c"] = np.nan
    alone, among = (compare(table, score=s, bootstrap=50, quiet=True) for s in (SCORES[:2], SCORES))
    assert alone["statistic"][0] == among["statistic"][0]
    assert list(among["missing"]) == [0, 31, 31]


def test_totals_and_auto_direction_give_the_areas_of_auc(table):
    table["b"] *= -1
    options = {"score": ["a", "b"], "direction": "auto", "total_negatives": 1000}
    found = compare(table, **options)
    assert [found["auc_a"][0], found["auc_b"][0]] == close(list(auc(table, **options)["auc"]))


def test_scores_that_rank_alike_do_not_differ(table):
    found = compare(score={"a": table["a"], "b": np.exp(table["a"])}, label=table["label"])
    assert (found["difference"][0], found["p_value"][0]) == (0, 1)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("", 1, "two scores"),
        ("--between site --reference east", 1, "north"),
        ("--between site --by site", 2, "--between"),
        ("--partial-fpr 0:0.1", 2, "--bootstrap"),
        ("--metric roc50 --metric bedroc --bootstrap 9", 2, "one --metric"),
        ("--between site --total-positives 900", 2, "--between"),
    ],
)
def test_refusals(cli, options, status, words):
    cli(f"compare scores.tsv {options}").assert_fails(status, words)


@pytest.mark.parametrize("missing", ["drop", "worst"])
def test_labelled_ids_with_no_row_count_as_they_do_in_auc(table, missing):
    table.insert(0, "id", [f"s{n}" for n in table.index])
    hits = table.loc[table["a"] > 0, ["id", "a", "b"]]
    options = {"labels": table[["id", "label", "site"]], "by": "site", "missing": missing}
    found, areas = (f(hits, score=["a", "b"], **options, quiet=True) for f in (compare, auc))
    assert [*found["auc_a"], *found["auc_b"]] == close(list(areas["auc"]))
    assert list(found["missing"]) == list(areas["missing"][:3])
    assert found["missing"].sum() == len(table) - len(hits)


def test_each_score_brings_its_own_best_row(table):
    table["query"] = table.index % 50
    found = compare(table, score=["a", "b"], best_per="query", quiet=True)
    bests = table.groupby("query")[["a", "b", "label"]].max()
    pd.testing.assert_frame_equal(found, compare(bests, score=["a", "b"]))


@pytest.mark.parametrize(
    "how",
    ["-s REVEL_score", "-s REVEL_score --partial-fpr 0:0.1 --bootstrap 20", "--between gene"],
)
def test_a_backwards_score_is_refused_until_a_direction_is_given(cli, how):
    line = f"compare predictors.tsv --labels clinvar.tsv --multi mean -s SIFT_score {how}"
    cli(line).assert_fails(1, '"SIFT_score" points the wrong way')
    assert cli(f"{line} --lower SIFT_score").status == 0
    assert cli(f"{line} --direction higher").rows[0]["auc_a"] < 0.5
