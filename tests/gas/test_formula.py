import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import minimaxroc
from tests.gas import plain


@pytest.mark.parametrize(
    "options", [{}, {"stable": 3}, {"model": "svm"}, {"log10": True}, {"missing": "worst"}]
)
def test_the_formula_gives_the_score_call_and_risk(folder, options):
    x, y = plain.cohort("log-normal", 90, 6, 0)
    x[::7, :4] = np.nan
    table = plain.frame(x, y).assign(site=np.resize(["a", "b", "c", "b", None, "c", "b"], 90))
    minimaxroc.gas_select(table, keep="site", k=2, save="m.json", formula="f.tsv", **options)
    formula = pd.read_csv("f.tsv", sep="\t")
    value = formula.set_index("part")["value"]
    score = value["intercept"]
    for row in formula.dropna(subset="feature").itertuples():
        cells = table[row.feature]
        own = cells if row.part == "number" else (cells == row.level).where(cells.notna())
        own = np.log10(own) if row.transform == "log10(x)" else own.astype(float)
        score = score + row.value * own.fillna(row.fill).clip(row.low, row.high)
    applied = minimaxroc.apply("m.json", table)
    assert list(score) == pytest.approx(list(applied["gas_score"]), abs=1e-12)
    known = applied["call"].notna()
    assert list((score >= value["threshold"])[known]) == list(applied["call"][known])
    risk = expit(value["risk_a"] + value["risk_b"] * score)
    assert list(risk[known]) == pytest.approx(list(applied["risk"][known]))
    assert list(formula.query("part == 'reference'")["level"]) == ["a"]
    assert formula["low"].notna().any() == ("stable" in options)
    assert formula["odds_ratio"].notna().any() == ("model" not in options)


def test_odds_ratios_are_per_unit_and_per_sd(folder):
    table = plain.frame(*plain.cohort("normal", 90, 6, 0))
    steps = minimaxroc.gas_select(table, k=2, cv=0, formula="f.tsv")
    spreads = table[steps["feature"]].std(ddof=0).to_numpy()
    wanted = np.exp(steps["coefficient"].to_numpy())
    assert list(steps["odds_ratio_per_sd"]) == pytest.approx(wanted**spreads)
    assert list(pd.read_csv("f.tsv", sep="\t")["odds_ratio"].dropna()) == pytest.approx(wanted)


def test_a_kernel_has_no_formula(cli):
    cli("gas-select wdbc.tsv --model svm --kernel rbf --formula f.tsv").assert_fails(2, "linear")
