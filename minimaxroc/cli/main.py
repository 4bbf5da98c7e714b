"""The entry point, and the one error boundary."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from minimaxroc import __version__
from minimaxroc.errors import MinimaxrocError

INTERRUPTED, PIPE_CLOSED, TERMINATED = 130, 141, 143


def main() -> NoReturn:
    # Our own threads share out the cores, and a short run would spend longer collecting cycles
    # among its imports, and taking them apart at the end, than working.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.disable()
    for number in signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _terminate)
    status = run(sys.argv[1:], own_process=True)
    try:
        for stream in filter(None, (sys.stdout, sys.stderr)):
            stream.flush()
    except OSError:
        status = status or PIPE_CLOSED
    os._exit(status)


def _terminate(number: int, frame: Any) -> NoReturn:
    raise SystemExit(128 + number)


def run(arguments: Sequence[str], *, own_process: bool = False) -> int:
    """Runs a command line, and gives its exit status."""
    try:
        if list(arguments) == ["--version"]:
            print(__version__)
        else:
            _dispatch(arguments, own_process)
    except MinimaxrocError as error:
        return _failed(str(error), error.exit_status)
    except MemoryError:
        return _failed("out of memory. Lower --memory, or choose fewer columns or rows.", 1)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    return 0


def _dispatch(arguments: Sequence[str], own_process: bool) -> None:
    from minimaxroc.cli.app import build_app
    from minimaxroc.cli.command import NAMES
    from minimaxroc.cli.execution import execute

    asked: list[Any] = []
    names = [name for name in NAMES if name in arguments[:1]] or NAMES
    try:
        build_app(names, lambda *call: asked.append(call))(list(arguments), prog_name="minimaxroc")
    except SystemExit as stop:
        if stop.code or not asked:
            raise
    execute(*asked[0], own_process=own_process)


def _failed(message: str, status: int) -> int:
    from minimaxroc.feedback import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    return status
