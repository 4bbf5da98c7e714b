"""A block of a VCF as rows."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote_to_bytes

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import joined_ranges, starts_of
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.cells import buffers, encode, from_buffers, matches
from minimaxroc.tables.core.conditions import rows_matching, with_term_lists
from minimaxroc.tables.core.numbers import Numbers, NumberStyle, one_of_each, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chosen, Chunk, Conditions, Conversion, Table
from minimaxroc.tables.dialects import benchmark
from minimaxroc.tables.formats.vcf.entries import Entries, entries_of
from minimaxroc.tables.formats.vcf.header import INFO, Column, Field
from minimaxroc.tables.formats.vcf.records import ALT, Records
from minimaxroc.tables.formats.vcf.spans import Spans

_ESCAPE = re.compile(rb"%(?:3[ABD]|25|2C|0[DA9])", re.IGNORECASE)
_BITS = pa.array(["0", "1"], pa.binary())


class VcfChunk(Chunk):
    """A row for each allele. In a benchmark's VCF: for each record, and for each missed truth."""

    def __init__(self, table: Table, columns: Sequence[Column], records: Records) -> None:
        self.table, self._columns, self.records, self.left_out = table, columns, records, Counter()
        self._entries: dict[Field, Entries] = {}
        self._alleles = np.arange(len(records.owners))
        self._is_miss = np.zeros(len(self._alleles), bool)
        if table.dialect.has_misses:
            self._add_misses()
        self.length = len(self._alleles)

    def _add_misses(self) -> None:
        truth, query = (
            self.records.sample(column.place, column.field)
            for name in (benchmark.TRUTH_DECISION, benchmark.DECISION)
            for column in [self._columns[self.table.columns.index(name)]]
        )
        is_missed, is_called = truth.equal(benchmark.MISSED.encode()), query.sizes > 1
        # A call with the wrong genotype is both a false call and a miss.
        rows = 1 + (is_missed & is_called)
        self._alleles = starts_of(self.records.allele_counts).repeat(rows)
        self._is_miss = np.zeros(len(self._alleles), bool)
        self._is_miss[np.cumsum(rows) - 1] = is_missed

    def place(self, row: int, column: int) -> str:
        line = self.records.line(self.records.owners[self._alleles[row]])
        return f'{self.table.name}, line {line}, column "{self.table.columns[column]}"'

    def _entries_of(self, field: Field) -> Entries:
        if field not in self._entries:
            self._entries[field] = entries_of(self.records, field)
        return self._entries[field]

    def _values(self, column: Column) -> Spans:
        """For each allele."""
        records = self.records
        if column.kind == "fixed":
            is_alt = column.place == ALT
            return records.alleles if is_alt else records.column(column.place).take(records.owners)
        if column.kind == "format":
            return records.of_alleles(records.sample(column.place, column.field), column.field)
        return records.of_alleles(records.info(column.field)[0], column.field)

    def _chosen(self, rows: Array | None) -> Array:
        return self._alleles if rows is None else self._alleles[rows]

    def _misses(self, column: Column, rows: Array | None) -> Array:
        """Marks the rows for which the column tells of another call than the missed one."""
        misses = self._is_miss if rows is None else self._is_miss[rows]
        if not misses.any():
            return misses
        query = self._columns[self.table.columns.index(benchmark.DECISION)]
        return misses & (column.place == query.place or column.name == "QUAL")

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        own, alleles, records = self._columns[column], self._chosen(rows), self.records
        if own.kind == "type":
            return records.types().take(alleles)
        if own.field.type == "Flag":
            return _BITS.take(records.info(own.field)[1][records.owners[alleles]].view(np.int8))
        if own.parts:
            entries = self._entries_of(own.field)
            cells = _merged(part_cells(entries.spans, own.parts), entries.alleles).take(alleles)
        else:
            cells = self._values(own).take(alleles).cells()
        if (misses := self._misses(own, rows)).any():
            cells = self._of_misses(own, cells, misses, alleles)
        return cells if own.kind == "fixed" else _unescaped(cells)

    def _of_misses(
        self, column: Column, cells: pa.Array, misses: Array, alleles: Array
    ) -> pa.Array:
        """A miss has no score, and takes the truth's kind of variant."""
        missed = benchmark.MISSED.encode() if column.field.key == "BD" else b""
        if column.field.key in benchmark.DESCRIPTIONS:
            truth = self._columns[self.table.columns.index(benchmark.TRUTH_DECISION)]
            missed = self._values(replace(column, place=truth.place)).take(alleles).cells()
        return pc.if_else(misses, missed, cells)

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        shape = (len(self._chosen(rows)), len(columns))
        values, errors = np.empty(shape), np.zeros(shape, np.uint8)
        lower = np.broadcast_to(False if how.lower is None else how.lower, len(columns))
        style = self.table.number_style(how.transforms)
        for index, column in enumerate(columns.tolist() if shape[0] else []):
            values[:, index], found = self._numbers(column, rows, style, lower[index])
            errors[:, index] = 0 if found is None else found
        if how is not PLAIN:
            # These are scores, and a miss has none, though INFO may have that of a wrong call.
            misses = self._is_miss if rows is None else self._is_miss[rows]
            values[misses], errors[misses] = np.nan, 0
        return Numbers(values, errors if errors.any() else None)

    def _numbers(self, column: int, rows: Array | None, style: NumberStyle, lower: bool) -> Numbers:
        own = self._columns[column]
        if not own.parts:
            cells = self.cells(column, rows)
            return one_of_each(*_listed(cells, np.arange(len(cells))), style, lower)
        entries, alleles = self._entries_of(own.field), self._chosen(rows)
        spans, counts = entries.spans, np.bincount(entries.alleles)
        if not np.array_equal(alleles, np.arange(len(counts))):
            firsts, counts = starts_of(counts)[alleles], counts[alleles]
            spans = spans.take(joined_ranges(firsts, firsts + counts))
        cells = part_cells(spans, own.parts)
        return one_of_each(*_listed(cells, starts_of(counts)), style, lower)

    def choose_parts(self, conditions: Conditions, occurring: set[Condition]) -> Chosen:
        meets, lacking = np.ones(self.length, bool), {}
        of_parts = [pair for pair in conditions if self._columns[pair[0]].parts]
        for field in dict.fromkeys(self._columns[column].field for column, _ in of_parts):
            entries, own = (
                self._entries_of(field),
                [c for c in of_parts if self._columns[c[0]].field == field],
            )
            chunk = _EntryChunk(self, self._columns, entries)
            kept, gaps = rows_matching(chunk, with_term_lists(chunk, own, occurring), occurring)
            has_kept = np.bincount(entries.alleles, kept) > 0
            has_any = has_kept[self._alleles]
            for name, rows in gaps.items():
                lacking[name] = (np.bincount(entries.alleles, rows) > 0)[self._alleles] & ~has_any
            meets &= np.any([has_any, *(lacking[name] for name in gaps)], axis=0)
            # An allele that fails keeps all its entries, as `apply` may yet write them.
            self._entries[field] = entries.where(kept | ~has_kept[entries.alleles])
        return Chosen([pair for pair in conditions if pair not in of_parts], meets, lacking)

    def with_info(self, rows: Array | None, added: Mapping[str, pa.Array]) -> pa.Buffer:
        """The block's bytes with these fields, given for some rows, at the end of each INFO."""
        records, own = self.records, ~self._is_miss if rows is None else ~self._is_miss[rows]
        places = np.full(len(records.owners), -1)
        places[self._chosen(rows)[own]] = np.flatnonzero(own)
        offsets = np.append(starts_of(records.allele_counts), len(places)).astype(np.int32)
        items = []
        for key, cells in added.items():
            cells = (
                cells.cast(pa.string()).cast(pa.binary()).take(pa.array(places, mask=places < 0))
            )
            lists = pa.ListArray.from_arrays(offsets, cells.fill_null(b"."))
            items.append(
                pc.binary_join_element_wise(key.encode(), pc.binary_join(lists, b","), b"=")
            )
        info, has_allele = records.column(INFO), ~records.column(ALT).equal(b".")
        is_empty = (info.equal(b".") | (info.sizes == 0)) & has_allele
        joiners = pc.if_else(is_empty, b"", b";")
        text = pc.binary_join_element_wise(joiners, pc.binary_join_element_wise(*items, b";"), b"")
        ends = np.append(np.where(is_empty, info.starts, info.ends), records.block.length)
        before = Spans(records.text, np.append(0, info.ends), ends).cells()
        after = pa.concat_arrays([pc.if_else(has_allele, text, b""), pa.array([b""])])
        offsets, data = buffers(pc.binary_join_element_wise(before, after, b""))
        return pa.py_buffer(data[: offsets[-1]])


