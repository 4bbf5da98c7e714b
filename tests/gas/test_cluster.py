import os
import signal
import socket
import subprocess
import sys
import threading

import numpy as np
import pytest
from distributed import Client, LocalCluster

from minimaxroc.errors import DataError
from minimaxroc.gas import cluster
from minimaxroc.gas.design import Features
from minimaxroc.gas.problem import Problem
from minimaxroc.options.gas import SearchOptions
from minimaxroc.parallel import SERIAL

LINE = "gas-select wdbc.tsv -l diagnosis -k 2 --cv 3 --stable 3 --permutations 4"


@pytest.fixture
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **settings) as local,
        Client(local, set_as_default=False) as client,
    ):
        yield client


def test_a_cluster_gives_the_same_bytes_also_when_a_worker_is_killed(cli, client):
    local, remote = cli(LINE), f"{LINE} --scheduler {client.scheduler.address}"
    assert len(local.rows) == 2
    assert cli(remote).out == local.out
    done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert all(done.values())

    killed = threading.Event()
    (address, victim), _ = client.run(os.getpid).items()

    def kill_when_busy():
        while not client.processing()[address]:
            pass
        os.kill(victim, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_when_busy, daemon=True).start()
    assert cli(remote).out == local.out
    assert killed.is_set()


def test_the_matrix_outlives_the_only_worker_that_holds_it(client):
    features = Features(np.ones((1500, 1000)), np.arange(1501))
    pool = cluster.cluster_pool(client, Problem(features, SearchOptions()), SERIAL)
    pool.remote_problem.result()
    (holder,) = client.who_has([pool.remote_problem])[pool.remote_problem.key]
    os.kill(client.run(os.getpid)[holder], signal.SIGKILL)
    totals = pool.map(lambda own, row: own.problem.features.values[row].sum(), range(3))
    assert list(totals) == [1000] * 3


def test_an_unreachable_scheduler_is_a_clear_error(cli, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        cli(f"{LINE} --scheduler {address}").assert_fails(1, "cannot reach", address)


@pytest.fixture
def scheduler():
    """One in a process of its own, with a worker inside it."""
    script = """if True:
        import sys
        from distributed import LocalCluster
        local = LocalCluster(
            1, 1, processes=False, protocol="tcp", host="127.0.0.1", dashboard_address=None
        )
        print(local.scheduler_address, flush=True)
        sys.stdin.read()
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as process:
        process.address = process.stdout.readline().strip()
        yield process
        process.kill()


def test_a_scheduler_with_other_software_is_refused_in_one_line(cli, scheduler):
    changes = {
        "import minimaxroc; minimaxroc.__version__ = '0.0.1'": "scheduler has minimaxroc 0.0.1",
        "import sys; sys.modules['minimaxroc'] = None": "scheduler of the cluster lacks minimaxroc",
        "import sys; sys.version_info = (3, 99, 0, 'final', 0)": "scheduler has Python 3.99",
    }
    with Client(scheduler.address, set_as_default=False) as client:
        for change, words in changes.items():
            client.run_on_scheduler(exec, change, {})
            outcome = cli(f"{LINE} --scheduler {scheduler.address}")
            outcome.assert_fails(1, words)
            assert outcome.err.count("\n") == 1


def test_a_worker_without_minimaxroc_is_named(cli, client):
    client.run(exec, "import sys; sys.modules['minimaxroc'] = None", {})
    outcome = cli(f"{LINE} --scheduler {client.scheduler.address}")
    outcome.assert_fails(1, "a worker of the cluster lacks minimaxroc")


def test_a_lost_scheduler_is_named(scheduler, monkeypatch, caplog):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    problem = Problem(Features(np.ones((2, 1)), np.arange(2)), SearchOptions())
    with pytest.raises(DataError, match=r"scheduler \w+ lost"):  # noqa: SIM117
        with cluster.connected(scheduler.address) as client:
            pool = cluster.cluster_pool(client, problem, SERIAL)
            list(pool.map(lambda own, task: os.kill(os.getpid(), signal.SIGKILL), [0]))
    assert "Traceback" not in caplog.text
