"""Bytes from a file or pipe, decompressed by their content, in blocks of whole lines."""

import io
import os
import re
import stat
from collections import deque
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.tables.text.compression import BgzipWatcher, XzReader
from minimaxroc.tables.text.fields import NEWLINE, RETURN

BLOCK_BYTES = 1 << 21
MAX_LINE_BYTES = 64 << 20
# How far back from a block's end a quoted field with line breaks may have begun.
QUOTED_REACH = 1 << 17

_ODD_QUOTES = re.compile(rb'"(?<!"")(?:"")*+(?!")')


class ByteStream(io.RawIOBase):
    """A stream that can be looked into, and whose failures name the file."""

    def __init__(self, name: str, source: Any) -> None:
        self.name, self.source = name, source
        self._ahead = b""

    def readable(self) -> bool:
        return True

    @property
    def is_file(self) -> bool:
        """Whether these are the bytes of an ordinary file, which can be read again by its name."""
        file = self.source
        is_path = isinstance(file, io.FileIO) and file.name == self.name
        return is_path and stat.S_ISREG(os.fstat(file.fileno()).st_mode)

    @property
    def position(self) -> int:
        return int(self.source.tell()) - len(self._ahead)

    def peek(self, size: int) -> bytes:
        self.unread(self.read(size))
        return self._ahead

    def unread(self, data: bytes) -> None:
        self._ahead = data + self._ahead

    def read(self, size: int = -1) -> bytes:
        if size < 0:
            return b"".join(iter(lambda: self.read(BLOCK_BYTES), b""))
        parts = [self._ahead[:size]] if self._ahead else []
        lacking, self._ahead = size - len(self._ahead), self._ahead[size:]
        while lacking > 0 and (more := self._read_source(lacking)):
            parts.append(more)
            lacking -= len(more)
        return b"".join(parts)

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read_source(self, size: int) -> bytes:
        try:
            data: bytes | str = self.source.read(size)
        except DataError:
            raise
        except UnicodeError as problem:
            raise DataError(f"{self.name} does not fit --encoding: {problem}.") from None
        except Exception as problem:  # Each decompressor has an error class of its own.
            raise DataError(f"{self.name} is truncated or damaged: {problem}.") from None
        return data.encode(errors="surrogateescape") if isinstance(data, str) else data


def decompressed(stream: ByteStream) -> ByteStream:
    magic = stream.peek(18)
    opened: Any
    if magic.startswith(b"\x1f\x8b"):
        from isal import igzip

        watched = BgzipWatcher(stream, magic)
        opened = igzip.IGzipFile(fileobj=watched, mode="rb")  # type: ignore[no-untyped-call]
    elif re.match(rb"BZh\d(1AY&SY|\x17rE8P)", magic):
        # bz2.open takes a later stream that is damaged for the end of the file.
        opened = pa.CompressedInputStream(stream, "bz2")
    elif magic.startswith(b"\xfd7zXZ\0"):
        opened = XzReader(stream)
    elif magic.startswith((b"\x28\xb5\x2f\xfd", b"\x50\x2a\x4d\x18")):
        opened = pa.CompressedInputStream(stream, "zstd")
    else:
        return stream
    return ByteStream(stream.name, opened)


def transcoded(stream: ByteStream, encoding: str) -> ByteStream:
    text: IO[str] = io.TextIOWrapper(io.BufferedReader(stream), encoding, "surrogateescape", "")
    return ByteStream(stream.name, text)


class Block(NamedTuple):
    """data[:length] is whole lines, from line number `line` on.

    Where the file holds these very bytes, `offset` is their place in it.
    """

    data: bytes
    length: int
    line: int
    last: bool = False
    unterminated: bool = False
    offset: int | None = None


def blocks(stream: ByteStream) -> Iterator[Block]:
    """The last two are joined, so that a file's closing lines are seen with some above them."""
    held: deque[Block] = deque()
    data, line, is_verbatim = b"", 1, stream.is_file
    while more := stream.read(_next_size(stream.name, data, line)):
        # Unlike +, join lets other threads run while it copies.
        data = _with_newlines(read := b"".join([data, more]))
        is_verbatim &= data is read
        if length := _safe_end(data):
            if len(held) == 2:
                yield held.popleft()
            offset = stream.position - len(data) if is_verbatim else None
            held.append(Block(data, length, line, offset=offset))
            line += int(np.count_nonzero(np.frombuffer(data, np.uint8, length) == NEWLINE))
            data = data[length:]
    data = data.removesuffix(b"\x1a")  # Windows ends files that it has joined with this.
    unterminated = bool(data) and not data.endswith((b"\n", b"\r"))
    parts = [block.data[: block.length] for block in held] + ([data, b"\n"] if data else [])
    if rest := b"".join(parts):
        yield Block(rest, len(rest), held[0].line if held else line, True, unterminated)


def _next_size(name: str, unfinished: bytes, line: int) -> int:
    """Doubles while a line goes on, up to the limit."""
    room = MAX_LINE_BYTES + 1 - (len(unfinished) - unfinished.rfind(b"\n") - 1)
    if room <= 0:
        line += unfinished.count(b"\n")
        raise DataError(f"{name}, line {line}: longer than the limit of 64 MiB a line.")
    return min(max(BLOCK_BYTES, len(unfinished)), room)


def _with_newlines(data: bytes) -> bytes:
    """A carriage return that no newline follows ends a line too."""
    if b"\r" not in data:
        return data
    codes = np.frombuffer(data, np.uint8)
    lone = np.flatnonzero((codes[:-1] == RETURN) & (codes[1:] != NEWLINE))
    if not len(lone):
        return data
    codes = codes.copy()
    codes[lone] = NEWLINE
    return codes.tobytes()


def _safe_end(data: bytes) -> int:
    """The end of the last line that is surely not inside a quoted field."""
    end = data.rfind(b"\n") + 1
    floor = max(0, end - QUOTED_REACH)
    if data.find(b'"', floor, end) < 0:
        return end
    # Inside a quoted field quotes come in pairs, so only an odd run can open or close one.
    cut = end
    for run in _ODD_QUOTES.finditer(data[floor:end][::-1]):
        position = end - run.end()
        if position >= cut:
            continue
        if position > 0 and data[position - 1] not in b"\t\n ,;|":
            break
        cut = data.rfind(b"\n", 0, position) + 1
    return cut
