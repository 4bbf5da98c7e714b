import shutil
import subprocess
from random import Random

import pytest

from tests.tables.reading import read, refusal

BLAST = "{}\t{}\t98.50\t120\t2\t0\t1\t120\t5\t124\t{}\t  224\n"
GCT = "#1.2\n2\t3\nName\tDescription\tA\tB\tC\ng1\t{0}\t1\t2\t3\ng2\t{0}\t4\t5\t6\n"
CLS = "3 2 1\n# normal tumor\n{}\n"
MATRIX = {"transpose": True, "all": True}


def test_blast_has_its_usual_names():
    # The first query's name is on no other row, as a header's would be.
    hits = BLAST.format("q0", "a", "0.0") + "".join(BLAST.format("q1", s, "5E-74") for s in "bcde")
    found = read(hits, negatives=BLAST.format("q1", "z", "2.5"), score=["evalue", "bitscore"])
    assert found.rows == [(0, 224, 1), *[(5e-74, 224, 1)] * 4, (2.5, 224, 0)]


def test_plink_joins_on_iid_and_takes_minus_nine_as_missing():
    profile = " FID IID PHENO SCORE\n f a 2 0.3\n f b 1 0.1\n f c -9 0.2\n"
    assert read(profile, label="PHENO", positive=2).left_out == {"with no label": 1}
    fam = "f b 0 0 1 2\nf a 0 0 2 1\nf c 0 0 1 -9\n"
    assert read(profile, labels=fam, positive=2).rows == [(0.3, 0), (0.1, 1)]


@pytest.mark.parametrize("description", ["a gene", "na", "7157"])
@pytest.mark.parametrize("labels", ["0 1 1", "normal tumor tumor", "N T T"])
def test_gct_with_cls(description, labels):
    found = read(GCT.format(description), labels=CLS.format(labels), **MATRIX)
    assert (found.names, found.rows) == (["g1", "g2"], [(1, 4, 0), (2, 5, 1), (3, 6, 1)])


@pytest.mark.parametrize(
    ("matrix", "labels", "words"),
    [
        (GCT, "1 0 0", "Write the class names"),
        (GCT, "0 1", "2 labels and the table 3 samples"),
        (GCT.partition("g2")[0], "0 1 1", "declares 2 rows and has 1"),
    ],
)
def test_gct_and_cls_that_do_not_agree(matrix, labels, words):
    assert words in refusal(matrix.format("x"), labels=CLS.format(labels), **MATRIX)


def test_cls_needs_transpose():
    assert "--transpose" in refusal(GCT.format("x"), labels=CLS.format("0 1 1"), all=True)


@pytest.mark.skipif(not shutil.which("phmmer"), reason="HMMER is not installed")
@pytest.mark.parametrize(
    ("program", "option", "alphabet", "evalue", "score"),
    [
        ("phmmer", "--tblout", "ACDEFGHIKLMNPQRSTVWY", 4, 5),
        ("phmmer", "--domtblout", "ACDEFGHIKLMNPQRSTVWY", 6, 7),
        ("nhmmer", "--tblout", "ACGT", 12, 13),
    ],
)
def test_what_hmmer_writes(tmp_path, program, option, alphabet, evalue, score):
    random = Random(0)
    query = "".join(random.choices(alphabet, k=150))
    descriptions = ["", "1 of 2", 'the "big one', "5' end, 3\" long", "x # y", "42"]
    with open(tmp_path / "db.fa", "w") as database:
        for number, description in enumerate(descriptions):
            mutated = (c if random.random() > 0.1 else random.choice(alphabet) for c in query)
            print(f">t{number} {description}\n{''.join(mutated)}", file=database)
    (tmp_path / "q.fa").write_text(f">q\n{query}\n")
    command = [program, option, "hits", "-o", "log", "q.fa", "db.fa"]
    subprocess.run(command, cwd=tmp_path, check=True)

    text = (tmp_path / "hits").read_text()
    hits = [line.split() for line in text.splitlines() if not line.startswith("#")]
    truth = {"positive_ids": ["t0", "t2"], "rest_negative": True}
    found = read(text, score=["evalue", "bitscore"], by="description", **truth)
    assert found.rows == [(float(h[evalue]), float(h[score]), h[0] in ("t0", "t2")) for h in hits]
    assert sorted(found.groups) == sorted(description or "-" for description in descriptions)
    assert not found.left_out


LISTED = {"positive_ids": ["a"], "rest_negative": True}
SHEET = "sample,label\nA,1\nB,0\n"
ALIGNMENT = "q\t{}\t94.0\t150\t9\t0\t1\t150\t1\t150\t{}\n"
FIELDS = (
    "# Fields: query acc.ver, subject acc.ver, % identity, alignment length, mismatches, "
    "gap opens, q. start, q. end, s. start, s. end, {}\n"
)


