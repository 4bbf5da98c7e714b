import pandas as pd
import pytest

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
