"""Running a command, with its time and peak memory."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

# A child inherits its parent's peak memory, so a small process starts it and reports on it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(["bash", "-o", "pipefail", "-c", sys.argv[1]])
seconds = time.perf_counter() - started
print(seconds, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss, file=sys.stderr)
sys.exit(status)
"""
_RSS_UNITS_A_MEGABYTE = 2**20 if sys.platform == "darwin" else 2**10
# The best of several runs is taken, but no more are started after this long.
RUNS, PATIENCE_SECONDS = 11, 8


@dataclass(frozen=True)
class Run:
    seconds: float
    megabytes: float
    output: str


def once(command: str) -> Run:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with tempfile.TemporaryFile("w+") as output:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, command],
            stdout=output,
            stderr=subprocess.PIPE,
            text=True,
            env=os.environ | {"PATH": path},
        )
        if done.returncode:
            raise SystemExit(f"{command}\n{done.stderr}")
        output.seek(0)
        seconds, peak = map(float, done.stderr.split()[-2:])
        return Run(seconds, peak / _RSS_UNITS_A_MEGABYTE, output.read(1 << 20))


def best(*commands: str, patience: float = PATIENCE_SECONDS) -> list[Run]:
    """The commands take turns, so that a slow spell of the machine falls on all of them."""
    found: list[list[Run]] = [[] for _ in commands]
    for _ in range(RUNS):
        for command, runs in zip(commands, found):
            if sum(run.seconds for run in runs) < patience:
                runs.append(once(command))
    return [min(runs, key=lambda run: run.seconds) for runs in found]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*names: str) -> None:
    print_row(*names)
    print("|" + "---|" * len(names))


def is_picked(name: str, words: list[str]) -> bool:
    return not words or any(word in name for word in words)
