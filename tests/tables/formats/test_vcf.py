"""VCFs as tables, against values worked out by hand and against bcftools."""

import gzip
import shutil
from random import Random

import pytest

import minimaxroc
from tests.tables.reading import read, refusal

needs_bcftools = pytest.mark.skipif(not shutil.which("bcftools"), reason="no bcftools")

HEADER = """##fileformat=VCFv4.3
##contig=<ID=chr1,length=9000000>
##INFO=<ID=REVEL,Number=A,Type=Float,Description="A score, with a comma">
##INFO=<ID=RD,Number=R,Type=Integer,Description="Depths">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">
##INFO=<ID=DB,Number=0,Type=Flag,Description="Known">
##INFO=<ID=CSQ,Number=.,Type=String,Description="From Ensembl VEP. Format: Allele|Consequence|CANONICAL|SIFT|AF">
##INFO=<ID=SpliceAI,Number=.,Type=String,Description="Format: ALLELE|DS_AG|DS_AL|DS_DG|DS_DL">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=AD,Number=R,Type=Integer,Description="Depths">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="Quality">
"""  # noqa: E501
TITLES = "#CHROM POS ID REF ALT QUAL FILTER INFO"


def vcf(*records, samples="", header=HEADER):
    lines = [f"{TITLES} FORMAT {samples}" if samples else TITLES, *records]
    return header + "".join("\t".join(line.split()) + "\n" for line in lines)


def info(*fields, alleles="A C"):
    return vcf(*(f"chr1 {n} . {alleles} 9 PASS {own}" for n, own in enumerate(fields, 1)))


def values(content, score, **options):
    """Each allele's score; a second file supplies the negatives."""
    found = read(content, negatives=content, score=score, **options)
    return [row[0] for row in found.rows if row[-1]]


