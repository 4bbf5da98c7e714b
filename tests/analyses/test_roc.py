import math

import numpy as np
import pandas as pd
import pytest

from minimaxroc import roc, threshold
from tests import reference
from tests.samples import cases, close, counts, shrink_blocks

case = cases(36)


def tables(case, **options):
    """(sign, rows, records) for each curve that has both classes."""
    found = case.run(roc, **options)
    parts = found.groupby([name for name in ("score", "group") if name in found], sort=False)
    for (_, part), (sign, rows) in zip(parts, case.curves(), strict=True):
        if rows is None:
            assert len(part) == 1 and part["tpr"].isna().all()
        else:
            yield sign, rows, part.to_dict("records")


def assert_points(records, points, sign):
    assert len(records) == len(points)
    for record, cut in zip(records, points):
        assert counts(record) == close(cut.counts)
        rates = [cut.se, 1 - cut.sp, reference.MERITS["ppv"](cut)]
        assert [record["tpr"], record["fpr"], record["precision"]] == close(rates)
        if cut.threshold is None:
            assert math.isnan(record["threshold"]) and pd.isna(record["rule"])
        else:
            assert record["threshold"] == sign * cut.threshold
            assert record["rule"] == (">" if sign > 0 else "<") + ("=" if cut.called else "")


@pytest.mark.parametrize("shape", [None, "corners", "hull"])
def test_curve(case, shape):
    for sign, rows, records in tables(case, **({shape: True} if shape else {})):
        points = reference.curve(rows)
        assert_points(records, getattr(reference, shape)(points) if shape else points, sign)


@pytest.mark.parametrize("corners", [False, True])
def test_few_points_keep_the_ends_and_the_minimax_cut(case, corners):
    for sign, rows, records in tables(case, points=5, corners=corners):
        points = reference.curve(rows)
        kept = [cut for cut in points if any(counts(r) == close(cut.counts) for r in records)]
        assert_points(records, kept, sign)
        assert {points[0], points[-1], reference.minimax_cut(rows)} <= set(kept)
        assert len(kept) <= 5
        if len(points) <= 5 and not corners:
            assert kept == points


def test_few_points_hold_the_shape_of_a_long_curve():
    labels = np.arange(40_000) % 2
    data = {"score": np.random.default_rng(0).normal(labels), "label": labels}
    whole, few = roc(**data), roc(**data, points=60)
    assert len(few) == 60
    assert threshold(**data)["threshold"][0] in few["threshold"].to_numpy()
    joined = np.interp(whole["tpr"] + whole["fpr"], few["tpr"] + few["fpr"], few["tpr"])
    assert np.abs(joined - whole["tpr"]).max() < 0.003


@pytest.mark.parametrize("tiny_blocks", [False, True])
def test_one_far_point_hides_a_long_arc_from_the_hull(monkeypatch, tiny_blocks):
    if tiny_blocks:
        shrink_blocks(monkeypatch)
    steps = np.arange(200)
    score, label = np.append(np.tile(-steps, 2), -200), np.repeat([1, 0, 1], [200, 200, 1])
    count = np.concatenate([300 - steps, np.ones(200, int), [40_000]])
    whole = roc(score=score, label=label, count=count)
    found = roc(score=score, label=label, count=count, hull=True)
    slopes = np.diff(found["tp"]) / np.maximum(np.diff(found["fp"]), 1e-9)
    assert 2 <= len(found) < 100 and (np.diff(slopes) < 0).all()
    assert (np.interp(whole["fp"], found["fp"], found["tp"]) >= whole["tp"] - 1e-6).all()


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_rounding_of_weights_neither_opens_nor_bends_a_long_curve(direction):
    rows = np.arange(300_000)
    table = {"score": rows, "label": rows // 75_000 % 2, "weight": np.full(len(rows), 0.1)}
    found = roc(**table, direction=direction, corners=True)
    assert len(found) == 5
    assert found[["tpr", "fpr", "fn", "tn"]].iloc[-1].tolist() == [1, 1, 0, 0]