class _EntryChunk(Chunk):
    """A row for each entry of a field, for --where to choose among."""

    def __init__(self, chunk: VcfChunk, columns: Sequence[Column], entries: Entries) -> None:
        self.table, self.length = chunk.table, len(entries.alleles)
        self._records, self._columns, self._entries = chunk.records, columns, entries

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        spans = self._entries.spans if rows is None else self._entries.spans.take(rows)
        return _unescaped(part_cells(spans, self._columns[column].parts))

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        cells = self.cells(columns[0], rows)
        found = one_of_each(*_listed(cells, np.arange(len(cells))), self.table.style, False)
        return found.reshape(-1, 1)

    def place(self, row: int, column: int) -> str:
        line = self._records.line(self._records.owners[self._entries.alleles[row]])
        return f'{self.table.name}, line {line}, column "{self.table.columns[column]}"'


def part_cells(entries: Spans, parts: Sequence[int]) -> pa.Array:
    """One part of each entry; or, of several, the largest number."""
    cells = [entries.part("|", part).cells() for part in parts]
    if len(cells) == 1:
        return cells[0]
    numbers = [to_numbers(own, NumberStyle()) for own in cells]
    # A cell that is no number is the one to show, so that it is refused.
    ranks = [
        np.where(False if e is None else e > 0, np.inf, np.fmax(v, -np.inf)) for v, e in numbers
    ]
    return pc.choose(np.argmax(ranks, axis=0), *cells)