def groups(content, column):
    found = read(content, negatives=content, score="QUAL", by=column).groups
    return found[: len(found) // 2]


@pytest.mark.parametrize("block_bytes", [64, 1 << 20])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_each_allele_has_its_own_value(ending, block_bytes):
    content = vcf(
        "chr1 1 . A C,T 9 PASS XDP=1;REVEL=0.1,.;RD=5,6,7;DP=18;DB;NEW=3",
        "chr1 2 . A G . . .",
        "chr1 3 . A . 9 . DPX=4;DP=2",
    ).replace("\n", ending)
    expected = {
        "REVEL": [0.1, None, None, None],
        "INFO/RD": [6, 7, None, None],
        "dp": [18, 18, None, 2],
        "DB": [1, 1, 0, 0],
        "QUAL": [9, 9, None, 9],
    }
    assert {n: values(content, n, block_bytes=block_bytes) for n in expected} == expected
    assert values(content, "NEW") == [3, 3, None, None]


def test_types_and_escapes():
    content = vcf("chr1 1 . AT GT,GC,A,*,<DEL> 9 . X=a%3Bb%25")
    assert groups(content, "TYPE") == ["snv", "mnv", "indel", "other", "other"]
    assert groups(content, "X")[0] == "a;b%"


def test_a_samples_fields():
    records = "chr1 1 . A C,T 9 . . GT:AD:GQ 1/2:1,2,3:40", "chr1 2 . A C 9 . . GT:GQ:AD 0/1:7"
    one = vcf(*records, samples="X")
    assert values(one, "GQ") == values(one, "X/GQ") == [40, 40, 7]
    assert values(one, "FORMAT/AD") == [2, 3, None]
    names = " ".join(f"S{n}" for n in range(50))
    many = vcf(
        *(r.replace(r.split()[-1], "./. " * 49 + r.split()[-1]) for r in records), samples=names
    )
    assert values(many, "S49/GQ") == [40, 40, 7]


def of_samples(count):
    cells = " ".join(f"{n}:{10 + n}" for n in range(count))
    names = " ".join(f"S{n}" for n in range(count))
    return vcf(f"chr1 1 . A C 9 . DP=99 GQ:DP {cells}", samples=names)


@pytest.mark.parametrize("score", ["GQ", "FORMAT/GQ", ["S1/GQ", "GQ"], ["gq", "S1/GQ"]])
def test_among_many_samples_a_bare_field_asks_for_its_sample(score):
    message = refusal(of_samples(9), negatives=of_samples(9), score=score)
    assert 'name one, as in "S0/GQ"' in message and "S1/GQ" not in message


def test_a_named_sample_does_not_take_over_a_bare_name():
    many = of_samples(9)
    assert read(many, negatives=many, score=["S1/DP", "DP"]).rows[0] == (11, 99, 1)
    assert "name one" in refusal(many, negatives=many, score="S1/DP", where="GQ>0")


def test_the_only_sample_goes_by_all_its_names_at_once():
    one = of_samples(1)
    found = read(one, negatives=one, score=["S0/GQ", "FORMAT/DP"], where="GQ<1")
    assert found.rows[0] == (0, 10, 1)


@pytest.mark.parametrize(
    ("alleles", "names", "expected"),
    [
        ("A C,T", "T C", [2, 1]),
        ("A AA,AAA", "A AA", [1, 2]),
        ("AT A,*", "-", [1, None]),
        ("AT A,GT", "GT A", [2, 1]),
        ("A T", "C T", [2]),
        ("A T", "C", [None]),
        ("A <DEL>", "deletion", [1]),
        ("CAG CTG", "T", [1]),
        ("A C,<NON_REF>", "C", [1, None]),
        ("AT A,<NON_REF>", "-", [1, None]),
        ("AT A,<NON_REF>", "A", [1, None]),
        ("A AT,ATT,<*>", "TT T", [2, 1, None]),
    ],
)
def test_entries_go_to_their_alleles(alleles, names, expected):
    entries = ",".join(f"{name}|x|||{n}" for n, name in enumerate(names.split(), 1))
    assert values(info(f"CSQ={entries}", alleles=alleles), "AF") == expected


def test_allele_numbers_win_where_names_cannot():
    content = info("CSQ=-|x|2||5,-|x|1||6", alleles="ATT A,AT").replace("CANONICAL", "ALLELE_NUM")
    assert values(content, "AF") == [6, 5]
    assert "bcftools norm" in refusal(
        info("CSQ=G|x|||1,C|x|||2", alleles="A ATT"), score="AF", label="DB"
    )


def test_a_record_split_after_annotation_takes_no_other_alleles_score():
    content = info("CSQ=T|x|||1,AT|x|||2", alleles="A AT")
    assert "cannot tell which entries" in refusal(content, score="AF", label="DB")
    content = info(*(f"SpliceAI={name}|0.9|0|0|0" for name in ("T", "ATT", "AT")), alleles="A AT")
    assert values(content, "DS_max") == [None, None, 0.9]


def test_brackets_in_names_and_around_entries():
    header = HEADER.replace("|AF", "|pos(1-based)")
    header += "##INFO=<ID=LOF,Number=.,Type=String,Description=\"Format: 'Gene | Share' \">\n"
    content = vcf("chr1 1 . A C 9 . CSQ=C|x|||7;LOF=(G|0.5),(H|0.5)", header=header)
    assert (values(content, "CSQ/pos(1-based)"), values(content, "Share")) == ([7], [0.5])


def test_a_place_in_a_transcript_is_no_score(cli, folder):
    content = info("DB;CSQ=C|x|5||0.9", "CSQ=C|x|6||0.1", "CSQ=C|x|7||0.2,C|x|8-9||0.2")
    (folder / "in.vcf").write_text(content.replace("CANONICAL", "cDNA_position"))
    scores = {row["score"]: row["auc"] for row in cli("auc in.vcf --all -l DB").rows}
    assert scores["CSQ/AF"] == 1 and "CSQ/cDNA_position" not in scores


TRANSCRIPTS = info(
    "CSQ=C|missense&splice|YES|deleterious(0.01)|0.2,C|intron||tolerated(0.5)|0.2&0.2&.",
    "CSQ=C|intron||tolerated(0.3)|",
    "DP=1",
)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"multi": "extreme", "direction": "lower"}, [0.01, 0.3, None]),
        ({"multi": "mean"}, [0.255, 0.3, None]),
        ({"where": "CANONICAL=YES"}, [0.01]),
        ({"where": "Consequence!~splice"}, [0.5, 0.3, None]),
        ({"where": "Consequence=missense"}, [0.01]),
        ({"where": "Consequence=missense&splice"}, [0.01]),
        ({"where": ["Consequence!=splice", "Consequence!=NA"]}, [0.5, 0.3]),
        ({"where": ["Consequence=intron", "AF<0.5"]}, [0.5]),
        ({"where": ["AF<0.1", "AF=NA"]}, [0.3, None]),
    ],
)
def test_transcripts_are_chosen_first(options, expected):
    assert values(TRANSCRIPTS, "SIFT", **options) == expected


