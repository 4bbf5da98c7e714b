"""The options of `evidence`."""

from dataclasses import dataclass
from typing import Any

from minimaxroc.levels import DEFAULT_PRIOR
from minimaxroc.options import parsers
from minimaxroc.options.declare import option
from minimaxroc.options.inputs import RUN, StreamOptions
from minimaxroc.options.plot_size import plot_size_option
from minimaxroc.options.threshold import MAX_REPLICATES, min_class_option, plot_option

CALIBRATION = "Calibration"


def prior(value: Any) -> float:
    number = float(parsers.proportion(value))
    # At 0.9 a variant is likely pathogenic with no evidence at all.
    if not 1e-9 <= number < 0.9:
        raise ValueError("it must be at least 1e-9, and under 0.9")
    return number


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class EvidenceOptions(StreamOptions):
    follows_groups = True

    prior: float = option(
        DEFAULT_PRIOR, "The share of pathogenic variants that you expect among those that "
        "you will grade.", CALIBRATION, "Q", parse=prior)
    population: Any = option(
        None, "The same scores for variants of unknown class, such as gnomAD's. They set how wide "
        "a range of scores each estimate draws on.", CALIBRATION, "FILE", parse=parsers.table,
        path="read")
    bootstrap: int = option(
        10_000, "How many times to resample the variants. Each threshold must hold in 95% of the "
        "resamples.", CALIBRATION, "N", parse=parsers.whole(20, MAX_REPLICATES))
    min_class: int = min_class_option(CALIBRATION)
    save: str | None = option(
        None, "Save the bands, for apply and --using. With --by, each group's are saved.", RUN,
        "FILE", path="written")
    plot: str | None = plot_option("Draw the evidence at each score, and the bands")
    plot_size: float | None = plot_size_option()
    # fmt: on

    def check(self) -> None:
        super().check()
        self.only_with(self.plot, "--plot", "plot_size")
        self.excludes("using", "save", "prior")
        resamples = self.plot or not self.using
        self.only_with(resamples, "--plot, as --using keeps its bands", "population", "bootstrap")
