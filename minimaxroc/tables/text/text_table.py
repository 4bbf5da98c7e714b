"""Delimited and space-aligned text as a table."""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.tables.core.dialect import Clues
from minimaxroc.tables.core.numbers import NumberStyle
from minimaxroc.tables.core.table import Chunk, Table
from minimaxroc.tables.dialects import dialect_of
from minimaxroc.tables.spec import FormatSpec
from minimaxroc.tables.text.layout import detect
from minimaxroc.tables.text.other_lines import SPREADSHEET_ERROR, SURE_COMMENT
from minimaxroc.tables.text.separator import Head, Hints
from minimaxroc.tables.text.streams import Block, ByteStream, blocks
from minimaxroc.tables.text.text_chunk import TextChunk, TextRules

START_BYTES = 1 << 16
HEAD_LINES = 200
LEAST_HEAD_LINES = 12
HEAD_BYTES = 1 << 18
COMMENTS_KEPT = 8

_COMMENT = re.compile(rf"(?!{SPREADSHEET_ERROR}(?:[\s,;|]|$))[#!]".encode())
_SURE_COMMENT = re.compile(SURE_COMMENT.encode())
_FILLED_LINE = re.compile(rb"^[^\S\n]*+\S[^\n]*", re.MULTILINE)


class _Line(NamedTuple):
    """`offset` is within its block."""

    text: bytes
    number: int
    offset: int


class TextTable(Table):
    def __init__(
        self, stream: ByteStream, spec: FormatSpec, hints: Hints, cleanup: ExitStack
    ) -> None:
        self.name, self._file, self._cleanup = stream.name, stream.source, cleanup
        start = stream.read(START_BYTES).removeprefix(b"\xef\xbb\xbf")
        stream.unread(start)
        if start.count(0, 0, 4096) * 8 > len(start[:4096]):
            raise DataError(
                f"{self.name} is not UTF-8 text, nor a format that can be read. "
                "If it is UTF-16 (Excel's Unicode text), add --encoding utf-16."
            )
        self._blocks = blocks(stream)
        self._read: list[Block] = []
        skip = max(spec.skip, dialect_of(Clues(start)).preamble_lines)
        head, lines, marked = self._head(skip, keeps=spec.comment_rows == "keep")
        layout = detect(head, spec, hints, b"\n".join([start, *head.comments]))
        self.columns, self.kinds, self.dialect = layout.columns, layout.kinds, layout.dialect
        self.style = NumberStyle(
            layout.decimal.mark, layout.decimal.is_named, spec.na + self.dialect.na
        )
        self.empty = layout.data_line >= len(head.lines)
        self.blank = not start.strip()
        self._declared_rows = self.dialect.declared_rows or 0
        self._declared_rows += self.dialect.detail_rows * spec.transpose
        first_line = 0
        if not self.empty:
            # Comments just above the first row may be rows too, and are judged like any other.
            first = lines[layout.data_line]
            above = [line for line in marked if line.text == layout.header_comment]
            floor = max([skip, *(line.number for line in [*lines[: layout.data_line], *above[:1]])])
            first = next((line for line in marked if floor < line.number < first.number), first)
            self._start_at(first)
            first_line = first.number
        comment_rows = spec.comment_rows or (None if head.has_comments else "keep")
        self._rules = TextRules(layout, comment_rows, hints.keeps_totals, first_line)

    def _lines(self) -> Iterator[_Line]:
        """Those that are not blank."""
        for block in self._blocks:
            self._read.append(block)
            offset, number = 0, block.line
            if block.data.isspace():
                self._read.pop()
                continue
            for found in _FILLED_LINE.finditer(block.data, 0, block.length):
                number += block.data.count(b"\n", offset, found.start())
                offset = found.start()
                yield _Line(found[0], number, offset)

    def _head(self, skip: int, *, keeps: bool) -> tuple[Head, list[_Line], list[_Line]]:
        """Also where its lines are, and the first comments among them that may be rows."""
        lines: list[_Line] = []
        marked: list[_Line] = []
        comments: deque[bytes] = deque(maxlen=COMMENTS_KEPT)
        size = needed = 0
        for line in self._lines():
            # A block with nothing but comments need not be held.
            if len(self._read) > 1 and self._read[-2].line > needed:
                del self._read[-2]
            if line.number <= skip:
                continue
            if not _COMMENT.match(line.text):
                lines.append(line)
                size, needed = size + len(line.text), line.number
                if _is_enough(len(lines), size):
                    break
                continue
            if not lines:
                comments.append(line.text)
            if lines or not _SURE_COMMENT.match(line.text):
                if len(marked) < HEAD_LINES:
                    marked.append(line)
                    needed = line.number
                elif lines and _alike(lines[-1], [line]):
                    break
            else:
                marked.clear()
        below = [line for line in marked if not lines or line.number > lines[0].number]
        if lines:
            are_data = len(lines) == 1 and len(below) > 1 - keeps and _alike(lines[0], below)
        else:
            are_data = keeps and bool(below)
        lines += below if are_data else []
        head = Head(self.name, [line.text for line in lines], list(comments), not are_data)
        return head, lines, marked

    def _start_at(self, line: _Line) -> None:
        first = max(index for index, block in enumerate(self._read) if block.line <= line.number)
        block = self._read[first]
        rest = block.data[line.offset : block.length]
        self._read[: first + 1] = [
            Block(rest, len(rest), line.number, block.last, block.unterminated)
        ]

    def _data_blocks(self) -> Iterator[Block]:
        read, self._read = self._read, []
        lines = 0
        for block in chain(read, self._blocks) if not self.empty else ():
            if self._declared_rows:
                lines += block.data.count(b"\n", 0, block.length)
            yield block
        if lines < self._declared_rows:
            raise DataError(
                f"{self.name} is truncated: it declares {self._declared_rows:,} rows "
                f"and has {lines:,}."
            )

    def chunks(self, wanted: Sequence[int]) -> Iterator[Callable[[], Chunk]]:
        return (partial(TextChunk, self, self._rules, block) for block in self._data_blocks())

    def lasting_chunks(self) -> Iterable[Callable[[], Chunk]]:
        from minimaxroc.tables.core.spill import DiskColumn, SpillFile

        spill = self._cleanup.enter_context(SpillFile())

        def stored(block: Block) -> Callable[[], Chunk]:
            if block.offset is None:
                data = spill.put(np.frombuffer(block.data, np.uint8, block.length))
            else:
                data = DiskColumn(self._file, block.offset, block.length, np.dtype(np.uint8))
            return partial(load, block._replace(data=b""), data.read)

        def load(emptied: Block, read: Callable[[int, int], bytes]) -> Chunk:
            data = read(0, emptied.length)
            if len(data) < emptied.length or not data.endswith(b"\n"):
                raise DataError(f"{self.name} changed while it was being read.")
            return TextChunk(self, self._rules, emptied._replace(data=data))

        return map(stored, self._data_blocks())


def _is_enough(lines: int, size: int) -> bool:
    """The longer the lines, the fewer make a head."""
    if size > 16 * HEAD_BYTES:
        return lines > 2
    return lines >= (HEAD_LINES if size < HEAD_BYTES else LEAST_HEAD_LINES)


def _alike(header: _Line, rows: list[_Line]) -> bool:
    return any(
        all(row.text.count(separator) == header.text.count(separator) > 0 for row in rows)
        for separator in b"\t,;"
    )
