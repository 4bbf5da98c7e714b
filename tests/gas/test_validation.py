import numpy as np
import pandas as pd
import pytest

import minimaxroc
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas import design, problem
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.logistic_screen import LogisticScreen
from minimaxroc.gas.problem import LocalPool, Problem
from minimaxroc.gas.selection import Fold, try_fold
from minimaxroc.options.gas import SearchOptions
from tests.gas import plain


def test_each_fold_repeats_the_whole_search(tmp_path):
    x, y = plain.cohort("normal", 60, 7, 0)
    x[::7, 0] = np.nan
    table = minimaxroc.gas_select(plain.frame(x, y), k=2, cv=3, held_out=tmp_path / "held.tsv")
    held = pd.read_csv(tmp_path / "held.tsv", sep="\t")
    aucs, picks = [], []
    for fold in 1, 2, 3:
        out = (held["fold"] == fold).to_numpy()
        picks.append(plain.select(x[~out], y[~out], 2))
        columns = [int(name[1:]) for name in picks[-1]]
        fits = (plain.fit(x[~out][:, c], y[~out], x[out][:, c])[0] for c in (columns[:1], columns))
        first, both = fits
        assert held["gas_score"][out].to_numpy() == pytest.approx(both)
        aucs.append([plain.auc(first, y[out]), plain.auc(both, y[out])])
    assert list(table["cv_auc"]) == pytest.approx(np.mean(aucs, axis=0))
    assert list(table["cv_auc_sd"]) == pytest.approx(np.std(aucs, axis=0, ddof=1))
    assert list(table["frequency"]) == [np.mean([f in p for p in picks]) for f in table["feature"]]
    sensitivity = held[held["label"] == 1].groupby("fold")["call"].mean().mean()
    assert table["cv_sensitivity"].iloc[-1] == pytest.approx(sensitivity)


@pytest.mark.parametrize(
    "options",
    [{}, {"stable": 4}, {"max_features": "auto"}, {"objective": "cv-auc"}, {"model": "svm"}],
)
def test_nothing_from_a_test_fold_reaches_training(options):
    x, y = plain.cohort("log-normal", 50, 6, 1)
    x[::5, 1] = np.nan
    training, held = Samples.of(y).folds(5, RandomKey(()))[0]

    def tested(values, labels):
        features = design.Features(np.ascontiguousarray(values.T), np.arange(7))
        pool = LocalPool(Problem(features, SearchOptions(**{"max_features": 3} | options)))
        return try_fold(
            pool, Fold(Samples(labels, training.units, training.rows), held, RandomKey(()))
        )

    spoiled, flipped = x.copy(), y.copy()
    spoiled[held[1:]], flipped[held] = 1e6, ~y[held]
    clean, other = tested(x, y), tested(spoiled, flipped)
    assert (clean.features, clean.scores[0], clean.calls[0]) == (
        other.features,
        other.scores[0],
        other.calls[0],
    )


@pytest.mark.parametrize("seed", range(10))
def test_folds_and_shuffles_keep_units_whole(seed):
    random = np.random.default_rng(seed)
    units = random.integers(15, size=40)
    labels = (units % 3 == 0) ^ (random.random(40) < 0.08)
    samples = Samples.of(labels, units)
    folds = samples.folds(5, RandomKey((seed,)))
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(40))
    for training, held in folds:
        assert not set(units[training.rows]) & set(units[held])
        assert set(labels[held]) == set(labels[training.rows]) == {True, False}
    shuffled = samples.permuted(RandomKey((seed,))).labels
    shares = [sorted(pd.Series(values).groupby(units).mean()) for values in (labels, shuffled)]
    assert shares[0] == shares[1]
    assert (shuffled != labels).any()


def test_fold_by_stops_a_patients_twin_from_flattering():
    random = np.random.default_rng(0)
    table = plain.frame(random.normal(size=(24, 60)).repeat(4, axis=0), np.arange(96) // 4 % 2 == 0)
    table["patient"] = np.arange(96) // 4
    leaky, honest = (
        minimaxroc.gas_select(table, k=4, repeats=3, exclude="patient", **o)
        for o in ({"independent": True}, {"fold_by": "patient"})
    )
    assert leaky["cv_auc"].iloc[-1] > 0.85 > 0.7 > honest["cv_auc"].iloc[-1]


def test_permutations_find_a_real_signal(cli):
    rows = cli("gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 2 --cv 2 --permutations 9").rows
    assert [row["p_value"] for row in rows] == [None, 0.1]


def test_auto_stops_where_more_features_do_not_help():
    x, y = np.random.default_rng(1).normal(size=(200, 12)), np.arange(200) % 2 == 0
    x[:, :2] += 1.8 * y[:, None]
    table = minimaxroc.gas_select(plain.frame(x, y), k="auto", cv=0, max_backtracks=0)
    assert set(table["feature"]) == {"f0", "f1"}


def test_stable_finds_features_that_outliers_hide():
    x, y = np.random.default_rng(2).normal(size=(80, 300)), np.arange(80) % 2 == 0
    x[:, :3] += 1.5 * y[:, None]
    x[[1, 3, 5], [0, 1, 2]] = 60
    table = minimaxroc.gas_select(plain.frame(x, y), k=3, cv=0, stable=10)
    assert set(table["feature"]) == {"f0", "f1", "f2"}


@pytest.mark.parametrize("options", [{}, {"stable": 3}])
def test_threads_change_nothing(monkeypatch, options):
    monkeypatch.setattr(LogisticScreen, "block_cells", 5000)
    monkeypatch.setattr(design, "BLOCK_CELLS", 5000)
    monkeypatch.setattr(problem, "LEAST_SHARED_CELLS", 0)
    table = plain.frame(*plain.cohort("genotype", 100, 500, 3))
    one, two = (minimaxroc.gas_select(table, k=3, cv=2, threads=t, **options) for t in (1, 2))
    assert one.equals(two)


def test_a_small_class_gets_fewer_folds_or_a_clear_error(cli, folder):
    table = plain.frame(*plain.cohort("normal", 30, 5, 0))
    for positives in 3, 1:
        table.assign(label=(np.arange(30) < positives) * 1).to_csv(f"{positives}.csv", index=False)
    assert "over 3 folds" in cli("gas-select 3.csv -k 1").err
    cli("gas-select 1.csv").assert_fails(1, "--cv 0")
    cli("gas-select 1.csv --cv 0 --objective cv-auc").assert_fails(1, "too few")
    assert len(cli("gas-select 1.csv --cv 0 -k auto --stable 2").rows) == 1
