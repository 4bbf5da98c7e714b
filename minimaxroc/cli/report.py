from minimaxroc.cli.command import Command
from minimaxroc.options.output import DestinationOptions
from minimaxroc.options.threshold import ThresholdOptions

COMMAND = Command(
    name="report",
    summary="Show all of it: in the terminal, or as one page to send on.",
    description="",
    examples=("minimaxroc report scores.tsv",),
    options=ThresholdOptions,
    output=DestinationOptions,
    columns={},
)
