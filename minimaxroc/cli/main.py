"""The entry point, and the one error boundary."""

import gc
import os
import signal
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from minimaxroc import __version__
from minimaxroc.errors import MinimaxrocError

if TYPE_CHECKING:
    from minimaxroc.cli.command import Request

PIPE_CLOSED = 141  # 128 + SIGPIPE, a name that Windows lacks.

_signals_received: list[int] = []


def main() -> NoReturn:
    if sys.platform == "win32":
        sys.exit("error: on Windows, minimaxroc needs WSL (the Windows Subsystem for Linux).")
    # Our own threads share out the cores, and a short run would spend longer collecting cycles
    # among its imports, and taking them apart at the end, than working.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    gc.disable()
    for number in signal.SIGINT, signal.SIGTERM, signal.SIGHUP:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    # With standard error closed, print() would put the notices among the data.
    sys.stderr = sys.stderr or open(os.devnull, "w")  # noqa: SIM115
    try:
        status = run(sys.argv[1:], own_process=True)
    except BaseException:
        # A library that is stopped while it loads may report that as an error of its own.
        if not _signals_received:
            raise
    os._exit(128 + _signals_received[0] if _signals_received else status)


def _stop(number: int, frame: Any) -> NoReturn:
    """Unwinds as Ctrl-C does, so that drafts are removed and the cursor comes back."""
    _signals_received.append(number)
    raise KeyboardInterrupt


def run(arguments: Sequence[str], *, own_process: bool = False) -> int:
    """Runs a command line, and gives its exit status."""
    try:
        return _dispatch(arguments, own_process)
    except MinimaxrocError as error:
        return _failed(str(error), error.exit_status)
    except MemoryError:
        return _failed("out of memory. Lower --memory, or choose fewer columns or rows.", 1)
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        return PIPE_CLOSED
    except OSError as error:
        return _failed(f"{error}.", 1)


def _dispatch(arguments: Sequence[str], own_process: bool) -> int:
    if list(arguments) == ["--version"]:
        print(__version__, flush=True)
        return 0
    from minimaxroc.cli.arguments import ordinary_request

    request: Request | int | None = ordinary_request(arguments)
    if request is None:
        from minimaxroc.cli.app import parse

        request = parse(arguments or ["--help"])
    if isinstance(request, int):
        return request if arguments else 2
    from minimaxroc.cli.execution import execute

    execute(*request, arguments, own_process=own_process)
    return 0


def _failed(message: str, status: int) -> int:
    from minimaxroc.feedback import printable

    print(f"error: {printable(message)}", file=sys.stderr)
    return status
