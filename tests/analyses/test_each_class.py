"""--each-class, against one run for each class."""

import numpy as np
import pandas as pd
import pytest

# These allow for all the rows of a result at once.
JOINT = {"q_value": 0, "guaranteed_accuracy": 0}


@pytest.fixture
def table(folder):
    random = np.random.default_rng(1)
    label = random.choice(["c", "a", "b"], 120)
    table = pd.DataFrame({"id": [f"s{n}" for n in range(120)], "label": label})
    for name in "abc":
        values = random.normal(label == name).round(1)
        table[f"p_{name}"] = np.where(random.random(120) < 0.05, np.nan, values)
    table["site"], table["w"] = random.choice(["x", "y"], 120), random.integers(1, 4, 120)
    table["who"] = random.integers(0, 50, 120)
    table.loc[:2, "label"] = None
    table.to_csv("t.csv", index=False)
    table.drop(columns="label").to_csv("scores.csv", index=False)
    table[["id", "label"]].to_csv("sheet.csv", index=False)
    return table


@pytest.mark.parametrize("command", ["auc", "threshold --intervals", "roc"])
@pytest.mark.parametrize("score", ["p_a", "p_{class}"])
@pytest.mark.parametrize(
    "how",
    [
        "t.csv",
        "t.csv --by site",
        "t.csv --subject who --by site",
        "t.csv --weight w",
        "t.csv --count w --missing worst",
        "t.csv --best-per who",
        "scores.csv --labels sheet.csv --where site=x",
    ],
)
def test_it_equals_a_run_for_each_class(cli, table, command, score, how):
    command += " --direction higher"
    expected = [
        row | {"class": name}
        for name in "abc"
        for row in cli(
            f"{command} {how} --positive {name} --rest-negative -s", score.replace("{class}", name)
        ).rows
    ]
    rows = cli(f"{command} {how} --each-class -s", score).rows
    assert list(rows[0])[:2] == ["score", "class"] and len(rows) == len(expected)
    for row, alone in zip(rows, expected):
        assert row | JOINT == pytest.approx(alone | JOINT)


def test_common_rows_have_every_class_s_column(cli, table):
    rows = cli("auc t.csv --each-class -s p_{class} --common-rows").rows
    assert {row["positives"] + row["negatives"] for row in rows} == {len(table.dropna())}


def test_the_mean_of_the_classes(cli, table):
    *rows, mean = cli("auc t.csv --each-class -s p_{class} --mean").rows
    assert (mean["score"], mean["class"], mean["note"]) == (
        "p_{class}",
        "(mean)",
        "mean of 3 classes",
    )
    for column in "auc", "auc_low", "auc_high":
        assert mean[column] == pytest.approx(np.mean([row[column] for row in rows]))


def test_spellings_of_a_class_are_one_and_none_is_a_class(cli, folder):
    (folder / "t.csv").write_text("label,score\nMild,1\nmild,2\nNone,0\nsevere,3\nNA,9\n")
    rows = cli("auc t.csv --each-class").rows
    assert [(r["class"], r["positives"]) for r in rows] == [("Mild", 2), ("None", 1), ("severe", 1)]


@pytest.mark.parametrize(
    "line",
    [
        "auc --positive a",
        "auc --direction auto",
        "auc --mean --by site",
        "auc -s p_{class}",
        "threshold --save r.json",
        "threshold --across site",
    ],
)
def test_where_it_has_no_meaning(cli, table, line):
    cli(f"{line} t.csv -s p_a --each-class").assert_fails(2)


def test_what_it_cannot_read(cli, table):
    table.drop(columns="p_b").to_csv("fewer.csv", index=False)
    cli("auc fewer.csv --each-class -s p_{class}").assert_fails(1, '"p_b"')
    pd.concat([table[5:], table[5:6].assign(label="z")])[["id", "label"]].to_csv(
        "s.csv", index=False
    )
    cli("auc scores.csv --labels s.csv -s p_a --each-class").assert_fails(1, "two different")
    cli("tally scores.tsv -o part.parquet")
    cli("auc part.parquet --each-class").assert_fails(1, "needs rows")


def test_a_report_refuses_it(cli, table):
    cli("report t.csv -s p_a --each-class").assert_fails(2, "--positive")
