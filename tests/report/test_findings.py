"""What a report says, checked through its JSON against the other commands and the rows."""

import json
import operator
import re
import shlex

import numpy as np
import pytest

from minimaxroc.analyses.report import comparisons as report_comparisons
from minimaxroc.engine import curves

WORST = "wdbc.tsv -l diagnosis -s 'worst *'"
RULES = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}


@pytest.fixture
def table(write):
    """Writes t.tsv, with three scores in two sites, and its shards 0.tsv to 2.tsv."""
    random = np.random.default_rng(2)
    label = random.random(3000) < 0.3
    columns = {
        "a": random.normal(2.0 * label),
        "b": np.where(random.random(3000) < 0.1, np.nan, random.normal(1.5 * label).round(1)),
        "c": np.exp(-8 * random.normal(1.0 * label)),
        "site": random.choice(["east", "west"], 3000),
        "w": random.integers(1, 4, 3000),
        "status": np.where(random.random(3000) < 0.02, "unsure", np.where(label, "ill", "well")),
    }
    write("t.tsv", columns)
    for shard in range(3):
        write(f"{shard}.tsv", {name: values[shard::3] for name, values in columns.items()})
    return columns


def without_command(report):
    return re.sub(r"minimaxroc report \S+\.(tsv|parquet).*", "", report)


CLASSES = "-l status --positive ill --negative well"


def test_the_tables_are_those_of_threshold_and_auc(cli, numbers):
    found = numbers("scores.tsv --by site -c minimax -c f1 --confidence 0.9")
    line = "scores.tsv --by site --confidence 0.9 --format json"
    assert found["thresholds"] == json.loads(
        cli(f"threshold {line} -c minimax -c f1 --intervals").out
    )
    assert found["areas"] == json.loads(cli(f"auc {line}").out)


@pytest.mark.parametrize("score", ["a", "b", "c"])
@pytest.mark.parametrize("weights", ["", "--count w", "--weight w"])
def test_every_cut_and_bin_has_exact_counts(numbers, table, monkeypatch, score, weights):
    monkeypatch.setattr(curves, "BLOCK_ROWS", 700)
    line = f"t.tsv {CLASSES} -s {score} --direction auto {weights} -c minimax --midpoint"
    (curve,) = numbers(line)["curves"]
    values, amounts = table[score], table["w"] if weights else np.ones(3000)
    sides = [(table["status"] == name) & ~np.isnan(values) for name in ("ill", "well")]
    cuts, rule = curve["cuts"], "<=" if score == "c" else ">="
    assert 50 < len(cuts["tp"]) <= 1010
    assert curve["every_cut"] == (score == "b")
    stops = [(rule, threshold, n) for n, threshold in enumerate(cuts["threshold"])][1:]
    for rule, threshold, n in stops + [
        (m["rule"], m["threshold"], m["stop"]) for m in curve["marks"]
    ]:
        called = RULES[rule](values, threshold)
        assert [cuts["tp"][n], cuts["fp"][n]] == [amounts[called & side].sum() for side in sides]
    histogram = curve["histogram"]
    assert histogram["log"] == (score == "c")
    for side, name in zip(sides, ("positives", "negatives")):
        edges = [-np.inf, *histogram["edges"][1:-1], np.inf]
        expected = np.histogram(values[side], edges, weights=amounts[side])[0]
        assert histogram[name] == pytest.approx(expected / expected.sum())


def test_the_rivals_are_the_cuts_of_their_criteria(cli, numbers, table, monkeypatch):
    monkeypatch.setattr(curves, "BLOCK_ROWS", 1500)
    (curve,) = numbers(f"t.tsv {CLASSES} -s a --at 0")["curves"]
    rows = cli(f"threshold t.tsv {CLASSES} -s a -c minimax -c youden -c accuracy").rows
    marks = [(mark["name"], mark["threshold"]) for mark in curve["marks"]]
    assert marks == [("fixed", 0), *((row["criterion"], row["threshold"]) for row in rows)]


def test_a_stray_score_does_not_flatten_the_histogram(numbers, write):
    label = np.arange(400) % 2
    scores = np.append(np.random.default_rng(0).normal(label[1:]), -1e9)
    write("t.tsv", {"score": scores, "label": np.append(label[1:], 0)})
    histogram = numbers("t.tsv")["curves"][0]["histogram"]
    assert histogram["piled"]
    assert histogram["edges"][0] > -10


def test_grades_get_a_bar_each(numbers, write):
    write("t.tsv", {"score": [1, 2, 2, 3, 5, 5], "label": [0, 0, 1, 0, 1, 1]})
    histogram = numbers("t.tsv")["curves"][0]["histogram"]
    assert histogram["discrete"]
    assert histogram["edges"] == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]


@pytest.mark.parametrize(
    "options",
    ["--lower c", "--direction auto --common-rows", "--lower c --missing worst --count w"],
)
def test_scores_are_compared_as_by_compare(cli, numbers, table, options):
    found = numbers(f"t.tsv {CLASSES} -s c -s b -s a {options}")["comparisons"]
    line = f"compare t.tsv {CLASSES} -s a -s b -s c {options} --format json"
    assert found == json.loads(cli(line).out)


def test_scores_are_paired_within_groups_and_groups_are_not(cli, numbers, table):
    line = f"t.tsv {CLASSES} -s a -s b"
    found = numbers(f"{line} --by site")["comparisons"]
    for test, option in ("delong-paired", "--by"), ("delong-unpaired", "--between"):
        own = sorted((row["p_value"], row["q_value"]) for row in found if row["test"] == test)
        rows = cli(f"compare {line} {option} site").rows
        assert np.allclose(own, sorted((row["p_value"], row["q_value"]) for row in rows), atol=0)


