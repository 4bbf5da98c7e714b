import os
import signal
import socket
import threading

import numpy as np
import pytest
from distributed import Client, LocalCluster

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
