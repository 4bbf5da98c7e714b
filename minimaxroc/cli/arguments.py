"""Reading an ordinary command line. Importing typer would make a short run half as long again."""

from collections.abc import Sequence
from getopt import GetoptError, gnu_getopt
from typing import Any

from minimaxroc.cli.command import NAMES, Request, load
from minimaxroc.cli.help import option_fields
from minimaxroc.options.declare import declaration
from minimaxroc.settings import flag


def ordinary_request(arguments: Sequence[str]) -> Request | None:
    """None for help, completion and mistakes, which are typer's to answer."""
    if not arguments or arguments[0] not in NAMES:
        return None
    command = load(arguments[0])
    known = {n: f for f in option_fields(command) for n in (flag(f.name), *declaration(f).aliases)}
    # getopt would take an abbreviation, which a later option could make ambiguous.
    if any(word.startswith("--") and word.split("=")[0] not in known for word in arguments):
        return None
    long = [n[2:] + "=" * (f.default is not False) for n, f in known.items() if n[1] == "-"]
    short = [n[1:] + ":" * (f.default is not False) for n, f in known.items() if n[1] != "-"]
    try:
        pairs, files = gnu_getopt(list(arguments[1:]), "".join(short), long)
    except GetoptError:
        return None
    if any(file != "-" and file.startswith("-") for file in files):
        return None
    given: dict[str, Any] = {}
    for name, value in pairs:
        field = known[name]
        given[field.name] = field.default is False or [*given.get(field.name, ()), value]
    if command.argument:
        if not files:
            return None
        given[command.argument] = files.pop(0)
    return Request(command, files or ["-"], given)
