import json

import numpy as np
import pandas as pd
import pytest

import minimaxroc
from minimaxroc.options.gas import KERNELS
from tests.gas import plain

WDBC = "gas-select wdbc.tsv -l diagnosis -s 'worst *' --cv 0"


@pytest.fixture
def clinic(folder):
    random = np.random.default_rng(0)
    site = random.choice(["east", "north", "west"], 150)
    age, marker = random.normal(50, 10, 150).round(), random.normal(size=150)
    label = (site == "north") * 2 + marker + age / 20 + random.normal(size=150) > 3.2
    table = pd.DataFrame({"sample": [f"s{i}" for i in range(150)], "site": site, "age": age})
    table = table.assign(
        marker=marker, noise=random.normal(size=150), flat=1, empty=np.nan, label=label * 1
    )
    table.to_csv("clinic.csv", index=False)
    return table


def test_a_named_text_column_is_one_feature(cli, clinic):
    rows = cli("gas-select clinic.csv -s site -s marker -k 2 --cv 0").rows
    assert {row["feature"] for row in rows} == {"site", "marker"}
    x = np.column_stack([clinic["marker"], clinic["site"] == "north", clinic["site"] == "west"])
    y = clinic["label"].to_numpy() == 1
    assert rows[-1]["train_auc"] == pytest.approx(plain.auc(plain.fit(x, y)[0], y))


def test_kept_features_may_be_in_the_sample_sheet(cli, clinic):
    clinic[["sample", "marker", "noise"]].to_csv("matrix.csv", index=False)
    clinic[["sample", "site", "age", "label"]].to_csv("sheet.csv", index=False)
    joined = cli(
        "gas-select matrix.csv --labels sheet.csv --keep AGE --keep site -k 1 --save m.json"
    )
    whole = cli("gas-select clinic.csv -s marker -s noise --keep age --keep site -k 1")
    assert [(row["step"], row["feature"].lower()) for row in joined.rows] == [
        (0, "age"),
        (0, "site"),
        (1, "marker"),
    ]
    assert joined.rows[-1] == pytest.approx(whole.rows[-1])
    applied = cli("auc matrix.csv --labels sheet.csv --using m.json").row
    assert applied["auc"] == whole.rows[-1]["train_auc"]


def test_useless_features_and_too_large_a_k(cli, clinic):
    outcome = cli("gas-select clinic.csv -k 50 --fill --cv 0")
    assert {row["feature"] for row in outcome.rows} == {"age", "marker", "noise"}
    assert "flat" in outcome.err
    assert "empty" in outcome.err
    cli("gas-select clinic.csv -s flat").assert_fails(1, "constant")
    cli("gas-select clinic.csv -k 201").assert_fails(2, "200")


def test_no_feature_may_be_worth_adding(cli, clinic):
    outcome = cli("gas-select clinic.csv -s noise --objective bic")
    assert outcome.rows == []
    assert "0 features" in outcome.err
    cli("gas-select clinic.csv -s noise --objective bic --save m.json").assert_fails(1, "no model")


def test_an_infinite_feature_is_named(cli, clinic):
    clinic.assign(marker=np.inf).to_csv("clinic.csv", index=False)
    cli("gas-select clinic.csv").assert_fails(1, "infinite", "marker")


@pytest.mark.parametrize("scale", [1e-200, 1e140])
def test_a_features_scale_changes_nothing(clinic, scale):
    plain_table, scaled = (
        minimaxroc.gas_select(clinic.assign(marker=clinic["marker"] * by), cv=0, k=2)
        for by in (1, scale)
    )
    assert list(scaled["train_auc"]) == list(plain_table["train_auc"])


@pytest.mark.parametrize(
    "refused",
    [
        "--by x",
        "--weight x",
        "--count x",
        "--lower texture",
        "--direction lower",
        "--kernel rbf",
        "--ridge 2 --model svm",
        "--objective aic --model svm",
        "--permutations 9",
        "--fill --stable 5",
    ],
)
def test_options_that_cannot_work_are_refused(cli, refused):
    cli(f"{WDBC} {refused}").assert_fails(2, refused.split()[0])


def test_the_trace_has_every_move(cli, folder):
    plain.frame(*plain.cohort("genotype", 30, 6, 0)).to_csv("g.csv", index=False)
    outcome = cli("gas-select g.csv --cv 0 --max-backtracks 3 --trace trace.tsv")
    trace = pd.read_csv("trace.tsv", sep="\t")
    assert "(budget)" in outcome.err
    assert list(trace["action"]).count("undo") == 3
    assert list(trace["features"]) == list(np.cumsum(np.where(trace["action"] == "add", 1, -1)))
    assert trace["objective"].max() == pytest.approx(outcome.rows[-1]["objective"])


def test_held_out_scores_name_their_samples(cli, clinic):
    assert cli("gas-select clinic.csv -k 1 --repeats 2 --held-out held.csv").status == 0
    held = pd.read_csv("held.csv")
    assert list(held["sample"]) == list(clinic["sample"]) * 2
    assert list(held["label"]) == list(clinic["label"]) * 2


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"ridge": 0},
        {"stable": 3},
        {"model": "svm"},
        *({"model": "svm", "kernel": name, "objective": "auc"} for name in KERNELS[1:]),
    ],
)
def test_a_saved_model_gives_the_training_runs_scores(tmp_path, options):
    x, y = plain.cohort("log-normal", 60, 6, 0)
    x[::9, :2] = np.nan
    table, path = plain.frame(x, y), tmp_path / "model.json"
    minimaxroc.gas_select(table, k=3, cv=0, save=path, **options)
    trained = minimaxroc.GasClassifier(3, **options).fit(x, y)
    applied = minimaxroc.apply(path, table)
    known = ~np.isnan(x[:, trained.selected_]).all(axis=1)
    wanted = trained.panel_.scores(x.T[trained.selected_])
    assert list(applied["gas_score"]) == list(wanted)
    assert list(applied["call"].notna()) == list(known)
    assert list(applied["call"][known] == 1) == list(trained.predict(x)[known])
    assert minimaxroc.apply(path, table[1:2])["gas_score"].item() == wanted[1]


