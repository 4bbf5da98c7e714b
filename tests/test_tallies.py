"""Scatter and gather, and spilling: both must give the bytes of one run in memory."""

import json
import re
from pathlib import Path

import numpy as np
import pytest

from minimaxroc.tables.core.spill import SpillFile

SCORES = ["a", "b", "c"]
TRUTHS = {
    "column": "",
    "named": "-l status --positive ill --negative well",
    "one named": "-l outcome --positive bad",
    "the rest": "-l status --positive ill --rest-negative",
    "labels": "--labels truth.tsv -l sick",
    "lists": "--positive-ids ill.txt --negative-ids well.txt",
    "one list": "--positive-ids ill.txt --rest-negative",
}
GATHERERS = [
    "threshold --intervals --bootstrap 20 -c minimax -c youden",
    "threshold --cv 2 --mixed",
    "auc --bootstrap 20 --partial-fpr 0:0.5",
    "roc",
    "roc --hull",
]


def write(path, rows):
    Path(path).write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))


def random_study(rng):
    """A header and rows. The files of truth that go with them have some IDs of their own."""
    size = int(rng.integers(8, 60))
    sick = np.arange(size + 6) % 2
    wards = rng.choice(["2", "10", "west", "NA"], size + 6)
    rows = []
    for row in range(size):
        scores = (rng.normal(sick[row], 1, 3) * 2).round(rng.integers(2)).tolist()
        scores = [rng.choice(["NA", "inf", "-0.0", s], p=[0.1, 0.02, 0.03, 0.85]) for s in scores]
        status = "unsure" if row % 7 == 6 else ["well", "ill"][sick[row]]
        label = "NA" if row % 11 == 10 else sick[row]
        site, outcome = rng.choice(["north", "south", "east"]), ["good", "bad"][sick[row]]
        rows.append([f"s{row}", site, *scores, label, status, outcome, rng.integers(4), row % 3])
    ids = [f"s{row}" for row in range(size + 6)]
    write("truth.tsv", [["id", "sick", "ward"], *list(zip(ids, sick, wards))[2:]])
    write("ill.txt", [["gene"], *zip(ids[1::2])])
    write("well.txt", zip(ids[2::2]))
    return ["id", "site", *SCORES, "label", "status", "outcome", "times", "batch"], rows


def random_options(rng, truth):
    """Options for tally, and options for the command that gathers."""
    groups = ["", "--by site", "--by site --by batch"]
    groups += ["--by ward", "--by ward --by site"] * (truth == "labels")
    scores = ["-s a", "-s c -s a", "-s '[abc]'", "--all -x times -x label -x batch"]
    extra = rng.choice(["", "", "--count times", "--common-rows", "--abs", "--where site!=east"])
    later = ["--direction higher", "--direction auto", "--direction lower"]
    later += ["--direction higher --missing worst"] * (extra != "--common-rows")
    return f"{TRUTHS[truth]} {rng.choice(scores)} {rng.choice(groups)} {extra}", rng.choice(later)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("truth", TRUTHS)
def test_tallies_give_the_bytes_of_the_whole_table(cli, truth, seed):
    rng = np.random.default_rng([seed, list(TRUTHS).index(truth)])
    header, rows = random_study(rng)
    scatter, gather = random_options(rng, truth)
    write("whole.tsv", [header, *rows])
    if seed % 2:
        rows.sort(key=lambda row: row[7])  # so that shards hold one class
    cuts = [0, *np.sort(rng.integers(len(rows) + 1, size=2)), len(rows), len(rows)]
    for shard in range(4):
        write("shard.tsv", [header, *rows[cuts[shard] : cuts[shard + 1]]])
        made = cli(f"tally shard.tsv {scatter} -o {shard}.parquet")
        assert made.status == 0, made.err
    assert cli("tally 3.parquet 2.parquet 0.parquet -o merged.parquet").status == 0

    # A report on several scores also compares them, which needs their rows.
    report = ["report --format json"] * ("-s a" in scatter and "-s c" not in scatter)
    for command in [*rng.choice(GATHERERS, 2, replace=False), *report]:
        whole = cli(f"{command} whole.tsv {scatter} {gather}")
        gathered = cli(f"{command} 1.parquet merged.parquet {gather}")
        assert (gathered.status, results(gathered.out)) == (whole.status, results(whole.out)), (
            gathered.err
        )
        assert left_out(gathered.err) == left_out(whole.err)
        # An ID with no row has no site, so this one combination is refused either way.
        assert whole.status == 0 or "cannot be ranked last" in whole.err


