"""The options of `report`."""

from dataclasses import dataclass

from minimaxroc.errors import UsageError
from minimaxroc.options.declare import option
from minimaxroc.options.inputs import RUN
from minimaxroc.options.threshold import UNCERTAINTY, ThresholdOptions
from minimaxroc.options.validation import risk_option, several_using_option


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ReportOptions(ThresholdOptions):
    writes_table = False
    shows_kept = True

    using: tuple[str, ...] = several_using_option()  # type: ignore[assignment]
    risk: bool = risk_option()
    intervals: bool = option(False, "Always on: a report has every interval.", UNCERTAINTY)
    format: str | None = option(
        None, "The report's format. By default it follows the ending of -o, and is otherwise text.",
        RUN, choices=("text", "html", "json"))
    multiqc: str | None = option(None, "Also write files for MultiQC into this folder.", RUN, "DIR")
    # fmt: on

    def check(self) -> None:
        super().check()
        if self.each_class:
            raise UsageError(
                "A report is for two classes, not --each-class; use --positive V --rest-negative."
            )

    @property
    def has_intervals(self) -> bool:
        return True
