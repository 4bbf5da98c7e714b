"""Labels, classes, and truth from other files."""

import pytest

from tests.tables.reading import CLEAN, read, refusal, table

SCORES = table("id\tscore\n", "s{n}\t{s}\n")
SHEET = table("sample,label\n", "s{n},{y}\n")


def labelled(*labels):
    return table("score\tlabel\n", "{n}\t{y}\n", [(0, label) for label in labels])


def classes(*labels, **options):
    return [side for _, side in read(labelled(*labels), **options).rows]


@pytest.mark.parametrize(
    "pair",
    [
        "1/0",
        "1/-1",
        "1.0/0.0",
        "TRUE/false",
        "Yes/no",
        "pos/NEG",
        "case/control",
        "pathogenic/benign",
        "malignant/benign",
        "tumor/normal",
        "disease/healthy",
        "target/decoy",
        "active/inactive",
    ],
)
def test_a_pair_that_says_which_is_positive(pair):
    positive, negative = pair.split("/")
    assert classes(negative, positive, f" {positive.title()} ") == [0, 1, 1]


@pytest.mark.parametrize(
    ("labels", "options", "words"),
    [
        ([1, 2, 2], {}, "2 values: 2 (2), 1 (1).\nName the positive class"),
        (["case", "normal"], {}, "--positive case"),
        ([1, 0, -1], {}, "Name both classes"),
        (["A", "B", "C"], {"positive": "A"}, "--positive A --negative VALUE (or --rest-negative)"),
        (["A", "B"], {"positive": "a1"}, 'None is "a1"'),
        ([1, 1, "NA"], {}, "and 1 missing. That is one class"),
    ],
)
def test_classes_are_not_guessed(labels, options, words):
    assert words in refusal(labelled(*labels), **options)


def test_other_values_are_left_out_and_counted(caplog):
    found = read(labelled(*"ABCC", "NA"), positive=["A", "Z"], negative="B")
    assert found.rows == [(1, 1), (2, 0)]
    assert found.left_out == {'labelled "C"': 2, "with no label": 1}
    assert "no value Z" in caplog.text


def test_one_class_may_be_named():
    assert classes(*"ABC", "", positive="b", rest_negative=True) == [0, 1, 0]
    assert classes(*"AB", negative="A") == [0, 1]


def test_zero_as_a_missing_score_is_still_a_class():
    assert read("score,label\n0,1\n5,0\n", na="0").rows == [(None, 1), (5, 0)]


@pytest.mark.parametrize(
    ("sheet", "options"),
    [
        (SHEET, {}),
        (SHEET.replace("label", "status"), {}),
        (SHEET.partition("\n")[2], {}),
        ("Cohort 2\n\n" + SHEET + "s1,1.0\n,0\n.,1\n", {}),
        (table("label,n,name\n", "{y},7,s{n}\n"), {"id": "id=name"}),
        (table("label,ID\n", "{y}, s{n} \n", CLEAN), {"id": "id"}),
    ],
)
def test_labels_are_joined_on_id(sheet, options):
    assert read(SCORES, labels=sheet, **options).rows == CLEAN


def test_ids_are_text():
    found = read("id,score\n01005,1\n1005,2\n1005.0,3\n.,4\n", labels="id,y\n1005,0\n01005,1\n.,1")
    assert found.rows == [(1, 1), (2, 0)]
    assert found.left_out.total() == 2


def test_the_parts_of_a_composite_id_do_not_run_together():
    sheet = "CHROM,POS,label\n11,1,0\n1,11,1\n"
    found = read("#chr,pos,score\n1,11,5\n11,1,6\n", labels=sheet, id=["chr=CHROM", "pos"])
    assert found.rows == [(5, 1), (6, 0)]


def test_the_sheets_columns_group_and_filter_but_are_not_scores():
    sheet = "id,age,site,label\ns1,30,n,1\ns2,40,s,0\ns3,50,n,1\ns4,60,n,0\n"
    found = read(SCORES, labels=sheet, all=True, by="site", where="age>30")
    assert (found.names, found.rows, found.groups) == (["score"], CLEAN[1:], list("snn"))


