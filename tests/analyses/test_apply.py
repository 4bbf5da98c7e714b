import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

AWKWARD = (
    "id\tcode\tscore\tdepth\tnote\tlong\n"
    "1\t007\t6.40\t12\tNA\t12345678901234567\n"
    '2\t12\t.\tNA\t5" disc\t1\n'
    "3\t13\t1e-3\t7\t=1+1\t2\n"
)


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--direction lower --at '<5'",
        "--at '>6.4'",
        "--log10",
        "--abs --midpoint",
        "--at inf",
        "--positive 0 --direction auto",
    ],
)
def test_a_saved_rule_makes_the_calls_that_it_counted(cli, options):
    made = cli(f"threshold scores.tsv {options} --save saved.json").row
    positive = 0 if "--positive 0" in options else 1
    rows = cli("apply saved.json scores.tsv").rows
    called = [row["label"] == positive for row in rows if row["call"]]
    assert (called.count(True), called.count(False)) == (made["tp"], made["fp"])
    again = cli("threshold scores.tsv --using saved.json").row
    assert all(again[name] == made[name] for name in ("rule", "threshold", "tp", "fp", "auc"))


def test_using_keeps_the_threshold_on_a_new_cohort(cli):
    made = cli("threshold scores.tsv --where site=north --save north.json").row
    tried = cli("threshold scores.tsv --where site=south --using north.json").row
    fixed = cli(f"threshold scores.tsv --where site=south --at {made['threshold']}").row
    assert tried == fixed | {"criterion": "saved"}


def test_cells_come_back_verbatim(cli, folder):
    (folder / "new.tsv").write_text(AWKWARD)
    applied = cli("apply rule.json new.tsv")
    calls = ["call", "1", "NA", "0"]
    assert applied.out.splitlines() == [f"{a}\t{b}" for a, b in zip(AWKWARD.splitlines(), calls)]
    assert "no call for 1 row with no score" in applied.err


def test_typed_formats_get_numbers_only_where_nothing_is_lost(cli, folder):
    (folder / "new.tsv").write_text(AWKWARD)
    cli("apply rule.json new.tsv -o out.parquet")
    table = pq.read_table("out.parquet")
    assert table.to_pydict() == {
        "id": ["1", "2", "3"],
        "code": ["007", "12", "13"],
        "score": [6.4, None, 0.001],
        "depth": [12, None, 7],
        "note": ["NA", '5" disc', "=1+1"],
        "long": ["12345678901234567", "1", "2"],
        "call": [1, None, 0],
    }
    assert table["depth"].type == pa.int64()
    assert json.loads(cli("apply rule.json new.tsv --format json").out) == table.to_pylist()


def test_a_late_cell_decides_its_whole_column(cli, folder):
    (folder / "new.csv").write_text("score;a;b\n" + "1,5;2;3\n" * 300_000 + "7,5;<LOD;3,5\n")
    cli("apply rule.json new.csv -o out.parquet")
    table = pq.read_table("out.parquet")
    assert table.take([0, 300_000]).to_pylist() == [
        {"score": 1.5, "a": "2", "b": 3.0, "call": 0},
        {"score": 7.5, "a": "<LOD", "b": 3.5, "call": 1},
    ]


def test_a_run_that_fails_midway_does_not_pass_for_whole_parquet(shell, folder):
    pq.write_table(pa.table({"score": [1.5] * 600_000, "a": [1] * 600_000}), "a.parquet")
    pq.write_table(pa.table({"score": [1.5], "a": ["text"]}), "b.parquet")
    failed = shell("minimaxroc apply rule.json a.parquet b.parquet --format parquet > out")
    failed.assert_fails(1, "differ in type")
    assert (folder / "out").stat().st_size
    with pytest.raises(pa.ArrowInvalid):
        pq.read_table("out")


def test_no_score_is_a_negative_call_if_the_rule_was_made_so(cli, folder):
    (folder / "new.tsv").write_text(AWKWARD)
    cli("threshold scores.tsv --missing worst --save hits.json")
    assert [row["call"] for row in cli("apply hits.json new.tsv").rows] == [1, 0, 0]


def test_text_in_another_encoding_is_never_garbled(cli, folder):
    (folder / "cells.tsv").write_bytes("name\tscore\nZoë\t7\n".encode("cp1252"))
    cli("apply rule.json cells.tsv -o out.tsv")
    assert "Zoë" in (folder / "out.tsv").read_text("cp1252")
    cli("apply rule.json cells.tsv -o out.json").assert_fails(1, "--encoding")
    (folder / "header.tsv").write_bytes("µg\tscore\n1\t7\n".encode("cp1252"))
    cli("apply rule.json header.tsv").assert_fails(1, "--encoding")
    assert cli("apply rule.json header.tsv --encoding cp1252").row["µg"] == 1


def test_no_column_is_overwritten(cli, folder):
    (folder / "new.tsv").write_text("score\tcall\tx\tx\n7\tmine\ta\tb\n")
    applied = cli("apply rule.json new.tsv --format json")
    assert json.loads(applied.out) == [
        {"score": 7, "call": "mine", "x": "a", "x_2": "b", "call_2": 1}
    ]
    assert '"call_2"' in applied.err


def test_files_are_stacked_by_column_name(cli, folder):
    (folder / "a.tsv").write_text("name\tscore\nx\t7\n")
    (folder / "b.csv").write_text("score,name\n1,y\n")
    assert cli("apply rule.json a.tsv b.csv").out == "name\tscore\tcall\nx\t7\t1\ny\t1\t0\n"
    cli("apply rule.json a.tsv scores.tsv").assert_fails(1, "different columns")


def test_the_score_may_have_another_name(cli):
    cli("apply rule.json wdbc.tsv").assert_fails(1, '"score"')
    assert cli("apply rule.json wdbc.tsv -s 'mean radius' --where id=w001").row["call"] == 1
    cli("apply rule.json wdbc.tsv -s 'mean *'").assert_fails(1, "one score")


def test_a_transposed_matrix_gives_a_row_for_each_sample(cli, folder):
    (folder / "matrix.tsv").write_text("gene\tp1\tp2\nother\t9\t0\nscore\t1\t8\n")
    assert cli("apply rule.json matrix.tsv --transpose").out == "sample\tcall\np1\t0\np2\t1\n"


@pytest.mark.parametrize(
    ("format", "out"), [("tsv", "id\tsite\tscore\tlabel\tcall"), ("json", "[]")]
)
def test_a_filter_may_leave_no_row(cli, format, out):
    applied = cli(f"apply rule.json scores.tsv --where site=none --format {format}")
    assert applied.out.replace("\n", "") == out


def test_no_row_is_lost(cli, folder):
    (folder / "in.tsv").write_text("id\tscore\na\t1\nb\t2\nc\t6\nTotal\t9\n")
    rows = cli("apply rule.json in.tsv").rows
    assert [(row["id"], row["call"]) for row in rows[2:]] == [("c", 0), ("Total", None)]
    (folder / "in.tsv").write_text("#1\t1\n#2\t2\nc\t6\n")
    cli("apply rule.json in.tsv -s @2 --no-header").assert_fails(1, '"#1"', "--comment-rows")
    assert len(cli("apply rule.json in.tsv -s @2 --no-header --comment-rows keep").rows) == 3