def test_only_scores_that_differ_need_multi():
    assert values(TRANSCRIPTS, "CSQ/AF") == [0.2, None, None]
    assert "--multi" in refusal(TRANSCRIPTS, negatives=TRANSCRIPTS, score="SIFT")
    left_out = read(TRANSCRIPTS, negatives=TRANSCRIPTS, score="QUAL", where="AF<0.5").left_out
    assert left_out == {"with no AF for --where (to keep them, add --where AF=NA)": 4}


def test_the_largest_splice_score():
    content = info("SpliceAI=T|0.1|0.7|.|0.2,C|.|.|.|.", alleles="A C,T")
    assert values(content, "DS_max") == [None, 0.7]


@pytest.mark.parametrize(
    ("content", "score", "words"),
    [
        (info("DP=1") + "chr1\t2\t.\tA\n", "DP", "line 14: 4 fields"),
        (info("DP=1").replace("chr1\t1", "chr1\tx"), "DP", "line 13: POS"),
        (info("REVEL=1", alleles="A C,T"), "REVEL", "line 13: REVEL is declared Number=A"),
        (info("DP=1").replace("\tINFO\n", "\tINFO \n"), "DP", r"FILTER\tINFO '"),
        (info("DP=1;DP=2"), "DP", "line 13: INFO has DP twice"),
        (info("DP=high"), "DP", 'line 13, column "DP": "high"'),
        (info("DP=1"), "REVL", 'Did you mean "INFO/REVEL"'),
        (info("AF=1"), "AF", "may be any of CSQ/AF, INFO/AF"),
    ],
)
def test_a_fault_is_named(content, score, words):
    assert words in refusal(content, negatives=content, score=score)


CALLS = vcf("chr1 1 . A C,T 9 . REVEL=0.9,0.1", "chrM 2 . a g 9 . REVEL=0.8", "chr1 3 . A * 9 . .")
CLINVAR = vcf(
    "1 1 7 A C . . CLNSIG=Pathogenic/Likely_pathogenic;CLNREVSTAT=reviewed_by_expert_panel",
    "1 1 8 A T . . CLNSIG=likely_benign;CLNREVSTAT=multiple_submitters,_no_conflicts",
    "MT 2 9 A G . . CLNSIG=Uncertain_significance;CLNREVSTAT=no_assertion_criteria_provided",
    "1 9 6 A AT . . CLNSIG=Pathogenic;CLNREVSTAT=criteria_provided,_single_submitter",
    header="##fileformat=VCFv4.1\n",
)  # fmt: skip


def test_clinvar_needs_no_options():
    found = read(CALLS, labels=CLINVAR, score="REVEL", by="stars")
    assert (found.rows, found.groups) == ([(0.9, 1), (0.1, 0)], ["3", "2"])
    assert found.left_out['labelled "Uncertain_significance"'] == 1
    table = "Chromosome,PositionVCF,ref,alt,ClinicalSignificance\n"
    table += "1,1,A,T,Benign\n1,1,A,C,Likely pathogenic\n"
    assert read(CALLS, labels=table, label="ClinicalSignificance", score="REVEL").rows == found.rows


