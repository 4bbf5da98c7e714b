"""Do the tests hold their level in the smallest classes, and beside a large group?"""

from itertools import product

import numpy as np

from minimaxroc import auc, compare
from verification.populations import Population, design, draw, draw_pair
from verification.scoreboard import LEAST_COVERAGE, Scoreboard

SIZES = [(2, 2), (2, 60), (3, 3), (4, 4), (6, 6), (10, 10), (20, 20)]
POPULATIONS = [Population(0.5), Population(0.72), Population(0.9), Population(0.75, tied=True)]
LARGE, SAMPLES = (100, 100), 1000


def check() -> bool:
    level = Scoreboard("True null hypotheses rejected at 5%", most=1 - LEAST_COVERAGE)
    for seed, (size, population) in enumerate(product(SIZES, POPULATIONS)):
        random = np.random.default_rng(seed)

        def add(name: str, found: object) -> None:
            level.add(name, size, population, found["p_value"] < 0.05)  # noqa: B023

        for name, samples, options in (
            ("delong", SAMPLES, {}),
            ("bootstrap", 400, {"bootstrap": 100, "threads": 1}),
        ):
            for correlation in 0, 0.6:
                pair = draw_pair((population, population), correlation, size, samples, random)
                add(f"{name}-paired", compare(**pair, **options))
            for partner, other in ("alike", size), ("large", LARGE):
                a, b = (draw(population, own, samples, random) for own in (size, other))
                table = {key: np.append(a[key], b[key]) for key in a}
                between = np.repeat([1, 2], [len(a["label"]), len(b["label"])])
                add(f"{name}-unpaired, {partner}", compare(**table, between=between, **options))
    for size, share in product([*SIZES, (1, 30), (5, 100), (30, 330)], (0.01, 0.06, 0.2, 1)):
        random, table = np.random.default_rng(0), design(size, SAMPLES)
        score = random.random(len(table["label"])) * (random.random(len(table["label"])) < share)
        found = auc(**table, score=score)
        level.add("mann-whitney, mostly zeros", size, share, found["p_value"] < 0.05)
    return level.show()
