"""Truth that is kept apart from the scores: a table of labels, or a CLS file."""

import io
from collections.abc import Callable, Mapping, Sequence, Set
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.parallel import Workers
from minimaxroc.results import Classes
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import flags
from minimaxroc.tables.core.classes import NEGATIVE, UNUSED
from minimaxroc.tables.core.columns import FILE, plain
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import composite
from minimaxroc.tables.core.numbers import NumberStyle
from minimaxroc.tables.core.table import Chunk, Conditions, Table
from minimaxroc.tables.dialects import cls
from minimaxroc.tables.formats.columnar import from_memory
from minimaxroc.tables.formats.opening import open_bytes, open_table, table_of
from minimaxroc.tables.formats.transposed import TransposedTable
from minimaxroc.tables.spec import FormatSpec, ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.text.streams import ByteStream
from minimaxroc.tables.truth.ids import (
    IdColumns,
    id_columns,
    is_no_id,
    refuse_other_key,
    shared_key,
    show_id,
)
from minimaxroc.tables.truth.label_column import (
    LABEL_NAMES,
    LabelColumn,
    RowClasses,
    asked_names,
    find_label,
    no_label,
)
from minimaxroc.tables.truth.variants import either_spelling, variant_columns
from minimaxroc.tables.truth.where import failing_rows


@dataclass(frozen=True)
class SampleSheet:
    """Known IDs, with the details that the run needs. If it `has_truth`, each ID has a class.

    `key` is what the main input is joined on by default. `style` is that of the details' numbers.
    """

    name: str
    ids: KeyIndex
    row_classes: RowClasses
    classes: Classes = Classes()
    has_truth: bool = True
    # False if rows that it lacks are negatives.
    has_every_row: bool = True
    details: dict[str, pa.Array] = field(default_factory=dict)
    style: NumberStyle = NumberStyle()
    key: Sequence[str] = ()
    contigs: Mapping[str, int] = field(default_factory=dict)
    # An ID list's first line and its comments, which are IDs only if they match a row.
    maybe_headers: Sequence[int] = ()
    conditions: Sequence[Condition] = ()
    occurring: Set[Condition] = frozenset()

    def example(self) -> str:
        return show_id(self.ids.keys, min(1, len(self.ids) - 1))


def side_format(spec: FormatSpec, main: Table) -> FormatSpec:
    """The layout options describe the main input, not the files beside it."""
    sheet = None if main.is_sheet else spec.sheet
    spec = replace(spec, transpose=False, pivot=None, sep=None, skip=0, sheet=sheet)
    return replace(spec, header=False, no_header=False, row_names=None)


def read_sheets(spec: ReadSpec, main: Table, workers: Workers) -> list[SampleSheet]:
    """Each --labels, with those of the named columns, or globs, that it is the first to have."""
    names = spec.columns
    expected = [spec.truth.label or "label", *LABEL_NAMES, *names]
    expected += [name.split("=")[-1] for name in spec.truth.id]
    hints = Hints(
        frozenset(map(plain, expected)), asked_names(spec), beside=True, shares_sheet=True
    )
    with ExitStack() as cleanup:
        tables = [_open(source, spec, main, hints, cleanup) for source in spec.truth.labels]
        for name in names:
            if name != FILE and not any(t.lookup.found(name) for t in (main, *tables)):
                others = (f"Nor has {table.name}. {table.lookup.listing()}" for table in tables)
                raise DataError("\n".join([str(main.lookup.unknown(name)), *others]))
        if spec.request.subjects and not (spec.rows.subject or spec.rows.independent):
            names += [
                table.columns[column] for table in tables for column in table.lookup.subjects()
            ]
        for table in tables if not spec.truth.id else ():
            refuse_other_key(main, table)
        ids = [id_columns(table, spec.truth, 1, shared_key(table, main)) for table in tables]
        labels = _label_columns(tables, ids, main, spec) if spec.request.truth else {}
        sheets = []
        for index, table in enumerate(tables):
            earlier = tables[:index]
            own = [n for n in names if not any(other.lookup.found(n) for other in earlier)]
            sheets.append(_read(table, ids[index], labels.get(index), own, main, spec, workers))
    return sheets