def test_standard_input_gives_the_same_page(shell):
    line = "minimaxroc report -l diagnosis -s 'mean r*' -s 'mean t*' --format html"
    outcome = shell(
        f"{line} - < wdbc.tsv > a; cat wdbc.tsv | {line} - > b; cmp a b; grep -c Against b"
    )
    assert (outcome.status, outcome.out) == (0, "1\n")
    changed = shell(f"{line} wdbc.tsv | diff - b | grep '^[<>]'").out.splitlines()
    assert ['id="command"' in text for text in changed] == [True, True]


@pytest.mark.parametrize("limit", ["MOST_ROWS", "MOST_CELLS"])
def test_too_many_rows_to_pair_are_said_to_be(numbers, monkeypatch, limit):
    monkeypatch.setattr(report_comparisons, limit, 568)
    found = numbers(WORST)
    assert found["comparisons"] == []
    assert "568" in found["not_compared"]
    assert "paired" not in found["methods"]


def test_what_was_left_out_is_said_once(cli, table):
    outcome = cli(f"report t.tsv {CLASSES} -s a -s b --format json")
    unsure, unscored = json.loads(outcome.out)["left_out"]
    assert unsure.startswith(f"{(table['status'] == 'unsure').sum()} rows")
    assert unscored.endswith("with no b (111 positive, 228 negative)")
    assert outcome.err.count("unsure") == 1


@pytest.mark.parametrize("format", ["html", "json", "text"])
@pytest.mark.parametrize(
    ("tallied", "gathered"),
    [
        ("-s a --where site=east", "--bootstrap 50 --cv 3"),
        ("-s b --by site --count w", "--missing worst"),
        ("-s c --log10", "--direction lower --mixed"),
    ],
)
def test_tallies_give_the_bytes_of_their_table(cli, table, format, tallied, gathered):
    for shard in range(3):
        assert cli(f"tally {shard}.tsv {CLASSES} {tallied} -o {shard}.parquet").status == 0
    whole = cli(f"report t.tsv {CLASSES} {tallied} {gathered} --format {format} -t 2")
    parts = cli(f"report 2.parquet 0.parquet 1.parquet {gathered} --format {format} -t 1")
    assert whole.status == 0, whole.err
    assert without_command(parts.out) == without_command(whole.out)


def test_tallies_lack_only_the_paired_tests(cli, numbers, table):
    cli(f"tally t.tsv {CLASSES} -s a -s b -o t.parquet")
    whole, tallied = numbers(f"t.tsv {CLASSES} -s a -s b"), numbers("t.parquet")
    assert "tallies" in tallied["not_compared"]
    differing = {key for key in whole if whole[key] != tallied[key]}
    assert differing == {"command", "comparisons", "not_compared", "methods", "references"}


def test_a_long_curve_is_small_and_the_same_under_any_resources(cli, write):
    random = np.random.default_rng(3)
    label = random.random(150_000) < 0.5
    write("t.tsv", {"score": random.normal(1.0 * label), "label": label * 1})
    page = cli("report t.tsv --format html -t 2").out
    assert 50_000 < len(page) < 150_000
    other = cli("report t.tsv --format html -t 1 --memory 1M --intervals --seed 5 -q").out
    assert other.replace(" --intervals --seed 5", "") == page


@pytest.mark.parametrize(
    "options",
    [
        "-s a -s c --lower c --by site --common-rows --confidence 0.9",
        "-s c --log10 --at '<-1.5' --at '<=-2' -c f1 --at-least ppv=0.35",
        "-s a --abs --prevalence 0.00001:0.3 --cost-ratio 2 --mixed --bootstrap 20 --seed 4",
        "-s b --weight w --missing worst --payoff=1,-1,-2.5,0 --midpoint --direction auto",
        "-s a --grey-zone 0.95 --total-negatives 9000",
        "-s a --using rule.json",
    ],
)
def test_the_printed_command_makes_the_same_report(numbers, table, options):
    found = numbers(f"t.tsv {CLASSES} {options}")
    words = shlex.split(found["command"])
    assert words[:3] == ["minimaxroc", "report", "t.tsv"]
    assert numbers("", *words[2:]) == found


def test_of_many_scores_the_best_few_are_drawn(cli, numbers, write):
    label = np.arange(60) % 2
    scores = np.random.default_rng(4).normal(label, size=(300, 60))
    write("t.tsv", {f"g{n}": values for n, values in enumerate(scores)} | {"label": label})
    found = numbers("t.tsv --all")
    best = [row["score"] for row in cli("auc t.tsv --all --top 6").rows]
    assert [curve["name"] for curve in found["curves"]] == best
    assert (len(found["areas"]), len(found["comparisons"])) == (300, 15)
    assert (
        "The best 6 are drawn, and the best 50 listed"
        in cli("report t.tsv --all --format html").out
    )


def test_methods_cite_what_was_done_and_no_more(numbers):
    def cited(line):
        return {reference.split()[0] for reference in numbers(line)["references"]}

    always = {"Clopper", "DeLong", "Massart", "Newcombe"}
    assert cited("scores.tsv") == always | {"Sanchez"}
    assert cited("scores.tsv -c youden --by site") == always | {"Benjamini"}
