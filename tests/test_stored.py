"""Files of format versions 1 and 2, as first written: they must go on giving the same results.

Each is also read here as docs/formats.md describes it, without the package.
"""

import json
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from minimaxroc.saved import load

STORED = Path(__file__).parent / "stored"
KEY = b"minimaxroc.tally"
ODD_VALUES = st.sampled_from(
    [None, True, 0, -1, 3, 10**30, 1e308, 5e-324, "", "x", "inf", "<", "=", [], [0], ["x"], {}]
)


@pytest.mark.parametrize("name", ["rule.json", "rule_v2.json"])
def test_a_stored_rule(cli, name):
    rows = cli("apply", STORED / name, "scores.tsv").rows
    assert [row["call"] for row in rows] == [row["score"] >= 6.4 for row in rows]


def test_the_stored_rule_with_a_cut_for_each_site(cli, folder):
    cases = ["north,6.4", "north,6.5", "south,6.3", "south,6.4", "east,6.3", "east,6.4"]
    (folder / "new.csv").write_text("\n".join(["site,score", *cases, ""]))
    rows = cli("apply", STORED / "rule_by_site_v2.json", "new.csv", "--format=tsv").rows
    assert [row["call"] for row in rows] == [0, 1] * 3


@pytest.mark.parametrize("name", ["rule_v2.json", "rule_by_site_v2.json", "model_v2.json"])
def test_no_field_of_a_stored_file_is_lost(name):
    written = json.loads((STORED / name).read_text())
    loaded = json.loads(msgspec.json.encode(load(str(STORED / name))[0]))
    assert written["version"] == 2
    assert {field: loaded[field] for field in written} == written


@pytest.mark.parametrize(
    ("name", "table", "counts"),
    [
        ("rule_v2.json", "scores.tsv", [(65, 26, 17, 132)]),
        ("rule_by_site_v2.json", "scores.tsv", [(32, 14, 7, 80), (33, 12, 10, 52)]),
        ("model_v2.json", "wdbc.tsv", [(201, 20, 11, 337)]),
    ],
)
def test_a_stored_file_gives_its_known_counts(cli, name, table, counts):
    rows = cli(f"threshold {table} --using", STORED / name).rows
    assert [(row["tp"], row["fp"], row["fn"], row["tn"]) for row in rows] == counts


def test_the_stored_model_knows_the_rows_that_it_was_fitted_to(cli):
    row = cli("auc wdbc.tsv --using", STORED / "model_v2.json").row
    assert row["auc"] == pytest.approx(0.9869325) and "training figures" in row["note"]


@pytest.mark.parametrize("name", ["model.json", "kernel.json", "model_v2.json"])
def test_a_stored_model(cli, name):
    saved = json.loads((STORED / name).read_text())
    table, model = pd.read_csv("wdbc.tsv", sep="\t"), saved["model"]
    z = np.column_stack([(table[t["feature"]] - t["centre"]) / t["scale"] for t in saved["terms"]])
    if model["type"] == "linear":
        expected = z @ model["coefficients"] + model["intercept"]
    else:
        distances = ((z[:, None] - model["support_vectors"]) ** 2).sum(axis=2)
        expected = np.exp(-model["gamma"] * distances) @ model["weights"] + model["intercept"]
    rows = cli("apply", STORED / name, "wdbc.tsv").rows
    assert [row["gas_score"] for row in rows] == pytest.approx(expected)
    assert all(row["call"] == (row["gas_score"] >= saved["threshold"]) for row in rows)


@pytest.mark.parametrize(("name", "version"), [("tally.parquet", 1), ("tally_v2.parquet", 2)])
def test_a_stored_tally(cli, name, version):
    assert json.loads(pq.read_schema(STORED / name).metadata[KEY])["version"] == version
    whole = cli("threshold scores.tsv --by site").rows
    assert cli("threshold", STORED / name).rows == whole
    assert [row["threshold"] for row in whole] == [6.5, 6.4]
    table = pd.read_csv("scores.tsv", sep="\t")
    counts = pd.crosstab([table.site, table.score], table.label)[[1, 0]].reset_index()
    tally = pd.read_parquet(STORED / name)
    assert list(tally) == ["score", "site", "value", "positives", "negatives"]
    assert tally.iloc[:, 1:].values.tolist() == counts.values.tolist()


