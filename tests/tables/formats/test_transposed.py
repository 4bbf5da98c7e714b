from pathlib import Path

import pandas as pd
import pytest

from minimaxroc.tables.core.spill import SpillFile
from minimaxroc.tables.formats.transposed import TransposedTable
from tests.tables.reading import read, refusal

BODY = "g1\t1\t2\t3\ng2\t4\tNA\t6\n"
SHEET = "sample,label\nC,1\nA,1\nB,0\n"
ROWS = [(1, 4, 1), (2, None, 0), (3, 6, 1)]
OPTIONS = {"transpose": True, "all": True}


@pytest.mark.parametrize("block_bytes", [4, 1 << 20])
@pytest.mark.parametrize(
    "matrix",
    [
        "gene\tA\tB\tC\n" + BODY,
        "\tA\tB\tC\n" + BODY,
        "A\tB\tC\n" + BODY,
        "#gene\tA\tB\tC\n" + BODY + "Total\t5\t2\t9\n",
        '!Series\t"x"\n!table_begin\n"ID_REF"\t"A"\t"B"\t"C"\n' + BODY + "!table_end\n",
        "# counts\nGeneid Chr Length A B C\ng1 X 9 1 2 3\ng2 Y 8 4 NA 6\n",
        pd.DataFrame({"A": [1, 4], "B": [2, None], "C": [3, 6]}, index=["g1", "g2"]),
    ],
    ids=["plain", "no corner", "write.table", "totals", "GEO", "featureCounts", "DataFrame"],
)
def test_features_in_rows(matrix, block_bytes):
    found = read(matrix, labels=SHEET, block_bytes=block_bytes, threads=2, **OPTIONS)
    assert (found.names, found.rows) == (["g1", "g2"], ROWS)


def test_samples_and_features_named_by_numbers():
    sheet = "sample,label\n3,1\n1,1\n2,0\n"
    found = read("gene\t1\t2\t3\n" + BODY.replace("g", "100"), labels=sheet, **OPTIONS)
    assert (found.names, found.rows) == (["1001", "1002"], ROWS)


@pytest.mark.parametrize("features", [1, 2])
def test_the_label_may_be_a_row(features):
    body = "".join(BODY.splitlines(keepends=True)[:features])
    found = read("gene\tA\tB\tC\nlabel\tcase\tcontrol\tcase\n" + body, **OPTIONS)
    assert found.rows == [(*row[:features], row[-1]) for row in ROWS]


def test_an_error_names_the_line_the_sample_and_the_feature():
    matrix = "gene\tA\tB\tC\n" + BODY.replace("NA", "low")
    assert 'line 3, column "B", row "g2": "low"' in refusal(matrix, labels=SHEET, **OPTIONS)


def test_matrices_are_stacked_by_feature():
    found = read("g\tA\ng1\t1\ng2\t4\n", "g\tB\tC\ng2\tNA\t6\ng1\t2\t3\n", labels=SHEET, **OPTIONS)
    assert found.rows == ROWS


def test_a_matrix_without_names_does_not_lose_its_first_sample():
    frame = pd.DataFrame({"A": [1.5, 4], "B": [2, 5], "C": [3, 6]})
    assert '"A" is a sample' in refusal(frame, labels=SHEET, **OPTIONS)


def long_matrix(path, ending="\n", start=""):
    lines = ["gene\tA\tB\tC", *(f"g{n}\t{n}\t{-n}\t0.5" for n in range(1000))]
    Path(path).write_bytes((start + "".join(line + ending for line in lines)).encode())
    return Path(path)


@pytest.mark.parametrize("start", ["", "\ufeff", "# notes\n\n"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_features_are_found_again_in_the_file(ending, start, folder):
    matrix, scores = long_matrix("m.tsv", ending, start), ["g0", "g500", "g999"]
    found = read(matrix, transpose=True, labels=SHEET, score=scores, block_bytes=100)
    assert found.rows == [(0, 500, 999, 1), (0, -500, -999, 0), (0.5, 0.5, 0.5, 1)]


def test_a_plain_file_is_not_copied(folder, monkeypatch):
    sizes, put = [], SpillFile.put
    monkeypatch.setattr(SpillFile, "put", lambda file, x: sizes.append(len(x)) or put(file, x))
    read(long_matrix("m.tsv"), transpose=True, labels=SHEET, score=["g500"], block_bytes=100)
    assert 0 < sum(sizes) < 500


def test_a_file_that_is_cut_short_between_the_passes(folder, monkeypatch):
    matrix, second_pass = long_matrix("m.tsv"), TransposedTable.numbers

    def cut_short(*arguments):
        matrix.write_text("gene\n")
        return second_pass(*arguments)

    monkeypatch.setattr(TransposedTable, "numbers", cut_short)
    options = {"transpose": True, "labels": SHEET, "score": ["g500"], "block_bytes": 100}
    assert "m.tsv changed while it was being read" in refusal(matrix, **options)


@pytest.mark.parametrize("scores", [{"all": True}, {"score": "g1"}])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"labels": "sample,label\nX,1\nY,0\n"}, "no ID in"),
        ({"labels": SHEET.lower()}, "letter case"),
        ({"labels": SHEET, "where": "g2>100"}, "no row meets"),
    ],
)
def test_a_matrix_with_no_sample_left(scores, options, words):
    assert words in refusal("gene\tA\tB\tC\n" + BODY, transpose=True, **scores, **options)


def test_a_label_row_that_labels_no_sample(cli):
    Path("m.tsv").write_text("gene\tA\tB\tC\nsite\tx\ty\tx\nlabel\tNA\tNA\tNA\n" + BODY)
    cli("auc m.tsv --transpose --all").assert_fails(1, '"label"')


def test_a_sample_of_mostly_words_is_not_dropped():
    matrix = (
        "gene\tA\tB\tC\n" + "".join(f"g{n}\t1\t2\tFiltered\n" for n in range(9)) + "h\t1\t2\t3\n"
    )
    assert '"C" is a sample' in refusal(matrix, labels=SHEET, **OPTIONS)
    assert read(matrix, labels=SHEET, na="Filtered", transpose=True, score="h").rows[2] == (3, 1)


def test_another_column_can_name_the_features():
    matrix = "A\tB\tC\tsymbol\n1\t2\t3\tTP53\n"
    found = read(matrix, labels=SHEET, feature_id="symbol", **OPTIONS)
    assert (found.names, found.rows) == (["TP53"], [(1, 1), (2, 0), (3, 1)])
