import inspect
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import minimaxroc
from minimaxroc import api

DOCUMENTED = [*filter(str.islower, minimaxroc.__all__), "GasClassifier"]


@pytest.fixture
def frame(folder):
    return pd.read_csv("scores.tsv", sep="\t")


@pytest.mark.parametrize(
    ("line", "keywords"),
    [
        ("threshold scores.tsv -c youden -c f1", {"criterion": ["youden", "f1"]}),
        ("threshold scores.tsv --prevalence 0.1:0.3", {"prevalence": (0.1, 0.3)}),
        ("roc scores.tsv --by site --hull", {"by": "site", "hull": True}),
        ("auc scores.tsv --bootstrap 50 --seed 3", {"bootstrap": 50, "seed": 3}),
        ("compare scores.tsv --between site", {"between": "site"}),
        ("gas-select wdbc.tsv -l diagnosis -k 2", {"label": "diagnosis", "k": 2}),
    ],
)
def test_a_function_returns_the_table_that_its_command_prints(cli, line, keywords):
    name, path, *_ = line.split()
    returned = getattr(minimaxroc, name.replace("-", "_"))(path, **keywords)
    assert (
        returned.astype(object).where(returned.notna(), None).to_dict("records") == cli(line).rows
    )


def test_every_kind_of_input_gives_the_same_result(frame):
    expected = minimaxroc.threshold("scores.tsv")
    for data in (
        Path("scores.tsv"),
        io.BytesIO(Path("scores.tsv").read_bytes()),
        frame,
        frame.convert_dtypes(),
        frame.astype({"label": "category"}).set_index("id"),
        [frame[:50], frame[50:]],
        pa.Table.from_pandas(frame),
        frame.to_dict("list"),
    ):
        pd.testing.assert_frame_equal(minimaxroc.threshold(data), expected)
    for score, label in (
        (frame.score, frame.label),
        (frame.score.to_numpy(), frame.label.to_numpy(bool)),
        (frame.score.tolist(), frame.label.map({0: "control", 1: "case"}).tolist()),
        (pa.array(frame.score), pa.array(frame.label)),
    ):
        pd.testing.assert_frame_equal(minimaxroc.threshold(score=score, label=label), expected)


def test_arrays_may_hold_several_scores_groups_and_weights(frame):
    frame["other"], frame["w"] = -frame.score, 1 + frame.index % 3
    expected = minimaxroc.auc(frame, score=["score", "other"], by="site", weight="w")
    arrays = {"label": frame.label, "by": frame.site, "weight": frame.w}
    for scores in frame[["score", "other"]], frame[["score", "other"]].to_numpy():
        assert minimaxroc.auc(score=scores, **arrays).auc.tolist() == expected.auc.tolist()


def test_a_score_is_named_by_its_series_whatever_that_name(frame):
    for name in "label", "a*", "@2", 0:
        table = minimaxroc.auc(score=frame.score.rename(name), label=frame.label)
        assert table.auc.tolist() == minimaxroc.auc(frame).auc.tolist()


def test_series_whose_indexes_differ_are_not_paired_by_position(frame):
    with pytest.raises(minimaxroc.DataError, match="index"):
        minimaxroc.auc(score=frame.score.sort_values(), label=frame.label)


def test_the_callers_arrays_are_left_as_they_were():
    score, label = np.array([3.0, np.nan, 1.0, 2.0]), np.array([1, 1, 0, 0])
    assert minimaxroc.auc(score=score, label=label).missing.tolist() == [1]
    np.testing.assert_array_equal(score, [3.0, np.nan, 1.0, 2.0])


def test_apply_returns_numbers_and_keeps_a_frames_index(frame):
    expected = frame.assign(call=(frame.score >= 6.4).astype("int8"))
    pd.testing.assert_frame_equal(minimaxroc.apply("rule.json", "scores.tsv"), expected)
    for arrange in lambda f: f.sort_values("score")[::2], lambda f: f.set_index("id"):
        called = minimaxroc.apply(Path("rule.json"), arrange(frame))
        pd.testing.assert_frame_equal(called, arrange(expected))


def test_only_named_files_are_written(cli, capsysbinary):
    before = set(os.listdir())
    table = minimaxroc.threshold("scores.tsv", save="r.json", output="t.tsv", fields=["rule", "tp"])
    assert capsysbinary.readouterr().out == b""
    assert set(os.listdir()) == before | {"r.json", "t.tsv"}
    assert list(table) == ["rule", "tp"]
    assert Path("t.tsv").read_text() == cli("threshold scores.tsv --fields rule,tp").out


def test_notices_go_to_the_logger(folder, caplog):
    minimaxroc.auc("wdbc.tsv", label="diagnosis", all=True, quiet=True)
    assert not caplog.records
    minimaxroc.auc("wdbc.tsv", label="diagnosis", all=True)
    assert [record.name for record in caplog.records] == ["minimaxroc"]