def test_tallies_of_both_versions_merge(cli):
    rows = cli("threshold", STORED / "tally.parquet", STORED / "tally_v2.parquet").rows
    assert [(row["threshold"], row["tp"]) for row in rows] == [(6.5, 64), (6.4, 66)]


def with_header(table, header):
    pq.write_table(table.replace_schema_metadata({KEY: json.dumps(header)}), "changed.parquet")


def test_a_newer_file_asks_for_an_upgrade(cli, folder):
    (folder / "new.json").write_text('{"format": "minimaxroc", "version": 99, "kind": "forest"}')
    cli("apply new.json scores.tsv").assert_fails(1, "version 99", "Upgrade")
    with_header(pq.read_table(STORED / "tally.parquet"), {"version": 99, "scores": 7})
    cli("auc changed.parquet").assert_fails(1, "version 99", "Upgrade")


@pytest.mark.parametrize("text", ["", "score\tlabel\n", "{}", '{"format": "minim', '{"a":' * 9999])
def test_what_is_not_a_saved_file_is_named(cli, folder, text):
    (folder / "bad.json").write_text(text)
    cli("apply bad.json scores.tsv").assert_fails(1, "bad.json", "not a saved rule or model")


@pytest.mark.parametrize("count", [-1, 0.5, None, 2.0**62])
def test_a_tally_with_an_impossible_count_is_refused(cli, count):
    table = pq.read_table(STORED / "tally.parquet")
    counts = pa.array([count, *table["negatives"].to_pylist()[1:]], pa.float64())
    pq.write_table(table.set_column(4, "negatives", counts), "changed.parquet")
    cli("auc changed.parquet").assert_fails(1, "damaged")


def test_a_tally_that_has_lost_rows_is_refused(cli):
    pq.write_table(pq.read_table(STORED / "tally.parquet")[1:], "changed.parquet")
    cli("auc changed.parquet").assert_fails(1, "damaged")


def test_a_flipped_bit_among_a_tallys_rows_never_changes_the_result(cli, folder):
    data, expected = (STORED / "tally.parquet").read_bytes(), cli("roc scores.tsv --by site").out
    rng = np.random.default_rng(0)
    footer = len(data) - 8 - pq.read_metadata(STORED / "tally.parquet").serialized_size
    for place in rng.integers(len(data), size=120):
        changed = bytearray(data)
        changed[place] ^= 1 << rng.integers(8)
        (folder / "changed.parquet").write_bytes(changed if place % 5 else data[:place])
        run = cli("roc changed.parquet")
        assert run.status == 1 or run.out == expected or place >= footer, place


def mutated(value, draw):
    """The JSON value, with one part of it replaced or removed."""
    if not (isinstance(value, dict | list) and value and draw(st.integers(0, 9))):
        return draw(ODD_VALUES)
    value = value.copy()
    key = draw(st.sampled_from(list(value) if isinstance(value, dict) else range(len(value))))
    if draw(st.integers(0, 5)):
        value[key] = mutated(value[key], draw)
    else:
        del value[key]
    return value


def assert_runs_or_refuses(run):
    assert run.status == 0 or run.err.splitlines()[-1].startswith("error: ") or "\nName" in run.err


@pytest.mark.parametrize("name", ["rule.json", "model.json", "kernel.json"])
@settings(max_examples=60)
@given(st.data())
def test_no_saved_file_gives_a_traceback(cli, folder, name, data):
    changed = mutated(json.loads((STORED / name).read_text()), data.draw)
    (folder / "changed.json").write_text(json.dumps(changed))
    table = "scores.tsv" if name == "rule.json" else "wdbc.tsv"
    command = data.draw(st.sampled_from(["apply", "threshold --using"]))
    assert_runs_or_refuses(cli(f"{command} changed.json {table}"))


@settings(max_examples=100)
@given(st.data())
def test_no_header_of_a_tally_gives_a_traceback(cli, folder, data):
    if not (folder / "part.parquet").exists():
        cli("tally scores.tsv --labels scores.tsv --by site -o part.parquet")
    table = pq.read_table("part.parquet")
    with_header(table, mutated(json.loads(table.schema.metadata[KEY]), data.draw))
    others = data.draw(st.sampled_from(["", "part.parquet"]))
    assert_runs_or_refuses(cli(f"auc changed.parquet {others}"))
