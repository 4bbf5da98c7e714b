import numpy as np
import pandas as pd
import pytest

import minimaxroc
from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.folds import Samples
from minimaxroc.saved import load
from tests.gas import plain


@pytest.fixture
def table(folder):
    return plain.frame(*plain.cohort("log-normal", 100, 8, 0))


@pytest.mark.parametrize("options", [{}, {"stable": 3}])
def test_the_kept_model_is_plain_gas_on_those_columns(table, options):
    kept = ["f0", "f2"]
    found = minimaxroc.gas_select(table, keep=kept, k=1, save="full.json", **options)
    alone = minimaxroc.gas_select(table, score=kept, k=2, fill=True, save="alone.json")
    ours, wanted = load("full.json")[0].kept, load("alone.json")[0]
    scores = plain.fit(table[kept].to_numpy(), table["label"].to_numpy() == 1)[0]
    z = np.column_stack([(table[t.feature] - t.centre) / t.scale for t in ours.terms])
    assert z @ ours.model.coefficients + ours.model.intercept == pytest.approx(scores)
    assert [term.limits for term in ours.terms] == [None, None]
    assert (ours.threshold, ours.risk.slope) == pytest.approx((wanted.threshold, wanted.risk.slope))
    assert ours.steps[-1].cv_auc == pytest.approx(alone["cv_auc"].iloc[-1])
    last = found.iloc[-1]
    assert last.cv_gain == pytest.approx(last.cv_auc - alone["cv_auc"].iloc[-1])
    assert last.cv_gain_low < last.cv_gain < last.cv_gain_high


def test_permutations_test_what_is_added():
    def p_value(seed, shift):
        y = np.arange(80) % 2
        x = np.random.default_rng(seed).normal(size=(80, 4)) + np.outer(y, [1.2, shift, 0, 0])
        found = minimaxroc.gas_select(plain.frame(x, y), keep="f0", k=1, cv=2, permutations=9)
        return found["p_value"].iloc[-1]

    assert np.mean([p_value(seed, 0) for seed in range(6)]) > 0.3
    assert p_value(0, 2) == 0.1


@pytest.mark.parametrize("seed", range(5))
def test_subjects_swap_their_features_whole(seed):
    random = np.random.default_rng(seed)
    units = random.integers(20, size=50)
    labels = (units % 3 == 0) ^ (random.random(50) < 0.1)
    donors = Samples.of(labels, units).donors(RandomKey((seed,)))
    assert sorted(donors) == list(range(50))
    assert (units[donors] != units).any()
    for unit in set(units):
        (giver,) = set(units[donors[units == unit]])
        assert giver == unit or len(set(labels[units == unit])) == 1


def test_copies_of_a_subjects_rows_do_not_narrow_the_intervals(table):
    table["patient"] = range(100)
    once, thrice = (
        minimaxroc.gas_select(pd.concat([table] * n), keep="f0", k=1, ridge=n, subject="patient")
        for n in (1, 3)
    )
    ends = ["cv_auc_low", "cv_auc_high", "cv_gain_low", "cv_gain_high"]
    assert list(thrice.iloc[-1][ends]) == pytest.approx(list(once.iloc[-1][ends]))


def test_a_perfect_auc_still_has_an_interval(table):
    row = minimaxroc.gas_select(table.assign(f0=table["label"]), k=1).iloc[-1]
    assert 0.8 < row.cv_auc_low < 0.99 < row.cv_auc_high == row.cv_auc == 1


def test_a_gain_over_worse_than_chance_is_flagged(cli, table):
    # With no signal in the whole, a held-out fold leans against its training rows.
    table["f0"] -= table.groupby("label")["f0"].transform("mean")
    table.to_csv("t.csv", index=False)
    assert "worse than chance" in cli("gas-select t.csv --keep f0 -k 1").err


def test_an_svm_has_no_gain_and_saves_no_baseline(cli):
    features = "-s 'worst area' --keep 'mean texture'"
    rows = cli(f"gas-select wdbc.tsv -l diagnosis {features} --model svm -k 1 --save m.json").rows
    assert rows[-1]["cv_auc"] > 0.9
    assert rows[-1]["cv_gain"] is None
    cli("compare wdbc.tsv --using m.json").assert_fails(2, "one score")
