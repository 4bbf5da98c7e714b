"""Does the minimax bootstrap, which resamples no rows, choose cuts as resampling them would?"""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.engine.minimax_bootstrap import minimax_replicates
from verification.populations import POPULATIONS, draw

SIZES = [(10, 10), (10, 60), (150, 250)]
REPLICATES = 10_000
LEAST_P = 0.01 / (len(SIZES) * len(POPULATIONS))


def check() -> bool:
    p_values: dict[str, list[float]] = {}
    for seed, (size, population) in enumerate(product(SIZES, POPULATIONS)):
        random = np.random.default_rng(seed)
        table = draw(population, size, 1, random)
        scores, positive = table["score"], table["label"] == 1
        curve = curves_of_rows(-scores[None], positive)
        fast = -np.transpose(minimax_replicates(curve, REPLICATES, random))
        naive = [_resampled_cut(scores[positive], scores[~positive], random) for _ in fast]
        p_values.setdefault(f"{size[0]}+{size[1]}", []).append(_same_distribution(fast, naive))
    print(f"Chi-squared p-values of the cut and the next score (must be above {LEAST_P:.1g})")
    print(pd.DataFrame(p_values, index=list(map(str, POPULATIONS))).round(4).to_string())
    return bool(np.min(list(p_values.values())) > LEAST_P)


def _resampled_cut(
    positives: np.ndarray, negatives: np.ndarray, random: np.random.Generator
) -> tuple[float, float]:
    positives, negatives = (np.sort(random.choice(s, len(s))) for s in (positives, negatives))
    cuts = np.append(np.inf, np.unique(np.append(positives, negatives))[::-1])
    se = (len(positives) - positives.searchsorted(cuts)) * len(negatives)
    sp = negatives.searchsorted(cuts) * len(positives)
    best = np.lexsort((cuts, se + sp, np.minimum(se, sp)))[-1]
    return cuts[best], np.append(cuts, np.nan)[best + 1]


def _same_distribution(first: np.ndarray, second: list[tuple[float, float]]) -> float:
    outcomes = np.nan_to_num(np.concatenate([first, second])) + 0.0
    _, kinds, counts = np.unique(outcomes, axis=0, return_inverse=True, return_counts=True)
    # Rare outcomes are pooled, as the test needs.
    kinds = np.where(counts[kinds] < 20, -1, kinds)
    return float(chi2_contingency(pd.crosstab(np.arange(len(kinds)) < len(first), kinds)).pvalue)
