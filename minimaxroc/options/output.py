"""The options that say where the result goes, the same for every command."""

from dataclasses import dataclass
from typing import Any

from minimaxroc.options.declare import Options, option
from minimaxroc.options.inputs import RUN
from minimaxroc.settings import FORMATS


def field_names(value: Any) -> tuple[str, ...]:
    names = value.split(",") if isinstance(value, str) else value
    return tuple(dict.fromkeys(str(name).strip() for name in names))


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DestinationOptions(Options):
    output: str | None = option(
        None, "Write to this file instead of standard output.", RUN, "FILE", aliases=("-o",),
        path="written")
    quiet: bool = option(False, "Print no notices or progress.", RUN, aliases=("-q",))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class OutputOptions(DestinationOptions):
    format: str | None = option(
        None, "The output's format. By default it follows the ending of -o; otherwise it is a "
        "table in a terminal and TSV in a pipe.", RUN, choices=FORMATS)
    fields: tuple[str, ...] | None = option(
        None, "Write only these columns, in this order.", RUN, "A,B", parse=field_names)
    no_output_header: bool = option(False, "Write no header line.", RUN)
