"""Populations whose true rates and areas are known, and many samples of each in one table."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

import minimaxroc

SIZES = [(10, 10), (10, 60), (30, 30), (100, 100), (1000, 1000)]


@dataclass(frozen=True)
class Population:
    """Negatives are standard normal, and positives normal with this spread and separation.

    With `tied`, scores are then rounded to whole numbers, which leaves about six values.
    """

    smooth_auc: float
    spread: float = 1
    tied: bool = False

    @property
    def shift(self) -> float:
        return float(ndtri(self.smooth_auc) * np.hypot(1, self.spread))

    def scores(self, noise: np.ndarray, label: np.ndarray) -> np.ndarray:
        scores = np.where(label, self.shift + self.spread * noise, noise)
        return scores.round() if self.tied else scores

    def rates(self, threshold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The true sensitivity and specificity of score >= threshold."""
        edge = np.ceil(threshold) - 0.5 if self.tied else threshold
        return ndtr((self.shift - edge) / self.spread), ndtr(edge)

    @cached_property
    def _values(self) -> np.ndarray:
        return np.arange(-8, 20, 1 if self.tied else 0.002, dtype=float)

    def best_threshold(self, merit: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> float:
        return float(self._values[merit(*self.rates(self._values)).argmax()])

    def areas(self, size: tuple[int, int], **options: object) -> pd.Series:
        """The areas of the population itself, weighted to classes of this size."""
        sensitivity, specificity = self.rates(np.append(self._values, np.inf))
        weight = np.concatenate([-np.diff(sensitivity) * size[0], np.diff(specificity) * size[1]])
        label = np.repeat([1, 0], len(self._values))
        score = np.tile(self._values, 2)
        return minimaxroc.auc(score=score, label=label, weight=weight, quiet=True, **options).iloc[
            0
        ]


POPULATIONS = [
    Population(0.5),
    Population(0.75),
    Population(0.9, spread=2),
    Population(0.97),
    Population(0.75, tied=True),
    Population(0.97, tied=True),
]


def design(size: tuple[int, int], samples: int) -> dict[str, np.ndarray]:
    """The API's keywords for this many samples, each a group."""
    label = np.tile(np.repeat([1, 0], size), samples)
    return {"label": label, "by": np.arange(samples).repeat(sum(size))}


def draw(
    population: Population, size: tuple[int, int], samples: int, random: np.random.Generator
) -> dict[str, np.ndarray]:
    table = design(size, samples)
    noise = random.normal(size=len(table["label"]))
    return table | {"score": population.scores(noise, table["label"])}


def draw_pair(
    populations: tuple[Population, Population],
    correlation: float,
    size: tuple[int, int],
    samples: int,
    random: np.random.Generator,
) -> dict[str, object]:
    """Two scores of the same rows."""
    table = design(size, samples)
    shared, own = random.normal(size=(2, len(table["label"])))
    noises = shared, correlation * shared + np.sqrt(1 - correlation**2) * own
    scores = (p.scores(noise, table["label"]) for p, noise in zip(populations, noises))
    return table | {"score": dict(zip("ab", scores))}
