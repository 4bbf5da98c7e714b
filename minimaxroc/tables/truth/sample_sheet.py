"""Truth that is kept apart from the scores: a table of labels, or a CLS file."""

import io
import re
from collections.abc import Sequence, Set
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import buffers, decoded, flags
from minimaxroc.tables.core.classes import NEGATIVE, UNUSED
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import JOINER, composite
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.formats.columnar import from_memory
from minimaxroc.tables.formats.opening import open_bytes, open_table, table_of
from minimaxroc.tables.formats.transposed import TransposedTable
from minimaxroc.tables.spec import FormatSpec, ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.truth.label_column import FILTERED, LabelColumn, RowClasses
from minimaxroc.tables.truth.where import rows_matching

_CLS = re.compile(rb"(?:\xef\xbb\xbf)?\d+[ \t]+\d+[ \t]+1\s*\n#")


@dataclass(frozen=True)
class SampleSheet:
    """Known IDs, and for each its class and any details that the run needs."""

    name: str
    ids: KeyIndex
    row_classes: RowClasses
    classes: Classes
    details: dict[str, pa.Array] = field(default_factory=dict)
    # An ID list's first line, which is a header unless it matches a row.
    maybe_headers: Sequence[int] = ()
    occurring: Set[Condition] = frozenset()

    def example(self) -> str:
        return show_id(self.ids.keys, min(1, len(self.ids) - 1))


def show_id(ids: pa.Array, index: int) -> str:
    return decoded(ids.slice(index, 1))[0].replace(JOINER, " ")


def is_no_id(ids: pa.Array) -> Array:
    """Empty, or VCF's dot. Other ways of writing a missing value are also the names of genes."""
    offsets, data = buffers(ids)
    lengths = np.diff(offsets)
    absent, short = lengths == 0, np.flatnonzero(lengths == 1)
    absent[short] = data[offsets[short]] == ord(".")
    return np.asarray(absent)


def id_columns(table: Table, asked: Sequence[str], side: int) -> list[int]:
    """`side` is 0 for the table of scores and 1 for the table of labels."""
    columns = table.lookup
    if not asked:
        return [columns.every(name)[0] for name in table.dialect.key] or [0]
    names = [name if columns.every(name) else name.split("=", 1)[-side] for name in asked]
    return [columns.require(name) for name in names]


def side_format(spec: FormatSpec, main: Table) -> FormatSpec:
    """The layout options describe the main input, not the files beside it."""
    sheet = None if main.is_sheet else spec.sheet
    return replace(spec, sep=None, header=False, no_header=False, skip=0, sheet=sheet)


def read_labels(
    spec: ReadSpec, main: Table, detail_names: Sequence[str], workers: Workers
) -> SampleSheet:
    conditions = [c for c in spec.rows.where if main.lookup.find(c.column) is None]
    names = [spec.truth.label or "label", "class", "truth", *detail_names]
    names += [c.column for c in conditions] + [name.split("=")[-1] for name in spec.truth.id]
    hints = Hints(frozenset(map(plain, names)), beside=True, shares_sheet=True)
    with ExitStack() as cleanup:
        table = _open_labels(spec, main, hints, cleanup)
        if table.empty:
            raise DataError(f"{table.name} has no rows.")
        columns = table.lookup
        asked = spec.truth.id
        if len(asked) == 1 and "=" not in asked[0] and not columns.every(asked[0]):
            asked = () if main.lookup.every(asked[0]) else asked
        ids = id_columns(table, asked, 1)
        label = LabelColumn(table, spec, beside_ids=ids) if spec.request.truth else None
        for name in (*detail_names, *(condition.column for condition in conditions)):
            if not columns.every(name) and not main.lookup.every(name):
                raise DataError(
                    f"{main.lookup.unknown(name)}\nNor has {table.name}. {columns.listing()}"
                )
        details = {name: columns.require(name) for name in detail_names if columns.every(name)}
        filters = [(columns.require(condition.column), condition) for condition in conditions]

        occurring: set[Condition] = set()

        def read(chunk: Chunk) -> tuple[list[pa.Array], RowClasses]:
            texts = [composite([chunk.cells(column) for column in ids])]
            texts += [composite([chunk.cells(column)]) for column in details.values()]
            row_classes = (
                label.classes_of(chunk) if label else RowClasses.uniform(NEGATIVE, chunk.length)
            )
            return texts, row_classes.unless(~rows_matching(chunk, filters, occurring), FILTERED)

        wanted = [
            *ids,
            *details.values(),
            *(c for c, _ in filters),
            *([label.column] if label else []),
        ]
        parts = list(workers.map(lambda load: read(load()), table.chunks(wanted)))
    keys, *cells = (pa.concat_arrays(column) for column in zip(*(texts for texts, _ in parts)))
    row_classes = RowClasses.joined([row_classes for _, row_classes in parts])
    classes = label.verify(row_classes.label_counts()) if label else Classes()
    sheet = distinct_ids(table.name, keys, row_classes, classes, dict(zip(details, cells)))
    return replace(sheet, occurring=occurring)


