"""--normalize, against its formulas written out in pandas."""

import json

import numpy as np
import pandas as pd
import pytest

GENES = [f"g{n}" for n in range(24)]


def by_formula(values, method, x):
    if method == "clr":
        return np.log(values + x).sub(np.log(values + x).mean(axis=1), axis=0)
    return np.log2(
        (values.div(values.sum(axis=1), axis=0) * 1e6 if method == "logcpm" else values) + x
    )


@pytest.fixture
def counts(folder):
    random = np.random.default_rng(0)
    label = np.arange(40) % 2
    means = random.uniform(1, 60, (40, 1)) * random.uniform(0.1, 3, 24)
    means[:, 0] *= 1 + label
    table = pd.DataFrame(random.poisson(means), [f"s{n}" for n in range(40)], GENES)
    table.T.to_csv("matrix.csv", index_label="gene")
    table = table.assign(label=label, age=random.integers(20, 80, 40)).rename_axis("id")
    table[["label", "age"]].to_csv("sheet.csv")
    table.to_csv("wide.csv")
    table.to_parquet("wide.parquet")
    return table


def thresholds(run):
    return sorted({row["threshold"] for row in run.rows[1:]})


@pytest.mark.parametrize("method", ["log", "logcpm", "clr"])
@pytest.mark.parametrize("x", [None, 0.5])
@pytest.mark.parametrize(
    "table", ["wide.csv -x age", "wide.parquet -x age", "matrix.csv --transpose --labels sheet.csv"]
)
def test_the_formulas(cli, counts, method, x, table):
    run = cli(f"roc {table} -s g3 --normalize {method}" + (f" --pseudocount {x}" if x else ""))
    assert thresholds(run) == pytest.approx(np.unique(by_formula(counts[GENES], method, x or 1).g3))


def test_fractions_take_half_the_least_value_whatever_the_labels(cli, counts):
    shares = counts[GENES].div(counts[GENES].sum(axis=1), axis=0)
    shares.iloc[0, 5] = 1e-7
    shares.assign(label=counts.label.where(counts.index != "s0")).to_csv("shares.csv")
    expected = np.unique(by_formula(shares, "clr", 5e-8).g0[1:])
    assert thresholds(cli("roc shares.csv -s g0 --normalize clr")) == pytest.approx(expected)


@pytest.mark.parametrize("method", ["logcpm", "clr"])
def test_a_saved_rule_repeats_it_on_the_same_columns(cli, counts, method):
    row = cli(f"threshold wide.csv -s g0 -x age --normalize {method} --save r.json").row
    counts[GENES[::-1]].assign(extra=1000).to_csv("new.csv")
    calls = [r["call"] for r in cli("apply r.json new.csv --format tsv").rows]
    assert sum(calls) == row["tp"] + row["fp"]
    assert [
        r["call"] for r in cli("apply r.json matrix.csv --transpose --format tsv").rows
    ] == calls
    counts.drop(columns="g7").to_csv("fewer.csv")
    cli("apply r.json fewer.csv").assert_fails(1, "lacks g7")
    cli("auc fewer.csv --using r.json").assert_fails(1, "lacks g7")
    cli("auc wide.csv --using r.json -s age").assert_fails(1, "not among the columns")


def test_a_model_leaves_its_kept_columns_alone(cli, counts, folder):
    rows = cli("gas-select wide.csv --keep age --normalize logcpm -k 1 --cv 0 --save m.json").rows
    saved = json.loads((folder / "m.json").read_text())
    assert saved["transforms"]["normalized_columns"] == sorted(GENES)
    assert saved["terms"][0]["centre"] == pytest.approx(counts.age.mean())
    assert cli("auc wide.csv --using m.json").row["auc"] == rows[-1]["train_auc"]


def test_tallies_carry_it(cli, counts):
    for name, part in ("a", counts[:20]), ("b", counts[20:]):
        part.to_csv(f"{name}.csv")
        cli(f"tally {name}.csv -s g0 -x age --normalize logcpm -o {name}.parquet")
    whole = cli("threshold wide.csv -s g0 -x age --normalize logcpm")
    assert cli("threshold a.parquet b.parquet").row == whole.row
    cli("auc a.parquet --normalize clr").assert_fails(1, "not tallied with this --normalize")
    cli("tally b.csv -s g0 --normalize logcpm -o b.parquet")
    cli("auc a.parquet b.parquet").assert_fails(1, "the columns of --normalize")


@pytest.mark.parametrize(
    ("row", "more", "words"),
    [
        ("1,-2", "", "negative"),
        ("1,NA", "", "is missing"),
        ("0,0", "", "is 0"),
        ("1,inf", "", "too large"),
        ("1,<5", "", "<5"),
        ("1,0", "--pseudocount 0", "no logarithm"),
    ],
)
def test_values_with_no_answer_are_refused(cli, folder, row, more, words):
    (folder / "t.csv").write_text(f"label,a,b\n1,5,1\n0,2,3\n0,{row}\n")
    cli(f"auc t.csv -s a --normalize logcpm {more}").assert_fails(1, "line 4", words)


def test_a_sample_with_no_values_is_missing(cli, folder):
    (folder / "t.csv").write_text("label,a,b\n1,5,1\n0,2,3\n0,NA,NA\n")
    row = cli("auc t.csv -s a --normalize clr").row
    assert (row["auc"], row["missing"]) == (1, 1)


def test_row_numbers_are_not_counted(cli, counts):
    counts.assign(X=range(40)).to_csv("t.csv")
    cli("auc t.csv -s g0 --normalize logcpm").assert_fails(1, '"X" numbers the rows')


def test_raw_counts_are_noticed(cli, counts):
    assert "--normalize" in cli("auc wide.csv --all").err
    assert "--normalize" in cli("auc matrix.csv --transpose --labels sheet.csv -s g0").err
    assert "raw counts" not in cli("auc wide.csv --all --normalize log").err
    (counts[GENES] % 3).assign(label=counts.label).to_csv("genotypes.csv")
    assert "--normalize" not in cli("auc genotypes.csv --all").err
