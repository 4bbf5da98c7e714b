"""With several rows for each subject, do the intervals cover and the tests hold their level?"""

from dataclasses import dataclass
from itertools import product

import numpy as np

from minimaxroc import auc, compare, threshold
from verification.populations import Population
from verification.scoreboard import LEAST_COVERAGE, Scoreboard, covers

SIZES = [(10, 10), (10, 60), (30, 30), (100, 100)]
POPULATIONS = [Population(0.5), Population(0.75), Population(0.95), Population(0.75, tied=True)]


@dataclass(frozen=True)
class Visits:
    """So many rows a subject, or a skewed number with that mean. In a `mixed` design, a subject
    has rows of both classes, as a gene has variants."""

    rows: int
    correlation: float
    skewed: bool = False
    mixed: bool = False

    def design(self, size: tuple[int, int], samples: int, random: np.random.Generator) -> dict:
        label = np.tile(np.repeat([1, 0], size), samples)
        rows = random.geometric(1 / self.rows, len(label)) if self.skewed else self.rows
        subject = np.arange(len(label)).repeat(rows)
        label = label[subject]
        if self.mixed:
            label = np.where(random.random(len(label)) < 0.3, 1 - label, label)
        return {"label": label, "subject": subject, "by": subject // sum(size), "quiet": True}

    def noise(self, subject: np.ndarray, random: np.random.Generator) -> np.ndarray:
        shared, own = random.normal(size=(2, len(subject)))
        return np.sqrt(self.correlation) * shared[subject] + np.sqrt(1 - self.correlation) * own


DESIGNS = [Visits(5, 0.8), Visits(5, 0.5, skewed=True), Visits(4, 0.5, mixed=True)]


def check() -> bool:
    coverage = Scoreboard("Coverage of 95% intervals, by subjects", least=LEAST_COVERAGE)
    level = Scoreboard("True null hypotheses rejected at 5%, by subjects", most=1 - LEAST_COVERAGE)
    for seed, (size, population, visits) in enumerate(product(SIZES, POPULATIONS, DESIGNS)):
        random, setting = np.random.default_rng(seed), (population, visits)

        def draw(samples: int, scores: str = "a") -> dict:
            return _draw(population, visits, size, samples, scores, random)  # noqa: B023

        truth, table = population.areas(size)["auc"], draw(1000)
        found = auc(**table)
        coverage.add("auc", size, setting, covers(found, "auc", truth))
        if population.smooth_auc == 0.5:
            level.add("auc", size, setting, found["p_value"] < 0.05)
        cuts = threshold(**table, intervals=True, direction="higher")
        for name, rate in zip(("sensitivity", "specificity"), population.rates(cuts["threshold"])):
            coverage.add("se, sp", size, setting, covers(cuts, name, rate))
        level.add("delong-paired", size, setting, compare(**draw(1000, "ab"))["p_value"] < 0.05)
        table = draw(2000)
        table["by"], table["between"] = np.divmod(table["by"], 2)
        level.add("delong-unpaired", size, setting, compare(**table)["p_value"] < 0.05)
        if size[0] > 30:
            continue
        table = draw(400) | {"bootstrap": 150, "threads": 1}
        coverage.add("auc, bootstrap", size, setting, covers(auc(**table), "auc", truth))
        if population.smooth_auc > 0.5:
            cuts, best = (
                threshold(**table, direction="higher"),
                population.best_threshold(np.minimum),
            )
            coverage.add("minimax threshold", size, setting, covers(cuts, "threshold", best))
        found = compare(**draw(400, "ab"), bootstrap=150, threads=1)
        level.add("bootstrap-paired", size, setting, found["p_value"] < 0.05)
    return all([coverage.show(), level.show()])


def _draw(
    population: Population,
    visits: Visits,
    size: tuple[int, int],
    samples: int,
    scores: str,
    random: np.random.Generator,
) -> dict:
    table = visits.design(size, samples, random)
    noises = {name: visits.noise(table["subject"], random) for name in scores}
    return table | {"score": {n: population.scores(x, table["label"]) for n, x in noises.items()}}
