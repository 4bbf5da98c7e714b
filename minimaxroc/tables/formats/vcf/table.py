"""Opening a VCF."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from minimaxroc.tables.core.dialect import Clues
from minimaxroc.tables.core.numbers import NumberStyle
from minimaxroc.tables.core.table import Kinds, Table, check_width, classify
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.formats.vcf.chunk import VcfChunk
from minimaxroc.tables.formats.vcf.header import FORMAT, Header
from minimaxroc.tables.formats.vcf.records import Records
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.streams import Block, ByteStream, blocks

SAMPLED_BYTES = 1 << 18
# Parts that VEP, SnpEff, SpliceAI and Strelka write as numbers, but that name or place something.
_NO_SCORE = re.compile(
    r"(cDNA|CDS|Protein)_position|STRAND|ALLELE_NUM|GenotypeIndex|HGNC_ID|Gene|PUBMED|HGVS_OFFSET"
    r"|MOTIF_POS|(.*_)?DP_[AD][GL]"
)
_FIRST_RECORD = re.compile(rb"^(?!#|\xef\xbb\xbf|\r?$)", re.MULTILINE)


class VcfTable(Table):
    """`asked` has the names that the options use. `header_text` is the header as it was written."""

    is_vcf = True

    def __init__(self, stream: ByteStream, spec: FormatSpec, asked: Collection[str]) -> None:
        self.name, self.style = stream.name, NumberStyle(na=spec.na)
        self._blocks = blocks(stream)
        self.header_text, self._first = self._read_header()
        header = Header.parse(self.name, self.header_text.decode("utf-8-sig", "replace"))
        self.empty, self.contigs = self._first is None, header.contigs
        self._header = header
        if self._first is not None:
            # Fields that the header forgot are known if the first records have them.
            formats = self._top.format_keys() if header.width > FORMAT else []
            header = header.with_undeclared(self._top.info_keys(), formats)
        self._columns = header.columns(asked)
        check_width(self.name, len(self._columns))
        self.columns = [column.name for column in self._columns]
        dialect = dialect_of(Clues(b"", self.columns))
        is_judged = dialect.has_misses and "query/bd" in asked
        self.dialect = replace(
            dialect,
            key=["ID"],
            synonyms=header.synonyms(self._columns),
            advice=header.advice(),
            has_misses=is_judged,
        )

    def _read_header(self) -> tuple[bytes, Block | None]:
        parts = []
        for block in self._blocks:
            found = _FIRST_RECORD.search(block.data, 0, block.length)
            end = found.start() if found else block.length
            parts.append(block.data[:end])
            if end < block.length:
                line, rest = block.line + parts[-1].count(b"\n"), block.data[end : block.length]
                return b"".join(parts), block._replace(data=rest, length=len(rest), line=line)
        return b"".join(parts), None

    @cached_property
    def _top(self) -> Records:
        assert self._first is not None
        data, length = self._first.data, self._first.length
        end = data.index(b"\n", min(SAMPLED_BYTES, length - 1)) + 1
        unterminated = self._first.unterminated and end == length
        return Records(
            self.name, self._header, self._first._replace(length=end, unterminated=unterminated)
        )

    @cached_property
    def kinds(self) -> Kinds:  # type: ignore[override]
        kinds = np.zeros((2, len(self.columns)), np.int64)
        chunk = VcfChunk(self, self._columns, self._top)
        for index, column in enumerate(self._columns):
            if column.field.type in ("Integer", "Float", "Flag") or column.name == "QUAL":
                kinds[0, index] = chunk.length
            else:
                kinds[:, index] = np.sum(classify(chunk.cells(index), self.style.na), axis=1)
        return Kinds(*kinds)

    @cached_property
    def non_features(self) -> set[int]:
        """The variant's places, and fields that are lists of different things."""
        return {
            index
            for index, column in enumerate(self._columns)
            if (column.kind == "fixed" and column.name != "QUAL")
            or column.field.number not in ("0", "1", "A", "R", ".")
            or (column.field.parts and not column.parts)
            or any(_NO_SCORE.fullmatch(column.field.parts[part]) for part in column.parts)
        }

    def entry_part(self, column: int) -> str | None:
        own = self._columns[column]
        prefix = f"{own.field.key}/"
        return prefix + own.name.removeprefix(prefix) if own.parts else None

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], VcfChunk]]:
        first = [] if self._first is None else [self._first]
        return (partial(self._chunk, block) for block in chain(first, self._blocks))

    def _chunk(self, block: Block) -> VcfChunk:
        return VcfChunk(self, self._columns, Records(self.name, self._header, block))
