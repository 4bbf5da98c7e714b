"""Saved rules, models and bands: versioned JSON that is only data. See docs/formats.md."""

import math
import zlib
from collections.abc import Container, Iterable
from itertools import pairwise
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from minimaxroc import __version__
from minimaxroc.errors import DataError
from minimaxroc.levels import POINTS
from minimaxroc.results import Classes, Transforms
from minimaxroc.settings import Condition

FORMAT, VERSION = "minimaxroc", 2
MODEL_SCORE = "gas_score"
MAX_BYTES = 1 << 30

Moderate = Annotated[float, Meta(ge=-1e100, le=1e100)]


class Record(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Term(Record, frozen=True):
    """One column of a model: (x - centre) / scale, with x held within any limits.

    With a level, x is 1 where the cell equals it.
    """

    feature: str
    level: str | None
    median: float
    centre: float
    scale: Annotated[float, Meta(gt=0)]
    limits: tuple[float, float] | None = None


class Linear(Record, frozen=True, tag_field="type", tag="linear"):
    coefficients: list[Moderate]
    intercept: Moderate


class KernelMachine(Record, frozen=True, tag_field="type", tag="kernel"):
    kernel: str
    gamma: Moderate
    degree: Annotated[int, Meta(ge=1, le=20)]
    support_vectors: list[list[Moderate]]
    weights: list[Moderate]
    intercept: Moderate


class Step(Record, frozen=True):
    """A row of the table that gas-select printed."""

    step: int
    feature: str
    train_auc: float | None
    coefficient: float | None
    cv_auc: float | None
    cv_auc_sd: float | None
    frequency: float | None


class AtCut(Record, frozen=True):
    """For a lab's records: the rows that the cut was chosen on, and its rates there."""

    positives: float
    negatives: float
    sensitivity: float
    specificity: float

    @classmethod
    def of(cls, tp: float, fp: float, fn: float, tn: float) -> AtCut:
        return cls(tp + fn, fp + tn, tp / (tp + fn), tn / (fp + tn))


class Risk(Record, frozen=True):
    """The probability of a positive is expit(intercept + slope * the model's score)."""

    intercept: Moderate
    slope: Annotated[float, Meta(ge=0, le=1e100)]


class Where(Record, frozen=True):
    """A --where on a part of a VCF's entries, such as CSQ/CANONICAL."""

    column: str
    operator: Literal["=", "!=", "<", "<=", ">", ">=", "~", "!~"]
    value: str

    def __post_init__(self) -> None:
        if self.operator[0] in "<>" and math.isnan(float(self.value)):
            raise ValueError("its --where has no number to compare with")


def stored_where(conditions: Iterable[Condition]) -> list[Where]:
    return msgspec.convert([condition._asdict() for condition in conditions], list[Where])


def conditions_of(where: Iterable[Where]) -> tuple[Condition, ...]:
    return tuple(Condition(own.column, own.operator, own.value) for own in where)


class _Saved(Record, frozen=True, kw_only=True, tag_field="kind"):
    format: str = FORMAT
    version: int = VERSION
    classes: Classes
    transforms: Transforms
    where: list[Where]
    na: list[str]
    decimal: Annotated[str, Meta(pattern=r"^[.,]$")] | None
    made_by: str | None = __version__


class _OneCut(_Saved, frozen=True, kw_only=True):
    rule: Literal[">=", ">", "<=", "<"]
    threshold: float | Literal["inf", "-inf"]
    at_cut: AtCut | None


class GroupCut(Record, frozen=True):
    """`group` has a value for each column of `by`."""

    group: list[str]
    rule: Literal[">=", ">", "<=", "<"]
    threshold: float | Literal["inf", "-inf"]
    at_cut: AtCut


class SavedRule(_OneCut, frozen=True, kw_only=True, tag="rule"):
    score: str
    criterion: str
    missing: Literal["drop", "worst"]
    by: list[str]
    groups: list[GroupCut]

    def __post_init__(self) -> None:
        if any(len(c.group) != len(self.by) or c.rule[0] != self.rule[0] for c in self.groups):
            raise ValueError("its groups do not match its columns or its direction")


class SavedModel(_OneCut, frozen=True, kw_only=True, tag="model"):
    terms: list[Term]
    levels: dict[str, list[str]]
    model: Linear | KernelMachine
    method: str
    steps: list[Step]
    row_hash: int | None
    # With "worst", a gap is a value below the limit of detection, and so ground for a call.
    missing: Literal["drop", "worst"]
    risk: Risk | None
    # The model of the --keep columns alone.
    kept: SavedModel | None

    def __post_init__(self) -> None:
        model = self.model
        if isinstance(model, Linear):
            rows = [model.coefficients]
        elif len(model.weights) != len(rows := model.support_vectors) or not rows:
            raise ValueError("its support vectors and weights do not pair up")
        if not self.terms or any(len(row) != len(self.terms) for row in rows):
            raise ValueError("its model does not have a value for each term")
        for term in self.terms:
            if term.level not in self.levels.get(term.feature, [None]):
                raise ValueError(f'the levels of "{term.feature}" do not match its terms')
        if not self.rule.startswith(">"):
            raise ValueError("a model's rule must be >= or >")

    @property
    def features(self) -> list[str]:
        """Each once, though a category has a term for each level."""
        return list(dict.fromkeys(term.feature for term in self.terms))


class Band(Record, frozen=True):
    """A score at or beyond `threshold` has at least these points. The counts are for records."""

    points: int
    threshold: float
    positives: float
    negatives: float


class GroupBands(Record, frozen=True):
    group: list[str]
    bands: list[Band]


class SavedEvidence(_Saved, frozen=True, kw_only=True, tag="evidence"):
    """`rule` is that of the pathogenic bands; the benign ones have the opposite."""

    score: str
    rule: Literal[">=", "<="]
    prior: Annotated[float, Meta(ge=1e-9, lt=0.9)]
    missing: Literal["drop", "worst"]
    bands: list[Band]
    by: list[str]
    groups: list[GroupBands]

    def __post_init__(self) -> None:
        if any(len(own.group) != len(self.by) for own in self.groups):
            raise ValueError("its groups do not match its columns")
        sign = 1 if self.rule == ">=" else -1
        for bands in self.bands, *(own.bands for own in self.groups):
            points = [band.points for band in bands]
            steps = [
                (sign * (a.threshold - b.threshold), a.points * b.points)
                for a, b in pairwise(bands)
            ]
            overlap = any(step < 0 or (step == 0 and sides < 0) for step, sides in steps)
            if overlap or points != [level for level in POINTS if level in points]:
                raise ValueError("its bands are not in order")


Saved = SavedRule | SavedModel | SavedEvidence


class _Envelope(Struct):
    format: str
    version: int


def refuse_newer(name: str, version: int, newest: int) -> None:
    if version > newest:
        raise DataError(
            f"{name} has format version {version}, from a newer minimaxroc; this one "
            f"reads up to {newest}. Upgrade minimaxroc."
        )


def stored_threshold(threshold: float) -> float | Literal["inf", "-inf"]:
    return float(threshold) if math.isfinite(threshold) else "inf" if threshold > 0 else "-inf"


def encode(saved: Saved) -> bytes:
    return msgspec.json.format(msgspec.json.encode(saved)) + b"\n"


def load(path: str) -> tuple[Saved, int]:
    """Also a fingerprint of the file's content, whatever its spacing."""
    try:
        with open(path, "rb") as file:
            start = file.read(4096).removeprefix(b"\xef\xbb\xbf")
            content = start + file.read(MAX_BYTES) if start.lstrip().startswith(b"{") else None
    except OSError as problem:
        raise DataError(f"cannot read {path}: {problem.strerror}.") from None
    if content is None:
        raise DataError(f"{path} is not a saved rule or model. Make one with --save.")
    saved, tidy = decode(content, path), msgspec.json.encode(msgspec.json.decode(content))
    return saved, zlib.crc32(msgspec.json.format(tidy) + b"\n")


def check_fields(found: Any, loaded: Any, excused: Container[str] = ()) -> None:
    """A field that has a default must be written all the same, or a lost one would go unseen."""
    if isinstance(loaded, list):
        for pair in zip(found, loaded) if loaded and isinstance(loaded[0], Struct) else ():
            check_fields(*pair)
    elif names := getattr(loaded, "__struct_fields__", getattr(loaded, "__dataclass_fields__", ())):
        if missing := [name for name in names if name not in found and name not in excused]:
            raise msgspec.ValidationError(f"the field `{missing[0]}` is missing")
        if unknown := found.keys() - {*names, "kind", "type"}:
            raise msgspec.ValidationError(f"the field `{min(unknown)}` is unknown")
        for name in found.keys() & set(names):
            check_fields(found[name], getattr(loaded, name))


def _upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    if fields["version"] == 1:
        fields = fields | {"na": [], "decimal": None, "made_by": None, "at_cut": None, "where": []}
        if isinstance(own := fields.get("transforms"), dict):
            first = ("abs", "log10", "multi")
            fields["transforms"] = own | {
                k: v for k, v in vars(Transforms()).items() if k not in first
            }
        if fields.get("kind") == "model":
            return fields | {"row_hash": None, "missing": "drop", "risk": None, "kept": None}
        return fields | {"by": [], "groups": []}
    return fields


def decode(content: bytes, name: str) -> Saved:
    try:
        envelope = msgspec.json.decode(content, type=_Envelope)
        if envelope.format == FORMAT and 1 <= envelope.version <= VERSION:
            fields = _upgraded(msgspec.json.decode(content))
            saved: Saved = msgspec.convert(fields, type=Saved)
            check_fields(fields, saved)
            return saved
    except (msgspec.MsgspecError, UnicodeError, RecursionError) as problem:
        raise DataError(f"{name} is damaged, or not a saved rule or model: {problem}.") from None
    if envelope.format == FORMAT:
        refuse_newer(name, envelope.version, VERSION)
    raise DataError(f"{name} is not a saved rule or model. Make one with --save.")
