"""Searches on a Dask cluster. The matrix is sent once, and workers fetch it from each other."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from minimaxroc import __version__
from minimaxroc.errors import DataError
from minimaxroc.gas.problem import Answer, LocalPool, Pool, Problem
from minimaxroc.parallel import Workers

CONNECT_SECONDS = 5
WORKER_SECONDS = 60


@dataclass(frozen=True)
class ClusterPool:
    problem: Problem
    workers: Workers
    remote: Workers
    remote_problem: Any

    def map(self, work: Callable[[Pool, Any], Answer], tasks: Iterable[Any]) -> Iterator[Answer]:
        return self.remote.map(_run, ((self.remote_problem, _Call(work, task)) for task in tasks))


class _Call:
    """Not a dataclass or tuple, which Dask would search for futures and rebuild."""

    def __init__(self, work: Callable[[Pool, Any], Any], task: Any) -> None:
        self.work, self.task, self.version = work, task, __version__


def _run(arguments: tuple[Problem, _Call]) -> Any:
    problem, call = arguments
    if call.version != __version__:
        raise DataError(f"a worker has minimaxroc {__version__}, and this is {call.version}.")
    # Left in force: a worker runs tasks side by side, and one must not lift another's limit.
    threadpool_limits(1, "blas")
    return call.work(LocalPool(problem), call.task)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise DataError(
            "--scheduler needs Dask; install minimaxroc with its [cluster] extra."
        ) from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as problem:
        raise DataError(f"cannot reach a Dask scheduler at {address}: {problem}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            yield client
        except BrokenPipeError:
            raise
        except (OSError, CancelledError, KilledWorker, ImportError) as problem:
            raise DataError(
                f"the cluster at {address} failed: {problem or 'its workers were lost'}."
            ) from None


def cluster_pool(client: Any, problem: Problem, workers: Workers) -> ClusterPool:
    # Dask thins scattered data to one copy, which dies with its worker. A task can be run again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(pickle.loads, pickle.dumps(problem), pure=False)
    # Many tasks are kept waiting, so that one slow search does not idle the rest of the cluster.
    remote = Workers(client.get_executor(pure=False), 4 * sum(client.nthreads().values()))
    return ClusterPool(problem, workers, remote, sent)
