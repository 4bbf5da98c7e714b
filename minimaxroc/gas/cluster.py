"""Searches on a Dask cluster. The matrix is sent once, and workers fetch it from each other."""

import logging
import pickle
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from threadpoolctl import threadpool_limits

from minimaxroc import __version__
from minimaxroc.errors import DataError, MinimaxrocError
from minimaxroc.gas.problem import LocalPool, Pool, Problem
from minimaxroc.parallel import Workers

CONNECT_SECONDS = 5
WORKER_SECONDS = 60


@dataclass(frozen=True)
class ClusterPool:
    problem: Problem
    workers: Workers
    remote: Workers
    remote_problem: Any
    client: Any

    def map[Answer](
        self, work: Callable[[Pool, Any], Answer], tasks: Iterable[Any]
    ) -> Iterator[Answer]:
        calls = ((self.remote_problem, _Call(work, task)) for task in tasks)
        with _explained(self.client):
            yield from self.remote.map(_run, calls)


class _Call:
    """Not a dataclass or tuple, which Dask would search for futures and rebuild."""

    def __init__(self, work: Callable[[Pool, Any], Any], task: Any) -> None:
        self.work, self.task, self.version = work, task, __version__


def _run(arguments: tuple[Problem, _Call]) -> Any:
    problem, call = arguments
    # A worker may have joined since the cluster was checked.
    _require("a worker", "minimaxroc", __version__, call.version)
    # Left in force: a worker runs tasks side by side, and one must not lift another's limit.
    threadpool_limits(1, "blas")
    return call.work(LocalPool(problem), call.task)


@contextmanager
def connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
        from distributed.versions import VersionMismatchWarning
    except ImportError:
        raise DataError(
            "--scheduler needs Dask; install minimaxroc with its [cluster] extra."
        ) from None
    for logger in "distributed", "distributed.client":
        logging.getLogger(logger).setLevel(logging.CRITICAL)
    try:
        with warnings.catch_warnings(action="ignore", category=VersionMismatchWarning):
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except Exception as problem:  # Another version of Dask may fail in any way.
        raise DataError(
            f"cannot reach a Dask scheduler at {address}: {_one_line(problem)}."
        ) from None
    with client:
        with _explained(client):
            try:
                client.wait_for_workers(1, timeout=WORKER_SECONDS)
            except TimeoutError:
                raise DataError(
                    f"the cluster at {address} had no workers after {WORKER_SECONDS} seconds."
                ) from None
            _check_versions(client)
        yield client


def _check_versions(client: Any) -> None:
    """The scheduler unpickles each task too, so it needs what the workers need."""
    found = client.get_versions()
    own = _versions(found["client"])
    workers = [("a worker", worker) for worker in found["workers"].values()]
    for place, theirs in ("the scheduler", found["scheduler"]), *workers:
        for name, version in _versions(theirs).items():
            _require(place, name, version, own[name])
    question = resolve_name, "minimaxroc:__version__"
    for place, ask in ("the scheduler", client.run_on_scheduler), ("a worker", client.run):
        try:
            answer = ask(*question)
        except ImportError:
            raise DataError(
                f"{place} of the cluster lacks minimaxroc. Install {__version__} there."
            ) from None
        for version in answer.values() if isinstance(answer, dict) else [answer]:
            _require(place, "minimaxroc", version, __version__)


def _versions(report: dict[str, Any]) -> dict[str, str]:
    packages = report["packages"]
    return {"Python": ".".join(packages["python"].split(".")[:2]), "Dask": packages["distributed"]}


def _require(place: str, name: str, version: str, own: str) -> None:
    if version != own:
        raise DataError(f"{place} has {name} {version}, and this is {own}. They must be the same.")


@contextmanager
def _explained(client: Any) -> Iterator[None]:
    """Dask's errors are of many classes, some with no words and some with a page of them."""
    from distributed import KilledWorker

    try:
        yield
    except MinimaxrocError, MemoryError:
        raise
    except Exception as problem:
        if isinstance(problem, KilledWorker):
            reason = "its workers died during a search, perhaps for lack of memory"
        elif client.status != "running":
            reason = "the connection to its scheduler was lost"
        elif isinstance(problem, CancelledError):
            reason = "its searches were cancelled, as when the scheduler is lost or restarted"
        else:
            reason = _one_line(problem)
        raise DataError(f"the cluster failed: {reason}.") from None


def _one_line(problem: BaseException) -> str:
    return " ".join(str(problem).split()).rstrip(".") or type(problem).__name__


def cluster_pool(client: Any, problem: Problem, workers: Workers) -> ClusterPool:
    # Dask thins scattered data to one copy, which dies with its worker. A task can be run again.
    with _explained(client), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        sent = client.submit(pickle.loads, pickle.dumps(problem), pure=False)
        # Many tasks are kept waiting, so that one slow search does not idle the other workers.
        remote = Workers(client.get_executor(pure=False), 4 * sum(client.nthreads().values()))
    return ClusterPool(problem, workers, remote, sent, client)
