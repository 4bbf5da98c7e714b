"""Tallies: counted from tables, written to a file, and merged from several."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack, closing
from itertools import chain

import pyarrow as pa

from minimaxroc.engine.counting import Budget
from minimaxroc.engine.tally import Tally
from minimaxroc.parallel import Workers
from minimaxroc.tables.load.count import count_scores
from minimaxroc.tables.load.reader import Reader, open_inputs
from minimaxroc.tables.load.row_stream import RowStream
from minimaxroc.tables.load.summary import ReadSummary
from minimaxroc.tables.spec import ReadSpec


def load_tally(
    spec: ReadSpec, budget: Budget, cleanup: ExitStack, step: Callable[[RowStream], RowStream]
) -> tuple[Tally, ReadSummary]:
    """From tally files; or from tables, whose rows first pass through `step`."""
    tables = cleanup.enter_context(closing(open_inputs(spec.sources, spec, budget.workers)))
    if (first := next(tables)).is_tally:
        from minimaxroc.tables.tallies.merge_tallies import merge_tallies

        return merge_tallies(chain([first], tables), spec, budget)
    return count_scores(step(Reader(first, tables, spec, budget.workers).stream()), budget)


def tally_parts(counted: tuple[Tally, ReadSummary] | None, workers: Workers) -> Iterable[pa.Table]:
    """The file's content. A shard with no rows has a tally too."""
    from minimaxroc.tables.tallies import tally_file

    return tally_file.parts(*counted, workers) if counted else [tally_file.empty_tally()]
