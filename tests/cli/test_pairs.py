"""Options in pairs: each pair runs or is refused, and each option alone has an effect."""

import re
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from minimaxroc.cli.command import NAMES, load
from minimaxroc.cli.help import option_fields
from minimaxroc.settings import flag

# Each value changes what comes of the table below.
VALUES = {
    "score": "b", "label": "other", "positive": "0", "negative": "1", "direction": "lower",
    "lower": "score", "by": "site", "labels": "truth.tsv", "where": "site=x", "best_per": "gene",
    "weight": "w", "count": "w", "missing": "worst", "using": "b.json", "na": "5.5",
    "total_positives": "500", "total_negatives": "500", "negatives": "t.tsv", "format": "csv",
    "criterion": "f1", "at_least": "specificity=0.95", "prevalence": "0.1", "at": "4",
    "payoff": "1,-9,0,1", "fdr": "0.4", "grey_zone": "0.9", "bootstrap": "20", "cv": "3",
    "save": "out.json", "points": "5", "partial_fpr": "0:0.3", "partial_tpr": "0.5:1",
    "metric": "roc50", "between": "site", "ci": "delong", "reference": "b",
    "max_features": "1", "ridge": "9", "objective": "aic", "keep": "w", "repeats": "2",
    "subject": "gene", "id_pattern": "(.*)", "feature_id": "gene",
    "permutations": "2", "held_out": "out.tsv", "trace": "out.csv",
    "model": "svm", "stable": "3",
}  # fmt: skip
FLAGS = {"all", "log10", "mixed", "midpoint", "intervals", "hull", "corners", "transpose"}
# A logarithm keeps the ranks, a report always has intervals, and a rule needs no sample sheet.
# The two intervals of a difference part only where very few rows are misranked.
# Subjects matter only to intervals, tests and folds.
NO_EFFECT = {
    "threshold": ["--subject gene"],
    "roc": ["--subject gene"],
    "auc": ["--log10 "],
    "compare": ["--log10 ", "--ci delong"],
    "report": ["--intervals "],
    "apply": ["--labels truth.tsv"],
}
BASES = {"compare": "compare t.tsv -s score -s c", "gas-select": "gas-select t.tsv -s score -s c"}
BASES["evidence"] = "evidence long.tsv --bootstrap 30"
BASES["apply"] = "apply rule.json t.tsv"


@pytest.fixture
def outcome(cli, folder):
    rng, rows = np.random.default_rng(1), np.arange(60)
    label, other = rows % 2, (rows % 2) ^ (rows % 5 == 0)
    score, b, c = rng.normal(5 + label, 1, (3, 60)).round(1)
    columns = {
        "id": [f"s{row}" for row in rows],
        "score": ["NA", "NA", "NA", 5.5, *score[4:]],
        "label": label,
        "other": other,
        "site": np.where(rows < 30, "x", "y"),
        "gene": [f"g{row // 4}{row % 2}" for row in rows],
    } | {"b": b, "c": c, "w": 1 + rows % 3}
    for name, table in ("t.tsv", columns), ("truth.tsv", {"id": columns["id"], "label": other}):
        lines = [table, *zip(*table.values())]
        Path(name).write_text("".join("\t".join(map(str, line)) + "\n" for line in lines))
    head, *body = Path("t.tsv").read_text().splitlines(keepends=True)
    Path("long.tsv").write_text("".join([head, *body * 9]))
    Path("b.json").write_text(Path("rule.json").read_text().replace(': "score"', ': "b"'))

    def run(name, *options):
        ran = cli(" ".join([BASES.get(name, f"{name} t.tsv"), *options]))
        files = {path.name: path.read_bytes() for path in folder.glob("out.*")}
        for written in files:
            (folder / written).unlink()
        assert ran.status == 0 or ("error: " in ran.err and not files), options
        # A report prints its command, which would make any option seem to have an effect.
        return ran.status, re.sub(r'"command": .*', "", ran.out), files

    return run


def options_of(name):
    declared = [field.name for field in option_fields(load(name))]
    values = VALUES | dict.fromkeys(FLAGS, "") | {"format": "json" if name == "report" else "csv"}
    return [f"{flag(option)} {values[option]}" for option in declared if option in values]


@pytest.mark.parametrize("name", NAMES)
def test_no_option_alone_is_ignored(outcome, name):
    plain = outcome(name)
    assert plain[0] == 0
    ignored = [option for option in options_of(name) if outcome(name, option) == plain]
    assert ignored == NO_EFFECT.get(name, [])


@pytest.mark.parametrize("name", NAMES)
def test_a_sample_of_pairs_runs_or_is_refused(outcome, name):
    pairs = np.random.default_rng(0).permutation(list(combinations(options_of(name), 2)))
    assert 0 in {outcome(name, *pair)[0] for pair in pairs[:20]}
