"""PLINK's tables of people."""

import re

from minimaxroc.tables.core.columns import plain, plain_names
from minimaxroc.tables.core.dialect import Clues, Dialect

FAM_COLUMNS = ("FID", "IID", "PAT", "MAT", "SEX", "PHENO")
_FAM_ROW = re.compile(r"[^\t]+\t[^\t]+\t[^\t]+\t[^\t]+\t[012]\t(-9|[012])")


def recognise(clues: Clues) -> Dialect | None:
    is_fam = _FAM_ROW.fullmatch("\t".join(clues.row[:7]))
    if is_fam or "iid" in plain_names(tuple(clues.row)):
        columns = FAM_COLUMNS if is_fam else ()
        return Dialect(columns, key=["IID"], label="PHENO", missing_labels=lambda name: ["-9"])
    # Its phenotypes keep their name and their code in tables that were made from its own.
    return Dialect(
        label="PHENO", missing_labels=lambda name: ["-9"] if plain(name).startswith("pheno") else []
    )
