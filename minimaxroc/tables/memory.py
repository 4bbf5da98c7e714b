"""Refusing a matrix that cannot fit, before the system kills the process for it."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from minimaxroc.errors import DataError

# A matrix is held beside a scaled or sorted copy of itself.
COPIES = 2


@cache
def available_memory() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in "/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes":
        with suppress(OSError, ValueError):
            limits.append(int(Path(path).read_text()))
    return min(limits)


def check_fits(size: int, what: str) -> None:
    if size > 1 << 27 and COPIES * size > available_memory():
        raise DataError(
            f"{what} cannot fit in memory: it needs over {COPIES * size / 2**30:.1f} GiB of the "
            f"{available_memory() / 2**30:.1f} there are. Choose fewer columns or rows."
        )
