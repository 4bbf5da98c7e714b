"""From a chunk of one table to a batch of usable rows. Runs on any thread."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.options.inputs import MAX_TOTAL, Condition, InputOptions
from minimaxroc.results import Array, Transforms
from minimaxroc.tables.core.cells import Coded
from minimaxroc.tables.core.classes import NEGATIVE, POSITIVE, UNLABELLED
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.core.keys import coded_key, composite
from minimaxroc.tables.core.numbers import ParseError
from minimaxroc.tables.core.table import Chunk, Conversion, Table
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.truth.label_column import EXCLUDED, FILTERED, LabelColumn, RowClasses
from minimaxroc.tables.truth.sample_sheet import SampleSheet, id_columns, is_no_id, show_id
from minimaxroc.tables.truth.where import rows_matching


@dataclass(frozen=True)
class Extract:
    """`members` are the sheet entries that the chunk has rows for, used or not."""

    scores: Array
    errors: Array | None
    has_gaps: bool
    positive: Array
    counts: Array | None
    keys: dict[str, Coded]
    label_counts: Counter[str]
    left_out: Counter[str]
    members: Array | None
    example_id: str
    chunk: Chunk
    rows: Array | None
    verbatim: list[pa.Array] | None


class Extractor:
    """`side` is the class of every row, where the file itself is the truth."""

    def __init__(
        self,
        table: Table,
        options: InputOptions,
        needs: ColumnRequest,
        sheet: SampleSheet | None,
        side: int | None,
    ) -> None:
        self.table, self._options, self._needs = table, options, needs
        self._sheet, self._side = sheet, side
        self.columns = columns = Columns(table.name, table.columns)
        self._ids = self._id_columns()
        self.label: LabelColumn | None = None
        if needs.truth and sheet is None and side is None:
            self.label = LabelColumn(table, options, needs.label_hint)
        beside = options.labels is not None
        self._conditions = [
            (columns.require(condition.column), condition)
            for condition in options.where
            if not beside or columns.every(condition.column)
        ]
        self.occurring: set[Condition] = set()
        amount = options.weight or options.count
        self._amount = None if amount is None else columns.require(amount)
        self._keys: dict[str, list[int | str]] = {}
        self.add_keys(needs.keys)
        self.scores = np.empty(0, np.int64)
        self._conversion = Conversion()

    def _id_columns(self) -> list[int]:
        asked = self._options.id
        if self._sheet is None and not asked:
            return []
        only_in_labels = (
            len(asked) == 1 and "=" not in asked[0] and not self.columns.every(asked[0])
        )
        default = only_in_labels and self._options.labels is not None
        return id_columns(self.columns, () if default else asked, 0)

    def add_keys(self, keys: Mapping[str, Sequence[str]]) -> None:
        def part(name: str) -> int | str:
            beside = self._sheet and name in self._sheet.details and not self.columns.every(name)
            return name if beside else self.columns.require(name)

        self._keys |= {role: list(map(part, names)) for role, names in keys.items() if names}

    def key_names(self, role: str) -> list[str]:
        """As the table writes them."""
        parts = self._keys.get(role, [])
        return [part if isinstance(part, str) else self.table.columns[part] for part in parts]

    @property
    def reserved(self) -> set[int]:
        used = [*self._ids, self._amount, self.label.column if self.label else None]
        used += [part for parts in self._keys.values() for part in parts if isinstance(part, int)]
        return {column for column in used if column is not None}

    def choose_scores(self, columns: Array, lower: Array) -> None:
        self.scores, self._conversion = columns, Conversion(Transforms.of(self._options), lower)

    @property
    def wanted(self) -> Sequence[int]:
        if self._needs.verbatim:
            return range(len(self.table.columns))
        return [*self.reserved, *self.scores.tolist(), *(column for column, _ in self._conditions)]

    def __call__(self, load: Callable[[], Chunk]) -> Extract:
        chunk = load()
        row_classes, members, example = self._judge(chunk)
        if self._conditions:
            row_classes = row_classes.unless(
                ~rows_matching(chunk, self._conditions, self.occurring), FILTERED
            )
        left_out = chunk.left_out + row_classes.left_out()
        classes = row_classes.classes()
        rows = np.flatnonzero(classes >= 0) if classes.min(initial=0) < 0 else None
        counts = None
        if self._amount is not None:
            rows = np.arange(chunk.length) if rows is None else rows
            counts = self._amounts(chunk, self._amount, rows)
            left_out["of weight or count zero"] = int(np.sum(counts == 0))
            rows, counts = rows[counts > 0], counts[counts > 0]
        kept = slice(None) if rows is None else rows
        positive = classes[kept] == POSITIVE
        scores, errors = np.empty((len(positive), 0)), None
        if len(self.scores):
            scores, errors = chunk.numbers(self.scores, rows, self._conversion)

        def cells(part: int | str) -> pa.Array:
            if isinstance(part, int):
                return chunk.cells(part, rows)
            assert self._sheet is not None and members is not None
            return self._sheet.details[part].take(pa.array(members[kept], mask=members[kept] < 0))

        keys = {role: coded_key(list(map(cells, parts))) for role, parts in self._keys.items()}
        label_counts = row_classes.label_counts() if self.label else Counter()
        return Extract(
            scores=scores,
            errors=errors,
            has_gaps=bool(np.isnan(scores).any()),
            positive=positive,
            counts=counts,
            keys=keys,
            label_counts=label_counts,
            left_out=left_out,
            members=members,
            example_id=example,
            chunk=chunk,
            rows=rows,
            verbatim=chunk.verbatim(rows) if self._needs.verbatim else None,
        )

    def _judge(self, chunk: Chunk) -> tuple[RowClasses, Array | None, str]:
        if self.label:
            return self.label.judge(chunk), None, ""
        if self._sheet is None or not chunk.length:
            members = None if self._sheet is None else np.empty(0, np.int64)
            return RowClasses.uniform(self._side or NEGATIVE, chunk.length), members, ""
        ids = composite([chunk.cells(column) for column in self._ids])
        members = self._sheet.ids.find(ids)
        is_list = self._options.labels is None
        counts_anyway = not self._needs.truth or (is_list and self._options.rest_negative)
        if not self._needs.truth and len(self._conditions) < len(self._options.where):
            counts_anyway = False
        row_classes = self._sheet.row_classes.take(members).unless(
            members < 0,
            f"whose ID is not in {'the lists' if is_list else '--labels'}",
            NEGATIVE if counts_anyway else EXCLUDED,
        )
        if self._needs.truth:
            row_classes = row_classes.unless(is_no_id(ids), "", UNLABELLED)
        return row_classes, members, show_id(ids, 0)

    def _amounts(self, chunk: Chunk, column: int, rows: Array) -> Array:
        values, errors = chunk.numbers(np.array([column]), rows).reshape(-1)
        if errors is not None:
            raise chunk.cell_error(
                rows[(errors > 0).argmax()], column, ParseError(errors[errors > 0][0])
            )
        if self._options.weight:
            usable = (values == 0) | ((values >= 1e-100) & (values <= 1e100))
            problem = "is not a weight: 0, or a number from 1e-100 to 1e100."
        else:
            usable = (values >= 0) & (values <= MAX_TOTAL) & (values == np.floor(values))
            problem = "is not a whole number from 0 to 10^15. For fractions, use --weight."
        if not usable.all():
            raise chunk.cell_error(rows[usable.argmin()], column, problem)
        return values if self._options.weight else values.astype(np.int64)

    def cell_error(self, extract: Extract, row: int, score: int) -> DataError:
        """The error for a score that is faulty, or missing under --missing error."""
        error = 0 if extract.errors is None else int(extract.errors[row, score])
        row = row if extract.rows is None else extract.rows[row]
        problem = error or "is missing. Use --missing drop or worst to go on without it."
        return extract.chunk.cell_error(row, int(self.scores[score]), problem)
