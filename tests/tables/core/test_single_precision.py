import numpy as np
import pandas as pd
import pytest

import minimaxroc

TABLE = {
    "score": np.float32([-9.9, 1, 2, 3, 4, 5]),
    "frequency": np.float32([0.1, 0.1, 0.1, 0.05, 0.2, 0.1]),
    "label": [1, 0, 1, 0, 1, 1],
}


def test_a_missing_value_is_known_in_single_precision():
    assert minimaxroc.auc(TABLE, na=-9.9)["missing"][0] == 1


def test_a_limit_is_met_in_single_precision():
    assert minimaxroc.auc(TABLE, where="frequency<=0.1")["positives"][0] == 3
    assert minimaxroc.auc(TABLE, where="frequency>=0.05")["negatives"][0] == 2


def test_a_score_equals_the_cut_that_it_was_written_as(cli, folder):
    table = pd.DataFrame({"score": np.float32([0.7, 0.1, 0.9, 0.05]), "label": [1, 0, 1, 0]})
    table.to_parquet("single.parquet")
    cli("tally single.parquet -o tally.parquet")
    for source in "single.parquet", "tally.parquet":
        assert cli(f"threshold {source} --at 0.7").row["tp"] == 2
        assert cli(f"threshold {source} --at '>0.1'").row["fp"] == 0
        assert cli(f"threshold {source} --at '<=0.1'").row["fp"] == 2
    cli("threshold single.parquet --at 0.7 --save rule.json")
    assert [row["call"] for row in cli("apply rule.json single.parquet").rows] == [1, 0, 1, 0]


def test_whole_numbers_that_a_double_would_tie_are_refused():
    with pytest.raises(minimaxroc.DataError, match="too many digits"):
        minimaxroc.auc({"score": np.array([2**53 + 1, 2**53]), "label": [1, 0]})
