"""The options of `auc` and `compare`."""

import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.declare import Options, option
from minimaxroc.options.inputs import MAX_TOTAL, InputOptions, StreamOptions
from minimaxroc.options.parsers import Range
from minimaxroc.options.threshold import UNCERTAINTY, bootstrap_option, confidence_option

AREAS = "Areas"
RANKING = "Which rows"
PAIRS = "What to compare"

MAX_PAIRS = 1_000_000
METRIC_FORMS = "average_precision, interpolated_pr_auc, rocN, bedroc[:ALPHA], enrichment[:FRACTION]"


class Metric(NamedTuple):
    kind: str
    parameter: float = 0

    @property
    def column(self) -> str:
        return {
            "roc": f"roc{self.parameter:.0f}",
            "bedroc": f"bedroc_{self.parameter:g}",
            "enrichment": f"enrichment_factor_{100 * self.parameter:g}pct",
        }.get(self.kind, self.kind)


def metric(value: Any) -> Metric:
    if isinstance(value, Metric):
        return value
    kind, _, parameter = str(value).lower().partition(":")
    kind = kind.replace("-", "_").removesuffix("_factor")
    if kind in ("auc", "average_precision", "interpolated_pr_auc") and not parameter:
        return Metric(kind)
    if re.fullmatch(r"roc\d+", kind) and not parameter:
        return Metric("roc", parsers.whole(1, MAX_TOTAL)(kind[3:]))
    if kind == "bedroc":
        return Metric(kind, parsers.real(0.01, 10_000)(parameter or 20))
    if kind == "enrichment":
        return Metric(kind, parsers.real(1e-9, 1)(parameter or 0.01))
    raise ValueError(f'"{value}" is not one of {METRIC_FORMS}')


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AreaOptions(Options):
    partial_fpr: Range | None = option(
        None, "The partial AUC over this range of false positive rates.", AREAS, "LO:HI",
        parse=parsers.rate_range)
    partial_tpr: Range | None = option(
        None, "The partial AUC over this range of true positive rates.", AREAS, "LO:HI",
        parse=parsers.rate_range)
    metric: tuple[Metric, ...] = option(
        (), f"Another measure: {METRIC_FORMS}.", AREAS, "NAME", parse=metric)
    confidence: float = confidence_option()


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class AucOptions(AreaOptions, StreamOptions):
    ci: str | None = option(
        None, "The AUC's interval: by default envelope, or any --bootstrap's. delong agrees with "
        "pROC.", UNCERTAINTY, choices=("envelope", "delong"))
    bootstrap: int = bootstrap_option("An interval for every area, from N replicates.")
    sort: bool = option(False, "Put the highest AUC first.", RANKING)
    top: int | None = option(
        None, "Keep the N rows with the highest AUC.", RANKING, "N",
        parse=parsers.whole(1, MAX_TOTAL))
    min_class: int = option(
        0, "With --by, drop the groups that have fewer than N of either class.", RANKING, "N",
        parse=parsers.whole(0, MAX_TOTAL))
    mean: bool = option(False, "With --by, add each score's mean over the groups.", RANKING)
    # fmt: on

    def check(self) -> None:
        super().check()
        self.at_most_one("partial_fpr", "partial_tpr")


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CompareOptions(AreaOptions, InputOptions):
    reference: str | None = option(
        None, "Compare each score with this one (with --between, each group with this one).",
        PAIRS, "COL")
    between: str | None = option(
        None, "Compare each score between the independent groups of this column.", PAIRS, "COL")
    ci: str | None = option(
        None, "DeLong's interval: by default envelope, which is wider where very few rows are "
        "misranked. delong agrees with pROC.", UNCERTAINTY, choices=("envelope", "delong"))
    bootstrap: int = bootstrap_option("Test with N replicates, as every area but the AUC needs.")
    # fmt: on

    def check(self) -> None:
        super().check()
        self.only_with(self.using, "--using", "kernel")
        self.at_most_one("partial_fpr", "partial_tpr", "metric")
        self.at_most_one("ci", "bootstrap")
        if len(self.metric) > 1:
            raise UsageError("compare tests one --metric at a time.")
        if self.metric != (Metric("auc"),):
            self.only_with(self.bootstrap, "--bootstrap N", "partial_fpr", "partial_tpr", "metric")
        self.only_with(self.between, "--between, as it gives one score", "using")
        self.excludes("between", "total_positives", "total_negatives")