@pytest.mark.parametrize(
    ("sheet", "options", "words"),
    [
        (SHEET + "s2,1\n", {}, '"s2" has two different labels'),
        (SHEET.replace("\ns", "\nS"), {}, '(like "s1") is in the table (like "S2")'),
        ("id,label\n,1\n,0\n", {}, "has no ID"),
        ("id,label\nscore,1\nb,0\n", {}, "add --transpose"),
        (SHEET, {"by": "batch"}, "Nor has"),
        ("s1,x,1\ns2,7,0\ns3,8,1\n", {"label": "@3"}, "Give the file a header"),
    ],
)
def test_a_join_that_cannot_be_trusted(sheet, options, words):
    assert words in refusal(SCORES, labels=sheet, **options)


@pytest.fixture
def counts(cli, folder):
    """The positives, negatives and missing that auc reports on these files."""

    def run(line, **files):
        for name, content in files.items():
            (folder / name).write_text(content)
        row = cli(f"auc {line}").row
        return row["positives"], row["negatives"], row["missing"]

    return run


def test_a_labelled_id_with_no_row_is_a_missing_score(counts, cli):
    assert counts("f --labels y", f=SCORES, y=SHEET + "s9,1\n") == (2, 2, 1)
    assert counts("f --labels y --missing worst")[:2] == (3, 2)
    cli("auc f --labels y --missing error").assert_fails(1, "1 labelled ID had no row")


@pytest.mark.parametrize("headers", [("", ""), ("GENE\n", "GENE\n"), ("hits\n", "others\n")])
def test_lists_of_ids_with_or_without_a_header(counts, headers):
    lists = {"p": headers[0] + "s1\ns3\ns9\n", "n": headers[1] + "s2\r\n\r\n"}
    assert counts("f --positive-ids p --negative-ids n", f=SCORES, **lists) == (2, 1, 1)
    assert counts("f --positive-ids p --rest-negative") == (2, 2, 1)


def test_a_first_id_with_no_row_is_not_lost_unseen(counts, cli):
    assert counts("f --positive-ids p --rest-negative", f=SCORES, p="s9\ns1\n") == (1, 3, 1)
    assert counts("f --positive-ids p --rest-negative", p="TP53\ns1\n") == (1, 3, 0)
    assert 'took "TP53" for a header' in cli("auc f --positive-ids p --rest-negative").err


def test_lists_that_cannot_be_right():
    assert '"s3" has two' in refusal(SCORES, positive_ids="s1\ns3\n", negative_ids="s2\ns3\n")
    assert "line of its own" in refusal(SCORES, positive_ids="s1,s3\n", rest_negative=True)


def test_listed_ids_may_hold_spaces():
    found = read(SCORES.replace("\ns", "\nno "), positive_ids="no 1\nno 3\n", rest_negative=True)
    assert found.rows == CLEAN


def test_a_file_of_decoys_is_matched_by_column_name():
    assert read("id,score\na,2\n", negatives="score\tid\n1\tb\n").rows == [(2, 1), (1, 0)]


def test_totals_rank_what_is_not_listed_last(counts, cli):
    hits = "score,label\n3,1\n2,0\n1,1\n"
    assert counts("f --total-positives 4 --total-negatives 10", f=hits)[:2] == (4, 10)
    # The two hits beat 10 and 9 negatives; the two misses tie with 9.
    assert cli("auc f --total-positives 4 --total-negatives 10").row["auc"] == (10 + 9 + 9) / 40
    cli("auc f --total-positives 1").assert_fails(1, "has 2 positives")


def test_repeated_ids_are_counted_on_stderr(caplog):
    assert len(read(SCORES + "s1\t9\n", labels=SHEET).rows) == 5
    assert "1 row with an ID seen before" in caplog.text


@pytest.mark.parametrize("step", [1, -1])
def test_best_per_keeps_the_best_and_gives_a_tie_to_the_negative(counts, cli, step):
    rows = ["a,9,1", "a,1,0", "b,5,1", "b,5,0", "c,NA,0", "c,2,1", ",3,0", ",4,0"]
    assert counts("f --best-per q", f="\n".join(["q,score,label", *rows[::step]])) == (2, 3, 0)
    assert counts("f --best-per q --direction lower") == (1, 4, 0)
    assert "3 rows not the best" in cli("auc f --best-per q").err


