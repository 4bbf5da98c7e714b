"""What a command is: its words, its options and the analysis behind it."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from minimaxroc.options.declare import Options
from minimaxroc.options.inputs import TableOptions
from minimaxroc.options.output import OutputOptions

# In the order of use.
NAMES = ("threshold", "roc", "auc", "compare", "evidence", "gas-select", "apply", "report", "tally")


@dataclass(frozen=True)
class Command:
    """`examples` run as they stand in the test_data folder. `columns` says what each one holds.

    -h shows the first sentence of the `description`, the first three examples, and the first
    sentence of each option that is named in `common`.
    """

    name: str
    summary: str
    description: str
    examples: tuple[str, ...]
    options: type[TableOptions]
    common: str
    columns: dict[str, str]
    output: type[Options] = OutputOptions
    # An option that is given by position, before the files.
    argument: str | None = None
    # Options that are taken only to say why they cannot work, and are not advertised.
    refused: tuple[str, ...] = ()


class Request(NamedTuple):
    """A parsed command line. Each option has every value that it was given, as text."""

    command: Command
    files: list[str]
    given: dict[str, Any]


def load(name: str) -> Command:
    """Imported on demand, so that a run declares only its own options."""
    match name:
        case "threshold":
            from minimaxroc.cli.threshold import COMMAND
        case "roc":
            from minimaxroc.cli.roc import COMMAND
        case "auc":
            from minimaxroc.cli.auc import COMMAND
        case "compare":
            from minimaxroc.cli.compare import COMMAND
        case "evidence":
            from minimaxroc.cli.evidence import COMMAND
        case "gas-select":
            from minimaxroc.cli.gas_select import COMMAND
        case "apply":
            from minimaxroc.cli.apply import COMMAND
        case "report":
            from minimaxroc.cli.report import COMMAND
        case "tally":
            from minimaxroc.cli.tally import COMMAND
    return COMMAND
