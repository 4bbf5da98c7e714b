import numpy as np
import pytest

import minimaxroc
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas import ranker
from minimaxroc.gas.folds import Samples
from tests.gas import plain

KINDS = ["normal", "log-normal", "genotype"]


def chosen(x, y, **options):
    return list(minimaxroc.gas_select(plain.frame(x, y), cv=0, **options)["feature"])


@pytest.fixture(autouse=True)
def always_screened(monkeypatch):
    monkeypatch.setattr(ranker, "LEAST_SCREENED_CELLS", 0)
    monkeypatch.setattr(ranker, "FIRST_BATCH_CELLS", 0)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("seed", range(3))
def test_chooses_what_a_plain_loop_chooses(kind, seed):
    x, y = plain.cohort(kind, 60, 14, seed)
    assert chosen(x, y, k=4) == plain.select(x, y, 4)


@pytest.mark.parametrize("backtracks", [0, 1, 3, 20])
@pytest.mark.parametrize("seed", range(2))
def test_backtracks_as_a_plain_loop_does(seed, backtracks):
    x, y = plain.cohort("genotype", 30, 6, seed)
    wanted = plain.select(x, y, 5, backtracks=backtracks)
    assert chosen(x, y, k=5, max_backtracks=backtracks) == wanted


@pytest.mark.parametrize("objective", ["gini", "chi2", "aic", "bic"])
@pytest.mark.parametrize("kind", ["normal", "genotype"])
def test_each_objective(objective, kind):
    x, y = plain.cohort(kind, 80, 8, 3)
    table = minimaxroc.gas_select(plain.frame(x, y), k=3, cv=0, objective=objective)
    assert list(table["feature"]) == plain.select(x, y, 3, objective)
    scores, _ = plain.fit(x[:, [int(name[1:]) for name in table["feature"]]], y)
    merit = plain.merit(objective, scores, y, len(table))
    shown = {"gini": 2 * merit - 1, "chi2": merit}.get(objective, -merit)
    assert table["objective"].iloc[-1] == pytest.approx(shown)


@pytest.mark.parametrize("model", [{}, {"kernel": "rbf"}])
def test_cv_auc(model):
    x, y = plain.cohort("normal", 60, 6, 4)
    folds = [(part.rows, held) for part, held in Samples.of(y).folds(5, RandomKey((0, "inner")))]
    options = {"model": "svm", **model} if model else {"objective": "cv-auc"}
    assert chosen(x, y, k=2, **options) == plain.select(x, y, 2, "cv-auc", folds=folds, **model)


@pytest.mark.parametrize(
    ("options", "svm"),
    [
        ({}, {"kernel": "linear"}),
        ({"cost": 10}, {"kernel": "linear", "C": 10}),
        ({"kernel": "rbf", "gamma": 0.3}, {"kernel": "rbf", "gamma": 0.3}),
        ({"kernel": "poly", "degree": 2}, {"kernel": "poly", "degree": 2}),
        ({"kernel": "sigmoid"}, {"kernel": "sigmoid"}),
        ({"kernel": lambda a, b: a @ b.T + 1}, {"kernel": lambda a, b: a @ b.T + 1}),
    ],
)
def test_each_kernel(options, svm):
    x, y = plain.cohort("normal", 70, 9, 5)
    x = x[:, :-1]
    assert chosen(x, y, k=3, model="svm", objective="auc", **options) == plain.select(
        x, y, 3, **svm
    )


def test_the_plain_glm_and_missing_values():
    x, y = plain.cohort("normal", 90, 8, 6)
    x = np.where(np.random.default_rng(0).random(x.shape) < 0.1, np.nan, x)
    assert chosen(x, y, k=3, ridge=0) == plain.select(x, y, 3, ridge=0)


def test_coefficients_are_on_the_inputs_scale():
    x, y = plain.cohort("log-normal", 90, 8, 7)
    table = minimaxroc.gas_select(plain.frame(x * 1000, y), k=3, cv=0)
    own = x[:, [int(name[1:]) for name in table["feature"]]] * 1000
    assert np.ptp(own @ table["coefficient"].to_numpy() - plain.fit(own, y)[0]) < 1e-8


def test_the_plain_glm_survives_separation_and_collinearity():
    x, y = plain.cohort("normal", 40, 6, 8)
    x[:, 2], x[:, 3] = x[:, 0] + x[:, 1], y + x[:, 0]
    table = minimaxroc.gas_select(plain.frame(x, y), k=6, cv=0, ridge=0, fill=True)
    assert len(table) == 6
    assert table["train_auc"].iloc[-1] == 1
    assert np.isfinite(table["coefficient"]).all()


def test_a_feature_with_no_effect_cannot_break_ties():
    y = np.tile([1, 1, 1, 0, 1, 0, 0, 0], 4) == 1
    x = np.column_stack([np.tile([1, 1, 1, 1, 0, 0, 0, 0], 4), np.repeat([0.1, 0.7, 0.3, 0.9], 8)])
    table = minimaxroc.gas_select(plain.frame(x, y), k=2, cv=0, fill=True)
    assert list(table["train_auc"]) == [0.75, 0.75]
    assert table["coefficient"][1] == 0
