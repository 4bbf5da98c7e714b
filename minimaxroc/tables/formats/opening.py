"""Opening a path, a pipe or an object in memory as a table, by its content."""

import io
import mmap
import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError, UsageError
from minimaxroc.parallel import Workers
from minimaxroc.tables.core.spill import SpillFile
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.columnar import ArrowTable, ParquetTable, from_memory, readable
from minimaxroc.tables.formats.derived import with_derived
from minimaxroc.tables.formats.foreign import SIGNATURE_BYTES, refuse_foreign
from minimaxroc.tables.formats.geo_series import DescribedTable, sample_details
from minimaxroc.tables.formats.sparse import SparseScores, SparseTable
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.text.streams import BLOCK_BYTES, ByteStream, decompressed, transcoded
from minimaxroc.tables.text.text_table import TextTable

STANDARD_INPUT = "-"
# Some tools drop the first line of the header, and some all of it but the last.
_VCF = re.compile(
    rb"(?:\xef\xbb\xbf)?(?:##.*\n)*?"
    rb"(?:##fileformat=VCF|##(?:INFO|contig)=<ID=.*\n(?:##.*\n)*(?:##.*)?\Z"
    rb"|#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO)"
)


class _Folder(ByteStream):
    """Stands for a folder, which has no bytes of its own."""


def source_name(source: Any) -> str:
    if not isinstance(source, str):
        return "the table"
    return "standard input" if source == STANDARD_INPUT else source


@contextmanager
def open_bytes(path: Any) -> Iterator[ByteStream]:
    if isinstance(path, str) and path != STANDARD_INPUT and os.path.isdir(path):
        yield _Folder(path, io.BytesIO())
        return
    with ExitStack() as cleanup:
        if not isinstance(path, str):
            file = path
        elif path == STANDARD_INPUT:
            if sys.stdin is None or sys.stdin.isatty():
                raise UsageError("No input. Name a file, or pipe a table in; see --help.")
            # A buffered read waits for all that was asked for, deaf to Ctrl-C.
            file = getattr(sys.stdin.buffer, "raw", sys.stdin.buffer)
        else:
            try:
                file = cleanup.enter_context(open(path, "rb", buffering=0))
            except OSError as problem:
                raise DataError(f"cannot read {path}: {problem.strerror}.") from None
        yield decompressed(ByteStream(source_name(path), file))


def open_table(source: Any, spec: FormatSpec, hints: Hints, cleanup: ExitStack) -> Table:
    if isinstance(source, SparseScores):
        return SparseTable(source, from_memory(source_name(source), source.others, spec))
    if not isinstance(source, str | io.IOBase):
        return with_derived(from_memory(source_name(source), source, spec), hints.asked)
    return table_of(cleanup.enter_context(open_bytes(source)), spec, hints, cleanup)


def table_of(stream: ByteStream, spec: FormatSpec, hints: Hints, cleanup: ExitStack) -> Table:
    return with_derived(_by_content(stream, spec, hints, cleanup), hints.asked)


def _by_content(stream: ByteStream, spec: FormatSpec, hints: Hints, cleanup: ExitStack) -> Table:
    if isinstance(stream, _Folder):
        from minimaxroc.tables.formats.parquet_folder import ParquetFolder

        return ParquetFolder(stream.name, spec)
    magic = stream.peek(SIGNATURE_BYTES)
    if magic.startswith((b"PAR1\x15", b"PAR1\x00", b"PAR1\x4c")):
        return ParquetTable(stream.name, _seekable(stream, cleanup), spec)
    if magic.startswith((b"ARROW1\0\0", b"\xff\xff\xff\xff")):
        with readable(stream.name):
            opener = pa.ipc.open_file if magic.startswith(b"A") else pa.ipc.open_stream
            table = opener(_seekable(stream, cleanup, mapped=True)).read_all()
            table.validate(full=True)
        return ArrowTable(stream.name, table, spec)
    if magic.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from minimaxroc.tables.formats.workbook import sheet_as_text

        text = sheet_as_text(stream.name, stream.read(), spec, hints.names)
        stream = ByteStream(stream.name, io.BytesIO(text))
        sheet = TextTable(stream, replace(spec, sep="\t"), hints, cleanup)
        sheet.is_sheet = True
        return sheet
    refuse_foreign(stream.name, magic)
    if spec.sheet is not None and not hints.shares_sheet:
        raise DataError(f"{stream.name} is not a workbook, so it has no --sheet.")
    encoding = spec.encoding or "utf-8"
    # --encoding covers every file of a run, but one without a zero byte is not UTF-16 or UTF-32.
    if not encoding.startswith("utf-") or (encoding[4] != "8" and 0 in stream.peek(256)):
        stream = transcoded(stream, encoding)
    if _VCF.match(stream.peek(1 << 14)):
        from minimaxroc.tables.formats.vcf.table import VcfTable

        if spec.transpose:
            raise DataError(f"{stream.name} is a VCF, which cannot take --transpose.")
        return VcfTable(stream, spec, hints.asked)
    details = sample_details(stream) if spec.transpose else {}
    matrix = TextTable(stream, spec, hints, cleanup)
    matrix.sample_details = details
    return matrix


def _seekable(stream: ByteStream, cleanup: ExitStack, *, mapped: bool = False) -> pa.NativeFile:
    if stream.is_file:
        return cleanup.enter_context(
            (pa.memory_map if mapped else pa.OSFile)(os.fsencode(stream.name))
        )
    # What comes from a pipe or a decompressor may be of any size, so it waits on disk.
    spill = cleanup.enter_context(SpillFile())
    while data := stream.read(BLOCK_BYTES):
        spill.put(np.frombuffer(data, np.uint8))
    if mapped:
        return pa.BufferReader(mmap.mmap(spill.fileno(), 0, access=mmap.ACCESS_READ))
    return pa.PythonFile(io.FileIO(spill.fileno(), closefd=False), "r")


def input_tables(
    sources: Sequence[Any], spec: FormatSpec, hints: Hints, workers: Workers
) -> Iterator[Table]:
    """Each main input in turn, closed when the next is asked for."""
    for source in sources:
        with ExitStack() as cleanup:
            if not spec.transpose:
                yield open_table(source, spec, hints, cleanup)
                continue
            from minimaxroc.tables.formats.transposed import TransposedTable

            table = open_table(
                source,
                spec,
                replace(hints, names=frozenset(), asked=frozenset(), header=True),
                cleanup,
            )
            if table.empty or table.is_tally:
                yield table
                continue
            turned, details = TransposedTable(table, spec.feature_id, workers), table.sample_details
            yield DescribedTable(turned, turned.cells(0), details) if details else turned