def test_two_builds_are_refused():
    other = CALLS.replace("chr", "").replace("9000000", "9000001")
    for option in "positive_ids", "negatives":
        more = {"rest_negative": option != "negatives", option: other}
        assert "different genome builds" in refusal(CALLS, score="REVEL", **more)


def test_misses_fall_in_their_groups_and_obey_where(cli, folder):
    (folder / "calls.vcf").write_text(CALLS.replace("chrM 2", "chr1 2").replace("a\tg", "A\tGG"))
    (folder / "truth.vcf").write_text(CLINVAR.replace("1\t1\t8\tA\tT", "1\t5\t8\tA\tT"))
    line = "auc calls.vcf -s REVEL --positive-ids truth.vcf --rest-negative --missing worst"
    rows = cli(f"{line} --by CHROM --by TYPE").rows
    assert [(r["CHROM"], r["TYPE"], r["positives"], r["negatives"]) for r in rows] == [
        ("chr1", "indel", 1, 0), ("chr1", "snv", 2, 1),
        ("chrM", "indel", 0, 1), ("chrM", "snv", 1, 0),
    ]  # fmt: skip
    assert cli(f"{line} --where TYPE=snv --where CHROM=chr1").row["positives"] == 2


@pytest.mark.parametrize(
    "command",
    [
        "threshold -s QUAL", "threshold -s QUAL --across TYPE", "auc -s REVEL -s QUAL",
        "roc -s QUAL", "report -s QUAL", "compare -s REVEL -s QUAL",
        "compare -s QUAL --between CHROM",
    ],
)  # fmt: skip
def test_a_score_that_no_row_has_is_refused(cli, folder, command):
    (folder / "calls.vcf").write_text(CALLS.replace("\t9\t", "\t.\t"))
    (folder / "truth.vcf").write_text(vcf("chr1 1 . A C . . ."))
    run = cli(f"{command} calls.vcf --positive-ids truth.vcf --rest-negative --missing worst")
    run.assert_fails(1, 'no row has a value for "QUAL"')


def test_a_shard_may_lack_a_score_but_the_whole_may_not(cli, folder):
    (folder / "empty.tsv").write_text("score\tlabel\nNA\t1\nNA\t0\n")
    for name in "empty", "scores":
        assert cli(f"tally {name}.tsv -o {name}.parquet").status == 0
    cli("auc empty.parquet --missing worst").assert_fails(1, 'no row has a value for "score"')
    assert cli("auc empty.parquet scores.parquet --missing worst").row["missing"] == 2


def test_a_group_with_no_score_says_so(cli, folder):
    (folder / "t.csv").write_text("site,score,label\na,NA,1\na,NA,0\nb,2,1\nb,1,0\n")
    rows = cli("threshold t.csv --by site --missing worst").rows
    assert ["no scored rows" in row["note"] for row in rows] == [True, False]


def test_indels_that_do_not_match_name_the_remedy(caplog):
    truth = vcf(*(f"chr1 {n} . A {'C' if n == 1 else 'AT'} . . ." for n in range(1, 13)))
    read(CALLS, positive_ids=truth, rest_negative=True, score="REVEL")
    assert "only 0 of the 11 indels" in caplog.text and "bcftools norm" in caplog.text


def test_a_benchmarks_misses_count(cli, folder):
    decisions = ["TP:. TP:30", "FN:. .:.", ".:. FP:5", "FN:. FP:20", "UNK:. UNK:9", "TP:. .:."]
    records = (f"chr1 {n} . A C,T . . . BD:QQ {own}" for n, own in enumerate(decisions, 1))
    (folder / "happy.vcf").write_text(vcf(*records, samples="TRUTH QUERY"))
    cli("tally happy.vcf -l QUERY/BD -s QUERY/QQ -o tally.parquet")
    for source in "happy.vcf -l QUERY/BD -s QUERY/QQ", "tally.parquet":
        row = cli(f"threshold {source} --at 10 -c recall --at-least precision=0.1").rows[-1]
        assert [row[name] for name in ("tp", "fp", "fn", "tn")] == [1, 1, 2, 1]


