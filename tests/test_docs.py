"""Every command that the manual shows is run. docs/commands.md holds those of --help and man."""

import re
from pathlib import Path

import pytest

from minimaxroc import __version__
from minimaxroc.cli.command import NAMES, load
from minimaxroc.cli.help import EXAMPLES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^( *)```(sh|python)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)


def blocks(page, language):
    found = BLOCK.findall(page.read_text("utf-8"))
    return [re.sub(f"(?m)^{pad}", "", code) for pad, kind, code in found if kind == language]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_a_page_runs(shell, page):
    """Its shell blocks in one shell, and then its Python blocks in one namespace."""
    run = shell("set -x\n" + "".join(blocks(page, "sh")))
    assert run.status == 0, run.err[-2000:]
    exec("".join(blocks(page, "python")), {"__name__": "__main__"})


def test_the_guide_to_the_commands_holds_every_example():
    shown = "".join(blocks(ROOT / "docs/commands.md", "sh")).splitlines()
    assert {*EXAMPLES, *(line for name in NAMES for line in load(name).examples)} <= set(shown)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    prose = re.sub(r"(?ms)^```.*?^```$", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_to_headings_find_them(page):
    links = re.findall(r"\]\((?!https?:)([^)#\s]*)#([^)\s]+)\)", page.read_text("utf-8"))
    assert [
        f"{target}#{anchor}"
        for target, anchor in links
        if anchor not in anchors(page.parent / (target or page.name))
    ] == []


def test_the_citation_and_the_changelog_name_this_version():
    assert f"\nversion: {__version__}\n" in (ROOT / "CITATION.cff").read_text()
    assert f"\n## {__version__} " in (ROOT / "CHANGELOG.md").read_text()
