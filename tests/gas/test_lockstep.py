import numpy as np
import pandas as pd
import pytest

import minimaxroc
from minimaxroc.gas import stable
from minimaxroc.gas.lockstep import most_gains
from minimaxroc.gas.logistic import LEAST_RIDGE, Logistic


@pytest.mark.parametrize("ridge", [LEAST_RIDGE, 1, 30])
@pytest.mark.parametrize("seed", range(9))
def test_no_fit_gains_more_than_its_bound(seed, ridge):
    random = np.random.default_rng(seed)
    positive, model = np.arange(80) < random.choice([8, 40]), Logistic(ridge)
    values = random.standard_t(3, size=(63, 80)) + random.exponential(0.4, (63, 1)) * positive
    size, signs = 1 + seed % 3, np.where(positive, 1.0, -1.0)
    fitted = model.fit(values[: size - 1], values[size - 1 : size], positive, None)
    parent = fitted.predictor(0)
    gains = fitted.loss - model.fit(values[:size], values[3:], positive, parent).loss
    base, own = np.vstack([signs, values[:size] * signs])[None], values[None, 3:] * signs
    weights = np.append(parent.intercept, parent.coefficients)[None]
    slack = most_gains(base, weights, own, own**2, ridge)[0] - gains
    assert 0 <= slack.min() < 0.01


@pytest.mark.parametrize("seed", range(18))
def test_searches_in_lockstep_choose_as_each_does_alone(seed, monkeypatch):
    random, compared = np.random.default_rng(seed), []
    labels = np.arange(43) % 3 == 0
    values = random.normal(size=(43, 9)) + random.exponential(0.5, 9) * labels[:, None]
    # A copy, a gap, and a column that is constant in some subsamples.
    values[:, 5], values[3, 2], values[:, 7] = values[:, 4], np.nan, np.arange(43) == 6
    table = pd.DataFrame(values, columns=list("abcdefghi")).assign(label=labels)
    together = stable._in_lockstep

    def both(problem, rankers, size):
        found = together(problem, rankers, size)
        compared.append((found, [stable._alone(problem, own, size) for own in rankers]))
        return found

    monkeypatch.setattr(stable, "_in_lockstep", both)
    options = {"ridge": [1, 5, 30][seed % 3], "keep": ["a"] if seed % 2 else []}
    minimaxroc.gas_select(table, k=[3, 12][seed // 9], stable=8, cv=0, quiet=True, **options)
    ((found, expected),) = compared
    assert found == expected