def results(out):
    """A report also has its command and its warnings, which depend on what was read."""
    return re.sub(r'^ "command": .*|^ "warnings": \[(\]|[\s\S]*?^ \])', "", out, flags=re.M)


def left_out(notices):
    return [line for line in notices.splitlines() if line.startswith("left out")]


def test_a_tally_of_tallies_is_the_tally_of_the_whole(cli, folder):
    header, *rows = (folder / "scores.tsv").read_text().splitlines(keepends=True)
    (folder / "a.tsv").write_text("".join([header, *rows[:100]]))
    (folder / "b.tsv").write_text("".join([header, *rows[100:]]))
    for name in "a", "b", "scores":
        cli(f"tally {name}.tsv --by site -o {name}.parquet")
    cli("tally b.parquet a.parquet -o merged.parquet")
    assert (folder / "merged.parquet").read_bytes() == (folder / "scores.parquet").read_bytes()


def test_gathering_may_choose_among_scores_and_groups(cli):
    cli("tally wdbc.tsv -l diagnosis --all -o all.parquet")
    whole = cli("auc wdbc.tsv -l diagnosis -s 'worst *' -x 'worst area'")
    assert cli("auc all.parquet -s 'worst *' -x 'worst area'").rows == whole.rows
    cli("tally scores.tsv --by id --by site -o fine.parquet")
    assert cli("auc fine.parquet --by site").rows == cli("auc scores.tsv --by site").rows


def test_class_totals_are_given_to_the_gatherer(cli):
    cli("tally scores.tsv -o part.parquet")
    totals = "--total-positives 100 --total-negatives 1000"
    assert cli(f"auc part.parquet {totals}").rows == cli(f"auc scores.tsv {totals}").rows


def test_a_saved_rule_is_made_from_tallies_and_tried_on_them(cli, folder):
    cli("tally scores.tsv --log10 -o part.parquet")
    cli("threshold part.parquet --save gathered.json")
    cli("threshold scores.tsv --log10 --save whole.json")
    assert (folder / "gathered.json").read_text() == (folder / "whole.json").read_text()
    whole = cli("threshold scores.tsv --using whole.json")
    assert cli("threshold part.parquet --using whole.json").row == whole.row
    cli("tally scores.tsv --using whole.json -o remembered.parquet")
    assert cli("threshold remembered.parquet --using whole.json").row == whole.row
    cli("threshold part.parquet --using rule.json").assert_fails(1, "disagree", "--log10")


def test_tallies_of_a_model_keep_to_that_model(cli, folder):
    other = json.loads((folder / "model.json").read_text())
    other["model"]["intercept"] += 1
    (folder / "other.json").write_text(json.dumps(other))
    for name in "model", "other":
        cli(f"tally wdbc.tsv --using {name}.json -o {name}.parquet")
    whole = cli("threshold wdbc.tsv --using model.json")
    assert cli("threshold model.parquet --using model.json").row == whole.row
    cli("threshold model.parquet --using other.json").assert_fails(1, "another model")
    cli("auc model.parquet other.parquet").assert_fails(1, "disagree", "model")


@pytest.mark.parametrize(
    ("other", "subject"),
    [
        ("--positive 0", "classes"),
        ("--by site", "--by"),
        ("--abs", "--abs"),
        ("--common-rows", "--common-rows"),
    ],
)
def test_tallies_that_disagree_are_refused(cli, other, subject):
    cli("tally scores.tsv -o a.parquet")
    cli(f"tally scores.tsv {other} -o b.parquet")
    cli("auc a.parquet b.parquet").assert_fails(1, "disagree", subject)


def test_tallies_of_different_scores_are_refused(cli):
    cli("tally wdbc.tsv -l diagnosis -s 'mean area' -o one.parquet")
    cli("tally wdbc.tsv -l diagnosis -s '* area' -o two.parquet")
    cli("auc one.parquet two.parquet").assert_fails(1, "scores")
    cli("auc two.parquet one.parquet").assert_fails(1, "scores", "worst area")
    assert cli("auc two.parquet one.parquet -s 'mean area'").row["positives"] == 2 * 212


def test_tallies_of_different_truths_are_refused(cli):
    write("ill.txt", [["s001"], ["s002"]])
    write("others.txt", [["s003"], ["s004"]])
    for name in "ill", "others":
        cli(f"tally scores.tsv --positive-ids {name}.txt --rest-negative -o {name}.parquet")
    cli("auc ill.parquet others.parquet").assert_fails(1, "disagree", "truth")


