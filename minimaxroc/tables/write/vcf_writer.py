"""A VCF written back with fields added to INFO, and every other byte as it was."""

import re
import struct
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import pyarrow as pa

from minimaxroc.errors import UsageError
from minimaxroc.feedback import listed, notify
from minimaxroc.parallel import Workers
from minimaxroc.results import unused_name
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.row_stream import Rows
from minimaxroc.tables.write.destinations import Destination

# The most that is sure to fit in one block of 64 KiB when compressed.
BGZF_BYTES = 0xFF00
_BGZF_HEADER = bytes.fromhex("1f8b08040000000000ff060042430200")
_BGZF_END = _BGZF_HEADER + bytes.fromhex("1b0003000000000000000000")


class InfoField(NamedTuple):
    """A field with a value for each ALT allele."""

    key: str
    type: str
    description: str


def names_vcf(path: str) -> bool:
    return re.search(r"(?i)\.vcf(\.b?gz)?$", path) is not None


def write_vcf(
    table: Table,
    fields: Mapping[str, InfoField],
    batches: Iterable[tuple[Rows, Mapping[str, pa.Array]]],
    destination: Destination,
    workers: Workers,
) -> None:
    """Each batch has its rows' values, under the names that `fields` has."""
    from minimaxroc.tables.formats.vcf.chunk import VcfChunk
    from minimaxroc.tables.formats.vcf.table import VcfTable

    assert isinstance(table, VcfTable)
    is_compressed = destination.path.lower().endswith((".gz", ".bgz"))
    taken = {name.removeprefix("INFO/") for name in table.columns}
    keys = {name: unused_name(field.key, taken) for name, field in fields.items()}
    if old := {field.key: keys[name] for name, field in fields.items() if field.key in taken}:
        notify(
            f"warning: {table.name} already has {listed(list(old))}, where the old values stay. "
            f"The new ones are in {listed(list(old.values()))}."
        )

    def encoded(data: Any) -> Any:
        return _bgzipped(memoryview(data)) if is_compressed else data

    def annotated(batch: tuple[Rows, Mapping[str, pa.Array]]) -> Any:
        chunk, rows = batch[0].source or (None, None)
        if not isinstance(chunk, VcfChunk) or chunk.table is not table:
            raise UsageError("Only one VCF can be written back at a time; or add --format tsv.")
        return encoded(chunk.with_info(rows, {key: batch[1][name] for name, key in keys.items()}))

    text = table.header_text
    titles = text.rstrip().rfind(b"\n") + 1
    ending = "\r\n" if text.endswith(b"\r\n") else "\n"
    declared = "".join(
        f'##INFO=<ID={keys[name]},Number=A,Type={kind},Description="{_escaped(about)}">{ending}'
        for name, (_, kind, about) in fields.items()
    )
    # The first records are made before anything is written, so that an early error leaves nothing.
    blocks = workers.map(annotated, batches)
    first = next(blocks, b"")
    destination.write(encoded(text[:titles] + declared.encode() + text[titles:]))
    for block in chain([first], blocks, [_BGZF_END] if is_compressed else []):
        destination.write(block)


def _escaped(text: str) -> str:
    return " ".join(text.replace("\\", "\\\\").replace('"', '\\"').split())


def _bgzipped(data: memoryview) -> bytes:
    from isal import isal_zlib

    blocks = []
    for start in range(0, len(data), BGZF_BYTES):
        part = data[start : start + BGZF_BYTES]
        packed = isal_zlib.compress(part, 2, -15)
        size, check = (
            struct.pack("<H", len(packed) + 25),
            struct.pack("<II", isal_zlib.crc32(part), len(part)),
        )
        blocks += [_BGZF_HEADER, size, packed, check]
    return b"".join(blocks)
