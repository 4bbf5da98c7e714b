"""The lines above a GEO series matrix."""

import pytest

LINES = [
    ["!Series_title", "A study"],
    ["!Series_summary", "words " * 20_000],
    [],
    ["!Sample_title", "t: 1", "t: 2", "t: 3", "t: 4"],
    ["!Sample_geo_accession", "GSM1", "GSM2", "GSM3", "GSM4"],
    ["!Sample_characteristics_ch1", "age: 50", "age: 61", "state: control", "age: 40"],
    ["!Sample_characteristics_ch1", "state: case", "State: case", "", "state: control"],
    ["!Sample_characteristics_ch1", *["tissue: lung"] * 4],
    ["!Sample_characteristics_ch2", *["tissue: pool"] * 4],
    ["!series_matrix_table_begin"],
]
TABLE = (
    '"ID_REF"\t"GSM1"\t"GSM2"\t"GSM4"\t"GSM3"\n"p1"\t4.5\t2.5\t1.5\t3.5\n"p2"\t1.5\t2.5\t3.5\t4.5\n'
)


@pytest.fixture(params=["\n", "\r\n"])
def auc(cli, folder, request):
    top = "".join("\t".join([*line[:1], *(f'"{c}"' for c in line[1:])]) + "\n" for line in LINES)
    (folder / "geo.txt").write_text(
        top + TABLE + "!series_matrix_table_end\n", newline=request.param
    )
    return lambda more: cli(f"auc geo.txt --transpose -l state {more}")


def test_characteristics_are_labels_and_not_features(auc):
    assert [(row["score"], row["auc"]) for row in auc("--all").rows] == [("p1", 0.75), ("p2", 0)]


def test_they_choose_and_group_the_samples(auc):
    assert auc("-s p1 --where age>30").row["negatives"] == 1
    assert auc("-s p1 --where 'title!=t: 2'").row["auc"] == 1
    assert auc("-s p1 --by tissue_ch1").row["tissue_ch1"] == "lung"