def test_a_column_that_is_empty_in_one_shard_costs_no_rows(cli):
    header = ["x", "remark", "label"]
    write("a.tsv", [header, [3, "", 1], [1, "", 0]])
    write("b.tsv", [header, [2, "late", 1], [2, "", 0]])
    for name in "ab":
        cli(f"tally {name}.tsv --all -o {name}.parquet")
        cli(f"tally {name}.tsv --all --common-rows -o common-{name}.parquet")
    whole = cli("auc a.tsv b.tsv --all --common-rows").row
    assert cli("auc a.parquet b.parquet").row == cli("auc b.parquet a.parquet").row == whole
    cli("auc common-b.parquet common-a.parquet").assert_fails(1, "disagree", "--common-rows")


def test_a_third_label_in_another_shard_is_noticed(cli):
    write("a.tsv", [["score", "label"], [1, 1], [0, 0]])
    write("b.tsv", [["score", "label"], [1, 1], [0, -1]])
    for name in "ab":
        cli(f"tally {name}.tsv -o {name}.parquet")
    cli("auc a.parquet b.parquet").assert_fails(1, "3 values")


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("auc part.parquet scores.tsv", 1, "cannot be mixed"),
        ("auc scores.tsv part.parquet", 1, "cannot be mixed"),
        ("auc part.parquet --where site=north", 1, "needs rows"),
        ("auc part.parquet --weight positives", 1, "needs rows"),
        ("auc part.parquet --transpose", 1, "--transpose"),
        ("auc part.parquet --sheet 1", 1, "--sheet"),
        ("auc part.parquet --log10", 1, "not tallied with"),
        ("auc part.parquet --positive 0", 1, "not tallied with"),
        ("auc part.parquet --by site", 1, "site"),
        ("gas-select part.parquet", 1, "tally"),
        ("apply rule.json part.parquet", 1, "tally"),
        ("tally scores.tsv --weight score", 2, "--weight"),
        ("tally scores.tsv --direction lower", 2, "gathers"),
        ("tally scores.tsv -o part.tsv", 2, "Parquet"),
        ("tally scores.tsv -o part.json", 2, "Parquet"),
    ],
)
def test_what_a_tally_cannot_do_is_refused(cli, line, status, words):
    cli("tally scores.tsv -o part.parquet")
    cli(line).assert_fails(status, words)


def test_an_empty_file_is_an_empty_shard(cli, folder):
    (folder / "empty.tsv").touch()
    cli("tally empty.tsv -o empty.parquet")
    cli("tally scores.tsv -o part.parquet")
    assert cli("auc empty.parquet part.parquet").rows == cli("auc scores.tsv").rows
    cli("auc empty.parquet").assert_fails(1, "empty")


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    rng = np.random.default_rng(0)
    label = rng.integers(2, size=150_000)
    distinct = np.where(rng.random(len(label)) < 0.01, np.nan, rng.normal(label))
    tied = np.where(rng.random(len(label)) < 0.4, 0, rng.normal(label).round(4))
    # The last group is first met after runs have spilled.
    group = rng.integers(3, size=len(label)) - (np.arange(len(label)) > 120_000)
    path = tmp_path_factory.mktemp("long") / "long.tsv"
    write(path, [["distinct", "tied", "group", "label"], *zip(distinct, tied, group, label)])
    return path


@pytest.mark.parametrize(
    ("line", "output"),
    [
        ("threshold -s distinct -c minimax -c mcc --intervals", "out.tsv"),
        ("auc -s distinct -s tied --by group --direction auto --missing worst", "out.tsv"),
        ("auc --all --common-rows --by group", "out.tsv"),
        ("roc -s tied --direction lower", "out.tsv.gz"),
        ("roc -s distinct -s tied --points 50", "out.tsv"),
        ("tally -s distinct -s tied --by group", "out.parquet"),
    ],
)
def test_spilling_changes_no_byte(cli, folder, monkeypatch, long_table, line, output):
    spilled, put = [], SpillFile.put
    monkeypatch.setattr(SpillFile, "put", lambda *call: spilled.append(call) or put(*call))
    assert cli(f"{line} -t 2 -o {output}", long_table).status == 0
    assert not spilled
    capped = cli(f"{line} -t 1 --memory 1M -o capped-{output}", long_table)
    assert capped.status == 0, capped.err
    assert spilled
    assert (folder / f"capped-{output}").read_bytes() == (folder / output).read_bytes()


def test_a_full_temporary_folder_is_a_clear_error(shell, folder, long_table):
    run = f"minimaxroc auc {long_table} -s distinct --memory 1M"
    failed = shell(
        f"mkdir spill; export PYTHONDONTWRITEBYTECODE=1; ulimit -f 64; TMPDIR=spill {run}"
    )
    failed.assert_fails(1, "temporary folder", "TMPDIR")
    assert not list((folder / "spill").iterdir())
