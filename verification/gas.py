"""On pure noise, GAS's held-out AUC must be a half, and its permutation p-values uniform."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import kstest

import minimaxroc

ROWS, COLUMNS, TABLES, PERMUTATIONS = 40, 30, 100, 9
SETTINGS = {
    "default": {"k": 3},
    "--stable 4": {"k": 2, "stable": 4},
    "-k auto": {"k": "auto", "max_backtracks": 0},
}


def _on_noise(seed: int, options: dict[str, object]) -> pd.Series:
    noise = np.random.default_rng(seed).normal(size=(ROWS, COLUMNS))
    table = pd.DataFrame(noise).add_prefix("f").assign(label=np.arange(ROWS) % 2)
    found = minimaxroc.gas_select(
        table, cv=2, permutations=PERMUTATIONS, seed=seed, threads=1, quiet=True, **options
    )
    return found.iloc[-1][["train_auc", "cv_auc", "p_value"]].astype(float)


def check() -> bool:
    rows = {}
    for name, options in SETTINGS.items():
        found = pd.DataFrame(Parallel(-1)(delayed(_on_noise)(n, options) for n in range(TABLES)))
        # A p-value of k / 10 stands for the whole stretch below it.
        spread = found["p_value"] - np.random.default_rng(0).random(TABLES) / (PERMUTATIONS + 1)
        rows[name] = {
            "train_auc": found["train_auc"].mean(),
            "cv_auc": found["cv_auc"].mean(),
            "its error": found["cv_auc"].sem(),
            "share of p <= 0.1": (found["p_value"] <= 0.1).mean(),
            "p of uniformity": kstest(spread, "uniform").pvalue,
        }
    table = pd.DataFrame(rows).T
    print(
        f"Means over {TABLES} tables of noise, {ROWS} by {COLUMNS}",
        table.round(3).to_string(),
        sep="\n",
    )
    is_chance = abs(table["cv_auc"] - 0.5) < 3 * table["its error"]
    return bool((is_chance & (table["p of uniformity"] > 0.005)).all())
