"""Tables as pandas, polars and Spark store them, and files that are not tables."""

import gzip
import io
import sqlite3
import tarfile
import tracemalloc
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import minimaxroc
from tests.tables.reading import CLEAN, read, refusal

SCORES, LABELS = map(list, zip(*CLEAN))


def stored(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


@pytest.mark.parametrize("score", ["score", "p.adj"])
@pytest.mark.parametrize("group_rows", [3000, 5000])
def test_a_named_range_index_is_the_first_column(score, group_rows):
    ids = pd.RangeIndex(30_000, 0, -3, name="patient")
    frame = pd.DataFrame({score: ids / 2}, index=ids)
    truth = {"patient": sorted(ids), "label": [n % 2 for n in sorted(ids)]}
    right = [(n / 2, n % 2) for n in ids]
    parquet = frame.to_parquet(row_group_size=group_rows)
    for source in parquet, stored(frame.to_feather), pa.table(frame):
        assert read(source, labels=truth, score=score).rows == right
    assert read(parquet, labels=truth, score="patient").rows == [(n, n % 2) for n in ids]


def test_a_range_index_that_is_unnamed_or_out_of_date_is_no_column():
    frame = pd.DataFrame({"score": SCORES, "label": LABELS})
    assert read(frame.to_parquet(), all=True).names == ["score"]
    filtered = pa.table(frame.rename_axis("patient")).slice(1)
    assert "patient" in refusal(filtered, by="patient")


WORDS = ["case", "control"] * 2
POLARS = pl.DataFrame({
    "id": list("abcd"),
    "score": SCORES,
    "label": pl.Series(WORDS, dtype=pl.Enum(["unused", "control", "case"])),
    "category": pl.Series(["n", "n", "s", None], dtype=pl.Categorical),
    "enum": pl.Series(list("nnss"), dtype=pl.Enum(list("ens"))),
    "list": [["n", "x"], ["n", "x"], ["s"], None],
    "categories": pl.Series([["n"], ["n"], ["s"], []], dtype=pl.List(pl.Categorical)),
    "array": pl.Series([["n"], ["n"], ["s"], ["s"]], dtype=pl.Array(pl.String, 1)),
    "record": [{"site": site} for site in "nnss"],
    "raw": [b"n", b"n", b"s", None],
    "nothing": [None] * 4,
})  # fmt: skip


@pytest.mark.parametrize(
    "source",
    [POLARS, *map(stored, [POLARS.write_ipc, POLARS.write_ipc_stream, POLARS.write_parquet])],
    ids=["memory", "arrow", "stream", "parquet"],
)
def test_polars_types(source):
    assert read(source, all=True).rows == CLEAN
    groups = {
        "category": ["n", "s", ""],
        "enum": ["n", "s", "s"],
        "list": ["n;x", "s", ""],
        "categories": ["n", "s", ""],
        "array": ["n", "s", "s"],
        "record": [str({"site": site}) for site in "nss"],
        "raw": ["n", "s", ""],
    }
    for name, right in groups.items():
        assert read(source, by=name, where="id!=a").groups == right


def test_polars_in_the_python_functions(folder):
    assert list(minimaxroc.auc(POLARS, by="enum")["enum"]) == ["n", "s"]
    found = minimaxroc.auc(score=POLARS["score"], label=POLARS["label"], by=POLARS["enum"])
    assert list(found["positives"]) == [1, 1]
    minimaxroc.threshold(POLARS, at=1, save="rule.json")
    for output in None, "out.tsv", "out.json", "out.parquet":
        called = minimaxroc.apply("rule.json", POLARS, output=output)
        assert (list(called["call"]), list(called["label"])) == ([0, 1, 0, 1], WORDS)
    assert list(pd.read_csv("out.tsv", sep="\t")["list"][:3]) == ["n;x", "n;x", "s"]


@pytest.fixture
def parts(tmp_path):
    table = pa.table({
        "id": list("abcd"), "score": SCORES, "label": LABELS, "site": ["a/b", "a/b", "s", None],
    })  # fmt: skip
    pq.write_to_dataset(table, tmp_path / "parts", ["site", "label"])
    (tmp_path / "parts/_SUCCESS").touch()
    (tmp_path / "parts/.part-0.crc").write_bytes(b"PAR1")
    return tmp_path / "parts"


def test_a_folder_of_parquet_is_one_table(parts):
    found = read(parts, by="site")
    assert dict(zip(found.rows, found.groups)) == dict(zip(CLEAN, ["a/b", "a/b", "s", ""]))
    assert read({"id": list("abcd"), "score": SCORES}, labels=parts).rows == CLEAN


def test_parts_are_matched_by_name_and_read_in_order(tmp_path):
    pq.write_table(pa.table({"score": SCORES[:3], "label": LABELS[:3]}), tmp_path / "part-2")
    pq.write_table(pa.table({"label": [0], "score": [40]}), tmp_path / "part-10")
    assert read(tmp_path).rows == CLEAN
    pq.write_table(pa.table({"label": [0], "score": [1], "more": [1]}), tmp_path / "part-11")
    assert "different columns (more)" in refusal(tmp_path)


def test_a_cell_of_a_folder_is_reported_by_its_file(tmp_path):
    for name, scores in ("a", ["1", "2"]), ("b", ["3", "<LOD"]):
        pq.write_table(pa.table({"score": scores, "label": [1, 0]}), tmp_path / f"{name}.parquet")
    assert 'b.parquet, row 2, column "score"' in refusal(tmp_path)


@pytest.mark.parametrize(
    ("name", "words"), [("part-9.parquet", "truncated"), ("_delta_log", "deleted rows")]
)
def test_a_folder_that_would_lose_or_gain_rows_is_refused(parts, name, words):
    (parts / name).touch()
    assert words in refusal(parts)


def test_a_folder_without_parquet_is_refused(tmp_path):
    (tmp_path / "scores.tsv").write_text("score\tlabel\n1\t1\n")
    assert "no Parquet files" in refusal(tmp_path)


def test_compressed_parquet_is_not_held_in_memory():
    rows = len(CLEAN)
    table = pa.table({"score": SCORES, "label": LABELS, "unused": [bytes(10 << 20)] * rows})
    pq.write_table(table, file := io.BytesIO(), compression="none", use_dictionary=False)
    packed = gzip.compress(file.getvalue(), 1)
    tracemalloc.start()
    try:
        assert read(packed).rows == CLEAN
        assert tracemalloc.get_traced_memory()[1] < 20 << 20
    finally:
        tracemalloc.stop()


def test_other_formats_are_named(tmp_path):
    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("scores.tsv", "score\tlabel\n1\t1\n")
    with tarfile.open(fileobj=(tar := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("scores.tsv"))
    database = sqlite3.connect(tmp_path / "db")
    database.execute("create table scores (score)")
    database.close()
    np.save(array := io.BytesIO(), SCORES)
    files = {
        "zip archive": zipped.getvalue(),
        "tar archive": tar.getvalue(),
        "SQLite": tmp_path / "db",
        "NumPy": array.getvalue(),
        "HDF5": b"\x89HDF\r\n\x1a\n" + bytes(99),
        "BAM": gzip.compress(b"BAM\1" + bytes(99)),
        "`bcftools view`": gzip.compress(b"BCF\2\2" + bytes(99)),
        "RDS": gzip.compress(b"X\n\0\0\0\3" + bytes(99)),
    }
    for words, content in files.items():
        assert words in refusal(content)
        assert words in refusal({"id": ["a"], "score": [1]}, labels=content)
