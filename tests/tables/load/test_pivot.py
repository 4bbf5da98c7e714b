"""--pivot, against pandas' own."""

import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def long(folder):
    random = np.random.default_rng(2)
    rows = [
        (f"s{n}", n % 2, "xy"[n % 3 > 0], assay, round(random.normal(n % 2), 2))
        for n in range(30)
        for assay in ("IL6", "TNF", "CRP")
    ]
    table = pd.DataFrame(rows, columns=["SampleID", "label", "site", "Assay", "NPX"])
    table["QC"], table["LOD"] = random.choice(["PASS", "WARN"], 90, p=[0.8, 0.2]), random.random(90)
    table = table.sample(frac=0.9, random_state=0)
    table.to_csv("long.csv", index=False)
    table.to_parquet("long.parquet", index=False)
    return table


def widen(long):
    wide = long.pivot_table("NPX", ["SampleID", "label", "site"], "Assay")
    wide.reset_index().to_csv("wide.csv", index=False)


@pytest.mark.parametrize("file", ["long.csv", "long.parquet"])
@pytest.mark.parametrize("line", ["roc --by site", "compare", "roc --where site=y --abs"])
def test_it_equals_the_wide_table(cli, long, file, line):
    widen(long)
    line += " -s IL6 -s TNF"
    expected = list(map(pytest.approx, cli(f"{line} wide.csv").rows))
    assert cli(f"{line} {file} --pivot Assay=NPX").rows == expected


def test_only_the_assays_are_scores(cli, long):
    rows = cli("auc long.csv --pivot Assay=NPX --all").rows
    assert {row["score"] for row in rows} == {"IL6", "TNF", "CRP"}


def test_where_chooses_among_the_long_rows(cli, long):
    widen(long[long.QC == "PASS"])
    run = cli("roc long.csv --pivot Assay=NPX -s TNF --where QC=PASS")
    assert run.rows == cli("roc wide.csv -s TNF").rows


def test_where_can_choose_assays(cli, long):
    run = cli("auc long.csv --pivot Assay=NPX --all --where Assay=IL6 --where Assay=CRP")
    assert {row["score"] for row in run.rows} == {"IL6", "CRP"} and "no row meets" not in run.err


def test_spellings_of_a_label_do_not_conflict(cli, folder):
    (folder / "t.csv").write_text("id,label,k,v\na,case,x,1\nb,control,x,0\na,CASE,y,2\n")
    assert cli("auc t.csv --pivot k=v -s x").row["auc"] == 1


def test_replicates_need_multi(cli, long):
    twice = pd.concat([long, long[:20].assign(NPX=0.5)])
    twice.to_csv("twice.csv", index=False)
    widen(twice)
    cli("auc twice.csv --pivot Assay=NPX --all").assert_fails(1, "several rows", "--multi")
    run = cli("roc twice.csv --pivot Assay=NPX -s IL6 --multi mean")
    assert run.rows == cli("roc wide.csv -s IL6").rows


def test_a_rule_is_applied_to_each_sample(cli, long):
    row = cli("threshold long.csv --pivot Assay=NPX -s IL6 --save r.json").row
    rows = cli("apply r.json long.csv --pivot Assay=NPX --format tsv").rows
    assert len(rows) == 30 and "LOD" not in rows[0]
    assert sum(r["call"] == 1 for r in rows) == row["tp"] + row["fp"]


def test_polygenic_scores_with_a_sample_sheet(cli, folder):
    rows = [f"set\tp{n}\tPGS{k}\t{n * (-1) ** k}.5\n" for k in (1, 2) for n in range(1, 5)]
    (folder / "pgs.tsv").write_text("sampleset\tIID\tPGS\tSUM\n" + "".join(rows))
    (folder / "sheet.csv").write_text("IID,label\np1,0\np2,0\np3,1\np4,1\n")
    rows = cli("auc pgs.tsv --pivot PGS=SUM --labels sheet.csv --all").rows
    assert [(row["score"], row["auc"]) for row in rows] == [("PGS1", 0), ("PGS2", 1)]


@pytest.mark.parametrize(
    ("last", "more", "words"),
    [
        ("a,0,y,2", "", 'two different values of "label"'),
        ("a,1,y,<LOD", "", "line 4"),
        (",1,y,2", "", "line 4"),
        ("a,1,,2", "", "line 4"),
        ("a,1,y,2", "t.csv", "earlier file"),
    ],
)
def test_what_is_refused(cli, folder, last, more, words):
    (folder / "t.csv").write_text(f"id,label,k,v\na,1,x,1\nb,0,x,0\n{last}\n")
    cli(f"auc t.csv {more} --pivot k=v -s x").assert_fails(1, words)
