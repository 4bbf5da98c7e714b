"""Small, awkward, seeded tables for the property tests, and their rows for the reference."""

import math
import os
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

import numpy as np
import pandas as pd
import pytest

from minimaxroc.engine import (
    arrays,
    counting,
    curves,
    cuts,
    delong,
    merging,
    paired,
    resampling,
    tally,
)
from tests.reference import Row, classes

SCORES = ["a", "b", "c"]
_EDGES = [-math.inf, math.inf, 0.0, -0.0, 5e-324, 1.0, math.nextafter(1, 2), 1e300, -3.5]
_BLOCK_SIZES = [
    (arrays, "LEAST_HALVED", 4),
    (curves, "BLOCK_ROWS", 4),
    (cuts, "BLOCK_CUTS", 5),
    (delong, "BLOCK_CUTS", 5),
    (tally, "LONG_TIE", 2),
    (merging, "PIECE_ENTRIES", 8),
    (merging, "LEAST_STRIDE", 2),
    (counting, "FOLD_CELLS", 4),
    (counting, "PROBE_ROWS", 8),
    (paired, "BLOCK_CELLS", 16),
    (resampling, "BATCH_CELLS", 256),
]


@dataclass
class Case:
    table: pd.DataFrame
    options: dict

    def run(self, command, **options):
        return command(self.table, score=SCORES, quiet=True, **self.options | options)

    def sign(self, score):
        lower = self.options["direction"] == "lower" or score in self.options.get("lower", ())
        return -1 if lower else 1

    def groups(self):
        if "by" in self.options:
            return [part for _, part in self.table.groupby("group")]
        return [self.table]

    def rows(self, part, score):
        """Turned so that higher is positive. A count becomes that many rows."""
        rows = []
        for value, label, amount in zip(part[score], part["label"], part["amount"]):
            if amount == 0 or (math.isnan(value) and self.options["missing"] == "drop"):
                continue
            turned = None if math.isnan(value) else value * self.sign(score)
            if "weight" in self.options:
                rows.append(Row(turned, bool(label), Fraction(str(amount))))
            else:
                rows += [Row(turned, bool(label))] * amount
        return rows

    def curves(self):
        """(sign, rows) in the order of the output; rows are None where a class is empty."""
        for score, part in product(SCORES, self.groups()):
            rows = self.rows(part, score)
            yield self.sign(score), rows if all(classes(rows)) else None

    def results(self, command, each=1, **options):
        """(sign, rows, *records) for each curve that has both classes."""
        found, expected = self.run(command, **options).to_dict("records"), list(self.curves())
        assert len(found) == each * len(expected)
        for index, (sign, rows) in enumerate(expected):
            records = found[index * each : (index + 1) * each]
            if rows is None:
                assert all(record["note"] and math.isnan(record["auc"]) for record in records)
            else:
                yield sign, rows, *records


def _scores(random, labels):
    size, shift = len(labels), labels * random.choice([-1, 0, 1, 1, 2, 8])
    smooth = random.normal(size=size) + shift
    kinds = [smooth, smooth, smooth.round(), (2 * smooth).round(), random.choice(_EDGES, size)]
    return np.full(size, 2.0) if random.random() < 0.05 else kinds[random.integers(len(kinds))]


def draw_case(seed, monkeypatch):
    """The seed's low digits step through amounts and block sizes; the rest is random."""
    random = np.random.default_rng(seed)
    size = int(random.choice([2, 5, 12, 20, 30, 40]))
    labels = (random.random(size) < random.choice([0.15, 0.5, 0.5, 0.85])).astype(int)
    labels[:2] = 0, 1
    table = pd.DataFrame({name: _scores(random, labels) for name in SCORES})
    if random.random() < 0.6:
        table[2:] = table[2:].mask(random.random((size - 2, len(SCORES))) < 0.2)
    table["label"], table["group"] = labels, random.choice(["x", "y", "z"], size, p=[0.6, 0.3, 0.1])
    options = [
        {"direction": "higher"},
        {"direction": "lower"},
        {"direction": "higher", "lower": "b"},
    ]
    options = options[random.integers(3)]
    options |= {"missing": random.choice(["drop", "worst"]), "threads": random.integers(1, 3)}
    if random.random() < 0.5:
        options["by"] = "group"
    table["amount"] = 1
    if kind := [None, "count", "weight"][seed % 3]:
        amounts = random.choice([1, 1, 2, 3] if kind == "count" else [0.1, 0.2, 0.3, 1, 2.5], size)
        table["amount"], options[kind] = amounts, "amount"
    if seed % 2:
        shrink_blocks(monkeypatch)
    return Case(table.sample(frac=1, random_state=seed), options)


def shrink_blocks(monkeypatch):
    for module, name, size in _BLOCK_SIZES:
        monkeypatch.setattr(module, name, size)


def close(expected, tolerance=1e-9):
    """Like pytest.approx, for Fractions too, and with None as NaN."""

    def plain(number):
        return math.nan if number is None else float(number)

    numbers = list(map(plain, expected)) if isinstance(expected, list | tuple) else plain(expected)
    return pytest.approx(numbers, rel=tolerance, abs=tolerance, nan_ok=True)


def counts(record):
    return [record[name] for name in ("tp", "fp", "fn", "tn")]


def cases(number):
    """A fixture of this many cases. Set CASES to a factor for a longer search."""

    @pytest.fixture(params=range(number * int(os.environ.get("CASES", 1))))
    def case(request, monkeypatch):
        return draw_case(request.param, monkeypatch)

    return case
