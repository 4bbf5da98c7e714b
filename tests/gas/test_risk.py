import json

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

import minimaxroc
from minimaxroc import GasClassifier
from minimaxroc.gas.risk import fitted_risk, risk_of
from tests.gas import plain

WDBC = "gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 2 --save m.json"


def platt(scores, y):
    """Each row twice, once as each class, weighted by its target."""
    targets = np.where(y, (y.sum() + 1) / (y.sum() + 2), 1 / ((~y).sum() + 2))
    model = LogisticRegression(alpha=1e-12, solver="newton-cholesky", tol=1e-12)
    model.fit(np.tile(scores, 2)[:, None], np.repeat([1, 0], len(y)), np.r_[targets, 1 - targets])
    slope = model.coef_[0, 0]
    return brentq(lambda a: expit(a + slope * scores).sum() - y.sum(), -50, 50), slope


@pytest.mark.parametrize("options", [{}, {"stable": 3}, {"model": "svm"}])
def test_risk_is_fitted_to_the_held_out_scores(folder, options):
    x, y = plain.cohort("normal", 100, 8, 0)
    table = plain.frame(x, y)
    minimaxroc.gas_select(table, k=2, save="m.json", held_out="held.tsv", **options)
    a, b = platt(pd.read_csv("held.tsv", sep="\t")["gas_score"].to_numpy(), y)
    applied = minimaxroc.apply("m.json", table)
    assert list(applied["risk"]) == pytest.approx(list(expit(a + b * applied["gas_score"])))
    estimated = GasClassifier(2, **options).fit(x, y).predict_proba(x)
    assert estimated[:, 1] == pytest.approx(applied["risk"].to_numpy())


@pytest.mark.parametrize("scale", [1e-6, 1, 1e9])
def test_perfect_scores_give_a_finite_risk(scale):
    y = np.arange(40) >= 30
    scores = scale * (np.arange(40.0) + 100 * y)
    risks = risk_of(fitted_risk(scores, y), scores)
    assert 0.001 < risks.min() < 0.1 < 0.8 < risks.max() < 0.999
    assert risks.mean() == pytest.approx(0.25)


@pytest.mark.parametrize("scores", [-np.arange(40.0), np.zeros(40)])
def test_useless_scores_give_the_prevalence(scores):
    assert risk_of(fitted_risk(scores, np.arange(40) >= 30), scores) == pytest.approx(0.25)


def test_without_folds_only_a_plain_logistic_model_has_a_risk(cli, folder):
    assert "uncalibrated" in cli(f"{WDBC} --cv 0").err
    assert json.loads((folder / "m.json").read_text())["risk"] == {"intercept": 0, "slope": 1}
    assert "uncalibrated" in cli("apply m.json wdbc.tsv").err
    for other in "--stable 2", "--model svm":
        assert "no risk" in cli(f"{WDBC} --cv 0 {other}").err
        assert "risk" not in cli("apply m.json wdbc.tsv").rows[0]
    assert not hasattr(GasClassifier(cv=0, model="svm"), "predict_proba")


def test_a_vcf_gets_the_risk(cli, folder):
    head = ["##fileformat=VCFv4.2", '##INFO=<ID=f0,Number=1,Type=Float,Description="">']
    head += ["#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO"]
    records = ["1\t5\t.\tA\tC\t.\t.\tf0=0.5", "1\t6\t.\tA\tC\t.\t.\t.", ""]
    (folder / "new.vcf").write_text("\n".join(head + records))
    table = plain.frame(*plain.cohort("normal", 100, 5, 0))
    minimaxroc.gas_select(table, score="f0", save="m.json")
    wanted = minimaxroc.apply("m.json", pd.DataFrame({"f0": [0.5]}))["risk"][0]
    *header, scored, empty = cli("apply m.json new.vcf").out.splitlines()
    assert any("ID=MINIMAXROC_RISK" in line for line in header)
    assert float(scored.split("MINIMAXROC_RISK=")[1].split(";")[0]) == pytest.approx(wanted, 1e-5)
    assert empty.endswith("MINIMAXROC_RISK=.")
