"""The words that -h, --help, the man pages and docs/commands.md share."""

import re
from dataclasses import Field, fields
from typing import Any

from minimaxroc.cli.command import Command
from minimaxroc.options import inputs
from minimaxroc.options.declare import declaration
from minimaxroc.settings import flag

Definitions = dict[str, str]

SUMMARY = "Choose cutoffs for markers, compare them by ROC curves, and select small panels."
USAGE = "minimaxroc COMMAND [OPTIONS] [FILE]..."
EXAMPLES = (
    "minimaxroc threshold scores.tsv",
    "minimaxroc auc wdbc.tsv -l diagnosis --all --top 5",
    "minimaxroc gas-select wdbc.tsv -l diagnosis -k 5",
)
TOOL_OPTIONS = {
    "-h": "Show a command's examples and its common options.",
    "--help": "Show all of a command's options.",
    "--version": "Print the version.",
    "--install-completion": "Install tab completion for the current shell.",
    "--show-completion": "Print the completion script instead.",
}
FILES = "One or more tables, read as one. With none, or -, standard input is read."
FURTHER = "The examples run in the source's test_data folder. The methods are in docs/methods.md."
# A command's own sections come after the one on columns, and before these.
_LATER_SECTIONS = (inputs.RUN, inputs.TRUTH, inputs.ROWS, inputs.LAYOUT)


def usage(command: Command) -> str:
    return f"minimaxroc {command.name} [OPTIONS] {' '.join(arguments(command))}"


def arguments(command: Command) -> Definitions:
    named = (declaration(f) for f in fields(command.options) if f.name == command.argument)
    return {rules.metavar: rules.help for rules in named} | {"[FILE]...": FILES}


def option_fields(command: Command) -> list[Field[Any]]:
    declared = (*fields(command.output), *fields(command.options))
    return [field for field in declared if field.name != command.argument]


def option_sections(command: Command) -> dict[str, Definitions]:
    """The options by heading, the common ones first."""
    sections: dict[str, Definitions] = {inputs.COLUMNS: {}}
    for declared in option_fields(command):
        if declared.name in command.refused:
            continue
        section = sections.setdefault(declaration(declared).section, {})
        section[_term(declared)] = option_help(declared)
    for heading in _LATER_SECTIONS:
        sections[heading] = sections.pop(heading, {})
    return {heading: options for heading, options in sections.items() if options}


def common_options(command: Command) -> Definitions:
    declared = {field.name: field for field in option_fields(command)}
    common = (declared[name] for name in command.common.split())
    return {_term(field): first_sentence(declaration(field).help) for field in common}


def first_sentence(text: str) -> str:
    return re.split(r"(?<=[.?]) ", text)[0]


def _term(declared: Field[Any]) -> str:
    rules = declaration(declared)
    names = ", ".join(sorted([flag(declared.name), *rules.aliases], key=lambda n: n[1] == "-"))
    return f"{names} {rules.metavar or '|'.join(rules.choices)}".rstrip()


def option_help(declared: Field[Any]) -> str:
    text = declaration(declared).help
    unsaid = declared.default and "default" not in text.lower()
    return f"{text} Default: {declared.default}." if unsaid else text