@pytest.mark.parametrize("truth", ["--positive-ids truth.vcf", "--labels truth.vcf"])
def test_true_calls_that_where_leaves_out_are_reported(cli, folder, truth):
    filters = enumerate(["PASS", "q10", "q10", "PASS", "q10"], 1)
    (folder / "calls.vcf").write_text(vcf(*(f"chr1 {n} . A C {9 - n} {f} ." for n, f in filters)))
    classes = ["Pathogenic"] * 3 + ["Benign"] * 2 * ("labels" in truth)
    records = (f"chr1 {n} . A C . . label={own}" for n, own in enumerate(classes, 1))
    (folder / "truth.vcf").write_text(vcf(*records))
    source = f"calls.vcf -s QUAL {truth}" + " --rest-negative" * ("labels" not in truth)
    cli(f"tally {source} --where FILTER=PASS -o tally.parquet")
    for line in f"{source} --where FILTER=PASS", "tally.parquet":
        run = cli(f"threshold {line} --missing worst")
        assert (run.row["tp"], run.row["fn"]) == (1, 0)
        assert "left out: 3 rows not meeting --where." in run.err
        assert "left out 2 true variants" in run.err and "among the rest" in run.err
    for where in "QUAL>4", "POS!=2":
        run = cli(f"threshold {source} --where {where}")
        assert run.status == 0 and "true variant" not in run.err


def test_a_true_variant_with_a_row_left_is_not_reported(cli, folder):
    rows = ["CHROM POS REF ALT score canonical", "1 1 A C 9 YES", "1 1 A C 8 NO"]
    rows += ["1 2 A C 7 NO", "1 2 A C 6 NO", "1 3 A C 1 YES"]
    (folder / "rows.tsv").write_text("\n".join(rows).replace(" ", "\t") + "\n")
    (folder / "truth.vcf").write_text(vcf("1 1 . A C . . .", "1 2 . A C . . ."))
    run = cli("auc rows.tsv --positive-ids truth.vcf --rest-negative --where canonical=YES")
    assert "left out 1 true variant." in run.err


def test_a_benchmarks_true_variants_that_where_leaves_out_are_reported(cli, folder):
    decisions = ["TP:. TP:30", "TP:. TP:3", "FN:. .:.", ".:. FP:20", ".:. FP:2"]
    records = (f"chr1 {n} . A C . . . BD:QQ {own}" for n, own in enumerate(decisions, 1))
    (folder / "happy.vcf").write_text(vcf(*records, samples="TRUTH QUERY"))
    run = cli("threshold happy.vcf -l QUERY/BD -s QUERY/QQ --where QUERY/QQ>10")
    assert run.row["sensitivity"] == 1 and "left out 2 true variants" in run.err


def test_a_miss_does_not_take_the_score_of_a_wrong_call(cli, folder):
    decisions = ["DP=30 BD TP TP", "DP=20 BD FN FP", "DP=5 BD . FP", "DP=40 BD FN ."]
    records = (f"chr1 {n} . A C . . {own}" for n, own in enumerate(decisions, 1))
    (folder / "happy.vcf").write_text(vcf(*records, samples="TRUTH QUERY"))
    row = cli("threshold happy.vcf -l QUERY/BD -s DP --at 10 --where POS<9").row
    assert [row[name] for name in ("tp", "fp", "fn", "tn")] == [1, 1, 2, 1]


def test_veps_own_table():
    table = "#Uploaded_variation\tExtra\tlabel\na\tIMPACT=LOW;SIFT=tolerated(0.4)\t1\nb\t-\t0\n"
    assert read(table, score="SIFT").rows == [(0.4, 1), (None, 0)]


