"""With --keep, the permutation test must keep its level when the candidates add nothing."""

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.stats import binom

import minimaxroc

SUBJECTS, COLUMNS, TABLES, PERMUTATIONS, LEVEL = 60, 10, 150, 9, 0.1
# Each candidate's correlation with the kept column, and the rows of each subject.
SETTINGS = {"noise": (0.0, 1), "echoes of the kept column": (0.7, 1), "2 rows a subject": (0.0, 2)}


def _p_value(seed: int, correlation: float, rows_each: int) -> float:
    random, subjects = np.random.default_rng(seed), np.arange(SUBJECTS).repeat(rows_each)
    label = subjects % 2
    age = random.normal(size=SUBJECTS)[subjects] + label
    noise = random.normal(size=(SUBJECTS, COLUMNS))[subjects]
    noise += 0.3 * random.normal(size=noise.shape)
    values = correlation * age[:, None] + np.sqrt(1 - correlation**2) * noise
    table = pd.DataFrame(values).add_prefix("f").assign(age=age, label=label, subject=subjects)
    options = {"k": 1, "cv": 2, "keep": "age", "subject": "subject", "permutations": PERMUTATIONS}
    found = minimaxroc.gas_select(table, seed=seed, threads=1, quiet=True, **options)
    return float(found["p_value"].iloc[-1])


def check() -> bool:
    print(f"The share of p <= {LEVEL} over {TABLES} tables whose candidates add nothing")
    most, passed = binom.ppf(0.995, TABLES, LEVEL) / TABLES, True
    for name, setting in SETTINGS.items():
        p_values = Parallel(-1)(delayed(_p_value)(seed, *setting) for seed in range(TABLES))
        share = float(np.mean(np.array(p_values) <= LEVEL))
        print(f"{name:30}{share:.3f}", flush=True)
        passed &= bool(share <= most)
    return passed
