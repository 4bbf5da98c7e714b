"""Defaults that would otherwise print a right number and lead to a wrong conclusion."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from minimaxroc import DataError, UsageError, auc, compare, gas_select, roc, threshold

HITS = {"score": np.arange(60.0), "label": np.arange(60) < 40}


@pytest.mark.parametrize("command", [threshold, auc, roc, compare])
def test_misses_do_not_hide_a_backwards_score(command):
    table = pd.DataFrame(HITS).assign(other=lambda t: -t["score"])
    with pytest.raises(DataError, match="--direction lower"):
        command(table, score=["score", "other"], total_negatives=5000)


def test_a_dialects_evalue_is_low_unless_told(cli, folder):
    blast = "hits.blast -s evalue --best-per qseqid --positive-ids family.txt --rest-negative"
    found = cli(f"threshold {blast}")
    assert found.row == cli(f"threshold {blast} --direction lower").row
    assert "low values are taken as positive for evalue" in found.err
    assert cli(f"auc {blast} --direction higher").row["auc"] < 0.5


def test_one_cut_does_not_turn_another():
    with pytest.raises(UsageError, match="its own rule"):
        threshold(**HITS, at=[30, "<=10"])
    with pytest.raises(DataError, match="--direction higher"):
        threshold(score=-HITS["score"], label=HITS["label"], criterion="youden", at="<=-10")


def test_the_best_markers_point_either_way_and_a_handful_never_leads():
    label = np.arange(20) % 2
    noise = np.random.default_rng(0).normal(size=20)
    scores = {"up": noise + label, "down": noise - 3 * label, "rare": [0, 1, *[None] * 18]}
    found = auc(score=scores, label=label, sort=True)
    assert list(found["score"]) == ["down", "up", "rare"]
    assert found["auc"][0] < 0.1 and "under 5 rows" in found["note"][2]
    assert auc(score=scores, label=label, top=1, direction="higher")["score"][0] == "up"


@pytest.mark.parametrize("options", [{}, {"bootstrap": 200}])
@pytest.mark.parametrize("size", [2, 4])
def test_a_small_separated_group_proves_nothing(size, options):
    random = np.random.default_rng(0)
    label = np.append(np.arange(400) % 2, np.arange(2 * size) % 2)
    score = np.append(random.normal(0.8 * label[:400]), label[400:] + random.random(2 * size))
    row = compare(score=score, label=label, between=np.arange(len(label)) // 400, **options).iloc[0]
    assert row["p_value"] > 0.1 and row["difference_low"] < 0 < row["difference_high"]


@pytest.mark.parametrize("seed", range(12))
def test_a_small_class_among_zeros_gets_the_exact_p_value(seed):
    random = np.random.default_rng(seed)
    small = 1 + seed % 3
    score = np.append(random.integers(1, 4, 3), np.zeros(27))
    ranks = stats.rankdata(score) - 15.5
    sums = np.array([abs(sum(chosen)) for chosen in combinations(ranks, small)])
    found = auc(score=score, label=(np.arange(30) < small) ^ (seed > 5))["p_value"][0]
    assert found == pytest.approx(np.mean(sums >= abs(ranks[:small].sum()) - 1e-9))


@pytest.mark.parametrize("options", [{}, {"log10": True}, {"where": "keep=1", "exclude": "keep"}])
def test_a_row_number_is_an_id_unless_it_is_named(options):
    table = pd.DataFrame({"...1": np.arange(1, 41), "label": np.arange(40) >= 20})
    table["marker"] = np.random.default_rng(0).random(40) + table["label"] / 2
    if "where" in options:
        table["keep"] = (np.arange(40) % 3 == 0) * 1
    assert list(auc(table, all=True, **options)["score"]) == ["marker"]
    assert list(gas_select(table, k=1, cv=0, **options)["feature"]) == ["marker"]
    assert auc(table, score="...1")["auc"][0] == 1
    with pytest.raises(DataError, match="numbers the rows"):
        auc(table[["...1", "label"]])


def test_a_perfect_feature_is_suspected(caplog):
    gas_select({"stage": [0, 0, 0, 2, 3, 1], "label": [0, 0, 0, 1, 1, 1]}, cv=0)
    assert '"stage" alone parts the classes' in caplog.text


def test_a_models_own_table_gives_training_figures(cli, folder):
    cli("gas-select wdbc.tsv -l diagnosis -k 2 --cv 0 --save m.json")
    table = pd.read_csv("wdbc.tsv", sep="\t")
    table.sample(frac=1, random_state=0).to_parquet("shuffled.parquet")
    for name, part in ("a", table[:300]), ("b", table[300:]):
        part.to_csv(f"{name}.csv", index=False)
        cli(f"tally {name}.csv --using m.json -o {name}.parquet")
    for source in "wdbc.tsv", "shuffled.parquet", "a.parquet b.parquet":
        row = cli(f"threshold {source} --using m.json --intervals").row
        assert row["guaranteed_accuracy"] is None and "training figures" in row["note"]
    assert "As the model was fitted to them" in " ".join(
        cli("report wdbc.tsv --using m.json").out.split()
    )


def test_missing_rows_are_counted_for_each_class(caplog):
    auc(score=[1, None, None, 0, None], label=[1, 1, 1, 0, 0])
    assert "3 rows with no score (2 positive, 1 negative)" in caplog.text


def test_a_saved_file_reads_cells_as_they_were_read(cli, folder):
    (folder / "a.csv").write_text("score;label\n1,250;1\n2,500;0\n-999;0\n")
    cli("threshold a.csv --na -999 --decimal , --direction lower --save r.json")
    assert [row["call"] for row in cli("apply r.json a.csv").rows] == [1, 0, None]
    (folder / "b.csv").write_text("score\n1.125\n0.5\n")
    assert [row["call"] for row in cli("apply r.json b.csv").rows] == [1, 1]
    saved = json.loads((folder / "r.json").read_text())
    assert saved["at_cut"] == {"positives": 1, "negatives": 1, "sensitivity": 1, "specificity": 1}
    del saved["transforms"]["log10"]
    (folder / "r.json").write_text(json.dumps(saved))
    cli("apply r.json a.csv").assert_fails(1, "`log10` is missing")


def test_the_mean_covers_groups_like_these_and_can_be_ranked():
    random = np.random.default_rng(0)
    label, group = np.arange(6000) % 2, np.arange(6000) // 1000
    scores = {"weak": random.normal(label * group / 9), "strong": random.normal(label * group / 2)}
    found = auc(score=scores, label=label, by=group, mean=True)
    own, (mean,) = found[6:12]["auc"], found[13:].itertuples()
    expected = stats.t.interval(0.95, 5, own.mean(), own.sem())
    assert [mean.auc_low, mean.auc_high] == pytest.approx(expected)
    ranked = auc(score=scores, label=label, by=group, mean=True, top=1)
    assert list(ranked["score"][ranked["group"] == "(mean)"]) == ["strong"]
