"""The options of `auc` and `compare`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.declare import Options, option
from minimaxroc.options.inputs import InputOptions, StreamOptions, each_class_option
from minimaxroc.options.parsers import Range
from minimaxroc.options.threshold import (
    UNCERTAINTY,
    bootstrap_option,
    confidence_option,
    min_class_option,
)
from minimaxroc.options.validation import risk_option, several_using_option
from minimaxroc.settings import MAX_TOTAL

if TYPE_CHECKING:
    from minimaxroc.engine.areas import Area

MEASURES = "Areas"
RANKING = "Which rows"
PAIRS = "What to compare"

MAX_PAIRS = 1_000_000
METRIC_FORMS = "average_precision, interpolated_pr_auc, rocN, bedroc[:ALPHA], enrichment[:FRACTION]"


class Metric(NamedTuple):
    """A row of `engine.areas.AREAS`, with its parameter."""

    column: str
    area: Area
    highest: float = 1


def metric(value: Any) -> Metric:
    from minimaxroc.engine.areas import AREAS  # Only now, as the help needs no NumPy.

    name, _, parameter = str(value).lower().partition(":")
    name = name.replace("-", "_").removesuffix("_factor")
    stem = name.rstrip("0123456789")
    kind, number = AREAS.get(stem), None
    if kind and kind.limits is None and name == stem and not parameter:
        number = 0.0
    elif kind and kind.limits and kind.default is None and name != stem and not parameter:
        number = parsers.whole(*map(int, kind.limits))(name.removeprefix(stem))
    elif kind and kind.limits and kind.default and name == stem:
        number = parsers.real(*kind.limits)(parameter or kind.default)
    if kind and number is not None:
        return Metric(
            kind.column(number) if kind.column else name, kind.build(number), kind.highest
        )
    raise ValueError(f'"{value}" is not one of {METRIC_FORMS}')


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AreaOptions(Options):
    partial_fpr: Range | None = option(
        None, "Measure only part of the curve, between two false positive rates. 0:0.1 is where "
        "specificity is at least 90%.", MEASURES, "LO:HI", parse=parsers.rate_range)
    partial_tpr: Range | None = option(
        None, "Measure only part of the curve, between two sensitivities, like 0.9:1.", MEASURES,
        "LO:HI", parse=parsers.rate_range)
    metric: tuple[Metric, ...] = option(
        (), f"Another measure of the curve. One of {METRIC_FORMS}.", MEASURES, "NAME",
        parse=metric)
    confidence: float = confidence_option()

    @property
    def partial_limits(self) -> tuple[float, float] | None:
        limits = self.partial_fpr or self.partial_tpr
        return limits and (float(limits.low), float(limits.high))

    @property
    def metrics(self) -> list[Metric]:
        """Any partial AUC, and then those of --metric."""
        from minimaxroc.engine.areas import partial_auc

        if not (limits := self.partial_limits):
            return list(self.metric)
        area = partial_auc(*limits, over_tpr=self.partial_tpr is not None)
        return [Metric("partial_auc", area), *self.metric]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AucOptions(AreaOptions, StreamOptions):
    each_class: bool = each_class_option()
    using: tuple[str, ...] = several_using_option()  # type: ignore[assignment]
    risk: bool = risk_option()
    ci: str | None = option(
        None, "How to make the AUC's interval. The default, envelope, is the outer limits of two "
        "methods, and holds in small samples too; delong agrees with pROC. With --bootstrap, the "
        "default is its interval.", UNCERTAINTY, choices=("envelope", "delong"))
    bootstrap: int = bootstrap_option("Give every area an interval, from N resamples.")
    sort: bool = option(
        False, "Put the best AUC first. Without --by, --direction or --lower, the best is the one "
        "furthest from 0.5.", RANKING)
    top: int | None = option(
        None, "Keep only the N best rows. They are ranked as by --sort.", RANKING, "N",
        parse=parsers.whole(1, MAX_TOTAL))
    min_class: int = min_class_option(RANKING)
    mean: bool = option(
        False, "With --by or --each-class, add each score's mean over the groups or classes.",
        RANKING)
    # fmt: on

    def check(self) -> None:
        super().check()
        self.at_most_one("partial_fpr", "partial_tpr")


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CompareOptions(AreaOptions, InputOptions):
    shows_kept = True

    using: tuple[str, ...] = several_using_option()  # type: ignore[assignment]
    reference: str | None = option(
        None, "Compare each score with this one only. With --between, it names the group to "
        "compare with.", PAIRS, "COL")
    between: str | None = option(
        None, "Compare a score between the groups in this column. The groups must not share "
        "subjects.", PAIRS, "COL")
    ci: str | None = option(
        None, "How to make the difference's interval. The default, envelope, is DeLong's, widened "
        "where classes are small or almost perfectly separated; delong agrees with pROC.",
        UNCERTAINTY, choices=("envelope", "delong"))
    bootstrap: int = bootstrap_option("Test by N resamples. Every area but the AUC needs this.")
    # fmt: on

    def implied(self) -> dict[str, Any]:
        if self.between:
            return {"by": (*self.by, self.between)}
        if self.reference and self.score and not self.using:
            return {"score": tuple(dict.fromkeys((*self.score, self.reference)))}
        return {}

    def check(self) -> None:
        super().check()
        self.only_with(self.using, "--using", "kernel")
        self.at_most_one("partial_fpr", "partial_tpr", "metric")
        self.at_most_one("ci", "bootstrap")
        if len({metric.column for metric in self.metric}) > 1:
            raise UsageError("compare tests one --metric at a time.")
        if [metric.column for metric in self.metric] != ["auc"]:
            self.only_with(self.bootstrap, "--bootstrap N", "partial_fpr", "partial_tpr", "metric")
        self.excludes("between", "total_positives", "total_negatives")
