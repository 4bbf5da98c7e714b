import shlex
import shutil
from pathlib import Path

import pytest

from minimaxroc import __version__
from minimaxroc.cli.app import parse
from minimaxroc.cli.arguments import ordinary_request
from minimaxroc.cli.command import NAMES, load
from minimaxroc.cli.help import option_fields
from minimaxroc.cli.manual import pages
from minimaxroc.settings import flag

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", NAMES)
def test_help_starts_with_an_example_and_fits_the_screen(cli, monkeypatch, name):
    monkeypatch.setenv("COLUMNS", "80")
    shown = cli(f"{name} --help")
    assert shown.status == 0
    assert shown.out.startswith(f"$ minimaxroc {name} ")
    assert max(len(line) for line in shown.out.splitlines() if not line.startswith("$")) <= 80
    assert shown.out.index("-s, --score") < shown.out.index("-o, --output")
    assert shown.out.index("-o, --output") < shown.out.index("  --sep")
    command, words = load(name), set(shown.out.replace(",", " ").split())
    unlisted = {field.name for field in option_fields(command) if flag(field.name) not in words}
    assert unlisted == set(command.refused)


@pytest.mark.parametrize("name", ["", *NAMES])
def test_short_help_fits_one_screen(cli, monkeypatch, name):
    """Its examples are among those of docs/commands.md, which test_docs.py runs."""
    monkeypatch.setenv("COLUMNS", "80")
    shown = cli(f"{name} -h")
    lines = shown.out.splitlines()
    assert shown.status == 0
    assert len(lines) <= 45
    assert max(map(len, lines)) <= 80
    examples = {line[2:] for line in lines if line.startswith("$ ")}
    assert len(examples) == 3
    assert examples <= set((ROOT / "docs/commands.md").read_text("utf-8").splitlines())
    assert "--help" in lines[-1]


def test_the_tool_lists_its_commands(cli):
    assert all(f"\n  {name} " in cli("-h").out for name in NAMES)
    assert (cli("").status, cli("").out) == (2, cli("--help").out)
    assert cli("--version").out == f"{__version__}\n"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("thresh", "threshold"),
        ("auc --scor x", "--score"),
        ("auc -s", "-s"),
        ("apply", "SAVED"),
        ("auc -l a -l b", "--label takes one value"),
        ("auc --format xml", "tsv, csv"),
        ("auc - --labels -", "only once"),
    ],
)
def test_a_usage_error_is_one_line(cli, line, words):
    failed = cli(line)
    failed.assert_fails(2, words)
    assert failed.err.startswith("error: ")
    assert failed.err.count("\n") == 1


def test_bash_completes_commands_options_and_choices(shell):
    completed = shell("""
        eval "$(_MINIMAXROC_COMPLETE=source_bash minimaxroc)"
        offer() {
            COMP_WORDS=(minimaxroc "$@") COMP_CWORD=$#
            _minimaxroc_completion minimaxroc
            echo "${COMPREPLY[@]}"
        }
        offer t; offer threshold --prev; offer auc --direction l
    """)
    assert completed.out.splitlines() == ["threshold tally", "--prevalence", "lower"]


def test_the_generated_pages_are_current():
    made = pages()
    stale = [path for path, text in made.items() if (ROOT / path).read_text("utf-8") != text]
    assert not stale, "run `make man`"
    assert {f"man/{path.name}" for path in (ROOT / "man").iterdir()} <= set(made)


@pytest.mark.skipif(not shutil.which("mandoc"), reason="mandoc is not installed")
def test_the_man_pages_are_clean(shell):
    lint = shell(f"mandoc -T lint '{ROOT}'/man/*.1")
    assert (lint.status, lint.out, lint.err) == (0, "", "")


@pytest.mark.parametrize(
    "line",
    [
        *(line for name in NAMES for line in load(name).examples if not set(line) & set("|>;")),
        "minimaxroc auc -qsa -s=b x.tsv - --na -999 --na=-1e3 --negative - --all y.tsv",
        "minimaxroc apply --fields a,b rule.json",
    ],
)
def test_an_ordinary_line_is_read_as_typer_reads_it(line):
    arguments = shlex.split(line)[1:]
    ours, theirs = ordinary_request(arguments), parse(arguments)
    assert ours.files == theirs.files
    assert ours.given == {name: value for name, value in theirs.given.items() if value}
