"""Writes man/*.1 and docs/commands.md from the commands' definitions: `make man`."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from minimaxroc import __version__
from minimaxroc.cli import help
from minimaxroc.cli.command import NAMES, Command, load

# The release's date, not today's, so that the pages can be made again byte for byte.
RELEASED = "2027-01-04"
EXIT_STATUSES = {
    "0": "Success.",
    "1": "A problem with the data or the files, such as an unknown column.",
    "2": "A mistake in the options.",
    "130, 143": "Stopped by Ctrl-C, or by SIGTERM.",
    "141": "The reader of the output closed the pipe. Nothing is printed.",
}
ENVIRONMENT = {
    "OMP_NUM_THREADS": "The default of --threads.",
    "TMPDIR": "Where temporary files go when --memory is full.",
    "NO_COLOR": "Turns off colour in results.",
}
STREAMS = (
    "Results go to standard output or to -o FILE, and everything else to standard error. A file "
    "appears whole or not at all, and an input is never overwritten. The same input, options and "
    "--seed give the same bytes, whatever --threads or --memory."
)


class Section(NamedTuple):
    """Its body is a paragraph, command lines, or terms with their meanings."""

    heading: str
    body: str | tuple[str, ...] | help.Definitions


def pages() -> dict[str, str]:
    """Each generated file's text, by its path in the repository."""
    commands = list(map(load, NAMES))
    made = {f"man/minimaxroc-{command.name}.1": _command_page(command) for command in commands}
    return made | {"man/minimaxroc.1": _tool_page(commands), "docs/commands.md": _guide(commands)}


def _tool_page(commands: Sequence[Command]) -> str:
    others = sorted(f"minimaxroc-{command.name}(1)" for command in commands)
    sections = [
        Section("Synopsis", help.USAGE),
        Section("Description", STREAMS),
        Section("Commands", {command.name: command.summary for command in commands}),
        Section("Examples", help.EXAMPLES),
        Section("Options", help.TOOL_OPTIONS),
        Section("Environment", ENVIRONMENT),
        Section("Exit status", EXIT_STATUSES),
        Section("See also", ", ".join(others)),
    ]
    return _man_page("minimaxroc", help.SUMMARY, sections)


def _command_page(command: Command) -> str:
    sections = [
        Section("Synopsis", help.usage(command)),
        Section("Description", command.description),
        Section("Examples", command.examples),
        Section("Arguments", help.arguments(command)),
        *(Section(f"Options: {h}", terms) for h, terms in help.option_sections(command).items()),
        Section("Output columns", command.columns),
        Section("Exit status", EXIT_STATUSES),
        Section("See also", f"minimaxroc(1). {help.FURTHER}"),
    ]
    return _man_page(f"minimaxroc-{command.name}", command.summary, sections)


def _man_page(name: str, summary: str, sections: Sequence[Section]) -> str:
    lines = [f'.TH {name.upper()} 1 {RELEASED} "minimaxroc {__version__}"', ".nh", ".ad l"]
    lines += [".SH NAME", *_filled(f"{name} - {summary.rstrip('.')}")]
    for heading, body in sections:
        lines += [f'.SH "{_roff(heading.upper())}"'] if body else []
        if isinstance(body, str):
            lines += _filled(body)
        elif isinstance(body, tuple):
            lines += [".nf", *map(_roff, body), ".fi"]
        else:
            for term, text in body.items():
                lines += [".TP", f"\\fB{_roff(term)}\\fR", *_filled(text)]
    return "\n".join(lines) + "\n"


def _roff(text: str) -> str:
    """Hyphens and quotes stay as they are typed, so that an example can be pasted."""
    return text.translate({ord("\\"): r"\e", ord("-"): r"\-", ord("'"): r"\(aq"})


def _filled(text: str) -> list[str]:
    lines = textwrap.wrap(_roff(text), 76, break_long_words=False, break_on_hyphens=False)
    return [r"\&" * line.startswith(".") + line for line in lines]


def _guide(commands: Sequence[Command]) -> str:
    return "\n\n".join(_guide_blocks(commands)) + "\n"


def _guide_blocks(commands: Sequence[Command]) -> Iterator[str]:
    options = {
        command.name: [
            (heading, term, text)
            for heading, terms in help.option_sections(command).items()
            for term, text in terms.items()
        ]
        for command in commands
    }
    takers: dict[tuple[str, str, str], list[str]] = {}
    for name, entries in options.items():
        for entry in entries:
            takers.setdefault(entry, []).append(name)
    shared = {entry: names for entry, names in takers.items() if 2 * len(names) >= len(commands)}

    yield "<!-- Made by `make man` from minimaxroc/cli and minimaxroc/options: edit those. -->"
    yield "# Commands"
    yield _markdown(STREAMS) + " The examples run in `test_data/`."
    yield "[Methods](methods.md) says how each number is worked out."
    summaries = ([f"[{c.name}](#{c.name})", _markdown(c.summary)] for c in commands)
    yield _table(["command", "purpose"], list(summaries))
    for command in commands:
        yield f"## {command.name}"
        yield f"`{help.usage(command)}`"
        yield _markdown(command.description)
        yield "\n".join(["```sh", *command.examples, "```"])
        if own := {e[1]: e[2] for e in options[command.name] if e not in shared}:
            yield _definitions("option", own)
        if command.columns:
            yield _definitions("column", command.columns)
    yield "## Shared options"
    for heading in dict.fromkeys(heading for heading, _, _ in shared):
        yield f"### {heading}"
        rows = [
            [_code(term), _markdown(text), ", ".join(n for n in NAMES if n not in names)]
            for (section, term, text), names in shared.items()
            if section == heading
        ]
        yield _table(["option", "meaning", "not in"], rows)
    yield "## Environment"
    yield _definitions("variable", ENVIRONMENT)
    yield "## Exit status"
    yield _definitions("status", EXIT_STATUSES)


def _definitions(kind: str, terms: help.Definitions) -> str:
    rows = [[_code(term), _markdown(text)] for term, text in terms.items()]
    return _table([kind, "meaning"], rows)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _code(term: str) -> str:
    return "`" + term.replace("|", r"\|") + "`"


def _markdown(text: str) -> str:
    escaped = re.sub(r"[*<|]|(?<!\w)_", r"\\\g<0>", text)
    return re.sub(r"(?<![\w-])--?[a-z][a-z0-9-]*", r"`\g<0>`", escaped)


if __name__ == "__main__":
    for path, text in pages().items():
        Path(path).write_text(text, encoding="utf-8")
