"""Truth as lists of positive and negative IDs."""

import io
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.results import Classes
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE
from minimaxroc.tables.core.keys import composite
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.opening import open_table, source_name
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.truth.label_column import RowClasses
from minimaxroc.tables.truth.sample_sheet import SampleSheet, distinct_ids, side_format

SHAPES_COMPARED = 1000


def read_id_lists(spec: ReadSpec, main: Table) -> SampleSheet:
    sources = {POSITIVE: spec.truth.positive_ids, NEGATIVE: spec.truth.negative_ids}
    sources = {side: source for side, source in sources.items() if source is not None}
    lists = [_read_ids(source, spec, main) for source in sources.values()]
    if len(lists) == 2 and lists[0][0] == lists[1][0]:
        lists, headers = [ids[1:] for ids in lists], []
    else:
        headers = [
            ids[:1]
            for ids, source in zip(lists, sources.values())
            if isinstance(source, str | io.IOBase) and not _starts_like_the_rest(ids)
        ]
    sides = np.repeat(np.arange(len(lists)), [len(ids) for ids in lists])
    row_classes = RowClasses(
        sides, ["positive", "negative"], np.array([POSITIVE, NEGATIVE], np.int8)
    )
    name = " and ".join(source_name(source) for source in sources.values())
    sheet = distinct_ids(name, pa.concat_arrays(lists), row_classes, Classes(), {})
    return replace(sheet, maybe_headers=[int(sheet.ids.find(first)[0]) for first in headers])


def _starts_like_the_rest(ids: pa.Array) -> bool:
    """True if the first line differs from another only in its digits, as accessions do."""
    shapes = pc.replace_substring_regex(ids[:SHAPES_COMPARED], r"\d+", "0").to_pylist()
    return shapes[0] in shapes[1:]


def _read_ids(source: Any, spec: ReadSpec, main: Table) -> pa.Array:
    width = max(len(spec.truth.id), 1)
    is_file_or_table = isinstance(source, str | io.IOBase) or hasattr(source, "columns")
    if isinstance(source, Iterable) and not is_file_or_table:
        source = {"id": list(source)}
    with ExitStack() as cleanup:
        # One ID to a line may hold spaces, as sample names do.
        hints = Hints(header=False, separators="\t,;" + " " * (width > 1))
        table = open_table(source, side_format(spec.format, main), hints, cleanup)
        if table.empty:
            raise DataError(f"{table.name} lists no IDs.")
        if len(table.columns) < width:
            raise DataError(f"--id names {width} columns, and {table.name} has fewer.")
        chunks = (load() for load in table.chunks(range(width)))
        ids = pa.concat_arrays([composite([c.cells(i) for i in range(width)]) for c in chunks])
    if len(ids) == 1 and len(table.columns) > width:
        raise DataError(f"{table.name} has its IDs on one line; put each on a line of its own.")
    return ids
