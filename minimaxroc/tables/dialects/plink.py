"""PLINK's tables of people."""

import re

from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.dialect import Clues, Dialect

FAM_COLUMNS = ("FID", "IID", "PAT", "MAT", "SEX", "PHENO")
_FAM_ROW = re.compile(r"[^\t]+\t[^\t]+\t[^\t]+\t[^\t]+\t[012]\t(-9|[012])")

_ANNOTATIONS = ("fid", "sid", "pat", "mat", "cnt", "cnt2", "allele_ct", "named_allele_dosage_sum")


def recognise(clues: Clues) -> Dialect | None:
    is_fam = _FAM_ROW.fullmatch("\t".join(clues.row[:7]))
    if not is_fam and "iid" not in clues.names:
        # Its phenotypes keep their name and their code in tables that were made from its own.
        return Dialect(labels=["PHENO"], missing_labels=_codes_of_phenotype)
    return Dialect(
        FAM_COLUMNS if is_fam else (),
        annotations=[*_ANNOTATIONS, "pheno", "pheno1"],
        key=["FID", "IID"] if is_fam or "fid" in clues.names else ["IID"],
        labels=["PHENO", "PHENO1"],
        missing_labels=lambda name: ["-9"],
        one_two_labels=True,
    )


def _codes_of_phenotype(name: str) -> list[str]:
    return ["-9"] if plain(name).startswith("pheno") else []
