"""Which columns and rows are used."""

import pytest

from tests.tables.reading import CLEAN, read, refusal, table

WIDE = table("id,SIFT_score,cadd_score,note,1005,label\n", "{n},{s},2,text,3,{y}\n")


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"score": " sift_SCORE"}, ["SIFT_score"]),
        ({"score": ["@3", "@2"]}, ["cadd_score", "SIFT_score"]),
        ({"score": "1005"}, ["1005"]),
        ({"score": "*_score"}, ["SIFT_score", "cadd_score"]),
        ({"score": "*", "exclude": "*_score"}, ["1005"]),
        ({"all": True}, ["SIFT_score", "cadd_score", "1005"]),
        ({"all": True, "by": "1005", "weight": "cadd_score"}, ["SIFT_score"]),
        ({"exclude": ["1005", "cadd_score"]}, ["SIFT_score"]),
    ],
)
def test_scores_are_chosen(options, names):
    assert read(WIDE, **options).names == names


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "3 numeric columns: SIFT_score, cadd_score, 1005. Choose with -s"),
        ({"score": "cad_score"}, 'Did you mean "cadd_score"?'),
        ({"score": "@9"}, "Its columns: id, SIFT_score"),
        ({"score": "label"}, "both a score and the label"),
        ({"score": "1005", "lower": "cadd*"}, "not among the scores"),
        ({"score": "1005", "where": "note>1"}, "line 2"),
        ({"score": "1005", "where": "note=other"}, "no row meets --where note=other"),
        ({"score": "1005", "count": "SIFT_score"}, "For fractions, use --weight"),
        ({"score": "1005", "weight": "SIFT_score"}, 'line 4, column "SIFT_score": "-3.0"'),
    ],
)
def test_a_choice_that_cannot_be_made(options, words):
    assert words in refusal(WIDE, **options)


def test_an_exact_name_comes_before_case_and_globs():
    content = "A,a,a[1],a1,label\n1,2,3,4,1\n1,2,3,4,0\n"
    assert read(content, score=["a", "a[1]"]).rows[0] == (2, 3, 1)


def test_a_name_that_stands_twice_is_refused_only_if_asked_for():
    content = table("x,x,score,label\n", "1,2,{s},{y}\n")
    assert read(content).rows == CLEAN
    assert "@1 or @2" in refusal(content, score="x")


def test_all_names_what_it_skips_and_refuses_a_word_among_numbers(caplog):
    read(WIDE, all=True)
    assert "id, note" in caplog.text
    message = refusal(WIDE.replace("1.25", "<LOD"), all=True)
    assert 'line 3, column "SIFT_score": "<LOD"' in message
    assert "with -x" in message


def test_all_keeps_a_column_that_is_empty_at_the_top():
    content = "a,b,label\n" + "1,NA,0\n" * 300 + "2,3,1\n"
    assert read(content, all=True, block_bytes=400).names == ["a", "b"]


def test_files_are_stacked_by_column_name():
    first = table("score,label\n", "{s},{y}\n", CLEAN[:1])
    second = table("Label\tx\tSCORE\n", "{y}\t0\t{s}\n", CLEAN[1:])
    assert read(first, "score,label\n", second).rows == CLEAN
    assert 'no column "score"' in refusal(first, "x,label\n1,0\n")


@pytest.mark.parametrize(
    ("where", "kept"),
    [
        (["site=north"], [1, 2]),
        (["site=north", "site=south"], [1, 2, 3]),
        (["site!=north", "site!=NA"], [3]),
        (["site=NA"], [4]),
        (["code=1005"], [2, 3]),
        (["code=01005"], [1]),
        (["p<0.5"], [1, 2]),
        (["p>0", "p<=0.5"], [1, 2, 3]),
        (["p>=0.5", "site=south"], [3]),
        (["p<0.5", "p=NA"], [1, 2, 4]),
        (["p>0.01", "p<0.5", "p=NA"], [2, 4]),
        (["site=south", "site=NA"], [3, 4]),
        (["site~ORT"], [1, 2]),
        (["site!~ort"], [3, 4]),
        (["site~th", "site~s", "site=NA"], [3, 4]),
    ],
)
def test_where(where, kept):
    rows = ["north,01005,1e-450", "North,1005,0.1", "south,1005.0,0.5", ",7,NA"]
    lines = [f"{row},{number},{side}\n" for side in (1, 0) for number, row in enumerate(rows, 1)]
    found = read("site,code,p,score,label\n" + "".join(lines), where=where)
    assert [score for score, side in found.rows if side] == kept
    assert found.left_out.total() == 8 - 2 * len(kept)


def test_rows_that_only_lack_the_number_are_counted_apart():
    content = "af,site,score,label\n0.1,a,1,1\n0.001,a,2,1\n0.001,a,3,0\n.,a,4,1\n.,b,5,1\n"
    assert read(content, where=["af<0.01", "site=a"]).left_out == {
        "not meeting --where": 2,
        "with no af for --where (to keep them, add --where af=NA)": 1,
    }


def test_common_rows():
    found = read("a,b,label\n1,2,1\n3,NA,0\n5,6,0\n", all=True, common_rows=True)
    assert found.rows == [(1, 2, 1), (None, None, 0), (5, 6, 0)]


def test_a_count_is_that_many_rows(cli, folder):
    rows = [(1, 0, 3), (2, 1, 2), (3, 0, 1), (4, 1, 4), (5, 0, 0)]
    (folder / "a").write_text("score,label,n\n" + "".join(f"{s},{y},{n}\n" for s, y, n in rows))
    (folder / "b").write_text("score,label\n" + "".join(f"{s},{y}\n" * n for s, y, n in rows))
    assert cli("auc a --count n").row == cli("auc b").row


def test_groups_sort_by_value_then_name_and_near_twins_are_pointed_out(cli, folder):
    groups = ["X", "10", "2", "x"]
    rows = "".join(f"{group},{side},{side}\n" for group in groups for side in (0, 1))
    (folder / "f").write_text("chr,score,label\n" + rows)
    outcome = cli("auc f --by chr")
    assert [row["chr"] for row in outcome.rows] == [2, 10, "X", "x"]
    assert "spelled nearly alike: X, x" in outcome.err


@pytest.mark.parametrize("labels", [None, "id,site,label\na,north,1\nb,south,0\n"])
def test_an_alternative_that_no_row_meets_is_named(labels, caplog):
    files = ["id,score\na,1\n", "id,score\nb,2\n"]
    if labels is None:
        files = ["site,score,label\nnorth,1,1\n", "site,score,label\nsouth,2,0\n"]
    found = read(*files, labels=labels, where=["site=north", "site=south", "site=esat"])
    assert found.rows == [(1, 1), (2, 0)]
    assert caplog.messages == ["no row meets --where site=esat."]
