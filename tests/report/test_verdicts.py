"""What a reader is told, and what they must not be led to believe."""

import numpy as np
import pytest

from minimaxroc.analyses.report.rounding import rounded
from minimaxroc.options.gas import OBJECTIVES
from minimaxroc.views.numerals import labels, percent
from minimaxroc.views.verdicts import without_options

BLAST = (
    "hits.blast -s evalue --best-per qseqid --positive-ids family.txt --rest-negative "
    "--missing worst --total-negatives 440"
)


@pytest.fixture(params=["text", "html"])
def said(cli, request):
    def invoke(line):
        outcome = cli(f"report {line} --format {request.param}")
        assert outcome.status == 0, outcome.err
        return " ".join(outcome.out.replace("&#39;", "'").split())

    return invoke


def test_a_useless_marker_is_called_so(said):
    text = said("wdbc.tsv -l diagnosis -s 'mean fractal dimension' --direction higher")
    assert "is no better than chance" in text
    assert "Call a case" not in text and "is guaranteed" not in text


def test_the_best_of_much_noise_is_not_recommended(said, write):
    scores = np.random.default_rng(4).normal(size=(200, 60))
    write("t.tsv", {f"g{n}": own for n, own in enumerate(scores)} | {"label": np.arange(60) % 2})
    text = said("t.tsv --all --direction auto")
    assert "chance could give that to one of 200 curves" in text
    assert "Call a case" not in text


def test_the_predictive_value_is_shown_to_move(said, cli):
    line = "wdbc.tsv -l diagnosis -s 'mean radius'"
    rare = cli(f"threshold {line} --at 13.96 --prevalence 0.02").row["ppv"]
    assert f"and {rare:.1%} at a prevalence of 2.0%" in said(line)


def test_rows_ranked_last_are_counted(said):
    assert "370 of 500 cases had no evalue and were ranked last" in said(BLAST)


def test_differences_are_put_in_words(said):
    text = said("wdbc.tsv -l diagnosis -s 'mean radius' -s 'mean area' -s 'mean texture'")
    assert "mean area has an AUC within chance of that of mean radius" in text
    assert "has a higher AUC than mean texture, by more than chance" in text


def test_a_small_group_does_not_lead(said, write):
    label = np.arange(212) % 2
    score = np.append(label[:12], np.random.default_rng(0).normal(label[12:]))
    write("t.tsv", {"score": score, "label": label, "g": ["tiny"] * 12 + ["large"] * 200})
    assert "small groups aside (under 20 cases of a class): score, g = large" in said(
        "t.tsv --by g"
    )


def test_a_model_has_three_aucs_its_warnings_and_no_tuned_cut(cli, said, numbers, write, folder):
    label = np.arange(60) % 2
    x = np.random.default_rng(0).normal(2 * label)
    write("a.tsv", {"x": x, "label": label})
    write("b.tsv", {"x": 1000 * x, "label": label})
    assert cli("gas-select a.tsv -s x --save m.json").status == 0
    text = said("b.tsv --using m.json -q")
    for words in "Training AUC", "Cross-validated AUC", "This cohort's AUC", "Far off the training":
        assert words in text
    assert "gas_score" not in text
    found = numbers(f"{folder}/a.tsv --using={folder}/m.json")
    assert [mark["name"] for mark in found["curves"][0]["marks"]] == ["saved"]
    assert "fitted to these rows" in found["warnings"][0]
    assert str(folder) not in str(found)


def test_the_command_is_as_typed_and_the_methods_name_the_data(numbers, folder):
    found = numbers(f"{folder}/scores.tsv -qsscore -t 1 --where 'site=north' --memory=1G --at 1")
    assert found["command"] == "minimaxroc report scores.tsv -sscore --where site=north --at 1"
    assert "For score, higher values were taken as positive" in found["methods"]
    assert f"{found['areas'][0]['positives']} positive and" in found["methods"]
    assert "beforehand" not in found["methods"]


