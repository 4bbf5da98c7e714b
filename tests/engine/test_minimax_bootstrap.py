import math
from collections import Counter
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from scipy import stats

from minimaxroc.engine.cuts import curves_of_rows
from minimaxroc.engine.minimax_bootstrap import minimax_replicates
from tests import reference
from tests.reference import Row

REPLICATES = 20_000


def resamples(rows):
    """Every resample of one class, with its probability."""
    for chosen in combinations_with_replacement(range(len(rows)), len(rows)):
        orders = math.factorial(len(rows)) / math.prod(
            map(math.factorial, Counter(chosen).values())
        )
        yield [rows[index] for index in chosen], orders / len(rows) ** len(rows)


@pytest.mark.parametrize("seed", range(16))
def test_the_distribution_is_the_exact_one(seed):
    random = np.random.default_rng(seed)
    positive = np.arange(7) < 3 + seed % 2
    scores = (random.normal(positive) * random.choice([1, 2, 100])).round() + 0.0
    scores[random.random(7) < 0.3 * (seed % 4 > 1)] = np.nan
    rows = [
        Row(None if math.isnan(s) else s, p) for s, p in zip(scores.tolist(), positive.tolist())
    ]
    exact = Counter()
    for (a, chance_a), (b, chance_b) in product(*map(resamples, reference.classes(rows))):
        cuts, chosen = reference.cuts(a + b), reference.minimax_cut(a + b)
        following = next((cut.threshold for cut in cuts if cut.called > chosen.called), None)
        exact[chosen.threshold, following] += chance_a * chance_b

    keys = minimax_replicates(curves_of_rows(-scores[None], positive), REPLICATES, random)
    drawn = Counter((-a, None if math.isnan(b) else -b) for a, b in np.transpose(keys).tolist())
    assert drawn.keys() <= exact.keys()
    for outcome, chance in exact.items():
        assert stats.binomtest(drawn[outcome], REPLICATES, min(chance, 1)).pvalue > 1e-5
