"""What there is to show. The analyses fill it in; every view in this package only reads it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import asdict

from minimaxroc.engine.risk import RiskCurves
from minimaxroc.engine.rules import COMPARISONS
from minimaxroc.feedback import listed
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.results import Array, Classes
from minimaxroc.saved import Saved, SavedModel

Row = dict[str, Any]
# A group with fewer cases of a class is ranked after the larger ones.
SMALL_CLASS = 20


class Stops(NamedTuple):
    """Real cuts of a curve, strictest first. A threshold of NaN closes it with unscored rows."""

    threshold: Array
    tp: Array
    fp: Array
    sensitivity: Array
    specificity: Array
    precision: Array


def rule_at(stop: int, *, lower: bool) -> str:
    """The first stop calls nothing, not even an infinite score."""
    return COMPARISONS[2 * lower + (stop == 0)]


def in_words(score: str, saved: Saved | None) -> str:
    """A score's name for sentences and legends. Tables keep the name that commands print."""
    if isinstance(saved, SavedModel) and score.endswith(":kept"):
        return f"{score.removesuffix(':kept')}'s kept columns ({listed(saved.features, 3)})"
    return score


class Mark(NamedTuple):
    """A named cut. Its threshold may lie between two scores, and calls the rows of its stop.

    `rounded` is the threshold in the fewest digits that call the same rows.
    """

    name: str
    rule: str
    threshold: float
    stop: int
    rounded: float


class Histogram(NamedTuple):
    """Each class's share in each bin.

    With `piled`, the end bins also hold what lies beyond; with `discrete`, a bin holds one score.
    """

    edges: Array
    positives: Array
    negatives: Array
    log: bool
    piled: bool
    discrete: bool


@dataclass(frozen=True)
class Curve:
    """`chosen` are the cuts that were asked for, and `rivals` those that they are set against.

    `score` names what the thresholds are of, and `outline` picks the few stops that hold the shape.
    `title` is its name in words.
    """

    name: str
    title: str
    score: str
    lower: bool
    positives: float
    negatives: float
    auc: float
    stops: Stops
    every_cut: bool
    outline: Array
    chosen: list[Mark]
    rivals: list[Mark]
    histogram: Histogram
    # The positives and negatives that count without a score.
    ranked_last: tuple[float, float]
    confidence: float
    auc_interval: tuple[float, float] | None
    # The outline of the ROC curve's confidence band: false positive rates, and sensitivities.
    band: tuple[Array, Array] | None
    # Gives a threshold, under a rule, in the fewest digits that call the same rows.
    shortest: Callable[[float, str], float]
    risk: RiskCurves | None = None
    # Whether its rows are independent, and weigh alike.
    is_counted: bool = True

    @property
    def prevalence(self) -> float:
        return self.positives / (self.positives + self.negatives)


@dataclass(frozen=True)
class Entry:
    """One score in one group: its row of `auc`, and its row of `threshold` for each rule."""

    name: str
    area: Row
    points: list[Row]
    saved: Saved | None
    is_training: bool
    # How many subjects gave its rows, if one is known to repeat; else 0.
    subjects: int
    # The reason, should its AUC have no interval.
    obstacle: str

    @property
    def title(self) -> str:
        score: str = self.area["score"]
        return in_words(score, self.saved) + self.name.removeprefix(score)

    @property
    def group(self) -> str:
        return self.name.removeprefix(self.area["score"]).removeprefix(", ")


class GroupRates(NamedTuple):
    """Each has a row for sensitivity and one for specificity, and a column for each group."""

    rates: Array
    low: Array
    high: Array


@dataclass(frozen=True)
class Sharing:
    """A column's groups at their `shared` cut and at their `own`. `pooled` is all their rows."""

    column: str
    groups: list[str]
    shared: GroupRates
    own: GroupRates
    pooled: Array
    # The level of each interval, at which all of them hold together.
    confidence: float

    @property
    def weakest_first(self) -> Array:
        return np.argsort(np.fmin(*self.shared.rates), kind="stable")

    @property
    def departures(self) -> Array:
        """Marks the rates that differ from the pooled ones by more than chance."""
        pooled = self.pooled[:, None]
        return np.asarray((self.shared.high < pooled) | (self.shared.low > pooled))


@dataclass(frozen=True)
class Findings:
    """`ranking` holds the best of the tables' entries, best first; the first few have `curves`."""

    thresholds: pa.Table
    areas: pa.Table
    ranking: list[Entry]
    curves: list[Curve]
    comparisons: list[Row]
    not_compared: str | None
    classes: Classes
    left_out: tuple[str, ...]
    options: ThresholdOptions
    by_subject: bool
    # Subjects repeat, and the input does not say which.
    lacks_subjects: bool
    sharing: Sharing | None
    command: str = ""
    warnings: Sequence[str] = ()

    @property
    def total(self) -> int:
        return len(self.areas)

    @property
    def is_unproven(self) -> bool:
        low = self.ranking[0].area["auc_low"]
        return low is not None and (low <= 0.5 or self.may_lead_by_luck)

    @property
    def may_lead_by_luck(self) -> bool:
        """The leader's interval does not allow for its being picked from many; its q-value does."""
        q_value = self.ranking[0].area["q_value"] if self.total > 1 else None
        return q_value is not None and q_value > 1 - self.options.confidence

    @property
    def transformed(self) -> bool:
        return not self.model and bool(self.curves[0].score != self.ranking[0].area["score"])

    @property
    def is_training(self) -> bool:
        return self.ranking[0].is_training

    @property
    def saved(self) -> Saved | None:
        return self.ranking[0].saved

    @property
    def model(self) -> SavedModel | None:
        return self.saved if isinstance(self.saved, SavedModel) else None

    @property
    def models(self) -> dict[str, SavedModel]:
        """Every listed model, by the name of its score."""
        return {e.area["score"]: e.saved for e in self.ranking if isinstance(e.saved, SavedModel)}

    @property
    def steps(self) -> list[Row]:
        return [asdict(step) for step in self.model.steps] if self.model else []