@pytest.mark.parametrize(
    ("threshold", "rule", "scores", "expected"),
    [
        (0.05529961187601121, ">=", [0.0541, 0.05529961187601121], 0.055),
        (0.05529961187601121, "<=", [0.05529961187601121, 0.0561], 0.056),
        (1.25, ">=", [1.2, 1.25], 1.25),
        (1.25, ">", [1.25, 1.3], 1.25),
        (-1.26, ">=", [-1.31, -1.26], -1.3),
        (1.7e308, "<=", [1.7e308, np.inf], 1.7e308),
    ],
)
def test_a_threshold_has_the_fewest_digits_for_the_same_calls(threshold, rule, scores, expected):
    assert rounded(threshold, rule, [np.array(scores), np.array([])]) == expected


def test_a_frozen_threshold_keeps_four_digits_or_as_many_as_its_calls_need():
    assert rounded(-0.351587, ">=", [np.array([-0.9, 0.2])], frozen=True) == -0.3516
    assert rounded(-0.351587, ">=", [np.array([-0.351595, -0.35151])], frozen=True) == -0.35159


def test_a_shared_cuts_predictive_value_is_that_of_all_rows(cli):
    (row,) = cli("threshold scores.tsv --across site").rows
    text = " ".join(cli("report scores.tsv --across site").out.split())
    assert f"{row['ppv']:.1%} of its positive calls" in text


def test_long_names_stay_distinct():
    names = [f"{'plasma_' * 8}{own}{'_normalised' * 6}" for own in ("IL6", "IL8", "TNF")]
    for given in names, [*names, "age"]:
        short = labels(given, 36)
        assert all(own in name for own, name in zip(("IL6", "IL8", "TNF"), short))
        assert max(map(len, short)) <= 36


def test_advice_about_options_is_not_for_the_reader():
    assert without_options("low values count; see --direction.") == "Low values count."
    assert without_options("3 rows not meeting --where") == "3 rows not meeting the filter"


IN_WORDS = {
    "--objective auc": "a ridge penalty of 1, fitted to 569 samples, its features chosen one at a "
    "time to raise the training AUC; on those samples its threshold has the highest accuracy",
    "--objective gini": "to raise the training Gini coefficient",
    "--objective chi2": "largest chi-squared statistic",
    "--objective aic": "to lower Akaike's information criterion",
    "--objective bic --ridge 0": "without a penalty, fitted to 569 samples, its features chosen "
    "one at a time to lower the Bayesian information criterion",
    "--objective cv-auc": "the AUC over inner cross-validation folds",
    "--model svm --kernel rbf": "with a radial basis function kernel and C = 1,",
    "-c mcc --at-least ppv=0.5": "has the highest Matthews correlation, given positive predictive "
    "value of at least 0.5",
    "--prevalence 0.1:0.2 --cost-ratio 3": "lowest expected cost in the worst case, given a "
    "prevalence of 0.1 to 0.2 and a miss costing 3 times a false alarm",
}


def test_every_objective_is_tried_in_words():
    assert {line.split()[1] for line in IN_WORDS if "--objective" in line} == set(OBJECTIVES)


@pytest.mark.parametrize("options", IN_WORDS)
def test_how_a_model_was_made_is_said_in_words(cli, numbers, options):
    cli(f"gas-select wdbc.tsv -l diagnosis -s 'mean r*' -k 1 --cv 0 --save m.json {options}")
    assert IN_WORDS[options] in numbers("wdbc.tsv --using m.json")["methods"]
    for format in "text", "html":
        text = " ".join(cli(f"report wdbc.tsv --using m.json --format {format}").out.split())
        assert "fitted to 569 samples" in text
        assert "the objective" not in text and "the criterion" not in text


def test_training_rows_get_no_interval(cli, said):
    cli("gas-select wdbc.tsv -l diagnosis -s 'mean r*' -k 1 --cv 0 --save m.json")
    row, text = (
        cli("threshold wdbc.tsv --using m.json --intervals").row,
        said("wdbc.tsv --using m.json"),
    )
    assert percent(row["sensitivity"]) in text
    assert f"to {percent(row['sensitivity_high'])}" not in text
    assert "Clopper" not in text and "DeLong" not in text


def test_the_methods_count_each_groups_cases(numbers):
    methods = numbers("scores.tsv --by site")["methods"]
    assert "north there were 39 positive and 94 negative" in methods
    assert "south there were 43 positive and 64 negative" in methods
