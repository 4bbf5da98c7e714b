"""Progress bars that appear only once the work has taken a while."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

from minimaxroc.feedback import Advance

PATIENCE_SECONDS = 0.5


class ProgressBars:
    """A line for each piece of work that is under way."""

    def __init__(self) -> None:
        self._display: Any = None
        self._lock = Lock()

    @contextmanager
    def bar(self, description: str, total: float | None) -> Iterator[Advance]:
        started, done, task = time.monotonic(), 0.0, None

        def advance(amount: float) -> None:
            nonlocal done, task
            with self._lock:
                done += amount
                if task is None and time.monotonic() - started > PATIENCE_SECONDS:
                    task = self._add(description, total)
                if task is not None:
                    shown = f"{done / total:.0%}" if total else f"{done:,.0f}"
                    self._display.update(task, completed=done, amount=shown)

        try:
            yield advance
        finally:
            with self._lock:
                if task is not None:
                    self._display.update(task, visible=False)
                    if not any(other.visible for other in self._display.tasks):
                        self.close()

    def close(self) -> None:
        """Work that fails may never come to the end of its own bar."""
        if self._display is not None and self._display.live.is_started:
            self._display.stop()

    def _add(self, description: str, total: float | None) -> Any:
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TimeElapsedColumn

        self._display = self._display or Progress(
            "{task.description}",
            BarColumn(),
            "{task.fields[amount]}",
            TimeElapsedColumn(),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        self._display.start()
        return self._display.add_task(description, total=total, amount="")
