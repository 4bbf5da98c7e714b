"""A result table as TSV, CSV, JSON or Parquet, a part at a time."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.engine.arrays import run_starts
from minimaxroc.errors import DataError, UsageError
from minimaxroc.parallel import Workers
from minimaxroc.settings import FORMATS, METRIC_SYNONYMS
from minimaxroc.tables.core.cells import as_bytes, buffers, matches
from minimaxroc.tables.core.columns import Columns
from minimaxroc.tables.spec import OutputSpec
from minimaxroc.tables.write.destinations import Destination

PART_CELLS = 1 << 19
ROW_GROUP_CELLS = 1 << 20
TYPED_FORMATS = ("json", "parquet")
_COMPRESSIONS = ("gz", "bgz", "bz2", "xz", "zst")
_OTHER_FORMATS = {
    **dict.fromkeys(("xlsx", "xls", "ods", "feather", "arrow", "h5", "rds", "zip"), ""),
    **dict.fromkeys(("vcf", "bcf"), " Only apply writes a VCF, from a VCF, as .vcf or .vcf.gz."),
    **dict.fromkeys(("html", "htm"), " For a page, use the report command."),
    **dict.fromkeys(("png", "svg", "pdf", "jpg", "jpeg"), " For a picture, use --plot."),
}
_SYNONYMS = {"recall": ["sensitivity", "tpr"], "precision": ["ppv"], "ppv": ["precision"]}
_SYNONYMS |= {
    f"{a}_{end}": [f"{b}_{end}"] for a, b in METRIC_SYNONYMS.items() for end in ("low", "high")
}
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_HARMLESS = r"(?i)^\s*(?:[-+]|[-+]?(?:(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|inf|infinity))\s*$"


class Encoding(NamedTuple):
    format: str
    compression: str | None


def encoding_of(destination: Destination, spec: OutputSpec) -> Encoding:
    suffixes = os.path.basename(destination.path).lower().split(".")[1:]
    compression = suffixes.pop() if suffixes and suffixes[-1] in _COMPRESSIONS else None
    by_suffix = suffixes[-1] if suffixes and suffixes[-1] in FORMATS else None
    format = spec.format or by_suffix
    if format is None and suffixes and suffixes[-1] in _OTHER_FORMATS:
        raise UsageError(
            f"A table cannot be written as .{suffixes[-1]}; use .tsv, .csv, .json or .parquet."
            + _OTHER_FORMATS[suffixes[-1]]
        )
    if format is None:
        format = "table" if destination.isatty() and not spec.no_output_header else "tsv"
    if spec.no_output_header and format in TYPED_FORMATS:
        raise UsageError(f"--no-output-header has no meaning for {format}.")
    if compression == "bgz":
        raise UsageError("bgzip cannot be written; use .gz, or pipe the output to bgzip.")
    if compression and format in ("parquet", "table"):
        raise UsageError(f"Only TSV, CSV and JSON can be written as .{compression}.")
    if format == "parquet" and destination.isatty():
        raise UsageError("Parquet is not for a terminal; name a file, as in -o out.parquet.")
    return Encoding(format, compression)


def write_table(
    parts: Iterable[pa.Table], destination: Destination, spec: OutputSpec, workers: Workers
) -> None:
    format, compression = encoding_of(destination, spec)
    parts = (with_fields(part, spec.fields) for part in parts)
    if format == "parquet":
        _write_parquet(parts, destination)
    elif format == "table":
        from minimaxroc.tables.write.terminal import write_readable

        write_readable(parts, destination, header=not spec.no_output_header)
    else:
        _write_text(parts, destination, format, not spec.no_output_header, compression, workers)


def _evened(parts: Iterator[pa.Table], cells: int) -> Iterator[pa.Table]:
    """Parts of one size, for formats whose bytes would show where --memory had cut them."""
    held = next(parts)
    rows = max(cells // held.num_columns, 1024)
    for part in chain(parts, [None]):
        while len(held) > rows:
            yield held.slice(0, rows).combine_chunks()
            held = held.slice(rows)
        if part is not None and part.schema == held.schema:
            held = pa.concat_tables([held, part])
        else:
            yield held.combine_chunks()
            held = part


def with_fields(table: pa.Table, fields: tuple[str, ...] | None) -> pa.Table:
    if fields is None:
        return table
    columns = Columns("for --fields, the result", table.column_names, _SYNONYMS)
    return table.select(list(dict.fromkeys(map(columns.require, fields))))


def _write_text(
    parts: Iterator[pa.Table],
    destination: Destination,
    format: str,
    header: bool,
    compression: str | None,
    workers: Workers,
) -> None:
    parts = _evened(parts, PART_CELLS) if compression else parts
    first = next(parts)
    batches = chain.from_iterable(map(_batches, chain([first], parts)))
    compress = _compressor(compression)

    def encoded(numbered: tuple[int, pa.RecordBatch]) -> Any:
        number, batch = numbered
        if format == "json":
            return compress(_json_rows(batch)[0 if number else 1 :])
        return compress(_delimited_rows(batch.columns, format))

    # The first rows are made before anything is written, so that an early error leaves no header.
    blocks = workers.map(encoded, enumerate(batches))
    started = [block for block in [next(blocks, None)] if block is not None]
    if format == "json":
        destination.write(compress(b"["))
    elif header:
        names = _text_cells(pa.array(first.column_names, pa.binary()), format).to_pylist()
        destination.write(compress((b"\t" if format == "tsv" else b",").join(names) + b"\n"))
    for block in chain(started, blocks):
        destination.write(block)
    if format == "json":
        destination.write(compress(b"\n]\n"))


def _batches(part: pa.Table) -> list[pa.RecordBatch]:
    """A part that would make only one is halved, so that two threads can share it."""
    rows = max(min(PART_CELLS // part.num_columns, (len(part) + 1) // 2), 1024)
    return [batch for batch in part.to_batches(rows) if batch.num_rows]


def _compressor(compression: str | None) -> Callable[[Any], Any]:
    """Parts are compressed apart, on any thread; each of these formats may be concatenated."""
    if compression == "gz":
        from isal import igzip

        return lambda data: igzip.compress(data, 2, mtime=0)
    if compression == "zst":
        return lambda data: pa.compress(data, "zstd")
    if compression is None:
        return lambda data: data
    import bz2
    import lzma

    return bz2.compress if compression == "bz2" else lzma.compress


def _joined(cells: list[Any], separator: bytes) -> pa.Buffer:
    offsets, data = buffers(pc.binary_join_element_wise(*cells, separator))
    return pa.py_buffer(data[offsets[0] : offsets[-1]])


def _delimited_rows(columns: list[pa.Array], format: str) -> pa.Buffer:
    cells = [_cells(column, lambda text: _text_cells(text, format), b"NA") for column in columns]
    cells[-1] = pc.binary_join_element_wise(cells[-1], b"", b"\n")
    return _joined(cells, b"\t" if format == "tsv" else b",")


def _json_rows(batch: pa.RecordBatch) -> pa.Buffer:
    pieces: list[Any] = []
    for index, (name, column) in enumerate(zip(batch.schema.names, batch.columns)):
        cells = _cells(column, _json_strings, b"null")
        if pa.types.is_floating(column.type) and (infinite := pc.is_inf(column)).true_count:
            cells = pc.if_else(infinite.fill_null(False), _json_strings(cells), cells)
        pieces += [(b", " if index else b",\n  {") + _json_string(name) + b": ", cells]
    return _joined([*pieces, b"}"], b"")


def _cells(column: pa.Array, escape: Callable[[pa.Array], pa.Array], null: bytes) -> pa.Array:
    kind = column.type
    if pa.types.is_dictionary(kind):
        cells = _cells(column.dictionary, escape, null).take(column.indices)
    elif pa.types.is_floating(kind):
        cells = _float_cells(column)
    elif pa.types.is_integer(kind) or pa.types.is_boolean(kind):
        cells = column.cast(pa.string()).view(pa.binary())
    else:
        cells = escape(as_bytes(column))
        if column.null_count:
            cells = pc.if_else(column.is_null(), null, cells)
    return cells.fill_null(null) if cells.null_count else cells


def _float_cells(column: pa.Array) -> pa.Array:
    """The shortest text that reads back as the same double."""
    values = column.cast(pa.float64()).to_numpy(zero_copy_only=False)
    # Rates stand still along much of a curve, and formatting is the slow part.
    starts = run_starts(values)
    few = 4 * len(starts) < 3 * len(values)
    cells = pa.array(values[starts] if few else values, from_pandas=True).cast(pa.string())
    if few:
        cells = cells.take(np.repeat(np.arange(len(starts)), np.diff(starts, append=len(values))))
    return cells.view(pa.binary())


def _text_cells(cells: pa.Array, format: str) -> pa.Array:
    offsets, data = buffers(cells)
    text = data[offsets[0] : offsets[-1]].tobytes()
    if format == "csv" and any(mark in text for mark in b"=+-@\t\r"):
        formula = matches(cells, _FORMULA) & ~matches(cells, _HARMLESS)
        cells = pc.if_else(formula, pc.binary_join_element_wise(b"'", cells, b""), cells)
    # TSV is verbatim unless a cell would break its row apart, or seem to open a quotation.
    special = "\t\r\n" if format == "tsv" else ",\r\n"
    if not any(mark in text for mark in f'{special}"'.encode()):
        return cells
    quoted = pc.binary_join_element_wise(b'"', pc.replace_substring(cells, '"', '""'), b'"', b"")
    quote = '^"' if format == "tsv" else '"'
    return pc.if_else(matches(cells, f"[{special}]|{quote}"), quoted, cells)


def _json_string(text: str) -> bytes:
    return json.dumps(text, ensure_ascii=False).encode()


def _json_strings(cells: pa.Array) -> pa.Array:
    if not matches(cells, r'["\\\x00-\x1f]').any():
        return pc.binary_join_element_wise(b'"', _utf8(cells).view(pa.binary()), b'"', b"")
    coded = _utf8(cells).dictionary_encode()
    escaped = pa.array(map(_json_string, coded.dictionary.to_pylist()), pa.binary())
    return escaped.take(coded.indices)


def _utf8(cells: pa.Array) -> pa.Array:
    try:
        return cells.cast(pa.string())
    except pa.ArrowInvalid:
        raise DataError(
            "the table is not UTF-8, as this format needs. Name its --encoding."
        ) from None


def with_plain_text(table: pa.Table) -> pa.Table:
    """Bytes and dictionaries as ordinary strings."""

    def plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
        if pa.types.is_dictionary(column.type):
            return column.cast(column.type.value_type)
        return _utf8(column) if column.type == pa.binary() else column

    return pa.Table.from_arrays(
        list(map(plain, table.columns)), table.column_names
    ).replace_schema_metadata(table.schema.metadata)


def _write_parquet(parts: Iterator[pa.Table], destination: Destination) -> None:
    from pyarrow.parquet import ParquetWriter

    parts = _evened(map(with_plain_text, parts), ROW_GROUP_CELLS)
    first, sink = next(parts), io.BytesIO()
    text = [field.name for field in first.schema if field.type == pa.string()]

    def pass_on() -> None:
        destination.write(sink.getvalue())
        sink.truncate(sink.seek(0))

    # The writer adds its footer even after an error, which would make half a table look whole.
    with ParquetWriter(sink, first.schema, use_dictionary=text, write_page_checksum=True) as writer:
        for part in chain([first], parts):
            if part.schema.types != first.schema.types:
                raise DataError(
                    "the files' columns differ in type; write each to its own Parquet file."
                )
            writer.write_table(part)
            pass_on()
    pass_on()
