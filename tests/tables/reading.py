"""Reading a table as every command does, without the statistics that follow."""

import io
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.job import Job
from minimaxroc.errors import DataError
from minimaxroc.options.inputs import InputOptions
from minimaxroc.parallel import thread_workers
from minimaxroc.tables import GROUP, load_rows
from minimaxroc.tables.text import streams

# What most of the tests' files hold, however they are laid out.
CLEAN = [(0.5, 1), (1.25, 0), (-3.0, 1), (40.0, 0)]


@dataclass
class Found:
    """A row is its scores, None where missing, and then 1 or 0."""

    names: list
    rows: list
    groups: list
    left_out: Counter


def as_source(content):
    if isinstance(content, Path):
        return str(content)
    content = content.encode() if isinstance(content, str) else content
    return io.BytesIO(content) if isinstance(content, bytes) else content


def load(sources, threads=1, **keywords):
    with thread_workers(threads) as workers, ExitStack() as cleanup:
        return load_rows(resolve(Job(sources, workers, cleanup), InputOptions(**keywords)).stream())


def read(*contents, block_bytes=streams.BLOCK_BYTES, threads=1, **keywords):
    """Text and bytes, there and in the options that name files, are a file's content."""
    for name in keywords.keys() & {"labels", "positive_ids", "negative_ids", "negatives"}:
        keywords[name] = as_source(keywords[name])
    with mock.patch.object(streams, "BLOCK_BYTES", block_bytes):
        rows, summary = load(list(map(as_source, contents)), threads, **keywords)
    scores = np.where(np.isnan(rows.scores), None, rows.scores).tolist()
    keys = summary.groups.keys.to_pylist()
    return Found(
        summary.scores,
        [(*values, int(side)) for values, side in zip(scores, rows.positive)],
        [keys[code].decode() for code in rows.keys.get(GROUP, ())],
        +summary.left_out,
    )


def refusal(*contents, **keywords):
    with pytest.raises(DataError) as caught:
        read(*contents, **keywords)
    return str(caught.value)


def table(header, row, rows=CLEAN):
    """The header, and then the template `row` with {n}, {s} and {y} for each row."""
    return header + "".join(row.format(n=n, s=s, y=y) for n, (s, y) in enumerate(rows, 1))
