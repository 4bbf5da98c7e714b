import pytest

from tests.tables.reading import CLEAN, read, refusal, table

TSV = table("id\tscore\tlabel\n", "s{n}\t{s}\t{y}\n")
CSV = TSV.replace("\t", ",")
HEADERLESS = TSV.partition("\n")[2]
BY_POSITION = {"score": "@2", "label": "@3"}

ORDINARY = {
    "tabs": TSV,
    "commas": CSV,
    "commas and spaces": CSV.replace(",", ", "),
    "semicolons": TSV.replace("\t", ";"),
    "semicolons and decimal commas": TSV.replace("\t", ";").replace(".", ","),
    "tabs and decimal commas": TSV.replace(".", ","),
    "quoted decimal commas": table("id,score,label\n", 's{n},"{s}",{y}\n').replace(".", ","),
    "# header and decimal commas": "#" + TSV.replace("\t", ";").replace(".", ","),
    "spaces and decimal commas": TSV.replace("\t", " ").replace(".", ","),
    "tabs in a CSV": table("id,score,label\n", "s\t{n},{s},{y}\n"),
    "a header typed with spaces": "id score label\n" + HEADERLESS,
    "bars": TSV.replace("\t", "|"),
    "aligned": table("   id    score  label\n", "  s{n} {s:>10} {y:>5}  \n"),
    "aligned with tabs": table("identifier\tscore\tlabel\n", "s{n}\t\t{s}\t{y}\n"),
    "CRLF": TSV.replace("\n", "\r\n"),
    "CR": TSV.replace("\n", "\r"),
    "CR CR LF": TSV.replace("\n", "\r\r\n"),
    "no last newline": TSV.rstrip(),
    "BOM": "\ufeff" + table("score,label\n", "{s},{y}\n"),
    "blank rows": "\n \n" + TSV.replace("\n", "\n\n\t\t\n"),
    "padded by a spreadsheet": CSV.replace("\n", ",,,\n") + ",,,,,\n",
    "empty first column": table(",id,score,label\n", ",s{n},{s},{y}\n"),
    "title rows": "Results of 3 May\nby the core, with thanks\n\n" + TSV,
    "padded title": "Table S2,,\n,,\n" + CSV,
    "title as wide as the table": "Scores, labels, and IDs\n" + CSV,
    "sep line": "sep=;\n" + TSV.replace("\t", ";"),
    "comments": "## a\n# b\tc\td\n! e\n" + TSV + "# end\n!end\n",
    "a quote in a comment": '# "open\n' + TSV.replace("s3", '# shut"\ns3'),
    "#chr header": "##fileformat=x\n#" + TSV,
    "spaced # header": table("# id score label\n", "s{n} {s} {y}\n"),
    "# header over a comment": "#id\tscore\tlabel\n#types\tnumeric\tcategorical\n" + HEADERLESS,
    "write.table": table('"score" "label"\n', '"s {n}" {s} {y}\n'),
    "write.table, numbered": table("id\tscore\tlabel\n", "{n}\ts{n}\t{s}\t{y}\n"),
    "write.table with text first": table("site\tscore\tlabel\n", "s{n}\tnorth\t{s}\t{y}\n"),
    "write.csv": table('"","score","label"\n', '"{n}",{s},"{y}"\n'),
    "a tab after each row": table("score\tlabel\n", "{s}\t{y}\t\n"),
    "a comma after the header": table("id,score,label,\n", "s{n},{s},{y}\n"),
    "free text": table("score label note\n", "{s} {y} protein number {n} of 4\n"),
    "extra fields": table("score\tlabel\tproteins\n", "{s}\t{y}\tP1\tP2\tP{n}\n"),
    "one extra field": table("SpecId\tlabel\tscore\tproteins\n", "s{n}\t{y}\t{s}\tP1\tP2\n"),
    "DefaultDirection": TSV.replace("s1", "DefaultDirection\t-\t1.5\ns1"),
    "quoted separators": table("id,score,label\n", '"a, ""b"", {n}",{s},{y}\n'),
    "quoted line breaks": table("score,label,note\n", '{s},{y},"one\n\n# two, and, more"\n'),
    "quoted line break in the header": table('"long\nname",score,label\n', "s{n},{s},{y}\n"),
    "a stray quote": TSV.replace("s2", '"s2'),
    "two stray quotes": TSV.replace("s1", '"s1').replace("s3", 's3"'),
    "two stray quotes among commas": CSV.replace("s1", '"s1').replace("s4", 's4"'),
    "ditto marks": table("id,score,label\n", '",{s},{y}\n'),
    "inches and primes": table("id\tscore\tlabel\n", "5\" 3'\t{s}\t{y}\n"),
    "semicolons in a CSV": table("id,score,label\n", "a;b;c;{n},{s},{y}\n"),
    "commas among semicolons": table("id;score;label\n", "a,b,c,{n};{s};{y}\n"),
    "IDs that all start with #": table("id,score,label\n", "#{n},{s},{y}\n"),
    "a spreadsheet error first": table("note,score,label\n", "#N/A,{s},{y}\n"),
    "other case": TSV.replace("score\tlabel", " Score \tLABEL"),
    "typographic minus": TSV.replace("-", "\N{MINUS SIGN}"),
    "no-break spaces": table("score,label\n", "\xa0{s}\xa0,{y}\xa0\n"),
    "not UTF-8 where unused": TSV.encode().replace(b"s2", b"s\xe9").replace(b"id", b"\xb5"),
    "write.table, a space in a name": table("score\tmy note\tlabel\n", "{n}\t{s}\t7\t{y}\n"),
    "R's escaped quotes": table("id,score,label\n", '"5\\" a, \\"b\\" {n}",{s},{y}\n'),
    "a path that ends in a backslash": table("id,score,label\n", '"C:\\a,{n}\\",{s},{y}\n'),
    "no trailing tabs": table("score\tlabel\tnote\tmore\n", "{s}\t{y}\n"),
    "one row with no trailing tab": table("score\tlabel\tnote\n", "{s}\t{y}\tx{n}\n").replace(
        "\tx2", ""
    ),
    "the header again in capitals": TSV.replace("s3", "ID\tSCORE\tLABEL\ns3"),
    "DOS end of file": TSV + "\x1a",
}


