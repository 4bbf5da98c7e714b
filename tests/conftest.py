import csv
import io
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from minimaxroc.cli.main import run

TEST_DATA = Path(__file__).parent.parent / "test_data"

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        """The TSV that was printed, with numbers as floats and NA as None."""
        assert self.status == 0, self.err
        rows = csv.DictReader(io.StringIO(self.out), delimiter="\t")
        return [{name: _value(cell) for name, cell in row.items()} for row in rows]

    @property
    def row(self):
        (only,) = self.rows
        return only

    def assert_fails(self, status, *words):
        assert self.status == status, self.err
        for word in words:
            assert word in self.err


def _value(cell):
    try:
        return None if cell == "NA" else float(cell)
    except ValueError:
        return cell


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """The working folder: a copy of test_data."""
    shutil.copytree(TEST_DATA, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def cli(folder, capsysbinary):
    """Runs a command line in this process: cli("auc scores.tsv").row["auc"]."""

    def invoke(line, *more):
        status = run([*shlex.split(line), *map(str, more)])
        out, err = (stream.decode(errors="replace") for stream in capsysbinary.readouterr())
        return Outcome(status, out, err)

    return invoke


@pytest.fixture
def shell(folder, monkeypatch):
    """Runs a bash script, where `minimaxroc` and `python` are those under test."""
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)

    def invoke(script):
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        return Outcome(done.returncode, done.stdout, done.stderr)

    return invoke