def test_a_models_threshold_is_the_minimax_midpoint(cli):
    assert cli(f"{WDBC} -k 2 --save m.json").status == 0
    assert cli("apply m.json wdbc.tsv -o scored.tsv").status == 0
    chosen = cli("threshold scored.tsv -s gas_score -l diagnosis --midpoint").row
    assert cli("threshold wdbc.tsv --using m.json").row["threshold"] == chosen["threshold"]


def test_new_rows_that_are_unlike_training_are_pointed_out(cli, clinic):
    assert cli("gas-select clinic.csv -s site -s marker -k 2 --cv 0 --save m.json").status == 0
    assert "warning" not in cli("apply m.json clinic.csv").err
    clinic.assign(marker=clinic["marker"] * 1000, site="south").to_csv("new.csv", index=False)
    warned = cli("apply m.json new.csv").err
    assert "far off the training scale: marker" in warned
    assert "south" in warned
    cli("apply m.json wdbc.tsv").assert_fails(1, "no column")


def test_a_users_kernel_runs_only_when_named_again(cli, folder, monkeypatch):
    monkeypatch.syspath_prepend(folder)
    (folder / "own_kernels.py").write_text(
        "def square(a, b): return (a @ b.T + 1) ** 2\n"
        "def broken(a, b): return 1 / 0\n"
        "def flat(a, b): return a.sum()\n"
    )
    svm = "gas-select scores.tsv --cv 0 --model svm --objective auc --kernel own_kernels:"
    trained = cli(f"{svm}square --save m.json").row
    assert json.loads((folder / "m.json").read_text())["model"]["kernel"] == "own_kernels:square"
    cli("apply m.json scores.tsv").assert_fails(1, "--kernel own_kernels:square")
    applied = cli("auc scores.tsv --using m.json --kernel own_kernels:square").row
    assert applied["auc"] == pytest.approx(trained["train_auc"], abs=1e-3)
    cli(f"{svm}broken").assert_fails(1, "ZeroDivisionError")
    cli(f"{svm}flat").assert_fails(1, "each pair of rows")
    cli(f"{svm}absent").assert_fails(1, "cannot load")


def test_an_svm_that_cannot_converge_still_ends(cli):
    line = "gas-select scores.tsv --cv 0 --model svm --objective auc --kernel poly --cost 1e6"
    assert cli(f"{line} --degree 7").status == 0
    cli(f"{line} --degree 20 --gamma 1000").assert_fails(1, "--degree")


@pytest.mark.parametrize("levels", [["None", "Mild", "Severe"], ["-", "+", "+"]])
def test_none_and_minus_can_be_categories(cli, clinic, levels):
    wanted = cli("gas-select clinic.csv -s marker --keep site -k 1 --cv 0").rows
    clinic.replace(dict(zip(["north", "east", "west"], levels))).to_csv("renamed.csv", index=False)
    outcome = cli("gas-select renamed.csv -s marker --keep site -k 1 --cv 0")
    assert outcome.rows[0]["train_auc"] == pytest.approx(wanted[0]["train_auc"], abs=0.03)
    assert "missing" not in outcome.err


def test_a_missing_category_is_the_commonest(cli, clinic):
    clinic.loc[:9, "site"] = "a rare one"
    clinic.to_csv("clinic.csv", index=False)
    assert cli("gas-select clinic.csv -s marker --keep site -k 1 --cv 0 --save m.json").status == 0
    new = pd.DataFrame({"site": [None, clinic["site"].mode()[0]], "marker": 0.5})
    assert minimaxroc.apply("m.json", new)["gas_score"].nunique() == 1
    clinic.assign(site=clinic["site"].shift()).to_csv("gaps.csv", index=False)
    cli("gas-select gaps.csv --keep site --missing error -x empty").assert_fails(1, "site")
    assert cli("auc gaps.csv --using m.json --common-rows").row["missing"] == 1


def test_stable_leaves_a_rare_yes_whole_and_sees_wrong_units(cli, clinic):
    clinic.assign(carrier=(clinic.index < 5) * 1).to_csv("c.csv", index=False)
    rows = cli(
        "gas-select c.csv -s marker --keep carrier -k 1 --cv 0 --stable 2 --save m.json"
    ).rows
    scores = minimaxroc.apply("m.json", {"carrier": [0, 1], "marker": [0, 0]})["gas_score"]
    assert scores[1] - scores[0] == pytest.approx(rows[0]["coefficient"])
    clinic.assign(carrier=0, marker=clinic["marker"] * 1000)[:8].to_csv("c.csv", index=False)
    assert "far off the training scale: marker" in cli("apply m.json c.csv").err


def test_columns_of_one_name_go_by_position(cli, clinic):
    clinic.rename(columns={"noise": "marker"}).to_csv("twice.csv", index=False)
    rows = cli("gas-select twice.csv --keep @5 -s @4 -k 1 --cv 0").rows
    assert rows[0]["train_auc"] < 0.6 < rows[1]["train_auc"]
    cli("gas-select twice.csv -s @4 --save m.json").assert_fails(1, "two columns")
