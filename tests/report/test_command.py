"""Where a report goes, what it refuses, and that odd scores never break a view."""

import json
import re

import numpy as np
import pytest

ODD_SCORES = {
    "constant": [3, 3, 3, 3],
    "infinite": [-np.inf, np.inf, -np.inf, np.inf],
    "huge": [-1.7e308, 1.7e308, 0, 5],
    "tiny": [0, 5e-324, 1e-323, 1e-323],
    "every magnitude": [0, 1e-300, 1e-20, 1.7e308],
    "close": [1e16, 1e16 + 2, 1e16, 1e16 + 4],
    "one class unscored": [np.nan, 1, np.nan, 2],
}


@pytest.mark.parametrize("kind", ODD_SCORES)
def test_odd_scores_are_drawn(cli, folder, write, kind):
    write("t.tsv", {"score": ODD_SCORES[kind], "label": [0, 1, 0, 1]})
    assert cli("report t.tsv --missing worst -o r.html --multiqc qc").status == 0
    shapes = re.findall(r' (?:points|cx|cy|x|y)="([^"]*)"', (folder / "r.html").read_text())
    assert len(shapes) > 50
    assert all(re.fullmatch(r"[-\d., ]+", shape) for shape in shapes)
    assert cli("report t.tsv --missing worst").status == 0


@pytest.mark.parametrize(
    ("output", "start"),
    [
        ("r.HTML", "<!DOCTYPE html>"),
        ("r.json", "{"),
        ("r.txt", "score tells positive from negative"),
        ("r.page --format html", "<!DOCTYPE html>"),
    ],
)
def test_the_suffix_chooses_the_view(cli, folder, output, start):
    assert cli(f"report scores.tsv -o {output}").out == ""
    assert (folder / output.split()[0]).read_text().startswith(start)


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("-o r.pdf", 2, "--plot"),
        ("-o r.html.gz", 2, ".html"),
        ("-o r.html --multiqc scores.tsv", 1, "cannot make the folder"),
        ("-o r.html --multiqc qc -c f1 --at-least sensitivity=1 --at-least ppv=1", 1, "no cut"),
        ("-o r.html -c minimax -c f1 --save r.json", 2, "exactly one rule"),
        ("-o r.html --by id", 1, ""),
        ("-o r.html --positive 0", 1, "wrong way"),
    ],
)
def test_a_refusal_leaves_nothing(cli, folder, options, status, words):
    before = set(folder.iterdir())
    cli(f"report scores.tsv {options}").assert_fails(status, words)
    assert set(folder.iterdir()) == before


def test_save_and_plot_are_those_of_threshold(cli, folder):
    for command in "report", "threshold":
        assert cli(f"{command} scores.tsv --save {command}.json --plot {command}.svg").status == 0
    for suffix in "json", "svg":
        own, theirs = (folder / f"{command}.{suffix}" for command in ("report", "threshold"))
        assert own.read_bytes() == theirs.read_bytes()


@pytest.mark.parametrize("format", ["text", "html"])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--bootstrap 50", "Bootstrap interval"),
        ("--cv 3 -c minimax --at 5", "Cross-validated specificity"),
        ("--mixed", "Least favourable prevalence"),
        ("--grey-zone 0.95", "Cases in the grey zone"),
        ("--fdr 0.2", "false discovery rate is at most 20%"),
        ("--prevalence 0.1:0.3 --cost-ratio 2", "for a prevalence of 10% to 30%"),
        ("--abs --log10 --where 'score>0'", "log10(|score|) ≥ 0.8"),
        ("--at 5 --payoff 1,0,-2,1", "Value of its criterion"),
        ("--confidence 0.8", "with 80% confidence"),
        ("--by site", "Where site = north, call a case positive when"),
    ],
)
def test_each_option_shows(cli, format, options, words):
    assert words in " ".join(cli(f"report scores.tsv {options} --format {format}").out.split())


def test_a_group_with_one_class_is_listed_and_not_drawn(cli, write):
    write("t.tsv", {"score": [1, 2, 3, 4, 5], "label": [0, 0, 1, 1, 1], "g": list("aaaab")})
    assert len(json.loads(cli("report t.tsv --by g --format json").out)["curves"]) == 1
    for format in "text", "html":
        assert "No negatives (score, g = b)" in cli(f"report t.tsv --by g --format {format}").out


def test_the_page_loads_no_plotting_library(shell):
    outcome = shell("python -X importtime -m minimaxroc report scores.tsv -o r.html")
    loaded = set(re.findall(r"\| +(\w+)$", outcome.err, re.MULTILINE))
    assert "jinja2" in loaded
    assert not loaded & {"matplotlib", "sklearn", "rich"}
