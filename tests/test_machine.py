"""The limits of a job or container, and the system that cannot run it."""

import subprocess
import sys

import pytest

from minimaxroc.machine import core_limit, memory_limit

MIB = 1 << 20


@pytest.fixture
def machine(tmp_path, monkeypatch):
    for name in "SLURM_MEM_PER_NODE", "SLURM_MEM_PER_CPU", "SLURM_CPUS_ON_NODE":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("os.process_cpu_count", lambda: 64)

    def with_groups(own, files):
        files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
        for name, text in (files | {"proc/self/cgroup": own}).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        return tmp_path

    return with_groups


def test_the_tightest_limit_above_a_version_2_group_binds(machine):
    files = {
        "slurm/memory.max": 900 * MIB,
        "slurm/job_7/memory.max": 300 * MIB,
        "slurm/job_7/step_0/memory.max": "max",
        "slurm/job_8/memory.max": MIB,
        "slurm/job_7/cpu.max": "250000 100000",
        "slurm/job_7/step_0/cpu.max": "max 100000",
    }
    root = machine("0::/slurm/job_7/step_0", files)
    assert (memory_limit(root), core_limit(root)) == (300 * MIB, 3)


def test_version_1_has_a_tree_for_each_controller(machine):
    files = {
        "memory/job/memory.limit_in_bytes": 200 * MIB,
        "memory/job/step/memory.limit_in_bytes": 9223372036854771712,
        "cpu/cpu.cfs_quota_us": -1,
        "cpu/cpu.cfs_period_us": 100000,
        "cpu/pod/cpu.cfs_quota_us": 50000,
        "cpu/pod/cpu.cfs_period_us": 100000,
    }
    root = machine("4:memory:/job/step\n3:cpu,cpuacct:/pod\n0::/", files)
    assert (memory_limit(root), core_limit(root)) == (200 * MIB, 1)


def test_a_container_sees_its_own_group_as_the_top(machine):
    root = machine("4:memory:/docker/3f2a", {"memory/memory.limit_in_bytes": 100 * MIB})
    assert (memory_limit(root), core_limit(root)) == (100 * MIB, 64)


def test_slurms_request_binds_without_a_group(machine, tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "50")
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "3")
    assert memory_limit(tmp_path) == 150 * MIB
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "70")
    assert memory_limit(tmp_path) == 70 * MIB


def test_windows_is_told_of_wsl_in_one_line():
    script = (
        "import signal, sys; del signal.SIGPIPE, signal.SIGHUP; sys.platform = 'win32'\n"
        "from minimaxroc.cli.main import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", script, "--version"], capture_output=True)
    assert (done.returncode, done.stderr.count(b"\n")) == (1, 1)
    assert b"needs WSL" in done.stderr