def test_apply_changes_nothing_else(cli, folder):
    content = CALLS + "\nchr1\t4\t.\tA\t.\t9\t.\t.\n"
    (folder / "in.vcf").write_text(content)
    (folder / "t.csv").write_text("REVEL,label\n0.85,1\n0,0\n")
    cli("threshold t.csv --save r.json")
    lines = cli("apply r.json in.vcf").out.splitlines()
    assert lines.pop(11).startswith("##INFO=<ID=MINIMAXROC_CALL,Number=A,Type=Integer")
    expected = content.splitlines()
    expected[12] += ";MINIMAXROC_CALL=1,0"
    expected[13] += ";MINIMAXROC_CALL=0"
    expected[14] = expected[14][:-1] + "MINIMAXROC_CALL=."
    assert lines == expected
    assert "MINIMAXROC_CALL=.,0" in cli("apply r.json in.vcf --where ALT=T").out
    assert [r["call"] for r in cli("apply r.json in.vcf --format tsv").rows] == [
        1,
        0,
        0,
        None,
        None,
    ]
    called = minimaxroc.apply("r.json", "in.vcf", output="out.vcf.gz")
    assert list(called["call"][:3]) == [1, 0, 0]
    assert (
        gzip.decompress((folder / "out.vcf.gz").read_bytes()).decode()
        == cli("apply r.json in.vcf").out
    )
    assert "MINIMAXROC_CALL_2=1,0" in cli("apply r.json out.vcf.gz").out
    cli("apply r.json t.csv -o x.vcf").assert_fails(2, "not a VCF")


def random_record(random, position):
    alts = random.sample("CGT", random.randint(1, 3))

    def numbers(count):
        return ",".join(random.choice([".", str(random.randrange(99))]) for _ in range(count))

    fields = [
        f"REVEL={numbers(len(alts))}",
        f"RD={numbers(1 + len(alts))}",
        "DB",
        f"DP={numbers(1)}",
    ]
    fields = random.sample(fields, random.randint(0, 4))
    fields.append("CSQ=" + ",".join(f"{a}|x|||{random.randrange(99)}" for a in alts * 2))
    sample = random.choice([f"0/1:{numbers(1 + len(alts))}:{numbers(1)}", "0/1"])
    return f"chr1 {position} . A {','.join(alts)} 9 . {';'.join(fields)} GT:AD:GQ {sample}"


@needs_bcftools
def test_against_bcftools(shell, folder):
    random = Random(0)
    content = vcf(*(random_record(random, n) for n in range(1, 2000)), samples="X")
    (folder / "in.vcf").write_text(content)
    fields = "%REVEL %RD{1} %INFO/DP %DB[ %AD{1} %GQ]"
    lines = shell(f"bcftools norm -m- in.vcf | bcftools query -f '{fields}\\n'").out.splitlines()
    for name, cells in zip(["REVEL", "RD", "DP", "DB", "AD", "GQ"], zip(*map(str.split, lines))):
        missing = 0 if name == "DB" else None
        assert values(content, name) == [missing if cell == "." else float(cell) for cell in cells]
    first = {}
    for line in shell("bcftools +split-vep -d -f '%POS %Allele %AF\\n' in.vcf").out.splitlines():
        first.setdefault(line.rpartition(" ")[0], float(line.split()[2]))
    assert values(content, "AF", multi="first") == list(first.values())

    run = shell("""
        minimaxroc threshold in.vcf -s REVEL -l DB --at 50 --save r.json > /dev/null
        minimaxroc apply r.json in.vcf -o out.vcf.gz
        tabix out.vcf.gz
        bcftools norm -m- out.vcf.gz -r chr1 | bcftools query -f '%REVEL %MINIMAXROC_CALL\\n'
    """)
    pairs = [line.split() for line in run.out.splitlines()]
    assert len(pairs) == len(lines) and "[W::" not in run.err
    assert all(
        call == (score if score == "." else str(int(float(score) >= 50))) for score, call in pairs
    )


def test_a_key_may_be_longer_than_all_the_records(cli, folder):
    key = "D" + "x" * 80
    (folder / "short.vcf").write_text(
        f'##fileformat=VCFv4.2\n##INFO=<ID={key},Number=1,Type=Float,Description="">\n'
        "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\n"
        "1\t1\t.\tA\tC\t9\t.\tDP=1\n1\t2\t.\tA\tC\t3\t.\tDP=0\n"
    )
    assert cli(f"auc short.vcf -l DP -s QUAL --where {key}=NA").row["auc"] == 1
