"""Truth as lists of positive and negative IDs."""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.tables.core.cells import flags, matches
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.opening import open_table, source_name
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.truth.ids import IdColumns
from minimaxroc.tables.truth.label_column import RowClasses
from minimaxroc.tables.truth.sample_sheet import SampleSheet, distinct_ids, side_format

SHAPES_COMPARED = 1000
_COMMENT = r"^[#!]\D"


def read_id_lists(spec: ReadSpec, main: Table) -> SampleSheet:
    sources = {POSITIVE: spec.truth.positive_ids, NEGATIVE: spec.truth.negative_ids}
    sources = {side: source for side, source in sources.items() if source is not None}
    keys, lists = map(list, zip(*(_read_ids(source, spec, main) for source in sources.values())))
    if len(set(map(tuple, keys))) > 1:
        raise DataError("the lists name their rows by different columns; write both alike.")
    key, first_lines = keys[0], lists
    if len(lists) == 2:
        lists = _without_shared_headers(*lists)
    headers = [ids.filter(matches(ids, _COMMENT)) for ids in lists]
    if len(lists) == 1 or first_lines[0][0] != first_lines[1][0]:
        headers += [
            ids[:1]
            for ids, source in zip(lists, sources.values())
            if isinstance(source, str | io.IOBase) and not _starts_like_the_rest(ids)
        ]
    sides = np.repeat(np.arange(len(lists)), [len(ids) for ids in lists])
    row_classes = RowClasses(
        sides, ["positive", "negative"], np.array([POSITIVE, NEGATIVE], np.int8)
    )
    name = " and ".join(source_name(source) for source in sources.values())
    sheet = distinct_ids(name, pa.concat_arrays(lists), row_classes, {})
    doubtful = np.unique(sheet.ids.find(pa.concat_arrays(headers)))
    sheet = replace(sheet, has_every_row=not spec.truth.rest_negative)
    return replace(sheet, maybe_headers=doubtful[doubtful >= 0].tolist(), key=key)


def _without_shared_headers(positives: pa.Array, negatives: pa.Array) -> list[pa.Array]:
    """A first line or a comment that both lists have is not an ID."""
    first = int(positives[0] == negatives[0])
    pair = positives[first:], negatives[first:]
    return [
        ids.filter(~(matches(ids, _COMMENT) & flags(pc.is_in(ids, value_set=other))))
        for ids, other in (pair, pair[::-1])
    ]


def _starts_like_the_rest(ids: pa.Array) -> bool:
    """True if the first line differs from another only in its digits, as accessions do."""
    shapes = pc.replace_substring_regex(ids[:SHAPES_COMPARED], r"\d+", "0").to_pylist()
    return shapes[0] in shapes[1:]


def _read_ids(source: Any, spec: ReadSpec, main: Table) -> tuple[Sequence[str], pa.Array]:
    """The main input's key that the list has, if it has one; and the IDs."""
    width = max(len(spec.truth.id), 1)
    is_file_or_table = isinstance(source, str | io.IOBase) or hasattr(source, "columns")
    if isinstance(source, Iterable) and not is_file_or_table:
        source = {"id": list(source)}
    with ExitStack() as cleanup:
        # One ID to a line may hold spaces, as sample names do.
        hints = Hints(header=False, separators="\t,;" + " " * (width > 1))
        side = replace(
            side_format(spec.format, main), comment_rows=spec.format.comment_rows or "keep"
        )
        table = open_table(source, side, hints, cleanup)
        if table.empty:
            raise DataError(f"{table.name} lists no IDs.")
        if len(table.columns) < width:
            raise DataError(f"--id names {width} columns, and {table.name} has fewer.")
        chunks = (load() for load in table.chunks(range(width)))
        ids = pa.concat_arrays(
            [IdColumns(range(width), spec.truth.id_pattern).of(c) for c in chunks]
        )
    if len(ids) == 1 and len(table.columns) > width:
        raise DataError(f"{table.name} has its IDs on one line; put each on a line of its own.")
    return main.dialect.key[-1:], ids
