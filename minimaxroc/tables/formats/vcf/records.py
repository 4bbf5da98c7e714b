"""A block of records: their columns, their alleles, and the value of a field in each."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import starts_of
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded, encode, matches
from minimaxroc.tables.formats.vcf.header import FORMAT, INFO, Field, Header
from minimaxroc.tables.formats.vcf.spans import Spans, Text
from minimaxroc.tables.text.fields import NEWLINE, split_plainly
from minimaxroc.tables.text.streams import Block

POS, REF, ALT = 1, 3, 4
_TYPES = pa.array(["snv", "mnv", "indel", "other"], pa.binary())


class Records:
    def __init__(self, file: str, header: Header, block: Block) -> None:
        self._file, self.block = file, block
        self._fields = fields = split_plainly(block.data, block.length, "\t")
        self.text, self._firsts = Text(fields.data), fields.firsts
        is_blank = (fields.widths == 1) & (self.column(0).sizes == 0)
        self._firsts, widths = fields.firsts[~is_blank], fields.widths[~is_blank]
        if (wrong := widths != header.width).any():
            record = int(wrong.argmax())
            cause = " The file looks truncated." * (block.unterminated and record == len(self) - 1)
            found = counted(widths[record], "field")
            raise self.malformed(record, f"{found} where the header has {header.width:,}.{cause}")
        positions = self.column(POS)
        ends = fields.data[[positions.starts, positions.ends - 1],]
        if (wrong := (ends - np.uint8(ord("0")) > 9).any(axis=0)).any():
            raise self.malformed(int(wrong.argmax()), "POS is not a whole number.")

    def __len__(self) -> int:
        return len(self._firsts)

    def line(self, record: int) -> int:
        start = self._fields.starts[self._firsts[record]]
        return self.block.line + int(np.count_nonzero(self.text.data[:start] == NEWLINE))

    def malformed(self, record: int, problem: str) -> DataError:
        return DataError(f"{self._file}, line {self.line(record)}: {problem}")

    def column(self, place: int) -> Spans:
        at = self._firsts + place
        return Spans(self.text, self._fields.starts[at], self._fields.ends[at])

    @cached_property
    def _alleles(self) -> tuple[Spans, Array]:
        column = self.column(ALT)
        # Finding every comma of a block costs more than looking for one in these few bytes.
        if not pc.any(pc.match_substring(column.cells(), ",")).as_py():
            return column, np.ones(len(self), np.int64)
        return column.split(",")

    @property
    def alleles(self) -> Spans:
        return self._alleles[0]

    @property
    def allele_counts(self) -> Array:
        return self._alleles[1]

    @cached_property
    def owners(self) -> Array:
        """Each allele's record."""
        return np.arange(len(self)).repeat(self.allele_counts)

    @cached_property
    def allele_numbers(self) -> Array:
        """From 0, within each record."""
        return np.asarray(np.arange(len(self.owners)) - starts_of(self.allele_counts)[self.owners])

    def types(self) -> pa.Array:
        reference = self.column(REF).take(self.owners)
        kinds = np.where(reference.sizes != self.alleles.sizes, 2, reference.sizes > 1)
        # Beside a deletion, a change of one base is padded to the deletion's length.
        if len(same_length := np.flatnonzero(kinds == 1)):
            pair = (
                np.frombuffer(b"".join(s.take(same_length).cells().to_pylist()).upper(), np.uint8)
                for s in (reference, self.alleles)
            )
            firsts = starts_of(reference.sizes[same_length])
            kinds[same_length] = np.add.reduceat(np.not_equal(*pair), firsts, dtype=np.int64) > 1
        values, codes = encode(self.alleles.cells())
        return _TYPES.take(np.where(matches(values, "(?i)^[ACGTN]+$")[codes], kinds, 3))

    @cached_property
    def _items(self) -> tuple[Spans, Array]:
        """Every KEY or KEY=VALUE of INFO, and where each record's begin."""
        items, counts = self.column(INFO).split(";")
        return items, starts_of(counts)

    def info_keys(self) -> list[str]:
        """Each with its = if it has a value."""
        keys = pc.replace_substring_regex(self._items[0].cells(), "(?s)=.*", "=")
        return [key for key in decoded(pc.unique(keys)) if key not in ("", ".")]

    def info(self, field: Field) -> tuple[Spans, Array]:
        """Each record's value, empty where it has none; and whether it has the key."""
        (items, firsts), key = self._items, field.key.encode()
        found = items.starting_with(key)
        after = items.starts[found] + len(key)
        is_key = (after == items.ends[found]) | (self.text.data[after] == ord("="))
        found, after = found[is_key], after[is_key]
        records = firsts.searchsorted(found, "right") - 1
        values = Spans(self.text, np.minimum(after + 1, items.ends[found]), items.ends[found])
        for at in np.flatnonzero(records[1:] == records[:-1]).tolist():
            if len(set(values.take(np.array([at, at + 1])).cells().to_pylist())) > 1:
                raise self.malformed(records[at], f"INFO has {field.key} twice, with two values.")
        starts = self.column(INFO).starts
        ends, present = starts.copy(), np.zeros(len(self), bool)
        starts[records], ends[records], present[records] = values.starts, values.ends, True
        return Spans(self.text, starts, ends), present

    @cached_property
    def _formats(self) -> tuple[list[list[str]], Array]:
        values, codes = encode(self.column(FORMAT).cells())
        return [value.split(":") for value in decoded(values)], codes

    def format_keys(self) -> list[str]:
        return [key for keys in self._formats[0] for key in keys if key not in ("", ".")]

    def sample(self, place: int, field: Field) -> Spans:
        """Empty where a record lacks the field, or the sample has dropped it."""
        formats, codes = self._formats
        numbers = np.array([k.index(field.key) if field.key in k else -1 for k in formats], int)[
            codes
        ]
        return self.column(place).part(":", np.maximum(numbers, 0)).blanked(numbers < 0)

    def of_alleles(self, values: Spans, field: Field) -> Spans:
        """Each allele's share of its record's value."""
        if field.number not in ("A", "R") or (
            field.number == "A" and len(self.owners) == len(self)
        ):
            return values.take(self.owners)
        extra, counts = int(field.number == "R"), self.allele_counts
        # Annotators give a lone allele a value for each transcript, and still declare Number=A.
        is_whole = (counts == 1) & (not extra)
        is_absent = (values.sizes == 0) | values.equal(b".") | self.column(ALT).equal(b".")
        if (wrong := (values.count(",") != counts + extra) & ~is_whole & ~is_absent).any():
            record = int(wrong.argmax())
            raise self.malformed(
                record,
                f"{field.key} is declared Number={field.number}, but has "
                f"{counted(values.count(',')[record], 'value')} for "
                f"{counted(counts[record], 'ALT allele')}.",
            )
        whole = values.take(self.owners)
        own = whole.part(",", self.allele_numbers + extra)
        return Spans(self.text, own.starts, np.where(is_whole[self.owners], whole.ends, own.ends))
