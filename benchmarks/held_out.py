"""Held-out AUC of five-feature panels: GAS, --stable, the lasso, and the best single features.

Public sets are used too where the OMICS and PANELS variables name their folders.
"""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.measure import is_picked, print_header, print_row
from minimaxroc import GasClassifier

K, COLUMNS, DRAWS, TEST_ROWS = 5, 3000, 20, 500
OMICS = Path(os.environ.get("OMICS", "../shared/data/omics"))
PANELS = Path(os.environ.get("PANELS", "../shared/data/panels"))
SIMULATED_ROWS = {
    "many weak": 120,
    "few strong": 80,
    "pathways": 90,
    "batch effects": 110,
    "log-normal": 100,
    "genotypes": 200,
}

Array = np.ndarray
Split = tuple[Array, Array, Array, Array]


def gas(x: Array, y: Array, test: Array, **options: Any) -> Array:
    return GasClassifier(K, cv=0, threads=1, **options).fit(x, y).decision_function(test)


def lasso(x: Array, y: Array, test: Array) -> Array:
    """At the least penalty that leaves K features."""
    x, test = _scaled(x, test)
    pull = abs((y - y.mean()) @ x)
    near = np.argsort(-pull)[:1000]
    low, high, weights = 1 / pull.max(), 16 / pull.max(), np.zeros(len(near))
    for _ in range(10):
        cost = np.sqrt(low * high)
        model = LogisticRegression(
            alpha=1 / cost, l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=0
        )
        found = model.fit(x[:, near], y).coef_[0]
        if np.count_nonzero(found) <= K:
            low, weights = cost, found
        else:
            high = cost
    return test[:, near] @ weights


def best_singles(x: Array, y: Array, test: Array) -> Array:
    x, test = _scaled(x, test)
    chosen = np.argsort(-abs((y - y.mean()) @ pd.DataFrame(x).rank().to_numpy()))[:K]
    return LogisticRegression().fit(x[:, chosen], y).decision_function(test[:, chosen])


def _scaled(x: Array, test: Array) -> tuple[Array, Array]:
    centre, scale = x.mean(axis=0), x.std(axis=0) + 1e-12
    return (x - centre) / scale, (test - centre) / scale


METHODS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "GAS": gas,
    "--stable 60": partial(gas, stable=60),
    "lasso": lasso,
    "five best singly": best_singles,
}


def simulated(kind: str, rows: int) -> Iterator[Split]:
    """A new population for each draw, and a large test set from it."""
    for draw in range(DRAWS):
        random = np.random.default_rng([draw, rows])
        y = np.arange(rows + TEST_ROWS) % 5 < 2
        x, effect = random.normal(size=(len(y), COLUMNS)), np.zeros(COLUMNS)
        if kind == "few strong":
            effect[:4] = random.uniform(0.8, 1.4, 4)
        elif kind == "pathways":
            x += random.normal(size=(len(y), COLUMNS // 25)).repeat(25, axis=1)
            effect[:150] = random.uniform(0.6, 1.3, 6).repeat(25)
        else:
            effect[:20] = random.normal(0, 0.6, 20)
        if kind in ("batch effects", "log-normal"):
            x += random.normal(size=(len(y), 2)) @ random.normal(0, 0.6, (2, COLUMNS))
        x = (x + y[:, None] * effect)[:, random.permutation(COLUMNS)]
        x = {"log-normal": np.exp(0.7 * x), "genotypes": (x > 0.2) * 1.0 + (x > 1.4)}.get(kind, x)
        yield x[:rows], y[:rows], x[rows:], y[rows:]


def folded(x: pd.DataFrame, y: pd.Series) -> Iterator[Split]:
    values, labels = x.to_numpy(float), y.to_numpy()
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=5, random_state=0)
    for train, test in folds.split(values, labels):
        yield values[train], labels[train], values[test], labels[test]


def microarrays() -> Iterator[tuple[str, Iterator[Split]]]:
    def read(name: str) -> pd.DataFrame:
        return pd.read_csv(OMICS / name, sep="\t", index_col=0, dtype={"sample": str})

    colon = read("alon_colon.tsv.gz")
    yield "colon (Alon)", folded(colon.drop(columns="label"), colon["label"] == "tumor")
    golub = pd.concat([read("golub_train.tsv.gz"), read("golub_test.tsv.gz")])
    yield "AML or ALL (Golub)", folded(golub.drop(columns="label"), golub["label"] == "AML")
    genes = read("chiaretti_all_genes_in_rows.tsv.gz").T
    sheet = read("chiaretti_all_sample_sheet.tsv")
    fusion = sheet.query("lineage == 'B' and `mol.biol` in ['BCR/ABL', 'NEG']")["mol.biol"]
    yield "BCR/ABL (Chiaretti)", folded(genes.loc[fusion.index], fusion == "BCR/ABL")
    relapse = sheet["relapse"].dropna().astype(bool)
    yield "relapse (Chiaretti)", folded(genes.loc[relapse.index], relapse)


def data_sets() -> Iterator[tuple[str, Iterator[Split]]]:
    for path in sorted(PANELS.glob("*.tsv.gz")):
        table = pd.read_csv(path, sep="\t")
        features = table.drop(columns=["label", "sample"], errors="ignore")
        yield f"untuned: {path.name.partition('.')[0]}", folded(features, table["label"] == 1)
    if OMICS.is_dir():
        yield from microarrays()
    for kind, rows in SIMULATED_ROWS.items():
        yield f"simulated: {kind}", simulated(kind, rows)


def _aucs(split: Split) -> list[float]:
    x, y, test, truth = split
    return [roc_auc_score(truth, method(x, y, test)) for method in METHODS.values()]


def run(words: list[str]) -> None:
    print_header("data", *METHODS)
    means = []
    for name, splits in data_sets():
        if is_picked(name, words):
            means.append(np.mean(Parallel(-1)(map(delayed(_aucs), splits)), axis=0))
            print_row(name, *(f"{mean:.3f}" for mean in means[-1]))
    print_row("mean", *(f"{mean:.3f}" for mean in np.mean(means, axis=0)))