def _label_columns(
    tables: Sequence[Table], ids: Sequence[IdColumns], main: Table, spec: ReadSpec
) -> dict[int, LabelColumn]:
    """By its table's place; none if the truth is in the main input."""
    found = [
        (n, column) for n, t in enumerate(tables) if (column := find_label(t, spec)) is not None
    ]
    in_main = find_label(main, spec)
    if not found and spec.truth.label is None:
        others = [(n, c) for n, t in enumerate(tables) for c in range(len(t.columns))]
        others = [(n, column) for n, column in others if column not in ids[n].columns]
        usual = [
            (n, t.lookup.find(name)) for n, t in enumerate(tables) for name in t.dialect.labels
        ]
        found = others if len(others) == 1 else [(n, c) for n, c in usual if c is not None][:1]
        if found and in_main is not None:
            table, column = tables[found[0][0]], found[0][1]
            raise DataError(
                f'the truth may be "{table.columns[column]}" in {table.name} or '
                f'"{main.columns[in_main]}" in {main.name}. Name it with -l.'
            )
    if len(found) > 1:
        names = " and ".join(tables[index].name for index, _ in found[:2])
        raise DataError(f"{names} both have the truth's column; rename it in one of them.")
    if not found and in_main is None:
        raise no_label([*tables, main], spec)
    return {index: LabelColumn(tables[index], column, spec) for index, column in found}


def _read(
    table: Table,
    ids: IdColumns,
    label: LabelColumn | None,
    names: Sequence[str],
    main: Table,
    spec: ReadSpec,
    workers: Workers,
) -> SampleSheet:
    columns = table.lookup
    # The truth's own conditions also decide which IDs are missed if they have no row.
    asked = [c for c in spec.rows.where if label and main.lookup.find(c.column) is None]
    conditions = [(columns.require(c.column), c) for c in asked if columns.found(c.column)]
    filtering = {c.column for _, c in conditions} - set(spec.rows.by)
    names = [n for n in names if n in spec.rows.by or not main.lookup.found(n)]
    names = [name for name in names if name not in filtering or names.count(name) > 1]
    details = {table.columns[c]: c for name in names for c in columns.found(name)}
    if label and spec.truth.each_class:
        # As a detail, it must be the same wherever an ID is repeated.
        details[table.columns[label.column]] = label.column
    shared = shared_conditions(table, spec) if label and ids.is_variant else []
    found = read_entries(table, ids, label or NEGATIVE, details, [*conditions, *shared], workers)
    keys, row_classes, cells, occurring = found
    return replace(
        distinct_ids(table.name, keys, row_classes, cells),
        classes=label.verify(row_classes.label_counts()) if label else Classes(),
        has_truth=label is not None,
        style=table.style,
        key=() if spec.truth.id else shared_key(main, table),
        contigs=table.contigs,
        conditions=[condition for _, condition in conditions],
        occurring=occurring,
    )


class SheetEntries(NamedTuple):
    """A row for each of a file's own, before repeats of an ID are merged."""

    ids: pa.Array
    classes: RowClasses
    details: dict[str, pa.Array]
    occurring: set[Condition]


def read_entries(
    table: Table,
    ids: IdColumns,
    truth: LabelColumn | int,
    details: Mapping[str, int],
    conditions: Conditions,
    workers: Workers,
) -> SheetEntries:
    """`truth` is a column, or the class of every row."""
    occurring = set[Condition]()

    def read(load: Callable[[], Chunk]) -> tuple[list[pa.Array], RowClasses]:
        chunk = load()
        failing = failing_rows(chunk, conditions, occurring)
        texts = [ids.of(chunk), *(composite([chunk.cells(c)]) for c in details.values())]
        if isinstance(truth, int):
            side = "positive" if truth else "negative"
            return texts, RowClasses.uniform(truth, chunk.length, side).without(failing)
        return texts, truth.classes_of(chunk).without(failing)

    wanted = [*ids.columns, *details.values(), *(column for column, _ in conditions)]
    wanted += [] if isinstance(truth, int) else [truth.column]
    parts = list(workers.map(read, table.chunks(wanted)))
    keys, *cells = (pa.concat_arrays(column) for column in zip(*(texts for texts, _ in parts)))
    classes = RowClasses.joined([classes for _, classes in parts])
    return SheetEntries(keys, classes, dict(zip(details, cells)), occurring)


