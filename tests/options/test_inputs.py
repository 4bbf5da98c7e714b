import pytest

from minimaxroc.errors import UsageError
from minimaxroc.options.inputs import InputOptions


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("-s score --all", "--score and --all"),
        ("--weight a --count b", "--weight and --count"),
        ("--header --no-header", "--header and --no-header"),
        ("--positive A --negative a", "both --positive and --negative"),
        ("--positive 1 --negative 1.0", "both --positive and --negative"),
        ("--rest-negative", "needs --positive"),
        ("--positive-ids p", "--negative-ids, or --rest-negative"),
        ("--negative-ids n", "needs --positive-ids"),
        ("--negatives n -l label", "--negatives and --label"),
        ("--total-positives 9 --by site", "--total-positives and --by"),
        ("--direction auto --best-per id", "known direction"),
        ("--direction lower --lower score", "drop --lower"),
        ("--common-rows --missing worst", "--common-rows"),
        ("--missing never", "drop, worst, error"),
        ("--where depth", "--where"),
        ("--skip -1", "--skip"),
        ("--labels - -", "only once"),
    ],
)
def test_options_that_are_wrong_whatever_the_data(cli, line, words):
    cli(f"auc scores.tsv {line}").assert_fails(2, words)


def test_keywords_take_one_value_or_several():
    options = InputOptions(score="a", positive=[1, 2, 1], direction="LOWER", label=None)
    assert (options.score, options.positive, options.direction) == (("a",), ("1", "2"), "lower")
    assert options.given("score", "label", "missing") == ["score"]


def test_a_flag_is_true_or_false():
    with pytest.raises(UsageError, match="--transpose: 'no' is not True or False"):
        InputOptions(transpose="no")
