"""A VCF's header, and the columns that it makes."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed
from minimaxroc.tables.core.columns import plain

FIXED = ("CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER")
INFO, FORMAT, FIRST_SAMPLE = 7, 8, 9
# Beyond this, a sample has columns only if an option names one of them.
MOST_LISTED_SAMPLES = 8
SPLICE_PARTS = ("DS_AG", "DS_AL", "DS_DG", "DS_DL")

_DECLARATION = re.compile(r"##(INFO|FORMAT|contig)=<(.*)>\s*")
_ATTRIBUTE = re.compile(r'(\w+)=("(?:\\.|[^"\\])*"|[^,]*)')
_PART_LIST = re.compile(r"""(?:(?i:format)|annotations)\s*(?:is)?:\s*['"]?([^'"]*\|[^'"]*)""")
# The length of chromosome 1, for a header that names its build and no contigs.
_BUILDS = {r"GRCh37|hg19|\bb37|hs37": 249_250_621, "GRCh38|hg38": 248_956_422}
# Where a build is named, the surest first: a file that was lifted over keeps its annotator's line.
_BUILD_LINES = (
    r"##reference=(.*)",
    r"##contig=<.*\bassembly=([^,>]*)",
    r'##VEP=.*\bassembly="?([^"\s]*)',
    # Its database, like GRCh38.99 or hg19, and not a file that is named for a build.
    r'##SnpEffCmd=.*?\s((?:GRCh|hg)\d+(?:kg|\.p?\d+|\.mane[\w.]*)*)[\s"]',
)


@dataclass(frozen=True)
class Field:
    """An INFO or FORMAT field. If it lists `parts`, its value is entries of parts split by |."""

    key: str
    number: str = "."
    type: str = "String"
    parts: tuple[str, ...] = ()


@dataclass(frozen=True)
class Column:
    """`place` is the record's own column, or a sample's. `parts` are places in an entry."""

    name: str
    kind: Literal["fixed", "type", "info", "format"]
    place: int = INFO
    field: Field = Field("")
    parts: tuple[int, ...] = ()


@dataclass(frozen=True)
class Header:
    info: dict[str, Field]
    formats: dict[str, Field]
    samples: list[str]
    contigs: dict[str, int]
    width: int

    @classmethod
    def parse(cls, file: str, text: str) -> Header:
        *meta, titles = text.rstrip("\r\n").split("\n")
        names = titles.split("\t")
        if [name.upper() for name in names[:FORMAT]] != ["#CHROM", *FIXED[1:], "INFO"]:
            raise DataError(
                f"{file}, line {len(meta) + 1}: a VCF's header must end with #CHROM POS ID REF ALT "
                f"QUAL FILTER INFO, separated by tabs. This line starts {titles[:60]!r}."
            )
        fields: dict[str, dict[str, Field]] = {"INFO": {}, "FORMAT": {}}
        contigs = {}
        for declaration in filter(None, map(_DECLARATION.fullmatch, meta)):
            own = dict(_ATTRIBUTE.findall(declaration[2]))
            if declaration[1] != "contig" and "ID" in own:
                fields[declaration[1]][own["ID"]] = _field(own, declaration[1] == "INFO")
            elif "ID" in own and own.get("length", "").isdecimal():
                contigs[own["ID"]] = int(own["length"])
        contigs = contigs or _named_build(meta)
        return cls(fields["INFO"], fields["FORMAT"], names[FIRST_SAMPLE:], contigs, len(names))

    def with_undeclared(self, info: Iterable[str], formats: Iterable[str]) -> Header:
        """`info` has the keys that were seen, with their = if they had a value."""
        seen = {
            k.rstrip("="): Field(k.rstrip("="), type="String" if "=" in k else "Flag") for k in info
        }
        more_info = {key: field for key, field in seen.items() if key not in self.info}
        more_formats = {key: Field(key) for key in formats if key not in self.formats}
        return replace(self, info=self.info | more_info, formats=self.formats | more_formats)

    def columns(self, asked: Collection[str]) -> list[Column]:
        """A column that was `asked` for without its prefix is named so, if it is the only one."""
        columns = list(self._columns({name.rpartition("/")[0] for name in asked}))
        short = Counter(plain(short_name(column)) for column in columns)
        wanted = {name for name in asked if short[name] == 1}
        return [
            replace(column, name=short_name(column))
            if plain(short_name(column)) in wanted and not self._needs_sample(column)
            else column
            for column in columns
        ]

    def synonyms(self, columns: Sequence[Column]) -> dict[str, list[str]]:
        """Each column's name with and without its prefix."""
        found: dict[str, list[str]] = {}
        for column in (column for column in columns if not self._needs_sample(column)):
            short = short_name(column)
            prefixes = [column.field.key if column.parts else column.kind.upper()]
            if column.kind == "format":
                prefixes = ["FORMAT", *self.samples] if len(self.samples) == 1 else []
            names = {short, *(f"{prefix}/{short}" for prefix in prefixes)} - {column.name}
            for name in set(map(plain, names)):
                found.setdefault(name, []).append(column.name)
        return found

    def advice(self) -> dict[str, str]:
        """For a FORMAT field that is asked for without saying whose."""
        if len(self.samples) < 2:
            return {}
        samples = f"Its {len(self.samples):,} samples: {listed(self.samples)}."
        return {
            plain(name): f'Each sample has its own; name one, as in "{self.samples[0]}/{key}". '
            + samples
            for key in self.formats
            for name in (key, f"FORMAT/{key}")
        }

    def _needs_sample(self, column: Column) -> bool:
        """Where only the named samples have columns, a bare name would seem to be theirs alone."""
        return column.kind == "format" and len(self.samples) > MOST_LISTED_SAMPLES

    def _columns(self, prefixes: Collection[str]) -> Iterator[Column]:
        yield from (Column(name, "fixed", place) for place, name in enumerate(FIXED))
        if "TYPE" not in self.info:
            yield Column("TYPE", "type")
        for key, field in self.info.items():
            yield Column("TYPE" if key == "TYPE" else f"INFO/{key}", "info", INFO, field)
            for place, part in enumerate(field.parts):
                yield Column(f"{key}/{part}", "info", INFO, field, (place,))
            for prefix in (
                part.removesuffix("DS_AG") for part in field.parts if part.endswith("DS_AG")
            ):
                if {prefix + part for part in SPLICE_PARTS} <= set(field.parts):
                    places = tuple(field.parts.index(prefix + part) for part in SPLICE_PARTS)
                    yield Column(f"{key}/{prefix}DS_max", "info", INFO, field, places)
        for place, sample in enumerate(self.samples, FIRST_SAMPLE):
            is_listed = 1 < len(self.samples) <= MOST_LISTED_SAMPLES or plain(sample) in prefixes
            if is_listed or len(self.samples) == 1:
                prefix = sample if is_listed else "FORMAT"
                yield from (
                    Column(f"{prefix}/{k}", "format", place, f) for k, f in self.formats.items()
                )


def _named_build(meta: Sequence[str]) -> dict[str, int]:
    for pattern in _BUILD_LINES:
        text = " ".join(found[1] for found in map(re.compile(pattern).match, meta) if found)
        if builds := [size for name, size in _BUILDS.items() if re.search(name, text, re.I)]:
            return {"1": builds[0]} if len(builds) == 1 else {}
    return {}


def short_name(column: Column) -> str:
    if column.kind == "format":
        return column.field.key
    return column.name.split("/", 1)[-1] if column.kind == "info" else column.name


def _field(attributes: dict[str, str], is_info: bool) -> Field:
    listed = is_info and _PART_LIST.search(attributes.get("Description", "").replace('\\"', '"'))
    names = re.sub(r"^\((.*)\)$", r"\1", listed[1].strip(" .")).split("|") if listed else []
    parts = [name.strip().replace(" / ", "/") for name in names]
    number, kind = attributes.get("Number", "."), attributes.get("Type", "String")
    return Field(attributes["ID"], number, kind, tuple(parts))
