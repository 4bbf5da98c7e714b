import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

import minimaxroc
from minimaxroc.engine import curves


def risks(seed, size=400, slope=0.6):
    rng = np.random.default_rng(seed)
    risk = expit(rng.normal(-1, 2, size)).round(2).clip(0.01, 0.99)
    label = (rng.random(size) < expit(0.4 + slope * logit(risk))) * 1
    others = {"site": rng.choice(["a", "b"], size), "w": rng.uniform(0.5, 3, size)}
    return pd.DataFrame({"score": risk, "label": label} | others)


@pytest.mark.parametrize("weight", [None, "w"])
@pytest.mark.parametrize("slope", [0.1, 1, 4])
def test_calibration_is_that_of_two_regressions(weight, slope, monkeypatch):
    monkeypatch.setattr(curves, "BLOCK_ROWS", 64)
    table = risks(1, slope=slope)
    found = minimaxroc.auc(table, score="score", by="site", weight=weight, risk=True)
    for row, (_, own) in zip(found.itertuples(), table.groupby("site"), strict=True):
        w, x = own.w if weight else np.ones(len(own)), logit(own.score.to_numpy())
        assert row.brier == pytest.approx(np.average((own.score - own.label) ** 2, weights=w))
        assert row.observed_expected == pytest.approx((w @ own.label) / (w @ own.score))
        intercept = brentq(lambda a: w @ (own.label - expit(a + x)), -9, 9)  # noqa: B023
        assert row.calibration_intercept == pytest.approx(intercept, abs=1e-8)
        fit = LogisticRegression(alpha=0, tol=1e-10).fit(x[:, None], own.label, w)
        assert row.calibration_slope == pytest.approx(fit.coef_.item(), abs=1e-5)


def test_net_benefit_and_its_curve_count_the_rows_at_or_over_each_risk(cli):
    table = risks(2)
    table.to_csv("r.tsv", sep="\t", index=False)

    def plain(t):
        called = table.label[table.score >= t]
        return (called.sum() - (1 - called).sum() * t / (1 - t)) / len(table)

    first, *rows = cli("roc r.tsv -s score --risk --plot r.svg").rows
    assert first["net_benefit"] == 0
    assert [r["net_benefit"] for r in rows] == pytest.approx([plain(r["threshold"]) for r in rows])
    assert "Decision curve" in Path("r.svg").read_text("utf-8")
    drawn = json.loads(cli("report r.tsv -s score --risk --format json").out)["curves"][0]["risk"]
    assert drawn["net_benefit"] == pytest.approx([plain(t / 100) for t in range(1, 100)])
    assert np.dot(drawn["predicted"], drawn["rows"]) == pytest.approx(table.score.sum())
    cli("report r.tsv -s score --risk -o r.html")
    assert "Brier score" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("scores", "has_intercept", "note"),
    [
        ([0, 0.6, 0.4, 0.8], False, "0 or 1"),
        ([0.1, 0.2, 0.7, 0.8], True, "no slope"),
        ([0.3] * 4, True, "no slope"),
    ],
)
def test_what_cannot_be_fitted_is_na_with_a_note(scores, has_intercept, note):
    (row,) = minimaxroc.auc(score=scores, label=[0, 0, 1, 1], risk=True).itertuples()
    assert row.brier == pytest.approx(np.mean((np.array(scores) - [0, 0, 1, 1]) ** 2))
    assert pd.notna(row.calibration_intercept) == has_intercept
    assert pd.isna(row.calibration_slope)
    assert note in row.note


@pytest.mark.parametrize(
    "more", [{"score": [0.1, 2, 0.3, 0.9]}, {"direction": "lower"}, {"log10": True}]
)
def test_what_is_no_probability_is_refused(more):
    with pytest.raises(minimaxroc.DataError, match="risk"):
        minimaxroc.auc(
            **{"score": [0.1, 0.5, 0.3, 0.9], "label": [0, 0, 1, 1], "risk": True} | more
        )


def test_each_class_has_the_calibration_of_its_own_column():
    rng = np.random.default_rng(0)
    shares = pd.DataFrame(rng.dirichlet([2, 2, 2], 300), columns=["p_a", "p_b", "p_c"])
    table = shares.assign(kind=[rng.choice(list("abc"), p=own) for own in shares.to_numpy()])
    found = minimaxroc.auc(
        table, label="kind", score="p_{class}", each_class=True, risk=True, mean=True
    )
    expected = [((table[f"p_{k}"] - (table.kind == k)) ** 2).mean() for k in "abc"]
    assert found.brier[:3].tolist() == pytest.approx(expected)
