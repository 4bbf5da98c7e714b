import pytest
from pyarrow import parquet

from minimaxroc import DataError, threshold


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--cost-ratio 5", "--payoff"),
        ("--prevalence 0.3:0.1", "LO is above HI"),
        ("--prevalence 1.5", "0 to 1"),
        ("--prevalence 0.1:0.3 -c youden", "range"),
        ("--prevalence 0.1 --cost-ratio 2 -c youden", "minimax"),
        ("--prevalence 0.1 --cost-ratio 2 --payoff 1,0,0,1", "cannot be used together"),
        ("--prevalence 0.1 --cost-ratio 0", "above 0"),
        ("--prevalence 0 -c ppv", "between 0 and 1"),
        ("--prevalence 1", "between 0 and 1"),
        ("--payoff 0,1,1,0", "A > C"),
        ("--payoff 1,0,0", "four numbers"),
        ("--at-least auc=0.9", "METRIC=X"),
        ("--at-least sensitivity=90", "0 to 1"),
        ("--at 2 --at-least sensitivity=0.9", "--criterion"),
        ("--mixed --at-least sensitivity=0.9", "cannot be used together"),
        ("--at 2 --midpoint", "search"),
        ("--at 2 --bootstrap 100", "search"),
        ("--at 2 --cv 5", "search"),
        ("--at high", "not a number"),
        ("--at '>2' --at '<3'", "same way"),
        ("--at '>2' --direction lower", "same way"),
        ("--at '>2' --direction auto", "auto"),
        ("--grey-zone 0.9 -c youden", "cannot be used together"),
        ("--fdr 0.1 --weight score", "cannot be used together"),
        ("--confidence 0.9", "--intervals"),
        ("--intervals --confidence 95", "0.95"),
        ("--cv 1", "2 folds"),
        ("--bootstrap 1", "2 replicates"),
        ("-c youden -c f1 --save out.json", "exactly one rule"),
    ],
)
def test_refused_options(cli, options, words):
    cli(f"threshold scores.tsv {options}").assert_fails(2, words)


def test_no_threshold_anywhere_is_a_failure(cli):
    outcome = cli("threshold scores.tsv --at-least sensitivity=1 --at-least specificity=1")
    outcome.assert_fails(1, "no cut meets --at-least")


def test_a_fixed_cut_is_valued_in_the_game(cli):
    best = cli("threshold scores.tsv --prevalence 0.1:0.3").row
    fixed = cli("threshold scores.tsv --prevalence 0.1:0.3 --at", best["threshold"]).row
    assert fixed["value"] == best["value"]


def test_a_score_that_points_the_wrong_way_is_refused_only_on_evidence():
    with pytest.raises(DataError, match="--direction lower"):
        threshold(score=range(40), label=[1] * 20 + [0] * 20)
    assert threshold(score=range(4), label=[1, 0, 1, 0])["auc"][0] == 0.25


def test_floors_are_exact_decimals():
    label = [1] * 7 + [0] * 5 + [1] * 3
    options = {"score": range(15, 0, -1), "label": label, "criterion": "specificity"}
    assert threshold(**options, at_least="sensitivity=0.7")["tp"][0] == 7
    assert threshold(**options, at_least="sensitivity=0.70000001")["tp"][0] == 10


def test_cuts_that_doubles_cannot_tell_apart():
    # Calling the middle score gains a positive in 10^12 and costs a negative in 10^12 + 1.
    size = 10**12
    table = {"score": [3, 2, 2, 1, 1], "label": [1, 1, 0, 1, 0], "criterion": "youden"}
    assert threshold(**table, count=[size - 9, 1, 1, 8, size])["threshold"][0] == 2
    assert threshold(**table, count=[size - 9, 1, 1, 8, size - 2])["threshold"][0] == 3


def test_equal_scores_say_so():
    (row,) = threshold(score=[2.0] * 4, label=[0, 1, 0, 1]).to_dict("records")
    assert (row["auc"], row["minimax_accuracy"], row["note"]) == (
        0.5,
        0.5,
        "all scores are equal; a class has under 5 rows",
    )


@pytest.mark.parametrize(
    ("line", "column"),
    [("threshold --at inf", "ppv"), ("roc --by group", "precision")],
)
def test_undefined_numbers_are_nulls_in_parquet(cli, folder, line, column):
    (folder / "t.csv").write_text("score,label,group\n1,0,a\n2,1,a\n3,1,b\n")
    assert cli(f"{line} t.csv -o out.parquet").status == 0
    assert parquet.read_table("out.parquet")[column][0].as_py() is None