def test_blast_names_its_own_columns():
    hits = ALIGNMENT.format("a", "326\t1e-107\t300") + ALIGNMENT.format("b", "400\t0.9\t19.2")
    fields, options = FIELDS.format("subject length, evalue, bit score"), LISTED | {"id": "sseqid"}
    assert read(fields + hits, score=["bitscore", "slen"], **options).rows == [
        (300, 326, 1),
        (19.2, 400, 0),
    ]
    joined = fields + hits + FIELDS.format("bit score, evalue, subject length") + hits
    assert "line 4: another header" in refusal(joined, score="bitscore", **options)


@pytest.mark.parametrize("tail", ["150\t32{n}", "30{n}\t1e-10{n}", "1e-{n}0\t150"])
def test_other_columns_do_not_pass_for_blasts_twelve(tail):
    hits = "".join(ALIGNMENT.format(name, tail.format(n=n)) for n, name in enumerate("abcde", 1))
    assert 'no column "bitscore"' in refusal(hits, score="bitscore", id="@2", **LISTED)


@pytest.mark.parametrize("extra", [("", ""), (" mdl len seq len", " 120 943")])
def test_infernal(extra):
    header = (
        "#target name  accession query name  accession mdl mdl from   mdl to seq from   seq to "
        f"strand trunc pass   gc  bias  score   E-value inc{extra[0]} description of target\n#--\n"
    )
    row = "{} - r - cm 1 100 1 100 + no 1 0.50 0.0 {} !" + extra[1] + " {}\n"
    hits = header + row.format("a", "88.9 1e-28", "1 of 2") + row.format("b", "9.1 0.2", "-")
    found = read(hits, score=["score", "E-value"], by="description", **LISTED)
    assert (found.rows, found.groups) == ([(88.9, 1e-28, 1), (9.1, 0.2, 0)], ["1 of 2", "-"])


def test_plink_joins_on_family_too_and_takes_zero_as_missing():
    scores = "#FID\tIID\tALLELE_CT\tSCORE1_AVG\nF1\t1\t8\t0.9\nF2\t1\t8\t0.1\nF3\t1\t8\t0.5\n"
    psam = "#FID\tIID\tSEX\tPHENO1\nF2\t1\t1\t1\nF1\t1\t2\t2\nF3\t1\t2\t0\n"
    assert read(scores, labels=psam, positive=2).rows == [(0.9, 1), (0.1, 0)]
    assert "--positive 2" in refusal(scores, labels=psam, positive=1, rest_negative=True)


@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_percolator(case):
    header = case("SpecId\tLabel\tScanNr\tExpMass\tXcorr\tPeptide\tProteins\n")
    part = header + case("DefaultDirection\t-\t-\t-\t1.5\n") + "a\t{}\t7\t900.5\t{}\tK.A.R\tp\tq\n"
    found = read(part.format(1, 2.5) + part.format(-1, 0.5), all=True)
    assert (found.names, found.rows) == ([case("Xcorr")], [(2.5, 1), (0.5, 0)])


@pytest.mark.parametrize(
    "matrix",
    [
        "gene\tA\tB\ng1\t1\t2\n__no_feature\t9\t0\n__too_low_aQual\t9\t0\n",
        "gene\tA\tB\nN_unmapped\t9\t0\nN_noFeature\t9\t0\ng1\t1\t2\n",
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\tA\tB\ng1\t1\t5\t9\t+\t5\t1\t2\n",
        "Protein IDs\tA\tB\tReverse\tPotential contaminant\ng1\t1\t2\t\t\n"
        "r\t9\t0\t+\t\nc\t9\t0\t\t+\n",
        "A\tB\tScore\tGene\n#!{Type}E\tE\tN\tT\n#!{N:age}30\t40\t\t\n1\t2\t7\tg1\n",
        "#1.3\n1\t2\t1\t2\nid\tentrez\tA\tB\nstatus\tna\t1\t0\nsite\tna\tx\ty\ng1\t7\t1\t2\n",
    ],
    ids=["HTSeq", "STAR", "featureCounts", "MaxQuant", "Perseus", "GCT 1.3"],
)
def test_only_a_matrixs_features_and_samples_are_taken(matrix):
    found = read(matrix, labels=SHEET, **MATRIX)
    assert (found.names, found.rows, found.left_out) == (["g1"], [(1, 1), (2, 0)], {})


def test_maxquants_blank_is_a_class():
    proteins = "Protein IDs\tScore\tReverse\nP1\t9\t\nREV__P2\t1\t+\n"
    assert read(proteins, label="Reverse", negative="+").rows == [(9, 1), (1, 0)]


def test_cls_labels_in_another_case_keep_their_classes():
    found = read(GCT.format("x"), labels=CLS.format("TUMOR Normal TUMOR"), **MATRIX)
    assert [row[-1] for row in found.rows] == [1, 0, 1]
    assert "class names" in refusal(GCT.format("x"), labels=CLS.format("T N N"), **MATRIX)
