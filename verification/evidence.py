"""Is a level of evidence ever more than the score is worth, where its true ratio is known?"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.stats import norm

from minimaxroc import evidence
from minimaxroc.levels import DEFAULT_PRIOR, POINTS, needed_ratio
from verification.scoreboard import Scoreboard

DRAWS = {150: 400, 1000: 400, 5000: 300, 30_000: 300}
REPLICATES = 400


@dataclass(frozen=True)
class Mixture:
    """Negatives are standard normal. A positive is normal around one of `centres`, at random."""

    centres: tuple[float, ...]
    spread: float = 1
    step: float = 0

    def draw(self, size: int, random: np.random.Generator) -> np.ndarray:
        positives = random.normal(random.choice(self.centres, size), self.spread)
        scores = np.append(positives, random.normal(size=size))
        return (scores / self.step).round() * self.step if self.step else scores

    def ratio(self, scores: np.ndarray) -> np.ndarray:
        def likelihood(centre: float, spread: float) -> np.ndarray:
            if not self.step:
                return norm.pdf(scores, centre, spread)
            ends = (norm.cdf(scores + side * self.step / 2, centre, spread) for side in (1, -1))
            return np.subtract(*ends)

        positives = np.mean([likelihood(centre, self.spread) for centre in self.centres], axis=0)
        return positives / likelihood(0, 1)


POPULATIONS = {
    "binormal": Mixture((2,)),
    "wide positives": Mixture((2.8,), spread=1.7),
    "narrow positives": Mixture((1.6,), spread=0.6),
    "U-shaped": Mixture((2.5, 2.5, -2.5)),
    "heavy ties": Mixture((2,), step=1),
}


def check() -> bool:
    overstated = Scoreboard("Draws in which the true ratio at a level's cut fell short", most=0.05)
    awarded = Scoreboard("Draws in which a level was awarded")
    for seed, ((size, draws), name) in enumerate(product(DRAWS.items(), POPULATIONS)):
        random, population = np.random.default_rng(seed), POPULATIONS[name]
        found = evidence(
            score=np.concatenate([population.draw(size, random) for _ in range(draws)]),
            label=np.tile(np.repeat([1, 0], size), draws),
            by=np.arange(draws).repeat(2 * size),
            bootstrap=REPLICATES,
            quiet=True,
        )
        for points, cuts in zip(POINTS, found["threshold"].to_numpy(float).reshape(draws, -1).T):
            share = population.ratio(cuts) / needed_ratio(points, DEFAULT_PRIOR)
            overstated.add(
                f"{points:+}", (size, size), name, share < 1 if points > 0 else share > 1
            )
            awarded.add(f"{points:+}", (size, size), name, ~np.isnan(cuts))
    return overstated.show() & awarded.show()