def shared_conditions(table: Table, spec: ReadSpec) -> Conditions:
    """Those on the variant itself hold for the truth too, or variants left out would be missed."""
    chromosome, *others = variant_columns(table)
    others += table.lookup.every("TYPE") if table.base.is_vcf else []
    found = []
    for condition in spec.rows.where:
        own = table.lookup.every(condition.column)
        if own == [chromosome] and condition.operator in ("=", "!="):
            found += [(chromosome, spelled) for spelled in either_spelling(condition)]
        elif len(own) == 1 and own[0] in others:
            found.append((own[0], condition))
    return found


def _open(source: Any, spec: ReadSpec, main: Table, hints: Hints, cleanup: ExitStack) -> Table:
    side = side_format(spec.format, main)
    if not isinstance(source, str | io.IOBase):
        table = open_table(source, side, hints, cleanup)
    else:
        stream = cleanup.enter_context(open_bytes(source))
        is_cls = cls.START.match(stream.peek(256).replace(b"\r", b"\n"))
        table = _open_cls(stream, main, side) if is_cls else table_of(stream, side, hints, cleanup)
    if table.empty:
        raise DataError(f"{table.name} has no rows.")
    return table


def _open_cls(stream: ByteStream, main: Table, spec: FormatSpec) -> Table:
    if not isinstance(main := main.base, TransposedTable):
        raise DataError(
            f"{stream.name} is a CLS file, which labels a matrix's columns; add --transpose."
        )
    labels = cls.cls_labels(stream.name, stream.read().decode(errors="replace"))
    if len(labels) != main.length:
        raise DataError(
            f"{stream.name} has {len(labels):,} labels and {main.name} {main.length:,} samples."
        )
    return from_memory(stream.name, {"": main.cells(0), "label": labels}, spec)


def distinct_ids(
    name: str, keys: pa.Array, row_classes: RowClasses, details: dict[str, pa.Array]
) -> SampleSheet:
    """One entry for each ID, from a row that is of use if it has one."""
    has_id, is_used = ~is_no_id(keys), row_classes.classes() > UNUSED
    if not has_id.any():
        raise DataError(f"{name} has no ID in its ID column; name another with --id.")
    if not (has_id & is_used).all():
        rows = np.append(np.flatnonzero(has_id & is_used), np.flatnonzero(has_id & ~is_used))
        keys, row_classes = keys.take(rows), row_classes.take(rows)
        details = {column: cells.take(rows) for column, cells in details.items()}
    index = KeyIndex()
    codes = index.add(keys)
    if len(index) == len(keys):
        return SampleSheet(name, index, row_classes, details=details)
    # Codes rise by one at each ID's first row.
    is_first = np.diff(np.maximum.accumulate(codes), prepend=-1) > 0
    first, again = np.flatnonzero(is_first), np.flatnonzero(~is_first & row_classes.is_labelled())
    original = first[codes[again]]
    disagreements = {"labels": row_classes.differ(again, original)}
    for column, cells in details.items():
        disagreements[f'values of "{column}"'] = flags(
            pc.not_equal(cells.take(again), cells.take(original))
        )
    for what, differs in disagreements.items():
        if differs.any():
            shown = show_id(keys, int(again[differs.argmax()]))
            raise DataError(
                f'{name}: the ID "{shown}" has two different {what}. '
                "Correct it, or give a fuller --id."
            )
    kept = {column: cells.take(first) for column, cells in details.items()}
    return SampleSheet(name, index, row_classes.take(first), details=kept)
