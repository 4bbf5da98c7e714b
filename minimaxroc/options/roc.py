"""The options of `roc`."""

from dataclasses import dataclass

from minimaxroc.options import parsers
from minimaxroc.options.declare import option
from minimaxroc.options.inputs import StreamOptions, each_class_option
from minimaxroc.options.plot_size import plot_size_option
from minimaxroc.options.threshold import plot_option
from minimaxroc.options.validation import risk_option, several_using_option

POINTS = "Which points"


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RocOptions(StreamOptions):
    each_class: bool = each_class_option()
    using: tuple[str, ...] = several_using_option()  # type: ignore[assignment]
    risk: bool = risk_option()
    corners: bool = option(False, "Drop the points that lie on a straight stretch.", POINTS)
    hull: bool = option(
        False, "Keep only the corners of the curve's convex hull, its outline with the dents "
        "filled in.", POINTS)
    points: int | None = option(
        None, "Keep at most N points of each curve. Its shape and its minimax point are kept.",
        POINTS, "N", parse=parsers.whole(3, 10**9))
    plot: str | None = plot_option("Draw the curves")
    plot_size: float | None = plot_size_option()
    # fmt: on

    def check(self) -> None:
        super().check()
        self.only_with(self.plot, "--plot", "plot_size")
        self.at_most_one("corners", "hull")