@pytest.mark.parametrize(
    ("keywords", "error", "words"),
    [
        ({}, minimaxroc.UsageError, "score=array"),
        ({"data": []}, minimaxroc.UsageError, "empty"),
        ({"data": "nothing.tsv"}, minimaxroc.DataError, "cannot read"),
        ({"data": 7}, minimaxroc.DataError, "not a path or a table"),
        ({"data": "scores.tsv", "bootstraps": 9}, TypeError, "did you mean 'bootstrap'"),
        ({"data": "scores.tsv", "bootstrap": -1}, minimaxroc.UsageError, "bootstrap"),
        ({"data": "scores.tsv", "score": "a", "feature": "b"}, minimaxroc.UsageError, "one option"),
        ({"data": "scores.tsv", "format": "csv"}, minimaxroc.UsageError, "output"),
        ({"data": "scores.tsv", "label": np.ones(240)}, minimaxroc.UsageError, "names"),
        ({"data": [0, 1], "label": [0, 1]}, minimaxroc.UsageError, "score=array"),
        ({"score": [1, 2], "label": [0]}, minimaxroc.DataError, "differ in length"),
        ({"score": [1, 2], "label": [1, 1]}, minimaxroc.DataError, "one class"),
        ({"score": [1, "x"], "label": [0, 1]}, minimaxroc.DataError, '"x"'),
        ({"score": [], "label": []}, minimaxroc.DataError, "no rows"),
    ],
)
def test_errors(folder, keywords, error, words):
    with pytest.raises(error, match=words):
        minimaxroc.threshold(**keywords)


def test_the_signatures_show_the_options():
    assert inspect.signature(minimaxroc.threshold).parameters["confidence"].default == 0.95
    assert all(getattr(minimaxroc, name) for name in minimaxroc.__all__)


def test_a_docstring_explains_each_parameter():
    for name in DOCUMENTED:
        function = getattr(minimaxroc, name)
        explained = re.findall(r"^(\w+)\n    \S", function.__doc__, re.MULTILINE)
        assert explained == list(inspect.signature(function).parameters)


def test_docstrings_name_keywords_and_not_flags():
    functions = [getattr(minimaxroc, name) for name in DOCUMENTED]
    keywords = {key for own in functions for key in inspect.signature(own).parameters}
    for function in functions:
        entries = function.__doc__.partition("----------")[2]
        assert not re.findall(r"(?<![\w-])--?[a-z]\S*|\b[KN]\b", entries)
        assert set(re.findall(r"`(\w+)", entries)) <= keywords
    assert 'With `missing="worst"`, a feature' in minimaxroc.gas_select.__doc__
    assert "30 with `stable`;" in minimaxroc.GasClassifier.__doc__
    assert "format\n    Only html" in minimaxroc.report.__doc__
    assert "wildcard" not in minimaxroc.GasClassifier.__doc__


def test_the_typed_keywords_are_current():
    written = Path(api.__file__).with_name("keywords.py").read_text("utf-8")
    assert written == api.keywords_source(), "run `make man`"


def test_a_type_checker_sees_each_functions_own_keywords():
    from minimaxroc import keywords

    for name in filter(str.islower, minimaxroc.__all__):
        function = getattr(minimaxroc, name)
        hint = re.fullmatch(r"Unpack\[typed\.(\w+)\]", function.__annotations__["options"])
        typed = getattr(keywords, hint[1]).__annotations__
        assert {*typed, "data", "saved"} == {*inspect.signature(function).parameters, "saved"}
    criterion = keywords.ThresholdKeywords.__annotations__["criterion"]
    assert criterion == str | Iterable[str] | None


def test_a_selection_stands_for_its_saved_file(folder):
    panel = minimaxroc.gas_select("wdbc.tsv", label="diagnosis", k=2, save="p.json")
    assert minimaxroc.apply(panel, "wdbc.tsv").equals(minimaxroc.apply("p.json", "wdbc.tsv"))
    assert minimaxroc.auc("wdbc.tsv", using=panel).equals(
        minimaxroc.auc("wdbc.tsv", using="p.json")
    )
    with pytest.raises(minimaxroc.UsageError, match="no model"):
        minimaxroc.apply(minimaxroc.auc("scores.tsv"), "scores.tsv")


def test_a_report_shows_in_a_frame(folder):
    page = minimaxroc.report("scores.tsv", output="r.html")
    assert (
        page.html == (folder / "r.html").read_text("utf-8") == minimaxroc.report("scores.tsv").html
    )
    assert 'srcdoc="&lt;!DOCTYPE html&gt;' in page._repr_html_()


def test_a_picture_is_drawn_on_the_callers_axes(folder):
    from matplotlib.figure import Figure

    axes = Figure().subplots(1, 2)
    table = minimaxroc.roc("scores.tsv", ax=axes)
    assert [panel.get_ylabel() for panel in axes] == ["Sensitivity", "Precision (PPV)"]
    assert axes[0].lines[0].get_ydata() == pytest.approx(table.tpr.to_numpy())


def test_the_classifier_keeps_columns_and_has_coefficients(folder):
    table = pd.read_csv("wdbc.tsv", sep="\t", index_col=0)
    X, y = table.drop(columns="diagnosis"), table.diagnosis
    fitted = minimaxroc.GasClassifier(2, keep=["worst symmetry"], cv=0, threads=-1).fit(X, y)
    steps = minimaxroc.gas_select(table, label="diagnosis", keep="worst symmetry", k=2, cv=0)
    assert X.columns[fitted.selected_].tolist() == steps.feature.tolist()
    assert fitted.coef_[0, fitted.selected_] == pytest.approx(steps.coefficient.to_numpy())
    assert np.ptp(fitted.decision_function(X) - X.to_numpy() @ fitted.coef_[0]) < 1e-9
