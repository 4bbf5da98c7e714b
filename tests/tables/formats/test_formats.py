"""Parquet, Arrow, workbooks and tables in memory."""

import datetime
import gzip
import io
import uuid
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import minimaxroc
from tests.tables.reading import CLEAN, read, refusal

pytestmark = pytest.mark.filterwarnings("ignore:The default load_merged_cells")

SCORES, LABELS = map(list, zip(*CLEAN))
TEXTS, WORDS = list(map(str, SCORES)), ["case", "control"] * 2
TABLE = pa.table({"score": SCORES, "label": LABELS})


def parquet(table, **options):
    pq.write_table(table, file := io.BytesIO(), **options)
    return file.getvalue()


def arrow(table, writer=pa.ipc.new_file):
    with writer(file := io.BytesIO(), table.schema) as opened:
        opened.write_table(table)
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


SHEET = [("score", "label"), *CLEAN]
FILES = {
    "parquet": parquet(TABLE, row_group_size=3),
    "feather": arrow(TABLE),
    "arrow stream": arrow(TABLE, pa.ipc.new_stream),
    "xlsx": workbook(one=SHEET),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_format_is_known_by_content(kind, tmp_path):
    (tmp_path / "table.txt").write_bytes(FILES[kind])
    with open(tmp_path / "table.txt", "rb", buffering=0) as file:
        assert read(file).rows == CLEAN
    assert read(gzip.compress(FILES[kind])).rows == CLEAN


@pytest.mark.parametrize("kind", FILES)
def test_half_a_file_is_an_error(kind):
    message = refusal(FILES[kind][: len(FILES[kind]) * 3 // 4])
    assert "truncated" in message or "not a workbook that can be read" in message


@pytest.mark.parametrize(
    "scores",
    [
        pa.array(SCORES, pa.float32()),
        pa.array(np.float16(SCORES)),
        pa.array(map(Decimal, TEXTS)),
        pa.array(TEXTS, pa.large_string()),
        pa.array(TEXTS, pa.string_view()),
        pa.array(TEXTS).dictionary_encode(),
        pa.array(SCORES).dictionary_encode(),
        pa.chunked_array([SCORES[:1], [], SCORES[1:]]),
        pa.array([9.0, *SCORES]).slice(1),
        pa.array([[score] for score in SCORES]),
    ],
    ids=lambda scores: str(scores.type),
)
def test_scores_of_any_type(scores):
    assert read(pa.table({"score": scores, "label": LABELS})).rows == CLEAN


@pytest.mark.parametrize(
    "labels",
    [
        pa.array([True, False] * 2),
        pa.array(LABELS, pa.uint8()),
        pa.array(LABELS, pa.float32()),
        pa.array(np.float16(LABELS)),
        pa.array([Decimal("1.00"), Decimal("0.00")] * 2),
        pa.array(WORDS, pa.string_view()),
        pa.DictionaryArray.from_arrays([1, 2, 1, 2], ["unused", "case", "control"]),
    ],
    ids=lambda labels: str(labels.type),
)
def test_labels_of_any_type(labels):
    assert read(pa.table({"score": SCORES, "label": labels})).rows == CLEAN


ODD_COLUMNS = {
    "nothing": pa.nulls(4),
    "day": [datetime.date(2024, 1, 1)] * 4,
    "moment": pd.date_range("2024", periods=4, tz="UTC"),
    "wait": pd.to_timedelta([1, 2, 3, 4], "s"),
    "month": pd.period_range("2024-01", periods=4, freq="M"),
    "band": pd.cut(SCORES, 2),
    "flag": [True, True, False, None],
    "record": [{"a": 1}] * 4,
    "records": [[{"a": 1}], [], None, [None]],
    "raw": [b"a", b"b", b"c", None],
    "uuid": [uuid.UUID(int=2**127 + 255)] * 4,
    "mixed": [None, "a", b"b", object],
    "complex": np.ones(4, complex),
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_odd_columns_are_groups_or_are_passed_over(name):
    frame = pd.DataFrame({"x": SCORES, "label": LABELS, name: ODD_COLUMNS[name]})
    found = read(frame, all=True)
    assert (found.names, found.rows) == (["x"], CLEAN)
    assert len(read(frame, by=name).groups) == 4


def test_nulls_are_missing():
    frame = pd.DataFrame({
        "a": pd.array([1, None, 3, 4], "Int64"),
        "b": ["1", 2.0, None, pd.NA],
        "c": pd.arrays.SparseArray([1, np.nan, 3, 4]),
        "label": pd.Categorical(["yes", "no", "no", None]),
    })  # fmt: skip
    assert read(frame, all=True).rows == [(1, 1, 1, 1), (None, 2, None, 0), (3, None, 3, 0)]
    masked = {"score": np.ma.masked_equal([1.0, 2.0], 2), "label": [1, 0]}
    assert read(masked).rows == [(1, 1), (None, 0)]


def test_a_list_holds_several_scores():
    table = pa.table({"score": [[1.5, None, 3], None, []], "label": [1, 0, 1]})
    assert read(table, multi="extreme").rows == [(3, 1), (None, 0), (None, 1)]
    assert 'row 1, column "score"' in refusal(table)


def test_the_index_holds_the_ids_in_memory_and_in_parquet():
    frame = pd.DataFrame({"score": SCORES}, index=list("abcd"))
    truth = pd.Series(LABELS, index=list("abcd"), name="status")[::-1]
    assert read(frame, labels=truth).rows == CLEAN
    assert read(frame.to_parquet(), labels=truth).rows == CLEAN
    assert read(frame.T.to_parquet(), labels=truth, transpose=True).rows == CLEAN


def test_an_index_of_several_levels_or_one_that_is_also_a_column():
    frame = pd.DataFrame({"site": list("nnss"), "n": range(4), "score": SCORES, "label": LABELS})
    assert read(frame.set_index(["site", "n"]), by="site").groups == list("nnss")
    assert read(frame.set_index("site", drop=False), by="site").groups == list("nnss")


def test_whole_numbers_are_the_same_ids_as_floats():
    table = {"id": [12345678901.0, 5.0], "score": [1, 2]}
    assert read(table, labels="id,label\n5,0\n12345678901,1\n").rows == [(1, 1), (2, 0)]


def test_parquet_names_with_dots_and_twins():
    table = pa.Table.from_arrays([[0] * 4, [0] * 4, SCORES, LABELS], ["x", "x", "p.adj", "label"])
    assert read(parquet(table), score="p.adj").rows == CLEAN


def test_what_is_no_table_is_named():
    assert "differ in length: score 4, label 2" in refusal({"score": SCORES, "label": [1, 0]})
    assert "not a path or a table" in refusal(42)


def test_a_sheet_with_a_title_a_margin_and_totals():
    rows = [[None, "Table S1"], [], [None, "id", "score", "label"]]
    rows += [[None, f"two\nlines\t{s}", s, bool(y)] for s, y in CLEAN] + [[None, "Total", 38.75, 1]]
    assert read(workbook(notes=[["About"]], data=rows)).rows == CLEAN


def test_a_word_in_a_sheet_is_reported_by_its_row():
    assert 'line 7, column "score": "<LOD"' in refusal(workbook(one=[[], *SHEET, ["<LOD", 1]]))


def test_decimal_does_not_change_a_sheets_numbers():
    sheet = workbook(one=[SHEET[0], (1.234, 1), ("2,5", 0)])
    assert read(sheet, decimal=",").rows == [(1.234, 1), (2.5, 0)]


def test_one_of_several_sheets_must_be_chosen():
    book = workbook(first=SHEET[:3], second=SHEET)
    assert "--sheet" in refusal(book)
    assert read(book, sheet="Second").rows == read(book, sheet=2).rows == CLEAN
    assert "first, second" in refusal(book, sheet="third")
    assert "not a workbook" in refusal("score,label\n1,1\n", sheet="first")


@pytest.mark.parametrize("first", [np.nan, 1.0])
def test_float_labels_may_have_gaps(first):
    found = minimaxroc.auc(score=[1, 2, 3, 4, 5], label=np.array([first, 0, 1, np.nan, 1]))
    assert (found["positives"][0], found["negatives"][0]) == (2 + (first == 1), 1)


def test_a_wide_data_frame_keeps_each_columns_place_and_type():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 120))).add_prefix("g")
    frame.insert(3, "label", np.arange(20) % 2)
    frame.insert(7, "count of reads", np.arange(20) % 7)
    wide = minimaxroc.auc(frame, all=True).set_index("score")["auc"]
    assert list(wide.index) == list(frame.columns.drop("label"))
    narrow = minimaxroc.auc(frame.iloc[:, :10], all=True)
    assert list(wide[narrow["score"]]) == list(narrow["auc"])


def test_a_wide_data_frame_of_many_types_gives_what_its_columns_do_alone():
    random = np.random.default_rng(0)
    kinds = ["int8", "uint16", "int64", "float32", "float64", "Int64"] * 20
    frame = pd.DataFrame(
        {f"g{n}": pd.Series(random.integers(3, size=30), dtype=k) for n, k in enumerate(kinds)}
    ).assign(label=np.arange(30) % 2)
    frame.loc[4, ["g3", "g4", "g5"]] = np.nan
    wide = minimaxroc.auc(frame, all=True)[["score", "missing", "auc"]]
    narrow = minimaxroc.auc(frame[[*frame.columns[:12], "label"]], all=True)
    assert wide[:12].equals(narrow[wide.columns])
    assert wide["missing"].sum() == 3
