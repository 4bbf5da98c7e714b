"""What a command is: its words, its options and the analysis behind it."""

from dataclasses import dataclass
from importlib import import_module

from minimaxroc.options.declare import Options
from minimaxroc.options.inputs import TableOptions
from minimaxroc.options.output import OutputOptions

# In the order of use.
NAMES = ("threshold", "roc", "auc", "compare", "gas-select", "apply", "report", "tally")


@dataclass(frozen=True)
class Command:
    """`examples` run as they stand in the test_data folder. `columns` says what each one holds."""

    name: str
    summary: str
    description: str
    examples: tuple[str, ...]
    options: type[TableOptions]
    columns: dict[str, str]
    output: type[Options] = OutputOptions
    # An option that is given by position, before the files.
    argument: str | None = None
    # Options that are taken only to say why they cannot work, and are not advertised.
    refused: tuple[str, ...] = ()

    @property
    def module(self) -> str:
        return self.name.replace("-", "_")


def load(name: str) -> Command:
    command: Command = import_module(f"minimaxroc.cli.{name.replace('-', '_')}").COMMAND
    return command
