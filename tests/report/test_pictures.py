import re
from itertools import combinations
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest

from minimaxroc.views import axes, charts, figure

COMMANDS = {
    "roc": "roc scores.tsv --by site",
    "threshold": "threshold scores.tsv",
    "gas-select": "gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 2",
}


@pytest.fixture
def texts(cli, folder):
    """Every piece of text in a command's picture."""

    def invoke(line, *more):
        outcome = cli(f"{line} --plot p.svg", *more)
        assert outcome.status == 0, outcome.err
        picture = ElementTree.parse(folder / "p.svg")
        return [element.text for element in picture.iterfind(".//{*}text")]

    return invoke


@pytest.mark.parametrize(
    ("command", "suffix", "start"),
    [("roc", "svg", b"<?xml"), ("threshold", "PDF", b"%PDF"), ("gas-select", "png", b"\x89PNG")],
)
def test_a_picture_is_the_same_each_time(cli, folder, monkeypatch, command, suffix, start):
    cli(f"{COMMANDS[command]} --plot a.{suffix}")
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "0")
    with matplotlib.rc_context({"axes.facecolor": "red", "font.family": "serif"}):
        cli(f"{COMMANDS[command]} --plot b.{suffix} -t 1")
    first = (folder / f"a.{suffix}").read_bytes()
    assert first.startswith(start)
    assert (folder / f"b.{suffix}").read_bytes() == first


def test_threshold_names_its_cut_and_the_classes(texts):
    found = texts("threshold wdbc.tsv -l diagnosis -s 'mean radius'")
    assert {"minimax: ≥ 13.96", "malignant", "benign"} <= set(found)
    assert "mean radius (AUC 0.938, 95% CI 0.912 to 0.956)" in found
    assert "95% confidence band, pointwise" in found


def test_of_many_curves_it_says_how_many_are_drawn(texts):
    found = texts("threshold wdbc.tsv -l diagnosis --all --direction auto")
    assert "The best 6 of 30, by AUC" in found
    assert sum("(AUC" in text for text in found) == 6
    assert not any("band" in text for text in found)


@pytest.mark.parametrize("command", ["roc", "gas-select --fill --cv 0"])
def test_names_stay_text(texts, hostile, command):
    options, scores = hostile
    found = "\n".join(texts(f"{command} {options}"))
    assert all(name in found for name in scores[: 4 if command == "roc" else 1])


def test_a_name_is_not_mathematics_on_an_axis(texts, hostile):
    found = texts("threshold hostile.tsv --positive '<b>ill' ", "-s", "$\\frac{")
    assert {"$\\frac{", "$well$"} <= set(found)


def test_letters_that_the_font_lacks_get_one_notice(cli, write):
    write("t.tsv", {"得点": [1, 2, 3, 4], "label": [0, 0, 1, 1]})
    assert cli("roc t.tsv --plot p.svg").err == ""
    (notice,) = cli("roc t.tsv --plot p.pdf").err.splitlines()
    assert "lacks some letters" in notice


@pytest.mark.parametrize(
    ("command", "size", "width"),
    [("threshold", "single", 85), ("roc", "7in", 177.8), ("gas-select", "60mm", 60)],
)
def test_a_picture_has_the_width_asked_for_and_its_text_keeps_its_size(
    cli, folder, command, size, width
):
    assert cli(f"{COMMANDS[command]} --plot p.svg --plot-size {size}").status == 0
    picture = ElementTree.parse(folder / "p.svg").getroot()
    assert float(picture.get("width").removesuffix("pt")) == pytest.approx(width * 72 / 25.4)
    sizes = re.findall(r"font[^;]*?([\d.]+)px", (folder / "p.svg").read_text())
    assert min(map(float, sizes)) == 8


@pytest.mark.parametrize("options", ["", "--plot p.svg"])
def test_a_size_needs_a_picture_and_room(cli, options):
    cli(f"roc scores.tsv --plot-size {'3mm' if options else 'single'} {options}").assert_fails(
        2, "--plot-size"
    )


def test_panels_of_a_set_width_are_alike_and_in_line():
    names = axes.Axis("", named=[(0.5, "a feature with a long name")])
    drawn = [axes.Chart("A", axes.Axis("x"), y) for y in (axes.Axis("y"), names)]
    for inches, shared_edge in (3.3, 0), (7, 1):
        canvas, _ = figure._in_columns(drawn, ["short", "a longer title " * 4], inches)
        first, second = (panel.get_position().bounds for panel in canvas.axes)
        assert first[2:] == pytest.approx(second[2:])
        assert first[shared_edge] == pytest.approx(second[shared_edge])


def test_a_few_overlaid_curves_have_their_bands(texts):
    assert "95% confidence band, pointwise" in texts("threshold scores.tsv --by site")


def test_kept_features_share_a_step():
    blank = {"cv_auc": None, "cv_auc_sd": None}
    steps = [{"step": n, "train_auc": auc} | blank for n, auc in [(0, 0.7), (0, 0.7), (1, 0.9)]]
    chart = charts.path(steps)
    (line,) = chart.lines
    assert [tick.text for tick in chart.x.ticks] == ["0", "1"]
    assert line.y.tolist() == chart.y.place([0.7, 0.9]).tolist()


def test_no_two_of_ten_curves_look_alike():
    assert all(a != b for a, b in combinations(map(charts.style, range(10)), 2))


@pytest.mark.parametrize(
    ("axis", "expected"),
    [
        (axes.Axis("", 0.05, 0.71), ["0.2", "0.4", "0.6"]),
        (axes.Axis("", 0.7, as_percent=True), ["70%", "75%", "80%", "85%", "90%", "95%", "100%"]),
        (axes.Axis("", 1e-130, 20, log=True), ["10⁻¹⁰⁰", "10⁻⁵⁰", "1"]),
        (axes.Axis("", -1e6, 2.5e7), ["0", "1e+07", "2e+07"]),
    ],
)
def test_ticks_are_round_and_on_the_axis(axis, expected):
    assert [tick.text for tick in axis.ticks] == expected
    assert (np.diff([tick.place for tick in axis.ticks]) > 0).all()
