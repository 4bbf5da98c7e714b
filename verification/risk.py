"""Do calibration and net benefit agree with R's rms, and with dcurves?"""

import shutil
import subprocess
from importlib.util import find_spec
from io import StringIO

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from minimaxroc import auc, roc

TABLES = 40
# val.prob fits its intercept together with the slope; ours has the logit as an offset.
RMS = """
for (own in split(d <- read.csv("stdin"), d$table)) {
  v <- rms::val.prob(own$score, own$label, pl = FALSE)
  a <- coef(glm(label ~ offset(qlogis(score)), binomial, own, epsilon = 1e-12))
  cat(sprintf("%.12g", c(v[["Brier"]], a, v[["Slope"]])), "\\n")
}
"""


def _table(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    risk = expit(random.normal(-1, 1.5, random.integers(80, 800))).round(2).clip(0.01, 0.99)
    truth = expit(random.normal(0, 0.5) + random.uniform(0.4, 1.5) * logit(risk))
    return pd.DataFrame({"table": seed, "score": risk, "label": random.binomial(1, truth)})


def _rms_gap(tables: pd.DataFrame) -> float | None:
    if (
        not shutil.which("Rscript")
        or subprocess.run(["Rscript", "-e", "rms::lrm"], capture_output=True).returncode
    ):
        return None
    printed = subprocess.check_output(["Rscript", "-e", RMS], input=tables.to_csv(), text=True)
    ours = auc(tables, score="score", by="table", risk=True)
    columns = ["brier", "calibration_intercept", "calibration_slope"]
    return float(abs(ours[columns].to_numpy() - np.loadtxt(StringIO(printed))).max())


def _dcurves_gap(tables: pd.DataFrame) -> float | None:
    if not find_spec("dcurves"):
        return None
    from dcurves import dca

    gaps = []
    for _, table in tables.groupby("table"):
        ours = roc(table, score="score", risk=True)[:0:-1]
        theirs = dca(table.copy(), "label", ["score"], thresholds=ours["threshold"].tolist())
        theirs = theirs[theirs["model"] == "score"]
        gaps.append(abs(ours["net_benefit"].to_numpy() - theirs["net_benefit"].to_numpy()).max())
    return float(np.max(gaps))


def check() -> bool:
    tables = pd.concat(map(_table, range(TABLES)), ignore_index=True)
    gaps = {"R with rms": _rms_gap(tables), "dcurves": _dcurves_gap(tables)}
    for peer, gap in gaps.items():
        print(f"Skipped: this needs {peer}." if gap is None else f"{peer}: differs by {gap:.1g}")
    return all(gap is None or gap < 1e-4 for gap in gaps.values())
