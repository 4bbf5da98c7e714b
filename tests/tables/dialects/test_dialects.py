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
