"""Seeded tables for the benchmarks, made once and kept in build/."""

import compileall
import subprocess
from collections.abc import Callable
from functools import wraps
from pathlib import Path

import numpy as np
import polars as pl

FOLDER = Path("build/benchmarks")


def kept(make: Callable[..., pl.DataFrame]) -> Callable[..., Path]:
    """Gives the path of a file with the table, in the format that the suffix names."""

    @wraps(make)
    def path_of(*arguments: object, suffix: str = "tsv") -> Path:
        path = FOLDER / ("-".join(map(str, [make.__name__, *arguments])) + f".{suffix}")
        if not path.exists():
            FOLDER.mkdir(parents=True, exist_ok=True)
            draft, table = path.with_name("draft"), make(*arguments)
            if suffix == "parquet":
                table.write_parquet(draft)
            else:
                table.write_csv(
                    draft,
                    separator="\t",
                    null_value=".",
                    compression="gzip" if suffix == "gz" else "uncompressed",
                    check_extension=False,
                )
            draft.rename(path)
        return path

    return path_of


def binormal(rows: int, prevalence: float = 0.3) -> tuple[np.ndarray, np.ndarray]:
    random = np.random.default_rng(rows)
    labels = random.random(rows) < prevalence
    return random.normal(size=rows) + labels, labels


@kept
def scores(rows: int, kind: str = "plain") -> pl.DataFrame:
    """Distinct scores with all their digits, unless the kind says otherwise."""
    values, labels = binormal(rows, 1e-4 if kind == "rare" else 0.3)
    random = np.random.default_rng(1)
    if kind == "tied":
        values = values.round(2)
    table = pl.DataFrame({"score": values, "label": labels * 1})
    if kind == "four-decimal":
        return table.with_columns(pl.col("score").round(4))
    if kind == "gaps":
        return table.with_columns(score=pl.when(pl.Series(random.random(rows) > 0.2)).then("score"))
    if kind == "words":
        return table.with_columns(label=pl.Series(np.where(labels, "Pathogenic", "Benign")))
    if kind == "named":
        return table.select(_ids(rows, random), "score")
    if kind == "grouped":
        return table.with_columns(gene=_genes(rows, 250, random))
    if kind == "weighted":
        return table.with_columns(weight=_weights(rows, random))
    if kind == "classes":
        classes = random.integers(10, size=rows)
        return pl.DataFrame({"score": random.normal(size=rows) + classes / 20, "label": classes})
    if kind == "annotated":
        return table.with_columns(
            _ids(rows, random),
            site=pl.Series(random.integers(10, size=rows)),
            gene=_genes(rows, 50, random),
            weight=_weights(rows, random),
        )
    return table


def _ids(rows: int, random: np.random.Generator) -> pl.Expr:
    return pl.format("variant{}", pl.Series(random.permutation(rows))).alias("id")


