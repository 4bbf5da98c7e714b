"""Variants as IDs: their four columns, their spelling, and the genome build that they are on."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.feedback import notify
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import decoded, encode, matches, trimmed
from minimaxroc.tables.core.keys import JOINER, composite
from minimaxroc.tables.core.table import Table

# Stands for the four columns, where a key is a list of names.
VARIANT_KEY = ("(variant)",)
_USUAL_NAMES = (
    ("chrom", "chr", "chromosome", "contig", "seqnames"),
    ("pos", "position", "positionvcf", "pos(1-based)", "bp"),
    ("ref", "reference", "referenceallelevcf", "ref_allele", "reference_allele"),
    ("alt", "alternate", "alternateallelevcf", "alt_allele", "alternate_allele"),
)
LEAST_INDELS = 10


def variant_columns(table: Table) -> list[int]:
    """Chromosome, position, REF and ALT; or none, unless it has them all."""
    found = []
    for names in _USUAL_NAMES:
        if not (own := [c for name in names for c in table.lookup.every(name)]):
            return []
        found.append(own[0])
    return found


def bare_chromosome(name: str) -> str:
    name = name.upper().removeprefix("CHR")
    return "MT" if name == "M" else name


def variant_ids(parts: Sequence[pa.Array]) -> pa.Array:
    """Empty for what is no allele of its own, like the * of an overlapping deletion."""
    chromosomes, codes = encode(parts[0])
    bare = pa.array(map(bare_chromosome, decoded(chromosomes)), pa.binary()).take(codes)
    ref, alt = (pc.ascii_upper(trimmed(part).view(pa.string())) for part in parts[2:])
    is_none = pc.is_in(alt, value_set=pa.array(["", ".", "*", "<*>", "<NON_REF>"]))
    ids = composite([bare, parts[1], ref.view(pa.binary()), alt.view(pa.binary())])
    return pc.if_else(is_none, b"", ids) if is_none.true_count else ids


def spelled_as(chromosomes: pa.Array, met: Sequence[str]) -> pa.Array:
    """As the table that has the names `met` would write them."""
    known = {bare_chromosome(name): name for name in met}
    prefix = "chr" * any(name.startswith("chr") for name in met)
    values, codes = encode(chromosomes)
    names = [known.get(bare_chromosome(n), prefix + n.removeprefix("chr")) for n in decoded(values)]
    return pa.array(names if met else decoded(values), pa.binary()).take(codes)


def either_spelling(condition: Condition) -> list[Condition]:
    """A condition on the chromosome, for a table that may or may not write chr."""
    bare = bare_chromosome(condition.value)
    names = {bare, f"chr{bare}", *(["chrM", "M"] if bare == "MT" else [])}
    return [condition._replace(value=name) for name in sorted(names)]


def check_builds(table: Table, other_name: str, other: Mapping[str, int]) -> None:
    lengths = {bare_chromosome(name): length for name, length in other.items()}
    for name, length in table.contigs.items():
        if (theirs := lengths.get(bare_chromosome(name), length)) != length:
            raise DataError(
                f"{table.name} and {other_name} are on different genome builds: {name} is "
                f"{length:,} bases long in one and {theirs:,} in the other. Lift one of them over."
            )


def notify_unmatched_indels(name: str, ids: pa.Array, seen: Array) -> None:
    """One indel can be written in many ways, and a change of one base in only one."""
    is_snv = matches(ids, f"{JOINER}.{JOINER}.$")
    snvs, others = seen[is_snv], seen[~is_snv]
    if len(others) >= LEAST_INDELS and others.mean() < 0.7 * (snvs.mean() if len(snvs) else 1):
        notify(
            f"warning: only {np.count_nonzero(others):,} of the {len(others):,} indels in {name} "
            "have a row. Variants are matched by their text: run bcftools norm "
            "-m- -f REF.fa on both files, or compare haplotypes with hap.py or vcfeval first."
        )
