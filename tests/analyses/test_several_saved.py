import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import minimaxroc


@pytest.fixture
def cohort(cli):
    """New rows, with each saved file's score as a column."""
    table = pd.read_csv("wdbc.tsv", sep="\t")
    table[::2].to_csv("old.tsv", sep="\t", index=False)
    for name, features in ("a", "mean *"), ("b", "* error"):
        cli(f"gas-select old.tsv -l diagnosis -s '{features}' -k 2 --cv 0 --save {name}.json")
    table = table[1::2].assign(low=-table["worst area"])
    table.loc[:20, "mean texture"] = None
    minimaxroc.threshold(table, label="diagnosis", score="low", direction="lower", save="r.json")
    table.to_csv("new.tsv", sep="\t", index=False)
    return table.assign(
        **{n: minimaxroc.apply(f"{n}.json", table).gas_score for n in "ab"}, r=table.low
    )


@pytest.mark.parametrize("command", ["auc", "compare", "roc"])
def test_saved_files_beside_a_column_are_as_their_scores_would_be(cohort, command):
    analyse = getattr(minimaxroc, command)
    expected = analyse(cohort, label="diagnosis", score=["a", "b", "r", "mean texture"], lower="r")
    found = analyse("new.tsv", using=["a.json", "b.json", "r.json"], score="mean texture")
    shared = [name for name in expected if name != "note"]
    pd.testing.assert_frame_equal(found[shared], expected[shared])


def test_a_report_keeps_each_files_own_cut(cli, cohort):
    line = "report new.tsv --using a.json --using r.json -s 'worst perimeter'"
    cuts = json.loads(cli(f"{line} --format json").out)["thresholds"]
    saved = [json.loads(Path(name).read_text())["threshold"] for name in ("a.json", "r.json")]
    assert [cut["threshold"] for cut in cuts] == [*saved, None]
    assert "no cut is saved" in cli(line).out.lower()
    assert cli(f"{line} -o r.html --plot r.svg").status == 0


def test_there_is_no_test_on_a_models_own_rows(cli, cohort):
    row = cli("compare old.tsv --using a.json --using b.json").row
    assert (row["p_value"], row["difference_low"]) == (None, None)
    assert "no test is valid" in row["note"]
    assert cli("compare new.tsv --using a.json --using b.json").row["p_value"] < 1


def test_files_that_read_differently_are_refused(cli, cohort):
    cli("threshold old.tsv -l diagnosis -s 'worst area' --log10 --save log.json")
    cli("auc new.tsv --using a.json --using log.json").assert_fails(1, "different --log10")
    cli("auc new.tsv --using a.json --using a.json").assert_fails(2, "twice")
    cli("compare new.tsv --using a.json").assert_fails(2, "one score")


def test_a_column_beside_a_model_has_its_own_direction(cli, cohort):
    rows = cli("auc new.tsv --using a.json -s low --lower low").rows
    assert [(row["direction"], row["auc"] > 0.9) for row in rows] == [
        ("higher", True),
        ("lower", True),
    ]
    cli("auc new.tsv --using r.json --lower low").assert_fails(2, "--lower")


def test_the_formula_of_a_normalised_model_gives_its_score(cli):
    study = "counts.tsv --transpose --labels patients.csv"
    panel = "--normalize logcpm --keep age -k 2 --cv 0 --save m.json --formula f.tsv"
    cli(f"gas-select {study} -l status {panel}")
    counts = pd.read_csv("counts.tsv", sep="\t", index_col=0)
    x = np.log2(1e6 * counts / counts.sum() + 1).T.join(pd.read_csv("patients.csv", index_col=0))
    formula = pd.read_csv("f.tsv", sep="\t")
    terms = formula[formula.part == "number"].set_index("feature")
    assert terms["transform"].notna().tolist() == [False, True, True]
    assert terms["transform"].iloc[1].startswith("log2(1e6 * x / total + 1.0)")
    scores = [row["gas_score"] for row in cli(f"apply m.json {study}").rows]
    assert scores == pytest.approx((formula.value[0] + x[terms.index] @ terms.value).tolist())


@pytest.fixture
def study(cli):
    study = "counts.tsv --transpose --labels patients.csv -l status"
    panel = "--normalize logcpm --keep age -k 2 --cv 0 --save m.json"
    assert cli(f"gas-select {study} --where cohort=discovery {panel}").status == 0
    return f"{study} --using m.json"


def test_the_group_that_a_model_was_fitted_to_is_known_among_others(cli, study):
    run = cli(f"compare {study} --by cohort")
    assert [row["p_value"] is None for row in run.rows] == [True, False]
    assert "fitted to the rows of discovery" in run.err
    rows = cli(f"threshold {study} --by cohort --intervals").rows
    assert [row["guaranteed_accuracy"] is None for row in rows] == [True, False]
    assert ["training" in (row["note"] or "") for row in rows] == [True, False]


def test_a_backwards_marker_is_no_rival_for_a_model(cli, study):
    cli(f"compare {study} -s miR-55").assert_fails(1, "wrong way")
    assert cli(f"compare {study} -s miR-55 --lower miR-55").rows[-1]["auc_b"] > 0.6


def test_a_risk_is_not_judged_against_the_other_class(cli, study):
    assert "brier" in cli(f"auc {study}").row
    assert "brier" not in cli(f"auc {study} --positive control").row
    cli(f"auc {study} --positive control --risk").assert_fails(1, "as a negative")


def test_a_report_leads_with_the_model_on_rows_that_are_new_to_it(cli, cohort, study):
    curves = json.loads(cli(f"report {study} --by cohort --format json").out)["curves"]
    assert curves[0]["name"] == "m, cohort = validation"
    line = "report new.tsv --using b.json -s 'worst perimeter'"
    assert "The saved model leads 2 curves, though not by AUC" in cli(line).out


def test_a_report_names_each_model_and_claims_nothing_of_its_training_rows(cli, study):
    page = cli(f"report {study} --where cohort=discovery --format html").out
    assert "For m, samples were scored" in page and "kept columns (age), samples were" in page
    assert (
        '<table id="models">' in page and "<h3>Calibration: m&#39;s kept columns (age)</h3>" in page
    )
    assert "(95% interval 0." not in page and "were compared by DeLong" not in page


def test_a_report_does_not_call_a_case_a_case(cli, study):
    assert "Call a case positive when" in cli(f"report {study} --where cohort=validation").out