@pytest.mark.parametrize("block_bytes", [7, 1 << 20])
@pytest.mark.parametrize("habit", ORDINARY)
def test_an_ordinary_file_reads_as_the_clean_one(habit, block_bytes):
    assert read(ORDINARY[habit], block_bytes=block_bytes).rows == CLEAN


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (TSV.replace("\t", ":"), {"sep": ":"}),
        ("score\tlabel\n9\t1\n" + TSV, {"skip": 2}),
        (TSV.encode("utf-16"), {"encoding": "utf-16"}),
        (TSV.replace("score", "µg").encode("cp1252"), {"encoding": "cp1252", "score": "µg"}),
        (table("7\t8\t9\n", "{n}\t{s}\t{y}\n"), {"header": True, **BY_POSITION}),
        (HEADERLESS, {"no_header": True, **BY_POSITION}),
        (HEADERLESS, BY_POSITION),
        (TSV.replace("s1", "#1").replace("s3", "#3"), {"comment_rows": "keep"}),
        (TSV.replace("s3", "#9\t1\t1\ns3"), {"comment_rows": "skip"}),
        (
            HEADERLESS.replace("s1", "#1").replace("s2", "#2"),
            {"comment_rows": "keep", **BY_POSITION},
        ),
        (table("n\tscore\tlabel\n", "s{n}\t{s}\t{y}\tok\n"), {"row_names": "no"}),
        (table("label\tscore\tx\n", "s{n}\t{y}\t{s}\tok\n"), {"row_names": "yes"}),
        ("# made today\n" + HEADERLESS, BY_POSITION),
        (TSV, BY_POSITION),
        (table("sample\t1005\t1006\n", "s{n}\t{s}\t{y}\n"), {"score": "1005", "label": "1006"}),
    ],
)
def test_what_the_file_does_not_show_can_be_said(content, options):
    assert read(content, **options).rows == CLEAN


def test_a_first_row_with_a_gap_is_still_data():
    found = read("s0\tNA\t1\n" + HEADERLESS, **BY_POSITION)
    assert found.rows == [(None, 1), *CLEAN]


def test_a_file_of_one_row_is_not_taken_for_a_header():
    assert read(HEADERLESS, "s5\t7\t1\n", **BY_POSITION).rows == [*CLEAN, (7, 1)]


def test_a_row_that_could_be_either_is_refused():
    assert "--header or --no-header" in refusal("s0\tfailed\t1\n" + HEADERLESS, **BY_POSITION)


@pytest.mark.parametrize("block_bytes", [5, 1 << 20])
@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (TSV + "\t38.75\t\n", "with no label"),
        (TSV.replace("s3", "id\tscore\tlabel\ns3"), "repeating the header"),
        (TSV.replace("s3", "# s9\t1\t1\ns3"), "commented out"),
        (TSV.replace("s1", "# s9\t1\t1\ns1"), "commented out"),
    ],
)
def test_a_row_that_is_not_data_is_counted(content, reason, block_bytes):
    found = read(content, block_bytes=block_bytes)
    assert (found.rows, found.left_out) == (CLEAN, {reason: 1})


