"""How near two jobs come to the steps that no method could skip, all timed inside one process."""

import timeit
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count

import numpy as np
import pyarrow.csv
from threadpoolctl import threadpool_limits

import minimaxroc
from benchmarks import inputs
from benchmarks.measure import print_header, print_row

STEPS = 10


def _seconds(work: Callable[[], object]) -> float:
    return min(timeit.repeat(work, number=1, repeat=7))


def _threshold(pool: ThreadPoolExecutor) -> tuple[float, float]:
    path, (scores, labels) = inputs.scores(10_000_000), inputs.binormal(10_000_000)
    classes, tabs = [scores[labels], scores[~labels]], pyarrow.csv.ParseOptions(delimiter="\t")

    def floor() -> None:
        pyarrow.csv.read_csv(path, parse_options=tabs)
        list(pool.map(np.sort, classes))

    return _seconds(lambda: minimaxroc.threshold(path)), _seconds(floor)


def _gas(pool: ThreadPoolExecutor) -> tuple[float, float]:
    values, labels = inputs.cohort(200, 20_000)
    blocks = np.array_split(np.ascontiguousarray(values.T, np.float32), 16)

    def one_step(block: np.ndarray, basis: np.ndarray) -> None:
        scores = (block @ basis.T) @ basis
        np.tanh(scores) @ basis.T
        scores.sort(axis=1)

    def floor() -> None:
        with threadpool_limits(1):
            for size in range(1, STEPS + 1):
                list(pool.map(one_step, blocks, [blocks[0][:size]] * len(blocks)))

    return _seconds(lambda: minimaxroc.GasClassifier(STEPS, cv=0).fit(values, labels)), _seconds(
        floor
    )


def run(words: list[str]) -> None:
    print_header("job", "seconds", "its floor", "seconds", "ratio")
    with ThreadPoolExecutor(cpu_count()) as pool:
        for job, steps, measure in (
            ("threshold, 10M rows of TSV", "Arrow's parser, and a sort of each class", _threshold),
            ("GAS, 200 x 20,000", "three matrix products, a tanh and a sort for each fit", _gas),
        ):
            ours, floor = measure(pool)
            print_row(job, f"{ours:.2f}", steps, f"{floor:.2f}", f"{ours / floor:.1f}")
