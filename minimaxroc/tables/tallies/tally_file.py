"""A tally as a Parquet file. docs/formats.md describes it."""

import zlib
from collections.abc import Iterator
from typing import Annotated, Literal

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import Meta

from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.tally import Tally
from minimaxroc.errors import DataError
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes, Transforms, unused_name
from minimaxroc.saved import Record, Where, check_fields, refuse_newer, stored_where
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.keys import Groups
from minimaxroc.tables.core.table import TALLY_KEY, Table
from minimaxroc.tables.load.subjects import Repeats
from minimaxroc.tables.load.summary import ReadSummary
from minimaxroc.tables.truth.id_matching import MatchedIds

VERSION = 2
_NEW_IN_2 = ("has_misses", "repeats", "row_hash", "precision", "where")
_NEW_TRANSFORMS_IN_2 = ("normalize", "pseudocount", "normalized_columns")
COUNT_COLUMNS = ("value", "positives", "negatives")

Count = Annotated[int, Meta(ge=0, le=10**18)]


class LabelledIds(Record, frozen=True):
    """The IDs of --labels or the ID lists. Arrays are zlib-compressed, an entry for each ID."""

    count: Annotated[int, Meta(ge=0, le=2**31)]
    fingerprint: int
    positive: bytes
    absent: bytes
    doubtful: bytes
    groups: bytes | None
    group_keys: list[str]


class Header(Record, frozen=True):
    """Each score's counts add up to `rows`. A tally of an empty table has no scores."""

    version: int = VERSION
    rows: Count = 0
    scores: list[str] = msgspec.field(default_factory=list)
    optional: list[str] = msgspec.field(default_factory=list)
    groups: list[str] = msgspec.field(default_factory=list)
    asked: Classes = Classes()
    classes: Classes = Classes()
    label_counts: dict[str, Count] = msgspec.field(default_factory=dict)
    transforms: Transforms = Transforms()
    lower: list[str] = msgspec.field(default_factory=list)
    common_rows: bool = False
    model: int | None = None
    left_out: dict[str, Count] = msgspec.field(default_factory=dict)
    gap_patterns: list[Count] = msgspec.field(default_factory=list)
    labelled: LabelledIds | None = None
    has_misses: bool = False
    repeats: Repeats = None
    row_hash: Annotated[int, Meta(ge=0)] | None = None
    precision: dict[str, Literal[2, 4]] = msgspec.field(default_factory=dict)
    where: list[Where] = msgspec.field(default_factory=list)


class _Versioned(msgspec.Struct):
    version: int


def read_header(table: Table) -> Header:
    text = (table.metadata or {})[TALLY_KEY]
    try:
        version = msgspec.json.decode(text, type=_Versioned).version
        refuse_newer(table.name, version, VERSION)
        header = msgspec.json.decode(text, type=Header)
        fields = msgspec.json.decode(text)
        if version == 1 and "transforms" in fields:
            fields["transforms"] |= dict.fromkeys(_NEW_TRANSFORMS_IN_2)
        check_fields(fields, header, _NEW_IN_2 if version == 1 else ())
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as problem:
        raise DataError(f"{table.name} is a damaged tally: {problem}.") from None
    width = 1 + len(header.groups) + len(COUNT_COLUMNS)
    if len(table.columns) != width or len(header.gap_patterns) != len(header.scores):
        raise DataError(f"{table.name} is a damaged tally: its columns do not match its header.")
    return header


def unpacked(data: bytes, dtype: str, count: int, name: str) -> Array:
    try:
        size = count * np.dtype(dtype).itemsize
        return np.frombuffer(zlib.decompressobj().decompress(data, size + 1), dtype, count)
    except zlib.error, ValueError:
        raise DataError(f"{name} is a damaged tally: its list of IDs is cut short.") from None


def empty_tally() -> pa.Table:
    return _schema(Header()).empty_table()


def parts(tally: Tally, summary: ReadSummary, workers: Workers) -> Iterator[pa.Table]:
    """Each distinct score with its class counts, ascending; then the counts with no score."""
    schema = _schema(_header(tally, summary))
    scores = pa.array(summary.scores, pa.string())
    groups = [pa.array(names, pa.string()) for names in summary.groups.names()]

    def part(segments: Array, values: Array, positives: Array, negatives: Array) -> pa.Table:
        kept = np.flatnonzero((positives > 0) | (negatives > 0))
        score, group = summary.segments.split(segments[kept])
        columns = [scores.take(score), *(names.take(group) for names in groups)]
        columns += [
            pa.array(values[kept] + 0.0, from_pandas=True),
            positives[kept],
            negatives[kept],
        ]
        return pa.Table.from_arrays(columns, schema=schema)

    def scored(cuts: Cuts) -> pa.Table:
        return part(cuts.each(cuts.segments), cuts.key, cuts.tp_gain, cuts.fp_gain)

    yield from Curves.of_scored(tally, np.ones(len(tally), bool), workers).map(scored)
    unscored = tally.positives.unscored, tally.negatives.unscored
    yield part(np.arange(len(tally)), np.full(len(tally), np.nan), *unscored)


def _schema(header: Header) -> pa.Schema:
    names = ["score"]
    for name in header.groups:
        names.append(unused_name(name, [*names, *COUNT_COLUMNS]))
    fields = [(name, pa.string()) for name in names]
    fields += zip(COUNT_COLUMNS, (pa.float64(), pa.int64(), pa.int64()))
    return pa.schema(fields, {TALLY_KEY: msgspec.json.encode(header)})


def _labelled_ids(labelled: MatchedIds, groups: Groups) -> LabelledIds:
    def packed(values: Array, dtype: str = "?") -> bytes:
        return zlib.compress(values.astype(dtype).tobytes(), 1)

    return LabelledIds(
        count=len(labelled.positive),
        fingerprint=labelled.fingerprint,
        positive=packed(labelled.positive),
        absent=packed(labelled.absent),
        doubtful=packed(labelled.doubtful),
        groups=None if labelled.groups is None else packed(labelled.groups, "<u4"),
        group_keys=[] if labelled.groups is None else decoded(groups.keys),
    )


def _header(tally: Tally, summary: ReadSummary) -> Header:
    counts = sum(side.scored + side.unscored for side in tally.sides)
    return Header(
        rows=int(summary.segments.by_score(np.asarray(counts))[0].sum()),
        scores=summary.scores,
        optional=summary.optional,
        groups=summary.groups.columns,
        asked=summary.asked,
        classes=summary.classes,
        label_counts=dict(sorted(summary.label_counts.items())),
        transforms=summary.transforms,
        where=stored_where(summary.where),
        lower=[name for name, lower in zip(summary.scores, summary.lower) if lower],
        common_rows=summary.common_rows,
        precision={n: p for n, p in zip(summary.scores, summary.precision.tolist()) if p < 8},
        model=summary.model,
        has_misses=summary.has_misses,
        repeats=summary.repeats,
        row_hash=summary.row_hash,
        left_out=dict(sorted((+summary.left_out).items())),
        gap_patterns=summary.gap_patterns.tolist(),
        labelled=None
        if summary.matched is None
        else _labelled_ids(summary.matched, summary.groups),
    )
