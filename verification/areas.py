"""Do the intervals of `auc` cover the population's areas?"""

from itertools import product

import numpy as np
from scipy.special import ndtr

from minimaxroc import auc
from verification.populations import POPULATIONS, SIZES, Population, design, draw
from verification.scoreboard import LEAST_COVERAGE, Scoreboard, covers

METRICS = ["interpolated_pr_auc", "roc5", "bedroc", "enrichment:0.05"]
AREAS = [
    "auc", "average_precision", "partial_auc", "interpolated_pr_auc", "roc5", "bedroc_20",
    "enrichment_factor_5pct",
]  # fmt: skip


def check() -> bool:
    board = Scoreboard("Coverage of 95% intervals", least=LEAST_COVERAGE)
    for seed, (size, population) in enumerate(product(SIZES, POPULATIONS)):
        random = np.random.default_rng(seed)
        _envelope(board, population, size, random)
        _bootstrap(board, population, size, random)
        if size[0] <= 30:
            for groups in 3, 30:
                _mean(board, population, size, groups, random)
    return board.show()


def _envelope(
    board: Scoreboard, population: Population, size: tuple[int, int], random: np.random.Generator
) -> None:
    truth, table = population.areas(size)["auc"], draw(population, size, 2000, random)
    board.add("auc, envelope", size, population, covers(auc(**table), "auc", truth))
    if size[0] <= 100:
        weighted = auc(**table, weight=random.uniform(0.2, 2, len(table["label"])))
        board.add("auc, envelope, weighted", size, population, covers(weighted, "auc", truth))


def _bootstrap(
    board: Scoreboard, population: Population, size: tuple[int, int], random: np.random.Generator
) -> None:
    options = {"partial_fpr": "0:0.2", "metric": METRICS}
    truth = population.areas(size, **options)
    table = draw(population, size, 400, random)
    found = auc(**table, **options, bootstrap=300, threads=1)
    for name in AREAS:
        board.add(f"{name}, bootstrap", size, population, covers(found, name, truth[name]))


def _mean(
    board: Scoreboard,
    population: Population,
    size: tuple[int, int],
    groups: int,
    random: np.random.Generator,
) -> None:
    """Here each score is a sample, as the groups are taken."""
    table = design(size, groups)
    noise = random.normal(size=(len(table["label"]), 1000))
    found = auc(**table, score=population.scores(noise, table["label"][:, None]), mean=True)
    covered = covers(found[found["group"] == "(mean)"], "auc", population.areas(size)["auc"])
    board.add(f"auc, mean of {groups} groups", size, population, covered)
    if not population.tied and population.spread == 1:
        # Groups whose own separations differ, as assays' do.
        offsets = random.normal(0, 0.5, (groups, 1000))[table["by"]] * table["label"][:, None]
        scores = population.scores(noise + offsets, table["label"][:, None])
        found, truth = auc(**table, score=scores, mean=True), ndtr(population.shift / 1.5)
        covered = covers(found[found["group"] == "(mean)"], "auc", truth)
        board.add(f"auc, mean of {groups} unlike groups", size, population, covered)
