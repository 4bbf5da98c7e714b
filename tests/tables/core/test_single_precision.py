import numpy as np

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
