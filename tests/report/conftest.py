import json

import numpy as np
import pytest

from tests.report.browser import CHROMIUM, Browser


@pytest.fixture(scope="session")
def browser(tmp_path_factory):
    if CHROMIUM is None:
        pytest.skip("Chromium is not installed")
    running = Browser(tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture
def numbers(cli):
    """The JSON report of a command line."""

    def invoke(line, *more):
        outcome = cli(f"report {line} --format json", *more)
        assert outcome.status == 0, outcome.err
        return json.loads(outcome.out)

    return invoke


@pytest.fixture
def write(folder):
    """Writes columns as a TSV file, with NaN as NA."""

    def invoke(name, columns):
        cells = (np.asarray(values).tolist() for values in columns.values())
        rows = [list(columns), *zip(*cells)]
        lines = ("\t".join(str(c) if c == c else "NA" for c in row) + "\n" for row in rows)
        (folder / name).write_text("".join(lines), encoding="utf-8")

    return invoke


@pytest.fixture
def hostile(write):
    """Writes hostile.tsv, whose names are markup somewhere; gives its options and names."""
    random, label = np.random.default_rng(0), np.arange(80) % 2
    scores = ["</script><img src=x>", "$\\frac{", "[/bold]{{ 7 * 7 }}", "_$x$ & 'y'"]
    columns = {name: random.normal(label * (3 - n * 0.8)) for n, name in enumerate(scores)}
    write("hostile.tsv", columns | {"label": np.where(label, "<b>ill", "$well$")})
    return "hostile.tsv --all --positive '<b>ill'", scores