def test_labelled_ids_with_no_row_are_told_apart_from_gaps(cli, folder):
    (folder / "truth.tsv").write_text("id\tlabel\ns001\t1\ns002\t0\nelsewhere\t1\n")
    line = "auc scores.tsv --labels truth.tsv"
    assert "1 labelled ID had no row: counted as missing" in cli(line).err
    assert (
        "ranked last. Some might have failed --where"
        in cli(f"{line} --missing worst --where score>0").err
    )


@pytest.mark.parametrize("options", [{"id": "patient"}, {"id": "id"}])
def test_an_id_column_that_one_table_lacks_is_refused(options):
    sheet = table("patient,label\n", "s{n},{y}\n")
    assert "For two names, write --id" in refusal(SCORES, labels=sheet, **options)


def test_a_column_is_looked_for_in_every_table(cli, folder):
    (folder / "main.csv").write_text(table("id,label\n", "s{n},{y}\n"))
    (folder / "a.csv").write_text(table("id;x\n", "s{n};{s}\n").replace(".", ","))
    (folder / "b.csv").write_text("id,site,w\ns4,n,1\ns3,n,1\ns2,n,1\ns1,n,3\n")
    line = "auc main.csv --labels a.csv --labels b.csv -l label -s x --by site --weight w"
    row = cli(line).row
    assert (row["site"], row["positives"], row["auc"]) == ("n", 4, 0)


def test_two_columns_that_could_be_the_truth_are_refused():
    main, sheet = table("id,score,label\n", "s{n},{s},{y}\n"), table("id,male\n", "s{n},1\n")
    assert "Name it with -l" in refusal(main, labels=sheet)


def test_an_id_pattern_is_suggested_and_works():
    main, sheet = table("id,score\n", "sp|s{n}|X_HUMAN,{s}\n"), table("id,label\n", "s{n},{y}\n")
    assert r"--id-pattern '\|(.*)\|'" in refusal(main, labels=sheet)
    assert read(main, labels=sheet, id_pattern=r"\|(.*)\|").rows == CLEAN


def test_a_listed_id_may_start_with_a_hash():
    main, ids = "score,id\n9,#1\n8,#b\n1,c\n", "# chosen in May\n#1\n#b\n#a note\n"
    found = read(main, id="id", positive_ids=ids, rest_negative=True, missing="error")
    assert found.rows == [(9, 1), (8, 1), (1, 0)]


@pytest.mark.parametrize(
    ("labels", "options", "sides"),
    [
        ("Severe Mild None", {"positive": "Severe", "rest_negative": True}, [1, 0, 0]),
        ("+ - -", {"positive": "+"}, [1, 0, 0]),
        ("1 0 - None", {}, [1, 0]),
        ("case control None", {"positive": "case"}, [1, 0]),
        ("3 2 1 -", {"positive": 3, "rest_negative": True}, [1, 0, 0]),
    ],
)
def test_a_dash_or_none_is_missing_only_beside_numbers_or_a_known_pair(labels, options, sides):
    content = "score,label\n" + "".join(f"1,{label}\n" for label in labels.split())
    assert [side for _, side in read(content, **options).rows] == sides


def test_none_among_other_words_is_not_dropped_unasked():
    content = "score,label\n1,case\n2,control\n3,other\n4,None\n"
    assert "--na None" in refusal(content, positive="case", rest_negative=True)


def test_a_group_for_each_file(cli, folder):
    (folder / "b.csv").write_text("score,label\n1,1\n2,0\n")
    (folder / "a.csv").write_text("score,label\n2,1\n1,0\n")
    rows = cli("auc b.csv a.csv --by @file").rows
    assert [(row["file"], row["auc"]) for row in rows] == [("a.csv", 1), ("b.csv", 0)]
    cli(f"auc a.csv {folder}/a.csv --by @file").assert_fails(1, "cannot tell apart")


def test_first_columns_are_not_joined_if_a_name_says_otherwise():
    main, sheet = "patient,score\n1,0.5\n2,0.1\n", "age,patient,label\n1,2,1\n2,1,0\n"
    assert "with --id" in refusal(main, labels=sheet)
    assert read(main, labels=sheet, id="patient").rows == [(0.5, 0), (0.1, 1)]
