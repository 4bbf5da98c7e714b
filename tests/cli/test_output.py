"""What every command promises of its output."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import threading

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

TABLE = "auc scores.tsv --by site"
UNPACK = {
    "gz": gzip.decompress,
    "bz2": bz2.decompress,
    "xz": lzma.decompress,
    "zst": lambda data: pa.CompressedInputStream(pa.BufferReader(data), "zstd").read(),
}


def with_groups(folder, names):
    with open(folder / "groups.csv", "w", newline="") as file:
        rows = [[f"s{i}", side, side, name] for i, name in enumerate(names) for side in (0, 1)]
        csv.writer(file).writerows([["id", "score", "label", "=group"], *rows])
    return "auc groups.csv --by =group --fields =group,auc"


def test_each_format_holds_the_same_table(cli, folder):
    rows = cli(TABLE).rows
    for suffix in "tsv", "csv", "json", "parquet":
        written = cli(f"{TABLE} -o out.{suffix}")
        assert (written.status, written.out) == (0, "")
    assert (folder / "out.tsv").read_text() == cli(TABLE).out
    assert (folder / "out.csv").read_text() == cli(TABLE).out.replace("\t", ",")
    assert json.loads((folder / "out.json").read_text()) == rows
    assert pq.read_table("out.parquet").to_pylist() == rows


def test_format_outranks_the_suffix(cli, folder):
    cli(f"{TABLE} -o out.tsv --format json")
    assert (folder / "out.tsv").read_text() == cli(f"{TABLE} --format json").out


@pytest.mark.parametrize("suffix", UNPACK)
def test_compressed_output_repeats_and_unpacks(cli, folder, suffix):
    cli(f"{TABLE} -o one.csv.{suffix}")
    cli(f"{TABLE} -o two.CSV.{suffix}")
    packed = (folder / f"one.csv.{suffix}").read_bytes()
    assert packed == (folder / f"two.CSV.{suffix}").read_bytes()
    assert UNPACK[suffix](packed).decode() == cli(f"{TABLE} --format csv").out


def test_one_value_can_be_taken_into_a_shell_variable(cli):
    assert cli("threshold scores.tsv --fields threshold --no-output-header").out == "6.4\n"
    assert list(cli("auc scores.tsv --fields 'AUC, score'").row) == ["auc", "score"]


@pytest.mark.parametrize("format", ["tsv", "csv", "json", "table"])
def test_thresholds_read_back_as_the_same_doubles(cli, folder, format):
    values = np.random.default_rng(0).integers(-(2**63), 2**63, 300).view(np.float64)
    values = [*values[np.isfinite(values)].tolist(), 5e-324, 0.1 + 0.2, 1e22, 2.0**53 + 2]
    lines = (f"{value!r}\t{row % 2}\n" for row, value in enumerate(values))
    (folder / "doubles.tsv").write_text("score\tlabel\n" + "".join(lines))
    out = cli(f"roc doubles.tsv --fields threshold --format {format}").out
    cells = [row["threshold"] for row in json.loads(out)] if format == "json" else out.split()[1:]
    assert set(values) <= set(map(float, cells))


def test_undefined_and_infinite_numbers(cli, folder):
    (folder / "ends.tsv").write_text("score\tlabel\nInf\t1\n-Inf\t0\n")
    rows = json.loads(cli("roc ends.tsv --format json").out)
    assert [row["threshold"] for row in rows[1:]] == ["inf", "-inf"]
    assert rows[0]["precision"] is None
    assert cli("roc ends.tsv --fields precision").out.split() == ["precision", "NA", "1", "0.5"]


def test_csv_defuses_formulas_and_nothing_else(cli, folder):
    formulas, harmless = ["=1+1", "+x", "-2+3", "@SUM(A1)"], ["+", "-1.5", "+2e3", "a=b", 'a,"b"']
    line = with_groups(folder, formulas + harmless)
    header, *rows = csv.reader(io.StringIO(cli(f"{line} --format csv").out))
    assert header[0] == "'=group"
    assert {row[0] for row in rows} == {*("'" + text for text in formulas), *harmless}
    verbatim = {row.split("\t")[0] for row in cli(line).out.splitlines()}
    assert verbatim == {"=group", *formulas, *harmless}


def test_awkward_text_survives_json_and_tsv(cli, folder):
    names = ["back\\slash", "naïve", 'q"uote', "tab\there", "two\nlines"]
    line = with_groups(folder, names)
    assert [row["=group"] for row in json.loads(cli(f"{line} --format json").out)] == names
    assert [row["=group"] for row in cli(line).rows] == names


def test_text_cannot_drive_the_terminal(cli, folder):
    out = cli(with_groups(folder, ["[red]x[/]", "\x1b[2J"]) + " --format table").out
    assert "[red]x[/]" in out
    assert "\x1b" not in out


def test_a_readable_table_fits_the_terminal_but_a_file_ignores_it(cli, folder, monkeypatch):
    for width in 60, 200:
        monkeypatch.setenv("COLUMNS", str(width))
        lines = cli("threshold scores.tsv --by site --format table").out.splitlines()
        assert width // 2 < max(map(len, lines)) <= width
        cli(f"threshold scores.tsv --by site --format table -o {width}.txt")
    assert (folder / "60.txt").read_text() == (folder / "200.txt").read_text()


def test_a_card_leads_with_its_answer(cli):
    def card(line):
        return [" ".join(row.split()) for row in cli(f"{line} --format table").out.splitlines()]

    assert card("threshold wdbc.tsv -l diagnosis -s 'worst perimeter'")[:5] == [
        "Call malignant when worst perimeter >= 106",
        "sensitivity 0.9198 of the positives are found",
        "specificity 0.9188 of the negatives are cleared",
        "",
        "score worst perimeter",
    ]
    logged = card("threshold scores.tsv --log10 --at 0.8")[0]
    assert logged == "Call positive when score >= 0.8, after --log10"
    assert card("threshold scores.tsv --across site")[1].endswith("in the worst group")
    assert card("threshold scores.tsv --by site --where site=south")[0] == "score score"
    assert card("threshold scores.tsv --fields score,tp") == ["score score", "tp 65"]
    assert card("auc scores.tsv")[0] == "AUC 0.8930 (interval 0.8395 to 0.9290)"


def test_quiet_silences_notices_but_not_errors(cli):
    assert "skipped" in cli("auc wdbc.tsv -l diagnosis --all").err
    assert cli("auc wdbc.tsv -l diagnosis --all -q").err == ""
    cli("auc wdbc.tsv -l nothing -q").assert_fails(1, "nothing")


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--fields nothing -o old.tsv", 1, "--fields"),
        ("-s nothing -o old.tsv --save new.json", 1, "nothing"),
        ("--save new.json -o nowhere/out.tsv", 1, "cannot write nowhere/out.tsv"),
        ("--save old.tsv -o /dev/full", 1, "No space left"),
        ("--save /dev/full -o old.tsv", 1, "No space left"),
        ("--format parquet -o /dev/full", 1, "No space left"),
        ("-o .", 1, "directory"),
        ("-o new/", 1, "cannot write"),
        ("-o ''", 2, "empty"),
        ("-o ./scores.tsv", 2, "is an input"),
        ("--save link.tsv", 2, "is an input"),
        ("-o hard.tsv", 2, "is an input"),
        ("--using rule.json -o rule.json", 2, "is an input"),
        ("--labels old.tsv -o old.tsv", 2, "is an input"),
        ("--save new.json -o ./new.json", 2, "two different outputs"),
        ("--save -", 2, "standard output"),
        ("-o new.parquet.gz", 2, ".gz"),
        ("-o new.tsv.bgz", 2, "bgzip"),
        ("-o new.json --no-output-header", 2, "no meaning"),
    ],
)
def test_a_failed_run_changes_no_file(cli, folder, options, status, words):
    (folder / "old.tsv").write_text("old")
    (folder / "link.tsv").symlink_to("scores.tsv")
    (folder / "hard.tsv").hardlink_to("scores.tsv")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    failed = cli(f"threshold scores.tsv {options}")
    failed.assert_fails(status, words)
    assert failed.out == ""
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_named_draft_is_removed_or_put_in_place(cli, folder, monkeypatch):
    monkeypatch.delattr(os, "O_TMPFILE", raising=False)  # as on macOS, and in effect on NFS
    before = set(os.listdir())
    assert cli(f"{TABLE} --fields nothing -o failed.tsv").status == 1
    assert cli(f"{TABLE} -o out.tsv").status == 0
    assert set(os.listdir()) == before | {"out.tsv"}
    assert (folder / "out.tsv").read_text() == cli(TABLE).out


def test_a_symlink_is_written_through_and_the_mode_is_kept(cli, folder):
    (folder / "private.tsv").touch(0o600)
    (folder / "link.tsv").symlink_to("private.tsv")
    cli(f"{TABLE} -o link.tsv")
    assert (folder / "link.tsv").is_symlink()
    assert (folder / "private.tsv").read_text() == cli(TABLE).out
    assert (folder / "private.tsv").stat().st_mode & 0o777 == 0o600


def test_a_fifo_is_written_into(cli, folder):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append((folder / "pipe").read_text()))
    reader.start()
    cli(f"{TABLE} -o pipe")
    reader.join()
    assert received == [cli(TABLE).out]
    assert (folder / "pipe").is_fifo()


def test_tsv_is_not_passed_off_as_a_workbook(cli, folder):
    cli("auc scores.tsv -o out.xlsx").assert_fails(2, ".xlsx", ".csv")
    cli("threshold scores.tsv -o out.html").assert_fails(2, ".html", "report")
    cli("roc scores.tsv -o out.PNG").assert_fails(2, ".png", "--plot")
    assert not list(folder.glob("out.*"))
