import re

import pytest
from rich.cells import cell_len

from minimaxroc.tables.write.destinations import Destination

WORST = "report wdbc.tsv -l diagnosis -s 'worst *'"
STYLE = re.compile(r"\x1b\[([\d;]*)m")


@pytest.fixture
def on_terminal(monkeypatch):
    monkeypatch.setattr(Destination, "isatty", lambda self: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)


def test_it_opens_with_the_answer_and_draws_the_curve(cli):
    lines = cli("report wdbc.tsv -l diagnosis -s 'mean radius'").out.splitlines()
    assert lines[0] == "mean radius tells malignant from benign cases better than chance"
    assert "Call a case malignant when mean radius ≥ 13.96" in lines
    drawing = [line[6:38] for line in lines if line[5:6] in ("┤", "│")]
    assert len(drawing) == 16
    assert all(re.search("[\u2801-\u28ff]", line) for line in drawing)
    # Sensitivity and specificity are both about 85%.
    assert [(n, line.index("●")) for n, line in enumerate(drawing) if "●" in line] == [(2, 4)]
    assert any(re.search(r"malignant +182 +30$", line) for line in lines)


def test_in_a_pipe_it_is_plain_and_80_columns_whatever_the_environment(cli, monkeypatch):
    plain = cli(WORST).out
    monkeypatch.setenv("COLUMNS", "40")
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert cli(WORST).out == plain
    assert "\x1b" not in plain
    assert max(map(cell_len, plain.splitlines())) <= 80


@pytest.mark.parametrize("columns", [60, 80])
def test_it_fits_the_terminal_and_cuts_nothing_short(cli, on_terminal, monkeypatch, columns):
    monkeypatch.setenv("COLUMNS", str(columns))
    text = STYLE.sub("", cli(WORST).out)
    assert max(map(cell_len, text.splitlines())) <= columns
    assert "…" not in text


def test_no_color_is_obeyed(cli, on_terminal, monkeypatch):
    assert "36" in STYLE.findall(cli(WORST).out)
    monkeypatch.setenv("NO_COLOR", "1")
    assert set(STYLE.findall(cli(WORST).out)) <= {"0", "1", "2"}


def test_names_are_not_markup(cli, hostile):
    options, scores = hostile
    text = cli(f"report {options}").out
    assert all(name in text for name in scores)


def test_names_cannot_drive_the_terminal(cli, write):
    columns = {"a\x1b[2J": [1, 2, 3, 4], "b": [1, 3, 2, 4], "g": ["x\x1b[2J"] * 4}
    write("t.tsv", columns | {"label": [0, 0, 1, 1]})
    outcome = cli("report t.tsv --all --by g")
    assert "a\\x1b[2J" in outcome.out
    assert "\x1b" not in outcome.out


def test_a_model_adds_its_steps(cli):
    steps = cli("gas-select wdbc.tsv -l diagnosis -s 'mean *' -k 2 --cv 0 --save model.json").rows
    text = cli("report wdbc.tsv --using model.json").out
    assert "As the model was fitted to them, nothing is guaranteed" in " ".join(text.split())
    for step in steps:
        assert re.search(rf"{step['feature']} +{step['train_auc']:.3f} +NA", text)
