"""Seeded tables for the benchmarks, made once and kept in build/."""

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
    if kind == "annotated":
        return table.with_columns(
            id=pl.format("variant{}", pl.Series(random.permutation(rows))),
            site=pl.Series(random.integers(10, size=rows)),
            gene=pl.format("gene{}", pl.Series(random.integers(rows // 50, size=rows))),
            weight=pl.Series(random.uniform(0.5, 2, rows).round(3)),
        )
    return table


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
def genes_in_rows(samples: int, genes: int) -> pl.DataFrame:
    values, _ = cohort(samples, genes)
    table = pl.DataFrame(values.T, [f"s{index}" for index in range(samples)], orient="row")
    return table.insert_column(0, pl.Series("gene", [f"g{index}" for index in range(genes)]))


@kept
def sample_sheet(samples: int) -> pl.DataFrame:
    names = [f"s{index}" for index in range(samples)]
    return pl.DataFrame({"sample": names, "label": (np.arange(samples) % 2 == 0) * 1})
