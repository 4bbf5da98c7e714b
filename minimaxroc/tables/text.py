"""Delimited and space-aligned text as a table."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.inputs import TableOptions
from minimaxroc.tables import known_layouts
from minimaxroc.tables.layout import COMMENT, Head, Hints, Layout, detect
from minimaxroc.tables.numbers import NumberStyle
from minimaxroc.tables.streams import Block, ByteStream, blocks
from minimaxroc.tables.table import Chunk, Kinds, Table
from minimaxroc.tables.text_chunk import TextChunk

HEAD_LINES = 200
LEAST_HEAD_LINES = 12
HEAD_BYTES = 1 << 18


class TextTable(Table):
    def __init__(
        self, stream: ByteStream, options: TableOptions, hints: Hints, cleanup: ExitStack
    ) -> None:
        self.name, self._cleanup = stream.name, cleanup
        start = stream.read(4096).removeprefix(b"\xef\xbb\xbf")
        stream.unread(start)
        if start.count(0) * 8 > len(start):
            raise DataError(
                f"{self.name} is not UTF-8 text, nor a format that can be read. "
                "If it is UTF-16 (Excel's Unicode text), add --encoding utf-16."
            )
        self._declared_rows = known_layouts.gct_rows(start)
        self._blocks = blocks(stream)
        self._read: list[Block] = []
        skip = max(options.skip, 0 if self._declared_rows is None else 2)
        head, places = self._head(skip)
        self.layout = Layout("\t", [], Kinds(np.zeros(0), np.zeros(0)))
        if head.lines:
            self.layout = detect(head, options, hints, known_layouts.hmmer_columns(start))
        self.columns, self.kinds = self.layout.columns, self.layout.kinds
        self.style = NumberStyle(self.layout.decimal, options.decimal is not None, options.na)
        self.empty = self.layout.data_line >= len(head.lines)
        self.blank = not start.strip()
        if self.layout.title_lines:
            notify(
                f"{self.name}: skipped {counted(self.layout.title_lines, 'line')} above the table."
            )
        if not self.empty:
            self._start_at(*places[self.layout.data_line])

    def _lines(self) -> Iterator[tuple[bytes, int, int]]:
        """Each line with its number and its offset in the last block read."""
        for block in self._blocks:
            self._read.append(block)
            offset, number = 0, block.line
            while offset < block.length:
                end = block.data.index(b"\n", offset)
                yield block.data[offset:end], number, offset
                offset, number = end + 1, number + 1

    def _head(self, skip: int) -> tuple[Head, list[tuple[int, int]]]:
        lines: list[bytes] = []
        places: list[tuple[int, int]] = []
        marked: list[tuple[bytes, tuple[int, int]]] = []
        comment, size = b"", 0
        for line, number, offset in self._lines():
            if number <= skip or not line.strip():
                if not lines:
                    del self._read[:-1]
            elif not COMMENT.match(line):
                lines.append(line)
                places.append((number, offset))
                size += len(line)
            elif not lines:
                comment = line
                del self._read[:-1]
            elif len(marked) < HEAD_LINES:
                marked.append((line, (number, offset)))
            if len(lines) >= (HEAD_LINES if size < HEAD_BYTES else LEAST_HEAD_LINES):
                break
            if size > 64 * HEAD_BYTES and len(lines) > 2:
                break
        # Under a lone header, rows that all start with # are data: IDs like #1 and #2.
        has_comments = not (len(lines) == 1 and len(marked) > 1 and _alike(lines[0], marked))
        if not has_comments:
            lines += [line for line, _ in marked]
            places += [place for _, place in marked]
        return Head(self.name, lines, comment, has_comments), places

    def _start_at(self, number: int, offset: int) -> None:
        first = max(index for index, block in enumerate(self._read) if block.line <= number)
        block = self._read[first]
        rest = block._replace(data=block.data[offset:], length=block.length - offset, line=number)
        self._read[: first + 1] = [rest]

    def _data_blocks(self) -> Iterator[Block]:
        read, self._read = self._read, []
        lines = 0
        for block in chain(read, self._blocks) if not self.empty else ():
            if self._declared_rows is not None:
                lines += block.data.count(b"\n", 0, block.length)
            yield block
        if lines < (self._declared_rows or 0):
            raise DataError(
                f"{self.name} is truncated: it declares {self._declared_rows:,} rows and has {lines:,}."
            )

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        return (partial(TextChunk, self, self.layout, block) for block in self._data_blocks())

    def lasting_chunks(self) -> list[Callable[[], Chunk]]:
        from minimaxroc.tables.spill import SpillFile

        spill = self._cleanup.enter_context(SpillFile())

        def stored(block: Block) -> Callable[[], Chunk]:
            data = spill.put(np.frombuffer(block.data, np.uint8, block.length))
            block = block._replace(data=b"")
            return lambda: TextChunk(
                self, self.layout, block._replace(data=data.read(0, len(data)))
            )

        return list(map(stored, self._data_blocks()))


def _alike(header: bytes, rows: list[tuple[bytes, tuple[int, int]]]) -> bool:
    return any(
        all(row.count(separator) == header.count(separator) > 0 for row, _ in rows)
        for separator in b"\t,;"
    )
