"""Shares measured in many settings, shown as their range at each sample size."""

from collections import defaultdict

import numpy as np
import pandas as pd

LEAST_COVERAGE = 0.92


class Scoreboard:
    def __init__(self, title: str, least: float = 0, most: float = 1) -> None:
        self._title, self._least, self._most = title, least, most
        self._shares: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
        self._misses: list[str] = []

    def add(self, name: str, size: tuple[int, int], setting: object, happened: pd.Series) -> None:
        share, rows = float(np.mean(happened)), f"{size[0]}+{size[1]}"
        self._shares[name][rows].append(100 * share)
        if not self._least <= share <= self._most:
            self._misses.append(f"MISS {name} at {rows}: {share:.1%} in {setting}")

    def show(self) -> bool:
        """Prints the table, and says whether every setting was within bounds."""
        ranges = {
            name: {rows: f"{min(shares):.1f}-{max(shares):.1f}" for rows, shares in sizes.items()}
            for name, sizes in self._shares.items()
        }
        print(f"{self._title}, in % (must be {100 * self._least:g} to {100 * self._most:g})")
        print(pd.DataFrame(ranges).T.fillna("").to_string(), *self._misses, sep="\n", end="\n\n")
        return not self._misses


def covers(found: pd.DataFrame, name: str, truth: float | np.ndarray) -> pd.Series:
    """An interval that is NA does not cover. The slack is for the truth's own rounding."""
    return (found[f"{name}_low"] <= truth + 1e-9) & (truth - 1e-9 <= found[f"{name}_high"])
