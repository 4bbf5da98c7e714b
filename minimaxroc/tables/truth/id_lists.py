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
from minimaxroc.parallel import Workers
from minimaxroc.tables.core.cells import flags, matches
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.opening import open_table, source_name
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.truth.ids import IdColumns
from minimaxroc.tables.truth.label_column import RowClasses
from minimaxroc.tables.truth.sample_sheet import (
    SampleSheet,
    distinct_ids,
    read_entries,
    shared_conditions,
    side_format,
)
from minimaxroc.tables.truth.variants import VARIANT_KEY, check_builds, variant_columns

SHAPES_COMPARED = 1000
_COMMENT = r"^[#!]\D"


def read_id_lists(spec: ReadSpec, main: Table, workers: Workers) -> SampleSheet:
    sources = {POSITIVE: spec.truth.positive_ids, NEGATIVE: spec.truth.negative_ids}
    sources = {side: source for side, source in sources.items() if source is not None}
    name = " and ".join(source_name(source) for source in sources.values())
    with ExitStack() as cleanup:
        tables = {side: _open(source, spec, main, cleanup) for side, source in sources.items()}
        if any(table.base.is_vcf for table in tables.values()):
            sheet = _of_variants(name, tables, spec, main, workers)
        else:
            sheet = _of_ids(name, [_read_ids(table, spec) for table in tables.values()], sources)
            sheet = replace(sheet, key=main.dialect.key[-1:])
    return replace(sheet, has_every_row=not spec.truth.rest_negative)


def _of_variants(
    name: str, tables: dict[int, Table], spec: ReadSpec, main: Table, workers: Workers
) -> SampleSheet:
    if spec.truth.id or not all(map(variant_columns, [main, *tables.values()])):
        raise DataError(
            f"{name}: a VCF is matched on chromosome, position, REF and ALT. Every table needs "
            "those columns, and there can be no --id."
        )
    parts = []
    for side, table in tables.items():
        check_builds(main, table.name, table.contigs)
        ids, columns = IdColumns(variant_columns(table), is_variant=True), table.lookup
        own = {ids.columns[0], *columns.every("TYPE")}
        details = {by: columns.require(by) for by in spec.rows.by if own & {*columns.every(by)}}
        parts.append(
            read_entries(table, ids, side, details, shared_conditions(table, spec), workers)
        )
    cells = {by: pa.concat_arrays([p.details[by] for p in parts]) for by in parts[0].details}
    keys, classes = pa.concat_arrays([p.ids for p in parts]), [part.classes for part in parts]
    return replace(distinct_ids(name, keys, RowClasses.joined(classes), cells), key=VARIANT_KEY)


def _of_ids(name: str, lists: list[pa.Array], sources: dict[int, Any]) -> SampleSheet:
    first_lines = lists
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
    sheet = distinct_ids(name, pa.concat_arrays(lists), row_classes, {})
    doubtful = np.unique(sheet.ids.find(pa.concat_arrays(headers)))
    return replace(sheet, maybe_headers=doubtful[doubtful >= 0].tolist())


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


def _open(source: Any, spec: ReadSpec, main: Table, cleanup: ExitStack) -> Table:
    is_file_or_table = isinstance(source, str | io.IOBase) or hasattr(source, "columns")
    if isinstance(source, Iterable) and not is_file_or_table:
        source = {"id": list(source)}
    # One ID to a line may hold spaces, as sample names do.
    hints = Hints(header=False, separators="\t,;" + " " * (len(spec.truth.id) > 1))
    side = replace(side_format(spec.format, main), comment_rows=spec.format.comment_rows or "keep")
    table = open_table(source, side, hints, cleanup)
    if table.empty:
        raise DataError(f"{table.name} lists no IDs.")
    return table


def _read_ids(table: Table, spec: ReadSpec) -> pa.Array:
    width = max(len(spec.truth.id), 1)
    if len(table.columns) < width:
        raise DataError(f"--id names {width} columns, and {table.name} has fewer.")
    columns = IdColumns(range(width), spec.truth.id_pattern)
    ids = pa.concat_arrays([columns.of(load()) for load in table.chunks(range(width))])
    if len(ids) == 1 and len(table.columns) > width:
        raise DataError(f"{table.name} has its IDs on one line; put each on a line of its own.")
    return ids
