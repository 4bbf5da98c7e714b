"""Do we agree with pROC, cutpointr and OptimalCutpoints, but for the deliberate differences?"""

import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from minimaxroc import auc, compare, threshold

TABLES = 300
CRITERIA = ["minimax", "youden", "closest", "accuracy", "f1", "kappa", "product", "equal"]
PACKAGES = "library(pROC); library(cutpointr); library(OptimalCutpoints)"


def check() -> bool:
    if not shutil.which("Rscript") or _rscript("-e", PACKAGES).returncode:
        print("Skipped: this needs R, with pROC, cutpointr and OptimalCutpoints.")
        return True
    tables = pd.concat(map(_random_table, range(TABLES)), ignore_index=True)
    theirs, ours = _their_answers(tables), _our_answers(tables)
    equal = ours.apply(lambda column: np.isclose(column, theirs[column.name], 1e-9, 1e-9, True))
    excused = _deliberate(tables, ours, theirs).reindex(columns=ours.columns, fill_value=False)
    wrong = ~equal & ~excused
    counts = {"equal": equal, "deliberate": ~equal & excused, "wrong": wrong}
    print(pd.DataFrame({name: marks.sum() for name, marks in counts.items()}).to_string())
    for name in wrong.columns[wrong.any()]:
        table = wrong[name].idxmax()
        print(f"MISS {name} in table {table}: {ours[name][table]}, not {theirs[name][table]}")
    return not wrong.any(axis=None)


def _rscript(*arguments: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["Rscript", *arguments], capture_output=True, text=True)


def _random_table(seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    label = np.repeat([1, 0], random.choice([6, 10, 25, 60, 150], 2))
    shared = random.normal(label * random.uniform(-0.3, 3))
    scores = np.round([shared, shared + random.normal(size=len(label))], random.choice([0, 1, 6]))
    site = np.arange(len(label)) % 2
    return pd.DataFrame(
        {"table": seed, "site": site, "label": label, "a": scores[0], "b": scores[1]}
    )


def _their_answers(tables: pd.DataFrame) -> pd.DataFrame:
    with TemporaryDirectory() as folder:
        questions, answers = Path(folder, "tables.csv"), Path(folder, "answers.csv")
        tables.to_csv(questions, index=False)
        if (run := _rscript(Path(__file__).with_suffix(".R"), questions, answers)).returncode:
            raise RuntimeError(run.stderr)
        return pd.read_csv(answers).pivot(index="table", columns="name", values="value")


def _our_answers(tables: pd.DataFrame) -> pd.DataFrame:
    each = {"data": tables, "score": "a", "by": "table", "direction": "higher"}
    areas = auc(**each, ci="delong", partial_fpr="0:0.2")
    paired = compare(**each | {"score": ["a", "b"]}, ci="delong")
    unpaired = compare(**each, between="site")
    floored = threshold(**each, criterion="specificity", at_least="sensitivity=0.8")
    return pd.DataFrame(
        {
            **{name: areas[name] for name in ("auc", "auc_low", "auc_high")},
            "partial_fpr": areas["partial_auc"],
            "partial_tpr": auc(**each, partial_tpr="0.8:1")["partial_auc"],
            "mcclish": areas["partial_auc_mcclish"],
            "paired_z": paired["statistic"],
            "paired_p": paired["p_value"],
            "paired_low": paired["difference_low"],
            "paired_high": paired["difference_high"],
            "unpaired_t": unpaired["statistic"],
            "unpaired_p": unpaired["p_value"],
            "youden_midpoint": threshold(**each, criterion="youden", midpoint=True)["threshold"],
            "specificity_at_sensitivity": floored["value"],
            **{name: threshold(**each, criterion=name)["value"] for name in CRITERIA},
        }
    )


def _deliberate(tables: pd.DataFrame, ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """The differences that docs/migrating.md lists."""
    called = tables["a"] >= tables["table"].map(theirs["youden_midpoint"])
    rates = called.groupby([tables["table"], tables["label"]]).mean().unstack()
    equally_good = np.isclose(rates[1] - rates[0], ours["youden"])
    no_variance = theirs["unpaired_t"].isna() & (ours["unpaired_t"] == 0)
    return pd.DataFrame(
        {
            "mcclish": theirs["mcclish"].isna() & (ours["mcclish"] < 0.5),
            "youden_midpoint": equally_good & (ours["youden_midpoint"] > theirs["youden_midpoint"]),
            "unpaired_t": no_variance,
            "unpaired_p": no_variance,
        }
    )
