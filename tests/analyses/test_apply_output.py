"""The cells that `apply` passes on come back as they were."""

import csv
import io

import pandas as pd
import pytest

from minimaxroc.tables.core import packed
from minimaxroc.tables.text import streams


@pytest.fixture
def rule(cli, folder):
    (folder / "train.csv").write_text("score,label\n1,1\n0,0\n")
    assert cli("threshold train.csv --at 100 --save rule.json").status == 0


def test_a_tsv_cell_that_starts_with_a_quote_is_read_back_whole(cli, rule):
    notes = ['"open', '5" long', '"both"', "plain"]
    pd.DataFrame({'"note': notes, "score": range(4)}).to_csv("in.csv", index=False)
    out = cli("apply rule.json in.csv --format tsv").out
    assert [row[0] for row in csv.reader(io.StringIO(out), delimiter="\t")] == ['"note', *notes]
    assert '\n5" long\t' in out


def test_a_wide_table_comes_back_whole_from_small_chunks(cli, rule, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 50_000)
    genes = {f"g{n}": range(n, n + 150) for n in range(packed.LEAST_PACKED_COLUMNS)}
    frame = pd.DataFrame({"score": range(150), "call": "x,y", **genes})
    frame.to_csv("a.csv", index=False)
    frame.iloc[:, ::-1].to_csv("b.csv", index=False)
    frame.to_parquet("c.parquet")
    right = pd.concat([frame.assign(call_2=(frame["score"] >= 100).astype(int))] * 3)
    out = cli("apply rule.json a.csv b.csv c.parquet --format csv").out
    assert out == right.to_csv(index=False)
    assert cli("apply rule.json a.csv b.csv -o out.parquet").status == 0
    assert pd.read_parquet("out.parquet").to_csv(index=False) == right[:300].to_csv(index=False)
