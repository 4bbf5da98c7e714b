"""The real process: signals, pipes, full disks and terminals."""

import fcntl
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import termios
import threading
import time
from contextlib import contextmanager, suppress
from subprocess import PIPE

import pytest

PATIENCE = 30
HEADER = b"score\tlabel\n"
ROWS = b"".join(b"%d.5\t%d\n" % (row, row % 2) for row in range(200_000))
HIDE_CURSOR, SHOW_CURSOR = "\x1b[?25l", "\x1b[?25h"


@contextmanager
def started(line, **streams):
    streams = {"stdin": PIPE, "stdout": PIPE, "stderr": PIPE} | streams
    environment = {"TERM": "xterm", "TMPDIR": ".", "LANG": "C.UTF-8"}
    command = [sys.executable, "-m", "minimaxroc", *line.split()]
    # A test run in the background inherits an ignored SIGINT, and would pass it on.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen(command, env=environment, bufsize=0, **streams) as process:
        signal.signal(signal.SIGINT, previous)
        watchdog = threading.Timer(2 * PATIENCE, process.kill)
        watchdog.start()
        try:
            yield process
        finally:
            watchdog.cancel()
            process.kill()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("line", ["apply rule.json -t 1", "roc --memory 1M -t 2"])
def test_a_run_stopped_on_a_silent_pipe_leaves_nothing(folder, line, number):
    if number == signal.SIGKILL and not hasattr(os, "O_TMPFILE"):
        pytest.skip("only Linux has drafts without a name")
    (folder / "out.tsv").write_text("old")
    before = set(os.listdir())
    with started(f"{line} -o out.tsv") as process:
        # When this returns the rows have been read, and most of them written or spilled.
        process.stdin.write(HEADER + ROWS * 5)
        process.send_signal(number)
        assert process.wait(PATIENCE) == (-number if number == signal.SIGKILL else 128 + number)
        assert process.stderr.read() == b""
    assert set(os.listdir()) == before
    assert (folder / "out.tsv").read_text() == "old"


@pytest.mark.parametrize("output", ["-", "/dev/stdout"])
def test_a_run_blocked_by_its_reader_can_be_stopped(folder, output):
    (folder / "long.tsv").write_bytes(HEADER + ROWS)
    with started(f"roc long.tsv -o {output}") as process:
        process.stdout.read(1)
        process.send_signal(signal.SIGINT)
        assert (process.wait(PATIENCE), process.stderr.read()) == (130, b"")


@pytest.mark.parametrize("line", ["roc long.tsv", "tally long.tsv", "auc --help"])
def test_a_closed_pipe_ends_the_run_silently(folder, line):
    (folder / "long.tsv").write_bytes(HEADER + ROWS)
    with started(line) as process:
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait(PATIENCE) == 141 or "--help" in line


def test_a_full_disk_is_one_line_and_leaves_the_old_file(shell, folder):
    (folder / "out.tsv").write_text("old")
    # A limit on file size would cut short the bytecode that Python caches.
    failed = shell(
        "export PYTHONDONTWRITEBYTECODE=1; ulimit -f 1; minimaxroc roc scores.tsv -o out.tsv"
    )
    assert (failed.status, failed.err) == (1, "error: cannot write out.tsv: File too large.\n")
    assert (folder / "out.tsv").read_text() == "old"


@pytest.mark.parametrize(
    ("redirection", "status", "words"),
    [
        ("> /dev/full", 1, "cannot write standard output"),
        (">&-", 1, "cannot write standard output"),
        (">> scores.tsv", 2, "standard output is an input"),
    ],
)
def test_an_unusable_standard_output(shell, redirection, status, words):
    failed = shell(f"minimaxroc auc scores.tsv {redirection}")
    failed.assert_fails(status, words)
    assert failed.err.count("\n") == 1


def test_dev_stdout_follows_what_came_before_and_notices_stay_out(shell, cli):
    line = "auc wdbc.tsv -l diagnosis --all"
    run = shell(f"(echo first; minimaxroc {line} -o /dev/stdout 2>&-; echo last) > out; cat out")
    assert run.out == f"first\n{cli(line).out}last\n"


def test_a_plain_run_leaves_the_slow_libraries_unloaded(shell):
    run = shell("python -X importtime -m minimaxroc threshold scores.tsv")
    loaded = {line.split()[-1] for line in run.err.splitlines()}
    assert "pyarrow.compute" in loaded
    assert not loaded & {"pandas.core", "scipy", "sklearn", "matplotlib", "typer"}


class Terminal:
    def __init__(self):
        self._ours, self.device = pty.openpty()
        fcntl.ioctl(self.device, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))

    def screen(self):
        """All that was written, once the process has ended."""
        os.close(self.device)
        data = b""
        with suppress(OSError), open(self._ours, "rb", buffering=0) as file:
            while more := file.read(1 << 16):
                data += more
        return data.decode()


def test_a_terminal_gets_a_card(folder):
    terminal = Terminal()
    with started("threshold scores.tsv", stdout=terminal.device) as process:
        screen = terminal.screen()
        assert process.wait(PATIENCE) == 0
    assert "\x1b[" in screen
    lines = [line.split() for line in re.sub(r"\x1b\[[\d;]*m", "", screen).splitlines()]
    assert lines[0][-2:] == [">=", "6.4"]
    assert lines[1][:2] == ["sensitivity", "0.7927"]


@pytest.mark.parametrize("line", ["tally scores.tsv", "auc scores.tsv --format parquet"])
def test_a_terminal_is_spared_parquet(folder, line):
    terminal = Terminal()
    with started(line, stdout=terminal.device) as process:
        assert (terminal.screen(), process.wait(PATIENCE)) == ("", 2)


@pytest.mark.parametrize("stopped", [False, True])
def test_progress_shows_on_a_terminal_and_gives_the_cursor_back(folder, stopped):
    terminal = Terminal()
    with started("apply rule.json -t 1 -o out.tsv", stderr=terminal.device) as process:
        process.stdin.write(HEADER + ROWS * 6)
        time.sleep(0.6)  # longer than a bar waits before it appears
        process.stdin.write(ROWS * 6)
        process.terminate() if stopped else process.stdin.close()
        screen = terminal.screen()
        assert process.wait(PATIENCE) == (143 if stopped else 0)
    assert "Reading rows" in screen
    assert screen.rindex(SHOW_CURSOR) > screen.rindex(HIDE_CURSOR)
