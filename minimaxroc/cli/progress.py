"""A progress bar that appears only once the work has taken a while."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock

from minimaxroc.feedback import Advance

PATIENCE_SECONDS = 0.5


@contextmanager
def progress_bar(description: str, total: float | None) -> Iterator[Advance]:
    started, done, lock = time.monotonic(), 0.0, Lock()
    show: Advance | None = None

    def advance(amount: float) -> None:
        nonlocal done, show
        with lock:
            done += amount
            if show is None and time.monotonic() - started > PATIENCE_SECONDS:
                show = cleanup.enter_context(_shown(description, total))
            if show is not None:
                show(done)

    with ExitStack() as cleanup:
        yield advance


@contextmanager
def _shown(description: str, total: float | None) -> Iterator[Advance]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    amount = TaskProgressColumn() if total else "{task.completed:,.0f}"
    columns = ("{task.description}", BarColumn(), amount, TimeElapsedColumn())
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(description, total=total)
        yield lambda done: bar.update(task, completed=done)
