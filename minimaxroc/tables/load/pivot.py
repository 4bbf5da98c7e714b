"""--pivot: from a row for each sample and assay to a row for each sample."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import run_starts
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, notify, notify_about
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import decoded, encode, flags, trimmed
from minimaxroc.tables.core.classes import spelling
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import composite
from minimaxroc.tables.core.memory import check_fits
from minimaxroc.tables.core.numbers import Numbers, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chunk, Conversion, Kinds, Table, check_width
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.ids import id_columns, is_no_id, show_id
from minimaxroc.tables.truth.label_column import find_label
from minimaxroc.tables.truth.where import failing_rows, notify_unmet

CHUNK_CELLS = 1 << 19


class _LongRows(NamedTuple):
    """Each row's ID as a code, its cells by column, and whether it meets --where."""

    ids: KeyIndex
    samples: Array
    cells: dict[int, pa.Array]
    meets: Array


class PivotedTable(Table):
    """The ID, the columns that describe a sample, and then a column for each name."""

    def __init__(self, long: Table, spec: ReadSpec, workers: Workers) -> None:
        assert spec.format.pivot is not None
        if long.base.is_vcf:
            raise DataError(f"{long.name} is a VCF, which cannot take --pivot.")
        self.name, self.style, self.empty, self.is_sheet = (
            long.name,
            long.style,
            False,
            long.is_sheet,
        )
        self.dialect, self._long = long.dialect, long
        self._name, self._value = name, value = tuple(map(long.lookup.require, spec.format.pivot))
        if name == value:
            raise DataError("--pivot needs two different columns, as in --pivot Assay=NPX.")
        self._ids = ids = _id_columns(long, spec, (name, value))
        found = ((long.lookup.find(c.column), c) for c in spec.rows.where)
        conditions = [(column, c) for column, c in found if column is not None]
        label = find_label(long, spec) if spec.request.truth else None
        needed = _describing(long, spec) | (set() if label is None else {label})
        filtering, self.occurring = [column for column, _ in conditions], set[Condition]()
        spare = range(len(long.columns)) if spec.request.verbatim else ()
        rows = self._read(
            {*ids, name, value, *filtering, *needed, *spare}, conditions, spec, workers
        )
        self.ids = rows.ids.keys

        # A sample with no row that meets --where keeps one that fails it, and is left out later.
        order = np.lexsort((~rows.meets, rows.samples))
        firsts, used = order[run_starts(rows.samples[order])], np.flatnonzero(rows.meets)
        self.details: dict[int, pa.Array] = {}
        for column in dict.fromkeys([*ids, *sorted(rows.cells)]):
            cells = rows.cells[column]
            differs = flags(pc.not_equal(cells, cells.take(firsts[rows.samples]))) & rows.meets
            if column == label and differs.any():
                values, codes = encode(cells)
                classes = np.unique(list(map(spelling, decoded(values))), return_inverse=True)[1]
                differs &= classes[codes] != classes[codes[firsts[rows.samples]]]
            if column in needed and differs.any():
                row = int(differs.argmax())
                raise self._conflict(column, rows, [int(firsts[rows.samples[row]]), row])
            if column in (*filtering, *needed) or not (differs.any() or column in (name, value)):
                self.details[column] = cells.take(firsts)
        if dropped := int((~rows.meets & rows.meets[firsts][rows.samples]).sum()):
            notify(f"left out before --pivot: {counted(dropped, 'row')} not meeting --where.")

        names = self._spread(rows, used, multi=bool(spec.scores.transforms.multi))
        self.columns = [*(long.columns[column] for column in self.details), *names]
        self.non_features = set(range(len(self.details)))
        numbers, words = (kind[list(self.details)] for kind in long.kinds)
        self.kinds = Kinds(np.append(numbers, [1] * len(names)), np.append(words, [0] * len(names)))

    def _read(
        self,
        wanted: set[int],
        conditions: list[tuple[int, Condition]],
        spec: ReadSpec,
        workers: Workers,
    ) -> _LongRows:
        occurring, columns = self.occurring, sorted(wanted)

        def read(load: Callable[[], Chunk]) -> tuple[list[pa.Array], Array, Counter[str]]:
            chunk = load()
            failing = failing_rows(chunk, conditions, occurring).values()
            meets = ~np.any([np.zeros(chunk.length, bool), *failing], axis=0)
            cells, used = {c: trimmed(chunk.cells(c)) for c in columns}, np.flatnonzero(meets)
            for column in self._ids[-1], self._name:
                if (blank := is_no_id(cells[column]) & meets).any():
                    raise chunk.cell_error(
                        int(blank.argmax()), column, "is missing; --pivot needs it."
                    )
            # Here a bad cell still has its line number.
            how = Conversion(spec.scores.transforms)
            errors = chunk.numbers(np.array([self._value]), used, how).errors
            if errors is not None and errors.any():
                first = int((errors > 0).argmax())
                raise chunk.cell_error(int(used[first]), self._value, int(errors[first, 0]))
            return list(cells.values()), meets, chunk.left_out

        parts, size, left_out = [], 0, Counter[str]()
        for texts, meets, skipped in workers.map(read, self._long.chunks(columns)):
            parts.append((texts, meets))
            size, left_out = (
                size + sum(text.nbytes for text in texts) + 32 * len(meets),
                left_out + skipped,
            )
            check_fits(size, f"The long table in {self.name}")
        if left_out:
            notify_about(self.name, after=f": left out rows: {listed(list(left_out))}.")
        cells = dict(zip(columns, map(pa.concat_arrays, zip(*(texts for texts, _ in parts)))))
        ids, meets = KeyIndex(), np.concatenate([meets for _, meets in parts])
        if not meets.any():
            notify_unmet([condition for _, condition in conditions], occurring)
            raise DataError(f"{self.name} has no row left for --pivot.")
        return _LongRows(ids, ids.add(composite([cells[c] for c in self._ids])), cells, meets)

    def _conflict(self, column: int, rows: _LongRows, pair: list[int]) -> DataError:
        first, second = decoded(rows.cells[column].take(pair))
        return DataError(
            f'{self.name}: the ID "{show_id(self.ids, rows.samples[pair[0]])}" has two different '
            f'values of "{self._long.columns[column]}", "{first}" and "{second}". Correct it, '
            "choose rows with --where, or give a fuller --id."
        )

    def _spread(self, rows: _LongRows, used: Array, *, multi: bool) -> list[str]:
        """Gives the names. `values` has a cell for each of `places`, counted row by row."""
        coded = rows.cells[self._name].take(used).dictionary_encode()
        names, self.width = decoded(coded.dictionary), len(coded.dictionary)
        check_width(f"{self.name}, pivoted,", self.width)
        places = rows.samples[used].astype(np.int64) * self.width + coded.indices.to_numpy()
        order = np.argsort(places, kind="stable")
        starts = run_starts(places := places[order])
        self.places, self.values = places[starts], rows.cells[self._value].take(used[order])
        if len(starts) == len(order):
            return names
        if not multi:
            repeated = self.places[(np.diff(starts, append=len(order)) > 1).argmax()]
            sample, name = divmod(int(repeated), self.width)
            raise DataError(
                f"{self.place(sample, names[name])} has several rows. "
                "If they are replicates, add --multi mean or first; if not, choose rows with "
                "--where, or give a fuller --id."
            )
        lists = pa.ListArray.from_arrays(np.append(starts, len(order)), self.values)
        self.values = pc.binary_join(lists, b";")
        return names

    def place(self, sample: int, name: str) -> str:
        return f'{self.name}, "{name}" of the ID "{show_id(self.ids, sample)}"'

    def chunks(self, wanted: Sequence[int]) -> list[Callable[[], Chunk]]:
        step, length = max(CHUNK_CELLS // max(len(wanted), 1), 256), len(self.ids)
        parts = (np.arange(first, min(first + step, length)) for first in range(0, length, step))
        return [partial(_PivotedChunk, self, samples) for samples in parts]


class _PivotedChunk(Chunk):
    table: PivotedTable

    def __init__(self, table: PivotedTable, samples: Array) -> None:
        self.table, self.length, self.left_out = table, len(samples), Counter()
        self._samples, self._details = samples, list(table.details.values())

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        table, samples = self.table, self._samples if rows is None else self._samples[rows]
        if (name := column - len(self._details)) < 0:
            return self._details[column].take(samples)
        return self._values_at(samples * table.width + name)

    def _values_at(self, places: Array) -> pa.Array:
        table = self.table
        found = table.places.searchsorted(places).clip(max=len(table.places) - 1)
        return table.values.take(pa.array(found, mask=table.places[found] != places)).fill_null(b"")

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        """All the pivoted columns are converted as one, as there may be very many."""
        samples = self._samples if rows is None else self._samples[rows]
        names, shape = columns - len(self._details), (len(samples), len(columns))
        if not len(names) or names.min() < 0:
            return super().numbers(columns, rows, how)
        cells = self._values_at((samples[:, None] * self.table.width + names).ravel())
        lower = np.broadcast_to(False if how.lower is None else how.lower, shape).ravel()
        return to_numbers(cells, self.table.number_style(how.transforms), lower).reshape(*shape)

    def place(self, row: int, column: int) -> str:
        return self.table.place(int(self._samples[row]), self.table.columns[column])


def _id_columns(long: Table, spec: ReadSpec, pivoted: Sequence[int]) -> list[int]:
    found = list(id_columns(long, spec.truth, 0, long.dialect.key).columns)
    named = long.lookup.ids()
    is_doubtful = not (spec.truth.id or long.dialect.key) and named and 0 not in named
    if is_doubtful or set(found) & set(pivoted):
        raise DataError(
            f"{long.name}: name the column of the samples' IDs with --id. {long.lookup.listing()}"
        )
    return found


def _describing(long: Table, spec: ReadSpec) -> set[int]:
    """Beside the label, the columns that the run uses and that must have one value for each ID."""
    columns = long.lookup
    others = replace(spec, scores=replace(spec.scores, score=()), rows=replace(spec.rows, where=()))
    found = {column for name in others.columns for column in columns.found(name)}
    found.update(column for name in spec.scores.score for column in columns.every(name))
    if spec.request.subjects and not (spec.rows.subject or spec.rows.independent):
        found.update(columns.subjects())
    return found


def refuse_split_ids(table: PivotedTable, earlier: KeyIndex) -> None:
    """Each file is pivoted alone, so an ID in two of them would count as two samples."""
    known = len(earlier)
    if (again := earlier.add(table.ids) < known).any():
        raise DataError(
            f'{table.name}: the ID "{show_id(table.ids, int(again.argmax()))}" is in an earlier '
            "file too. For --pivot, put all of a sample's rows in one file, or add --by @file."
        )
