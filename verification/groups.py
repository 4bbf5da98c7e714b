"""Do the guarantees of --guarantee and --across hold on the populations themselves?"""

from itertools import product

import numpy as np

from minimaxroc import threshold
from verification.populations import Population, draw
from verification.scoreboard import Scoreboard

SIZES = [(60, 60), (200, 200), (1000, 1000)]
POPULATIONS = [Population(0.75), Population(0.9, spread=2), Population(0.9, tied=True)]
FLOOR = {"criterion": "specificity", "at_least": "sensitivity=0.9", "guarantee": True}
GROUPS = 3
# A floor fails up to 5% of the time by design, so the simulation's own error is allowed for.
LEAST = 0.95 - 2 * (0.05 * 0.95 / 4000) ** 0.5


def check() -> bool:
    board = Scoreboard("Guarantees at 95% that held", least=LEAST)
    for seed, (size, population) in enumerate(product(SIZES, POPULATIONS)):
        random = np.random.default_rng(seed)
        cuts = threshold(**draw(population, size, 4000, random), **FLOOR, quiet=True)["threshold"]
        board.add("--guarantee", size, population, population.rates(cuts)[0] >= 0.9)
        table = draw(population, size, 1000 * GROUPS, random)
        table["by"], table["across"] = np.divmod(table["by"], GROUPS)
        # Whole steps, so that tied scores stay on their lattice.
        table["score"] = table["score"] + (table["across"] == 1)

        def lowest(cuts: np.ndarray) -> np.ndarray:
            return np.minimum(population.rates(cuts), population.rates(cuts - 1))  # noqa: B023

        cuts = threshold(**table, **FLOOR, quiet=True)["threshold"]
        board.add("--across --guarantee", size, population, lowest(cuts)[0] >= 0.9)
        found = threshold(**table, quiet=True).dropna(subset="threshold")
        held = lowest(found["threshold"]).min(axis=0) >= found["guaranteed_accuracy"]
        board.add("--across, guaranteed_accuracy", size, population, held)
    return board.show()