def test_a_mean_or_sum_goes_only_if_it_is_one():
    assert read(TSV + "Total\t38.75\t1\n").rows == CLEAN
    assert read(TSV + "Mean (n=4)\t9.7\t0\n\n").left_out == {'at the end, named "Mean (n=4)"': 1}
    assert read(TSV + "Mean\t3.5\t0\nsum\t2\t1\n").rows == [*CLEAN, (3.5, 0), (2, 1)]
    assert "cannot tell whether" in refusal(TSV + "Mean\t9.7\t0\n", block_bytes=5)


def test_rows_below_the_totals_go_with_them():
    found = read(TSV + "Mean\t9.7\t1\nSD\t20\t0\nSource: our lab\n")
    assert (found.rows, found.left_out.total()) == (CLEAN, 3)
    assert read(TSV.replace("s4", "MAX")).rows == CLEAN


def test_a_value_that_other_rows_have_is_no_totals_row():
    assert read(table("method,score,label\n", "mean,{s},{y}\n")).rows == CLEAN


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (TSV.replace("s2\t", ""), "line 3: 2 fields where the table has 3"),
        (TSV.replace("s2\t1.25", "no 2"), "line 3: 2 fields"),
        (TSV.replace("s2", "s\t2"), "line 3: 4 fields"),
        (CSV.replace("s2", "Smith, J"), "Quote any cell"),
        (CSV.replace("40.0", "1,040.0"), "line 5: 4 fields"),
        (CSV.replace(".", ","), "line 2: 4 fields"),
        (table("id,label,score,x,note\n", "s{n},{y},7,0,5,ok\n"), "line 2: 6 fields"),
        (table("id label score\n", "no {n} {y} {s}\n"), "line 2: 4 fields"),
        (TSV[:-4], "looks truncated"),
        ("label,id,score,p\n1,a,2,0.1\n0,b,1,\n0,NKX2,5,3,\n", "line 4: 5 fields"),
        ("label,id,score,p,note\n1,a,2,0.1,x\n0,b,1,,x\n0,NKX2,5,3,,x\n", "line 4: 6 fields"),
        (TSV + "label\tid\tscore\n", "line 6: another header"),
        (TSV.replace("s3", "#s3"), "--comment-rows"),
        (table("name2\tscore\tdepth\n", "s{n}\t{s}\t7\tok\n"), "--row-names"),
        (table("ad\tscore\tlabel\n", "12,5\t{n},234\t{y}\n"), "--decimal"),
        ("x;score;label\n0,5;1,234;1\n0,25;85;0\n", "--decimal"),
        ("score,label\n9007199254740993,1\n9007199254740992,0\n", "too many digits"),
        (TSV.replace("s1", "\tmg/l\t\ns1").replace("mg/l\t", "mg/l\t1"), '"mg/l" is not a number'),
        (TSV.encode("utf-16"), "--encoding utf-16"),
        (TSV.replace("\t1\n", "\té\n").encode("cp1252"), "--encoding"),
        (TSV.replace("\t", ":"), "--sep"),
        ("", "is empty"),
        ("id\tscore\tlabel\n", "has no rows"),
        ("# nothing found\n", "has no rows"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_refused_with_the_cause(content, words):
    assert words in refusal(content)


def test_stray_quotes_swallow_no_rows_of_a_table_without_numbers():
    sheet = table("id,note,label\n", "s{n},x,{y}\n").replace(",1", ",yes").replace(",0", ",no")
    sheet = sheet.replace("s1,x", 's1,"x').replace("s3,x", 's3,x"')
    assert read(TSV, labels=sheet, score="score").rows == CLEAN


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("block_bytes", [1, 64, 1000, 1 << 20])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_errors_give_the_files_own_line_number(ending, block_bytes, threads):
    lines = ["## a comment", "", "A title", "note,score,label"]
    for number in range(110):
        lines += ['"two', f'lines",{number},{number % 2}', *["", "# note"] * (number % 7 == 0)]
    for fault, words in ("x,<LOD,1", ', column "score": "<LOD"'), ("x,1", ": 2 fields"):
        for at in 4, len(lines):
            content = ending.join([*lines[:at], fault, *lines[at:], "x,later,1", ""])
            message = refusal(content, block_bytes=block_bytes, threads=threads)
            assert f"line {at + 1}{words}" in message
