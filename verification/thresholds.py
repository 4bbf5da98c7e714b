"""Do the intervals and the guarantee of `threshold` hold for the rule that it prints?"""

from itertools import product

import numpy as np
import pandas as pd

from minimaxroc import threshold
from verification.populations import POPULATIONS, SIZES, Population, draw
from verification.scoreboard import LEAST_COVERAGE, Scoreboard, covers

OTHER_CUTS = {
    "youden": ({"criterion": "youden"}, np.add),
    "sensitivity >= 0.9": (
        {"criterion": "specificity", "at_least": "sensitivity=0.9"},
        lambda se, sp: np.where(se >= 0.9, sp, -1),
    ),
}


def check() -> bool:
    coverage = Scoreboard("Coverage of 95% intervals", least=LEAST_COVERAGE)
    failures = Scoreboard("Samples in which guaranteed_accuracy is too high", most=0.05)
    for seed, (size, population) in enumerate(product(SIZES, POPULATIONS)):
        random = np.random.default_rng(seed)
        table = draw(population, size, 1000 if size[0] > 100 else 2000, random)
        found = threshold(**table, direction="higher", intervals=True)
        for name, truth in _true_rates(population, found, size[0] / sum(size)).items():
            # A rule that calls nothing has no PPV, and no interval for it.
            covered = covers(found, name, truth)[found[name].notna()]
            coverage.add(name, size, population, covered)
        failures.add("minimax cut", size, population, _guarantee_fails(population, table))
        table = draw(population, size, 500, random)
        found = threshold(**table, direction="higher", bootstrap=400, threads=1)
        covered = covers(found, "threshold", population.best_threshold(np.minimum))
        coverage.add("threshold", size, population, covered)
        if population.smooth_auc > 0.5 and size[0] <= 100:
            for name, (options, merit) in OTHER_CUTS.items():
                found = threshold(**table, **options, direction="higher", bootstrap=200)
                covered = covers(found, "threshold", population.best_threshold(merit))
                coverage.add(f"threshold, {name}", size, population, covered)
    return all([coverage.show(), failures.show()])


def _true_rates(population: Population, found: pd.DataFrame, q: float) -> dict[str, np.ndarray]:
    se, sp = population.rates(found["threshold"].to_numpy())
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            "sensitivity": se,
            "specificity": sp,
            "ppv": q * se / (q * se + (1 - q) * (1 - sp)),
            "npv": (1 - q) * sp / ((1 - q) * sp + q * (1 - se)),
            "lr_positive": se / (1 - sp),
            "lr_negative": (1 - se) / sp,
        }


def _guarantee_fails(population: Population, table: dict[str, np.ndarray]) -> pd.Series:
    """A run shares alpha among its groups, so the run's alpha is 5% for each of its samples.

    That allows at most 19 samples in a run.
    """
    together, failed = 19, []
    rows = together * int(np.sum(table["by"] == 0))
    for start in range(0, 20 * rows, rows):
        part = {name: values[start : start + rows] for name, values in table.items()}
        found = threshold(**part, direction="higher", intervals=True, confidence=0.05)
        worst_case = np.minimum(*population.rates(found["threshold"].to_numpy()))
        failed.append(found["guaranteed_accuracy"] > worst_case)
    return pd.concat(failed)