def _genes(rows: int, rows_each: int, random: np.random.Generator) -> pl.Expr:
    return pl.format("gene{}", pl.Series(random.integers(rows // rows_each, size=rows)))


def _weights(rows: int, random: np.random.Generator) -> pl.Series:
    return pl.Series(random.uniform(0.5, 2, rows).round(3))


@kept
def truth(rows: int) -> pl.DataFrame:
    table = pl.read_csv(scores(rows, "annotated"), separator="\t", columns=["id", "label"])
    return table.sample(fraction=1, shuffle=True, seed=0).select("id", status="label")


def cohort(rows: int, columns: int, kind: str = "normal") -> tuple[np.ndarray, np.ndarray]:
    """Fifteen weakly informative features among noise."""
    random = np.random.default_rng(rows + columns)
    labels = np.arange(rows) % 2 == 0
    values = random.normal(size=(rows, columns))
    informative = random.permutation(columns)[:15]
    values[:, informative] += 0.3 * labels[:, None]
    if kind == "log-normal":
        values = np.exp(values)
    if kind == "counts":
        return random.poisson(np.exp(values + 3)), labels
    if kind == "genotypes":
        return (values > 0.3) * 1 + (values > 1.5), labels
    if kind == "gaps":
        values[random.random(values.shape) < 0.05] = np.nan
    return values.round(4), labels


@kept
def matrix(rows: int, columns: int, kind: str = "normal") -> pl.DataFrame:
    values, labels = cohort(rows, columns, kind)
    table = pl.DataFrame(values, [f"g{index}" for index in range(columns)])
    return table.with_columns(label=pl.Series(labels * 1))


@kept
def genes_in_rows(samples: int, genes: int, kind: str = "normal") -> pl.DataFrame:
    values, _ = cohort(samples, genes, kind)
    table = pl.DataFrame(values.T, [f"s{index}" for index in range(samples)], orient="row")
    return table.insert_column(0, pl.Series("gene", [f"g{index}" for index in range(genes)]))


@kept
def sample_sheet(samples: int) -> pl.DataFrame:
    names = [f"s{index}" for index in range(samples)]
    return pl.DataFrame({"sample": names, "label": (np.arange(samples) % 2 == 0) * 1})


@kept
def long_form(samples: int, genes: int) -> pl.DataFrame:
    table = pl.read_csv(genes_in_rows(samples, genes), separator="\t")
    return table.unpivot(index="gene", variable_name="sample")


def first_release() -> Path:
    """The package as it was at 0.1.0."""
    folder = FOLDER / "0.1.0"
    if not folder.exists():
        archive = subprocess.check_output(["git", "archive", "dcc0bb6", "minimaxroc"])
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        compileall.compile_dir(folder, quiet=1)
    return folder


VCF_HEADER = """##fileformat=VCFv4.2
##contig=<ID=chr1>
##INFO=<ID=AC,Number=A,Type=Integer,Description="Count">
##INFO=<ID=DP,Number=1,Type=Integer,Description="Depth">
##INFO=<ID=MQ,Number=1,Type=Float,Description="Mapping quality">
##INFO=<ID=REVEL,Number=A,Type=Float,Description="A score">
##INFO=<ID=CLNSIG,Number=.,Type=String,Description="The class">
##INFO=<ID=CSQ,Number=.,Type=String,Description="From Ensembl VEP. Format: {}">
#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO
""".format("Allele|Consequence|IMPACT|SYMBOL|Feature_type|Feature|BIOTYPE|CANONICAL|CADD|SOURCE")


def variants(records: int, transcripts: int) -> Path:
    """An annotated VCF, compressed by bgzip. A tenth of its records are deletions."""
    path = FOLDER / f"variants-{records}-{transcripts}.vcf.gz"
    if path.exists():
        return path
    (values, labels), random = binormal(records), np.random.default_rng(0)

    def numbers(most: int) -> pl.Series:
        return pl.Series(random.integers(1, most, records))

    is_deletion = random.random(records) < 0.1
    allele, classes = np.where(is_deletion, "-", "A"), np.where(labels, "Pathogenic", "Benign")
    info = pl.format(
        "AC={};DP={};MQ={};REVEL={};CLNSIG={}",
        *(numbers(9), numbers(900), numbers(6000) / 100, pl.Series(values.round(3))),
        pl.Series(classes),
    )
    for number in range(transcripts):
        entry = "{}|missense_variant|MODERATE|GENE{}|Transcript|ENST000{}|protein_coding|YES|{}|VEP"
        score = pl.Series((values + random.normal(0, 0.3, records)).round(2))
        info += pl.lit("," if number else ";CSQ=")
        info += pl.format(entry, pl.Series(allele), numbers(20_000), numbers(10**8), score)
    reference = pl.Series(np.where(is_deletion, "ACT", "G"))
    place = pl.Series(10 * np.arange(1, records + 1))
    lines = pl.select(
        pl.format("chr1\t{}\t.\t{}\tA\t{}\tPASS\t{}", place, reference, numbers(99), info)
    )
    FOLDER.mkdir(parents=True, exist_ok=True)
    text = VCF_HEADER + lines.write_csv(include_header=False, quote_style="never")
    packed = subprocess.run(["bgzip"], input=text.encode(), capture_output=True, check=True)
    path.write_bytes(packed.stdout)
    return path
