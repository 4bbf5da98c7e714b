"""Readers for the compressions whose usual reader can lose the end of a file without a word."""

import re
from functools import partial
from typing import Any

READ_BYTES = 1 << 16
MOST_BGZF_BLOCK_BYTES = 1 << 16

# The group is the block's size, less one.
_BGZF_HEADER = re.compile(rb"\x1f\x8b\x08\x04.{8}BC\x02\0(..)", re.DOTALL)
_BGZF_END = bytes.fromhex("1b0003000000000000000000")


class XzReader:
    """lzma.open takes padding, or a later stream that is damaged, for the end of the file."""

    def __init__(self, source: Any) -> None:
        import lzma  # Some builds of Python lack it.

        self._new_stream = partial(lzma.LZMADecompressor, lzma.FORMAT_XZ)
        self._source, self._stream = source, self._new_stream()

    def read(self, size: int) -> bytes:
        while True:
            packed = b""
            if self._stream.eof:
                if not (packed := self._after_padding(self._stream.unused_data)):
                    return b""
                self._stream = self._new_stream()
            elif self._stream.needs_input and not (packed := self._source.read(READ_BYTES)):
                raise EOFError("it ends inside an xz stream")
            if data := self._stream.decompress(packed, size):
                return data

    def _after_padding(self, packed: bytes) -> bytes:
        packed = packed.lstrip(b"\0")
        while not packed and (more := self._source.read(READ_BYTES)):
            packed = more.lstrip(b"\0")
        return packed


class BgzipWatcher:
    """Passes gzip's bytes on. Cut between two of its blocks, bgzip is still valid gzip."""

    def __init__(self, source: Any, start: bytes) -> None:
        self._source, self._tail = source, b""
        self._awaits_marker = bool(_BGZF_HEADER.match(start))

    def read(self, size: int) -> bytes:
        data: bytes = self._source.read(size)
        if self._awaits_marker:
            self._awaits_marker = _BGZF_END not in self._tail[-len(_BGZF_END) :] + data
        self._tail = (self._tail + data[-MOST_BGZF_BLOCK_BYTES:])[-MOST_BGZF_BLOCK_BYTES:]
        if size and not data and (self._awaits_marker or self._ends_in_a_block()):
            raise EOFError("bgzip's end-of-file marker is missing")
        return data

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _ends_in_a_block(self) -> bool:
        return not self._tail.endswith(_BGZF_END) and any(
            block.start() + int.from_bytes(block[1], "little") + 1 == len(self._tail)
            for block in _BGZF_HEADER.finditer(self._tail)
        )
