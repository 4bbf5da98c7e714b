"""From a parsed command line to a finished run."""

import gc
import logging
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

from minimaxroc import feedback
from minimaxroc.cli.command import Command
from minimaxroc.cli.progress import ProgressBars
from minimaxroc.cli.typed import as_typed
from minimaxroc.errors import UsageError
from minimaxroc.options.output import OutputOptions
from minimaxroc.settings import flag


def execute(
    command: Command,
    files: list[str],
    given: dict[str, Any],
    arguments: Sequence[str],
    *,
    own_process: bool,
) -> None:
    output = OutputOptions(**_values(command.output, given))
    options = command.options(**_values(command.options, given))
    if own_process:
        _load_arrow_without_pandas()
    from minimaxroc.analyses import analysis_of
    from minimaxroc.analyses.job import run

    analysis = analysis_of(command.name)
    if own_process:
        gc.freeze()
        gc.enable()
    with _feedback_on_stderr():
        run(analysis, files, options, output, command=as_typed(command, arguments))


def _values(declared: Any, given: dict[str, Any]) -> dict[str, Any]:
    values = {}
    for field in fields(declared):
        value = given.get(field.name)
        if isinstance(value, list) and field.default != ():
            if len(set(value)) > 1:
                raise UsageError(f"{flag(field.name)} takes one value, and is given {len(value)}.")
            value = value[0] if value else None
        values[field.name] = value
    return values


class _NoPandas:
    @staticmethod
    def find_spec(name: str, *where: Any) -> None:
        if name == "pandas":
            raise ImportError(name)


def _load_arrow_without_pandas() -> None:
    """Arrow looks for pandas once, at its first conversion. Finding it would triple a short run."""
    sys.meta_path.insert(0, _NoPandas)
    try:
        import pyarrow as pa

        pa.array([])
    finally:
        sys.meta_path.remove(_NoPandas)


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


@contextmanager
def _feedback_on_stderr() -> Iterator[None]:
    handler, bars = _Notices(), ProgressBars()
    token = feedback.progress_display.set(bars.bar if sys.stderr.isatty() else None)
    feedback.logger.addHandler(handler)
    try:
        yield
    finally:
        bars.close()
        feedback.logger.removeHandler(handler)
        feedback.progress_display.reset(token)
