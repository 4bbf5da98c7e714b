"""A --where that chooses transcripts is saved with the score, and what `apply` says of it."""

import json

import pytest

from tests.tables.formats.test_vcf import vcf

HEADER = """##fileformat=VCFv4.2
##INFO=<ID=CSQ,Number=.,Type=String,Description="Format: Allele|Consequence|CANONICAL|REVEL|CLIN_SIG">
##INFO=<ID=CADD,Number=A,Type=Float,Description="">
##INFO=<ID=label,Number=1,Type=Integer,Description="">
"""  # noqa: E501
CHOICE = "--where Consequence=missense_variant --where CANONICAL=YES"
NEW = [
    "CSQ=C|missense_variant&splice_region_variant|YES|0.99|,C|missense_variant||0.01|;CADD=99",
    "CSQ=C|stop_gained|YES|0.99|,C|missense_variant||0.98|;CADD=99",
    "CSQ=C|missense_variant|YES|0.01|;CADD=1",
]


def write(path, infos, header=HEADER):
    records = (f"1 {n} . A C 9 PASS {own}" for n, own in enumerate(infos, 1))
    path.write_text(vcf(*records, header=header))


def added(run, field):
    assert run.status == 0, run.err
    lines = [line for line in run.out.splitlines() if not line.startswith("#")]
    return [line.split(f"MINIMAXROC_{field}=")[1].split(";")[0] for line in lines]


@pytest.fixture(autouse=True)
def files(folder):
    known = [
        f"CSQ=C|missense_variant|YES|{n / 400}|x,C|missense_variant||0.5|x;CADD={n / 4};"
        f"label={int(n >= 200)}"
        for n in range(400)
    ]
    write(folder / "known.vcf", [*known, "CSQ=C|stop_gained|YES|0.1|x;CADD=1;label=1"])
    write(folder / "new.vcf", NEW)


@pytest.fixture
def rule(cli):
    return cli(f"threshold known.vcf -s REVEL {CHOICE} --missing worst --save r.json").row


@pytest.mark.parametrize(
    ("command", "field"),
    [
        ("threshold -s REVEL", "CALL"),
        ("threshold -s CADD --missing worst", "CALL"),
        ("evidence -s REVEL --bootstrap 200", "POINTS"),
        ("gas-select -s REVEL --cv 0", "SCORE"),
    ],
)
def test_only_the_saved_transcripts_are_judged(cli, folder, command, field):
    others = "--where FILTER=PASS --where CADD>=0 --where CLIN_SIG=x"
    assert cli(f"{command} known.vcf {CHOICE} {others} --save s.json").status == 0
    assert json.loads((folder / "s.json").read_text())["where"] == [
        {"column": "CSQ/CANONICAL", "operator": "=", "value": "YES"},
        {"column": "CSQ/Consequence", "operator": "=", "value": "missense_variant"},
    ]
    run = cli("apply s.json new.vcf")
    high, none, low = added(run, field)
    assert none == "." and float(high) > 0 >= float(low)
    assert run.err.count("using the saved --where CSQ/CANONICAL=YES, CSQ/Consequence=") == 1
    assert "for 1 row not meeting the saved --where." in run.err


def test_a_table_written_from_the_vcf_keeps_the_variant_and_its_annotation(cli, rule):
    rows = cli("apply r.json new.vcf --format tsv").rows
    assert [row["call"] for row in rows] == [1, None, 0]
    assert rows[1]["Consequence"] == "missense_variant;stop_gained"


def test_using_gives_the_first_runs_counts(cli, rule):
    run = cli("threshold known.vcf --using r.json")
    assert (run.row["tp"], run.row["fn"]) == (rule["tp"], rule["fn"]) == (200, 0)
    assert "left out: 1 row not meeting the saved --where" in run.err


def test_a_new_condition_replaces_only_that_on_its_column(cli, rule):
    run = cli("apply r.json new.vcf --where Consequence=stop_gained")
    assert added(run, "CALL") == [".", "1", "."]
    assert "saved --where CSQ/CANONICAL=YES." in run.err
    assert "written with no call: 2 rows not meeting --where" in run.err
    assert "left out" not in run.err


def test_a_vcf_without_the_column_is_refused(cli, folder, rule):
    write(folder / "other.vcf", NEW, HEADER.replace("CANONICAL", "MANE"))
    cli("apply r.json other.vcf").assert_fails(1, "has no CSQ/CANONICAL", "saved --where")


def test_a_table_is_tested_on_the_columns_that_it_has(cli, folder, rule):
    rows = "Consequence\tREVEL\nmissense_variant,splice_region_variant\t0.9\nstop_gained\t0.9\n"
    (folder / "new.tsv").write_text(rows)
    run = cli("apply r.json new.tsv")
    assert [row["call"] for row in run.rows] == [1, None]
    assert "warning: new.tsv has no CSQ/CANONICAL, so every row is taken to meet" in run.err


def test_a_condition_on_a_table_is_not_saved(cli, folder):
    cli("threshold scores.tsv --where site=north --save t.json")
    assert json.loads((folder / "t.json").read_text())["where"] == []


def test_tallies_carry_the_conditions(cli, rule):
    cli(f"tally known.vcf -s REVEL {CHOICE} -o a.parquet")
    cli("tally known.vcf -s REVEL --where CANONICAL=YES -o b.parquet")
    cli("threshold a.parquet --save t.json")
    assert added(cli("apply t.json new.vcf"), "CALL") == ["1", ".", "0"]
    cli("auc a.parquet b.parquet").assert_fails(1, "the transcripts that --where chose")
    assert "without the saved --where CSQ/Conse" in cli("auc b.parquet --using r.json").err


def test_saved_files_must_agree_on_the_transcripts(cli, rule):
    cli("threshold known.vcf -s CADD --missing worst --save c.json")
    run = cli("compare known.vcf --using r.json --using c.json")
    run.assert_fails(1, "a different --where on transcripts")


def test_a_damaged_condition_is_refused(cli, folder, rule):
    (folder / "r.json").write_text((folder / "r.json").read_text().replace('"="', '"<"'))
    cli("apply r.json new.vcf").assert_fails(1, "is damaged")


def test_rows_with_no_score_are_explained(cli, folder):
    cli("evidence known.vcf -s CADD --bootstrap 200 --save b.json")
    write(folder / "some.vcf", ["CADD=3", "."])
    assert "no grade for 1 row with no CADD." in cli("apply b.json some.vcf").err
    write(folder / "none.vcf", [".", "."])
    assert "no grade for any row: 2 rows with no CADD." in cli("apply b.json none.vcf").err


def test_a_second_grading_says_where_it_went(cli, rule):
    assert "already" not in cli("apply r.json new.vcf -o once.vcf").err
    err = cli("apply r.json once.vcf").err
    assert "already has MINIMAXROC_CALL," in err and "are in MINIMAXROC_CALL_2." in err


def test_the_advice_for_several_scores_works(cli, folder):
    write(folder / "one.vcf", [f"CSQ=C|x|YES|0.{n}|;label={n // 5}" for n in range(10)])
    cli("threshold one.vcf -s REVEL --save m.json")
    cli("apply m.json new.vcf").assert_fails(1, "apply takes --multi only from m.json")
    cli("threshold one.vcf -s REVEL --multi extreme --save m.json")
    assert added(cli("apply m.json new.vcf"), "CALL") == ["1", "1", "0"]
