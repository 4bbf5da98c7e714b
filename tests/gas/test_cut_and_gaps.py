import numpy as np
import pandas as pd
import pytest

import minimaxroc
from minimaxroc.saved import load
from tests.gas import plain

RULES = [
    {"criterion": "youden"},
    {"criterion": "specificity", "at_least": "sensitivity=0.9"},
    {"criterion": "f1", "prevalence": 0.1},
    {"prevalence": "0.1:0.3", "cost_ratio": 2},
]


@pytest.mark.parametrize("rule", RULES)
def test_the_cut_is_thresholds_own_in_the_model_and_in_each_fold(folder, rule):
    x, y = plain.cohort("normal", 90, 5, 0)
    x = x[:, :1]

    def cut(rows):
        scores = plain.fit(x[rows], y[rows])[0]
        found = minimaxroc.threshold(score=scores, label=y[rows], midpoint=True, **rule)
        return found["threshold"][0]

    minimaxroc.gas_select(plain.frame(x, y), cv=3, save="m.json", held_out="held.tsv", **rule)
    assert load("m.json")[0].threshold == pytest.approx(cut(slice(None)))
    held = pd.read_csv("held.tsv", sep="\t")
    for fold, own in held.groupby("fold"):
        assert list(own["call"]) == list(own["gas_score"] >= cut(held["fold"] != fold))


def test_cuts_that_cannot_be_had_are_refused(cli):
    line = "gas-select wdbc.tsv -l diagnosis -s 'mean texture'"
    cli(f"{line} --at-least sensitivity=0.99 --at-least specificity=0.99").assert_fails(1, "no cut")
    cli(f"{line} -c f1 -c youden").assert_fails(2, "one")
    cli(f"{line} --cost-ratio 2").assert_fails(2, "--prevalence")


def test_non_detects_take_the_training_extreme(folder):
    x, y = plain.cohort("normal", 90, 5, 1)
    x = x[:, :2] * [1, -1]
    x[x[:, 0] < -0.3, 0] = x[x[:, 1] > 0.3, 1] = np.nan
    assert np.isnan(x).all(axis=1).any()

    def filled(rows):
        return np.where(np.isnan(x), [np.nanmin(x[rows, 0]), np.nanmax(x[rows, 1])], x)

    table, options = plain.frame(x, y), {"missing": "worst", "lower": "f1", "fill": True}
    minimaxroc.gas_select(table, k=2, save="m.json", held_out="held.tsv", **options)
    applied = minimaxroc.apply("m.json", table)
    assert list(applied["gas_score"]) == pytest.approx(plain.fit(filled(slice(None)), y)[0])
    assert applied[["call", "risk"]].notna().all(axis=None)
    held = pd.read_csv("held.tsv", sep="\t")
    out = (held["fold"] == 1).to_numpy()
    wanted = plain.fit(filled(~out)[~out], y[~out], filled(~out)[out])[0]
    assert list(held["gas_score"][out]) == pytest.approx(wanted)


def test_a_feature_with_no_values_is_named(cli):
    plain.frame(*plain.cohort("normal", 30, 5, 0)).assign(IL6=np.nan).to_csv("t.csv", index=False)
    for options in "-s IL6", "-s IL6 --missing worst", "-s IL6 -s f0 --common-rows":
        cli(f"gas-select t.csv {options}").assert_fails(1, "has a value for IL6")
