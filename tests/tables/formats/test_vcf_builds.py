"""The genome build that a header names."""

import pytest

from tests.tables.formats.test_vcf import vcf

VEP = '##VEP="v110" cache="/data/hg19/vep" assembly="GRCh38.p14"'


@pytest.mark.parametrize(
    ("lines", "is_refused"),
    [
        (VEP, True),
        (f"##reference=genome.fa\n##contig=<ID=1>\n{VEP}", True),
        (f"##reference=hg19.fa\n{VEP}", False),
        (f"##contig=<ID=1,length=249250621>\n{VEP}", False),
        (f"##contig=<ID=1,assembly=b37>\n{VEP}", False),
        ('##SnpEffCmd="SnpEff  -stats hg19.html GRCh38.99 hg19.vcf "', True),
        ('##SnpEffCmd="SnpEff  GRCh37.75 hg38.vcf "', False),
        ('##SnpEffCmd="SnpEff  custom hg38.vcf "', False),
    ],
)
def test_an_annotators_build_counts_last(cli, folder, lines, is_refused):
    records = "1 1 . A C 9 . label=1", "1 2 . A C 3 . label=0"
    for name, own in ("calls", lines), ("truth", "##reference=GRCh37"):
        (folder / f"{name}.vcf").write_text(vcf(*records, header=f"##fileformat=VCFv4.2\n{own}\n"))
    run = cli("auc calls.vcf --labels truth.vcf -s QUAL")
    assert (run.status, "different genome builds" in run.err) == (is_refused, is_refused)
