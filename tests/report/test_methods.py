"""The page says what was computed, whether groups are pooled or a saved model is judged."""

import html
import re

import numpy as np
import pytest

STUDY = "counts.tsv --transpose --labels patients.csv -l status"
NEW = f"{STUDY} --where cohort=validation"


@pytest.fixture
def visits(write):
    """Writes t.tsv. A `patient` repeats within a site and across them; a `mover` only across."""
    random, row = np.random.default_rng(1), np.arange(120)
    label = row // 4 % 2
    score = random.normal(label + random.normal(size=30)[row // 4])
    score[::11] = np.nan
    site = np.where(row < 6, "tiny", np.array(["a", "b"])[row % 2])
    columns = {"score": score, "label": label, "site": site, "w": random.uniform(1, 3, 120)}
    write("t.tsv", columns | {"patient": row // 4, "mover": np.where(row < 6, -row - 1, row // 2)})


def interval(report):
    return [report["areas"][0][name] for name in ("auc", "auc_low", "auc_high", "p_value")]


@pytest.mark.parametrize("subjects", ["", "--subject mover", "--independent"])
@pytest.mark.parametrize("more", ["", "--missing worst", "--weight w --missing worst"])
def test_pooled_groups_have_the_interval_of_the_whole_table(numbers, visits, subjects, more):
    pooled, whole = (numbers(f"t.tsv {subjects} {more} {own}") for own in ("--across site", ""))
    assert None not in interval(whole)
    assert interval(pooled) == pytest.approx(interval(whole))
    assert ("Obuchowski" in pooled["methods"]) == (subjects != "--independent")


def test_a_group_that_is_left_out_is_not_in_the_pooled_interval(numbers, visits):
    pooled = numbers("t.tsv --across site --min-class 5")
    assert interval(pooled) == pytest.approx(interval(numbers("t.tsv --where site!=tiny")))


def test_the_methods_give_the_level_of_each_groups_intervals(numbers, visits):
    methods = numbers("t.tsv --across site --min-class 5")["methods"]
    assert "at a level of 98.75%" in methods and "Bonferroni" in methods
    assert "samples, from 29 subjects." in methods and "cases" not in methods


@pytest.mark.parametrize("subject", ["patient", "mover"])
def test_tallies_say_why_they_have_no_interval(cli, numbers, visits, subject):
    assert cli(f"tally t.tsv --by site --subject {subject} -o t.parquet").status == 0
    report = numbers("t.parquet --across site")
    assert report["areas"][0]["auc_low"] is None
    assert "DeLong's on" not in report["methods"] and "tallies do not say" in report["methods"]
    assert ("Clopper" in report["methods"]) == (subject == "mover")
    page = cli("report t.parquet --across site --format html").out
    assert "It has no interval: subjects repeat, and tallies lack them." in page


@pytest.fixture
def panel(cli):
    options = "--where cohort=discovery --normalize logcpm --keep age -k 2 --cv 0 --save m.json"
    assert cli(f"gas-select {STUDY} {options}").status == 0


def test_a_validation_says_what_was_frozen(cli, numbers, panel):
    report = numbers(f"{NEW} --using m.json -s miR-55 --lower miR-55")
    methods = report["methods"]
    shown, frozen = re.search(r"positive at m ≥ (-?\d\.\d+)", methods)[1], report["thresholds"][0]
    applied = cli(f"apply m.json {NEW.replace(' -l status', '')}").rows
    scores = np.array([row["gas_score"] for row in applied])
    assert len(shown) < 8 and (scores >= float(shown)).sum() == frozen["tp"] + frozen["fp"]
    assert "its threshold has the highest accuracy at the least favourable" in methods
    assert "features other than age were taken as log2" in methods
    assert "m's kept columns (age)" in methods and ":kept" not in methods
    assert "m:kept" in [curve["name"] for curve in report["curves"]]
    page = html.unescape(cli(f"report {NEW} --using m.json -s age --format html").out)
    assert "m's kept columns (age) (AUC" in page and "m:kept (AUC" not in page
    assert "The other pair tested differs by no more than chance" in page


def test_a_rule_that_reads_no_normalised_column_joins_a_normalised_model(cli, numbers, panel):
    cli(f"threshold {STUDY} -s age --direction higher --save years.json")
    alone = cli(f"threshold {NEW} --using years.json").row
    for files in "m.json --using years.json", "years.json --using m.json":
        rows = {row["score"]: row for row in numbers(f"{NEW} --using {files}")["thresholds"]}
        assert [rows["years"][n] for n in ("tp", "fp")] == [alone["tp"], alone["fp"]]
        assert rows["m"]["auc"] == cli(f"auc {NEW} --using m.json").row["auc"]
    cli(f"threshold {STUDY} -s miR-55 --direction lower --save raw.json")
    cli(f"auc {NEW} --using m.json --using raw.json").assert_fails(1, "different --normalize")


def test_a_negative_calibration_slope_is_called_backwards(cli, write):
    label = np.arange(200) % 2
    score = np.random.default_rng(0).normal(label - 0.5)
    write("t.tsv", {"score": 1 / (1 + np.exp(score)), "label": label})
    page = cli("report t.tsv --risk --direction higher --format html").out
    assert "its risks point the wrong way" in page and "too timid" not in page


@pytest.mark.parametrize(("slope", "is_flat"), [(0.02, True), (1, False)])
def test_risks_that_hardly_vary_are_called_so(cli, write, slope, is_flat):
    label = np.arange(200) % 2
    score = np.random.default_rng(0).normal(label - 0.5)
    write("t.tsv", {"score": 1 / (1 + np.exp(-slope * score)), "label": label})
    page = cli("report t.tsv --risk --format html").out
    assert ("Its risks hardly vary" in page, "the slope is" in page) == (is_flat, not is_flat)