def _listed(cells: pa.Array, starts: Array) -> tuple[pa.Array, Array]:
    """The cells split at each , & or |, and where each run of them now starts."""
    offsets, data = buffers(cells)
    if not (marks := (data == ord("&")) | (data == ord(",")) | (data == ord("|"))).any():
        return cells, starts
    lists = pc.split_pattern(from_buffers(offsets, np.where(marks, np.uint8(ord(",")), data)), ",")
    return lists.flatten(), lists.offsets.to_numpy()[starts]


def _merged(cells: pa.Array, alleles: Array) -> pa.Array:
    """For each allele, its entries' distinct values in sorted order, split by ;."""
    if len(cells) == 0 or len(cells) == alleles[-1] + 1:
        return cells
    values, codes = encode(cells)
    order = pc.sort_indices(values).to_numpy().astype(np.int64)
    is_given = ~matches(values, r"^\.?$")[codes]
    pairs = np.unique((alleles * len(values) + np.argsort(order)[codes])[is_given])
    owners, ranks = np.divmod(pairs, len(values))
    offsets = owners.searchsorted(np.arange(alleles[-1] + 2)).astype(np.int32)
    return pc.binary_join(pa.ListArray.from_arrays(offsets, values.take(order[ranks])), b";")


def _unescaped(cells: pa.Array) -> pa.Array:
    if ord("%") not in buffers(cells)[1]:
        return cells
    values, codes = encode(cells)
    plain = [_ESCAPE.sub(lambda code: unquote_to_bytes(code[0]), v) for v in values.to_pylist()]
    return pa.array(plain, pa.binary()).take(codes)
