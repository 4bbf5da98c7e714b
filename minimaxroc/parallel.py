"""The one seam for parallel work: an executor, and a map that keeps order and bounds memory."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

from minimaxroc.machine import core_limit


@dataclass(frozen=True)
class Workers:
    """With no executor, work is done on the calling thread."""

    executor: Executor | None = None
    count: int = 1

    def map[Item, Outcome](
        self, work: Callable[[Item], Outcome], items: Iterable[Item]
    ) -> Iterator[Outcome]:
        """Outcomes in the items' order, drawing items only a little ahead of the consumer."""
        if self.executor is None or (isinstance(items, list) and len(items) < 2):
            yield from map(work, items)
            return
        running: deque[Future[Outcome]] = deque()
        try:
            for item in items:
                running.append(self.executor.submit(work, item))
                if len(running) > 2 * self.count:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()
        finally:
            for future in running:
                future.cancel()


SERIAL = Workers()


@contextmanager
def thread_workers(threads: int | None) -> Iterator[Workers]:
    count = threads or _default_threads()
    _keep_freed_blocks()
    if count == 1:
        yield SERIAL
        return
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(executor, count)
    finally:
        # Not waiting keeps Ctrl-C prompt; after a normal end nothing is running.
        executor.shutdown(wait=False, cancel_futures=True)


@cache
def _keep_freed_blocks() -> None:
    """Until it has freed a larger block, glibc hands each of ours back, to be faulted in again."""
    bytes(30 << 20)


def _default_threads() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return core_limit()
