"""Do the tests hold their level, and do the intervals of `compare` cover the true difference?"""

from collections.abc import Iterator
from itertools import product

import numpy as np
import pandas as pd

from minimaxroc import auc, compare
from verification.populations import SIZES, Population, draw, draw_pair
from verification.scoreboard import LEAST_COVERAGE, Scoreboard, covers

# The same three points of leeway that the intervals have.
MOST_REJECTIONS = 1 - LEAST_COVERAGE

PAIRS = [
    (Population(0.5), Population(0.5)),
    (Population(0.8), Population(0.8, spread=2)),
    (Population(0.97), Population(0.97)),
    (Population(0.8, tied=True), Population(0.8, tied=True)),
    (Population(0.85), Population(0.7)),
    (Population(0.97), Population(0.85)),
    (Population(0.99), Population(0.95)),
    (Population(0.97, tied=True), Population(0.8, tied=True)),
]
BOOTSTRAPS = {
    "partial_auc": {"partial_fpr": "0:0.2"},
    "average_precision": {"metric": "average_precision"},
}


def check() -> bool:
    level = Scoreboard("True null hypotheses rejected at 5%", most=MOST_REJECTIONS)
    coverage = Scoreboard("Coverage of the difference's 95% interval", least=LEAST_COVERAGE)
    for seed, (size, pair) in enumerate(product(SIZES, PAIRS)):
        for test, area, found in _comparisons(pair, size, np.random.default_rng(seed)):
            first, second = (p.areas(size, partial_fpr="0:0.2")[area] for p in pair)
            coverage.add(test, size, pair, covers(found, "difference", first - second))
            if abs(first - second) < 1e-6:
                level.add(test, size, pair, found["p_value"] < 0.05)
    for size, tied in product(SIZES, (False, True)):
        population = Population(0.5, tied=tied)
        found = auc(**draw(population, size, 2000, np.random.default_rng(0)))
        level.add("mann-whitney", size, population, found["p_value"] < 0.05)
    return all([level.show(), coverage.show()])


def _comparisons(
    pair: tuple[Population, Population], size: tuple[int, int], random: np.random.Generator
) -> Iterator[tuple[str, str, pd.DataFrame]]:
    samples = 500 if size[0] > 100 else 1000
    yield "delong-paired", "auc", compare(**draw_pair(pair, 0.6, size, samples, random))
    yield "delong-unpaired", "auc", compare(**_independent(pair, size, samples, random))
    if size[0] > 100:
        return
    for area, options in BOOTSTRAPS.items():
        table = draw_pair(pair, 0.6, size, 400, random)
        yield f"bootstrap-paired, {area}", area, compare(**table, **options, bootstrap=200)
    table = _independent(pair, size, 400, random)
    found = compare(**table, **BOOTSTRAPS["partial_auc"], bootstrap=200)
    yield "bootstrap-unpaired, partial_auc", "partial_auc", found


def _independent(
    pair: tuple[Population, Population],
    size: tuple[int, int],
    samples: int,
    random: np.random.Generator,
) -> dict[str, np.ndarray]:
    first, second = (draw(population, size, samples, random) for population in pair)
    table = {name: np.append(first[name], second[name]) for name in first}
    return table | {"between": np.repeat([1, 2], len(first["label"]))}
