import numpy as np
import pytest

from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.model import null_predictor


@pytest.mark.parametrize("ridge", [0, 1, 30])
@pytest.mark.parametrize("seed", range(12))
def test_no_fit_has_less_loss_than_its_floor(seed, ridge):
    random = np.random.default_rng(seed)
    positive, model = np.arange(80) < random.choice([8, 40]), Logistic(ridge)
    values = random.standard_t(3, size=(63, 80)) + random.exponential(0.4, (63, 1)) * positive
    size, parent = seed % 4, null_predictor(positive)
    if size:
        parent = model.fit(values[: size - 1], values[size - 1 : size], positive, None).predictor(0)
    base, candidates = values[:size], values[3:]
    gaps = model.fit(base, candidates, positive, parent).loss - model.loss_floors(
        base, candidates, positive, parent
    )
    assert (gaps >= 0).all()
    assert gaps.min() < 0.01
