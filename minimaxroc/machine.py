"""The memory and cores that this process may use, which in a job or container are not all."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

ROOT = Path("/")


def memory_limit(root: Path = ROOT) -> int:
    """In bytes. /proc and /sys are looked for under `root`."""
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"), _slurm_megabytes() << 20]
    for group in _control_groups(root, "memory"):
        limits += _numbers(group / "memory.max") + _numbers(group / "memory.limit_in_bytes")
    return min(limit for limit in limits if limit > 0)


def core_limit(root: Path = ROOT) -> int:
    limits = [os.process_cpu_count() or 1]
    for group in _control_groups(root, "cpu"):
        version_1 = _numbers(group / "cpu.cfs_quota_us") + _numbers(group / "cpu.cfs_period_us")
        match _numbers(group / "cpu.max") or version_1:
            case [quota, period] if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def _slurm_megabytes() -> int:
    """Some clusters kill a job that passes its request, and have no control group to show it."""
    names = "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE"
    texts = (os.environ.get(name, "") for name in names)
    per_node, per_core, cores = (int(text) if text.isdecimal() else 0 for text in texts)
    return per_node or per_core * cores


def _control_groups(root: Path, controller: str) -> Iterator[Path]:
    """This process's group and all above it, since a limit on any of them binds."""
    lines = []
    with suppress(OSError):
        lines = os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines()
    for line in lines:
        _, controllers, path = line.split(":", 2)
        # Version 2 names no controllers, and has one tree for them all.
        if not controllers or controller in controllers.split(","):
            tree, own = root / "sys/fs/cgroup" / (controllers and controller), Path(path.strip("/"))
            yield from (tree / group for group in (own, *own.parents))


def _numbers(file: Path) -> list[int]:
    """None if the file is absent, or says "max"."""
    try:
        return [int(word) for word in file.read_text().split()]
    except OSError, ValueError:
        return []
