"""One cut for several groups, against trying every cut in every group."""

import json
import math
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from minimaxroc import DataError, UsageError, apply, threshold
from minimaxroc.engine import across


def sites(seed, rows=60):
    random = np.random.default_rng(seed)
    site, label = random.integers(2 + seed % 4, size=rows), random.integers(2, size=rows)
    label[site == 3] = seed % 2
    score = (random.normal(2.0 * label + site / 2)).round(seed % 3)
    score[random.random(rows) < 0.05] = np.nan
    return pd.DataFrame(
        {"score": score, "label": label, "site": site, "w": random.integers(1, 4, rows)}
    )


def rates_at(table, cut):
    """Each group's sensitivities and specificities, exactly."""
    right = table["w"] * ((table["score"] >= cut) == (table["label"] == 1))
    sums = table.assign(right=right).groupby(["label", "site"])[["right", "w"]].sum()
    return [[Fraction(int(a), int(b)) for a, b in sums.loc[side].to_numpy()] for side in (1, 0)]


def shared_cut(table, floor=0):
    def merit(cut):
        se, sp = map(min, rates_at(table, cut))
        return (se >= floor, sp if floor else min(se, sp), se + sp, cut)

    return max([math.inf, *table["score"].dropna().unique()], key=merit)


@pytest.mark.parametrize("seed", range(24))
def test_against_every_cut(seed, monkeypatch):
    monkeypatch.setattr(across, "BLOCK_CUTS", [7, 1 << 16][seed % 2])
    table, missing = sites(seed), ["drop", "worst"][seed // 12]
    options = {
        "score": "score",
        "missing": missing,
        [None, "weight", "count"][seed % 3] or "x": "w",
    }
    if options.pop("x", None):
        table["w"] = 1
    row = threshold(table, across="site", cv=2, **options).iloc[0]
    pooled = threshold(table, **options).iloc[0]
    table = table.dropna() if missing == "drop" else table
    cut = shared_cut(table)
    se, sp = rates_at(table, cut)
    assert row["pooled_cut_accuracy"] == pytest.approx(
        min(map(min, rates_at(table, pooled["threshold"])))
    )
    own = threshold(table, by="site", direction="higher", **options)["worst_case_accuracy"].min()
    assert (row["own_cuts_accuracy"], row["auc"]) == pytest.approx((own, pooled["auc"]))
    if min(*se, *sp) == 0:
        assert np.isnan(row["threshold"]) and "--min-class" in row["note"]
        return
    assert row["threshold"] == cut
    assert (row["sensitivity"], row["specificity"]) == pytest.approx((min(se), min(sp)))
    assert row["tp"] == table["w"][(table["score"] >= cut) & (table["label"] == 1)].sum()
    lowest = [1, 1]
    for site, part in table.groupby("site"):
        others = shared_cut(table[table["site"] != site])
        for side, own in part.groupby("label"):
            right = (own["score"] >= others) == side
            lowest[1 - side] = min(lowest[1 - side], np.average(right, weights=own["w"]))
    assert [row["cv_sensitivity"], row["cv_specificity"]] == pytest.approx(lowest)


@pytest.mark.parametrize("seed", range(6))
def test_a_floor_holds_in_every_group(seed):
    table = sites(seed).dropna().assign(w=1)
    options = {"criterion": "specificity", "at_least": "sensitivity=0.8"}
    row = threshold(table, score="score", across="site", **options).iloc[0]
    assert row["threshold"] == shared_cut(table, Fraction(4, 5))


def test_a_low_score_and_other_groups_mirror_it():
    table = pd.concat([sites(1, 200).assign(arm="a"), sites(2, 200).assign(arm="b")])
    found = threshold(
        table.assign(score=-table["score"]), across="site", by="arm", direction="lower"
    )
    for row, (_, part) in zip(found.itertuples(), table.groupby("arm"), strict=True):
        assert -row.threshold == threshold(part, across="site")["threshold"][0]


@pytest.mark.parametrize("options", [{}, {"weight": "w"}, {"subject": "person"}])
def test_the_bootstrap_brackets_the_cut_on_any_threads(options):
    table = sites(7, 400).assign(person=np.arange(400) % 90)
    runs = [threshold(table, across="site", bootstrap=50, threads=n, **options) for n in (1, 2)]
    row = runs[0].iloc[0]
    assert (
        runs[0].equals(runs[1]) and row["threshold_low"] < row["threshold"] < row["threshold_high"]
    )


def test_the_guaranteed_accuracy_divides_alpha_among_the_groups():
    table = sites(2, 3000).dropna().assign(w=1)
    row = threshold(table, across="site").iloc[0]
    sizes = table.groupby(["label", "site"]).size()
    margins = [
        np.sqrt(math.log(2 * 4 / 0.05) / (2 * sizes.loc[side].to_numpy())) for side in (1, 0)
    ]
    bounds = [
        np.array(own, float) - margin
        for own, margin in zip(rates_at(table, row["threshold"]), margins)
    ]
    assert row["guaranteed_accuracy"] == pytest.approx(min(map(min, bounds)))


@pytest.mark.parametrize("grouping", [{}, {"across": "site"}])
@pytest.mark.parametrize("seed", [0, 1, 5])
def test_a_guaranteed_floor_is_the_best_that_its_bound_allows(seed, grouping):
    table = sites(seed, 900).dropna()
    floor = {"criterion": "specificity", "at_least": "sensitivity=0.9", "guarantee": True}
    cut = threshold(table, **floor, **grouping)["threshold"][0]
    groups = [p[p["label"] == 1]["score"] for _, p in table.groupby(table["site"] * bool(grouping))]

    def holds(cut):
        counts = [((own >= cut).sum(), (own < cut).sum()) for own in groups]
        return all(stats.beta.ppf(0.05 / len(groups), tp, fn + 1) >= 0.9 for tp, fn in counts)

    strictest = max(filter(holds, table["score"].unique()))
    table = table.assign(w=1, site=table["site"] * bool(grouping))
    assert holds(cut) and min(rates_at(table, cut)[1]) == min(rates_at(table, strictest)[1])


def test_what_cannot_be_guaranteed():
    floor = {"criterion": "specificity", "at_least": "sensitivity=0.95", "guarantee": True}
    assert "needs 59 positives" in threshold(sites(0), **floor)["note"][0]
    assert (
        "needs 72 positives in each group" in threshold(sites(0), **floor, across="site")["note"][0]
    )
    with pytest.raises(DataError, match="subjects repeat"):
        threshold(sites(0), **floor, subject="site")


@pytest.mark.parametrize(
    "options", [{"criterion": "f1"}, {"prevalence": 0.1}, {"at_least": "ppv=0.5"}]
)
def test_what_has_no_meaning_across_groups(options):
    with pytest.raises(UsageError, match="across"):
        threshold(sites(0), across="site", **options)


def test_rows_of_small_groups_count_nowhere():
    table = sites(3, 200)
    found = threshold(table, across="site", min_class=1, quiet=True)
    assert found.equals(threshold(table[table["site"] != 3], across="site"))
    assert list(threshold(table, by="site", min_class=1)["site"]) == [*"0124"]


def test_a_cut_for_each_group_is_saved_and_followed(tmp_path):
    table, path = sites(3, 200).dropna(), tmp_path / "rule.json"
    own = threshold(table, by="site", save=path)
    pooled = threshold(table)["threshold"][0]
    assert json.loads(path.read_text())["threshold"] == pooled
    cuts = table["site"].map(own["threshold"].fillna(pooled))
    assert list(apply(path, table)["call"]) == list(table["score"] >= cuts)
    assert threshold(table, using=path)[["site", "threshold", "tp"]].equals(
        own[["site", "threshold", "tp"]]
    )


def test_the_report_blames_a_group_only_beyond_chance(cli, folder):
    random = np.random.default_rng(0)
    site, label = np.arange(760) // 40, np.arange(760) % 2
    for shift, words in (0, "no more than chance"), (3, "does not hold"):
        score = random.normal(2.3 * label + shift * (site == 7))
        pd.DataFrame({"score": score, "label": label, "site": site}).to_csv("t.csv", index=False)
        assert words in " ".join(cli("report t.csv --across site").out.split())
        assert words in cli("report t.csv --across site --format html --plot p.svg").out
        assert "Specificity by site" in (folder / "p.svg").read_text()
    assert (
        len(json.loads(cli("report t.csv --across site --format json").out)["sharing"]["groups"])
        == 19
    )


def test_a_column_with_one_value_is_noted():
    table = sites(0)
    for site, is_noted in (table["site"], False), (None, True), ("north", True):
        (note,) = threshold(table.assign(site=site), score="score", across="site")["note"]
        assert ("only one group" in str(note)) == is_noted