def _open_labels(spec: ReadSpec, main: Table, hints: Hints, cleanup: ExitStack) -> Table:
    side = side_format(spec.format, main)
    if not isinstance(spec.truth.labels, str | io.IOBase):
        return open_table(spec.truth.labels, side, hints, cleanup)
    stream = cleanup.enter_context(open_bytes(spec.truth.labels))
    if not _CLS.match(stream.peek(256).replace(b"\r", b"\n")):
        return table_of(stream, side, hints, cleanup)
    if not isinstance(main, TransposedTable):
        raise DataError(
            f"{stream.name} is a CLS file, which labels a matrix's columns; add --transpose."
        )
    labels = _cls_labels(stream.name, stream.read().decode(errors="replace"))
    if len(labels) != main.length:
        raise DataError(
            f"{stream.name} has {len(labels):,} labels and {main.name} {main.length:,} samples."
        )
    return from_memory(stream.name, {"sample": main.cells(0), "label": labels}, side)


def _cls_labels(name: str, text: str) -> list[str]:
    _, heading, *rest = (line for line in text.splitlines() if line.strip())
    names, labels = heading.lstrip("#").split(), " ".join(rest).split()
    if set(labels) <= set(names):
        return labels
    met = list(dict.fromkeys(labels))
    if len(met) > len(names) or (all(map(str.isdecimal, met)) and met != sorted(met, key=int)):
        # GenePattern reads a number as an index into the names, and GSEA by order of appearance.
        raise DataError(
            f"{name}: the labels appear as {listed(met)} and the classes are {listed(names)}, "
            "which tools match in different ways. Write the class names in place of the numbers."
        )
    by_index = all(label.isdecimal() and int(label) < len(names) for label in met)
    return [names[int(label) if by_index else met.index(label)] for label in labels]


def distinct_ids(
    name: str,
    keys: pa.Array,
    row_classes: RowClasses,
    classes: Classes,
    details: dict[str, pa.Array],
) -> SampleSheet:
    """One entry for each ID, from a row that is of use if it has one."""
    rows = np.flatnonzero(~is_no_id(keys))
    if not len(rows):
        raise DataError(f"{name} has no ID in its ID column; name another with --id.")
    if (is_unused := row_classes.classes()[rows] <= UNUSED).any():
        rows = np.append(rows[~is_unused], rows[is_unused])
    index = KeyIndex()
    codes = index.add(keys if len(rows) == len(keys) and not is_unused.any() else keys.take(rows))
    first = np.empty(len(index), np.int64)
    first[codes[::-1]] = rows[::-1]
    repeats = np.flatnonzero((rows != first[codes]) & row_classes.is_labelled()[rows])
    again, original = rows[repeats], first[codes[repeats]]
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
    return SampleSheet(name, index, row_classes.take(first), classes, kept)
