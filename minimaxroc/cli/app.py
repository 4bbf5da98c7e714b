"""The one adapter from the declared options to typer."""

from collections.abc import Callable, Sequence
from dataclasses import Field, fields
from inspect import Parameter, Signature
from typing import Any

import typer

from minimaxroc import __version__
from minimaxroc.cli.command import Command, load
from minimaxroc.options import inputs
from minimaxroc.options.declare import declaration, flag

SUMMARY = "Minimax thresholds, ROC tables and Greedy AUC Stepwise feature selection."
EXAMPLE = "minimaxroc threshold scores.tsv"
# A command's own sections come between the first and the rest.
_COMMON_SECTIONS = (inputs.RUN, inputs.TRUTH, inputs.ROWS, inputs.LAYOUT)

Execute = Callable[[Command, list[str], dict[str, Any]], None]


def build_app(names: Sequence[str], execute: Execute) -> typer.Typer:
    app = typer.Typer(
        name="minimaxroc",
        help=_help(SUMMARY, [EXAMPLE], "Each command has its own --help and man page."),
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode="rich",
        context_settings={"help_option_names": ["-h", "--help"]},
    )

    def show_version(asked: bool) -> None:
        if asked:
            print(__version__)
            raise typer.Exit

    version = typer.Option(
        False, "--version", help="Print the version.", callback=show_version, is_eager=True
    )

    @app.callback()
    def options(version: bool = version) -> None:
        pass

    for command in map(load, names):
        text = _help(command.summary, command.examples[:2], command.description)
        app.command(command.name, help=text, short_help=command.summary)(
            _callback(command, execute)
        )
    return app


def ordered_options(command: Command) -> list[Field[Any]]:
    """The common ones first."""

    def place(declared: Field[Any]) -> int:
        section = declaration(declared).section
        return (
            2 + _COMMON_SECTIONS.index(section)
            if section in _COMMON_SECTIONS
            else section != inputs.COLUMNS
        )

    declared = (*fields(command.output), *fields(command.options))
    return sorted((field for field in declared if field.name != command.argument), key=place)


def _help(summary: str, examples: Sequence[str], description: str) -> str:
    shown = "\n".join(f"[bold]$ {_escaped(example)}[/]" for example in examples)
    return f"{shown}\n\n{summary}\n\n{_escaped(description)}"


def _escaped(text: str) -> str:
    return text.replace("[", r"\[")


def _callback(command: Command, execute: Execute) -> Callable[..., None]:
    def callback(files: list[str] | None, **given: Any) -> None:
        execute(
            command,
            files or ["-"],
            {name: value for name, value in given.items() if value is not None},
        )

    tables = typer.Argument(
        None,
        metavar="[FILE]...",
        help="Tables, stacked; by default standard input.",
        show_default=False,
    )
    parameters = [
        Parameter("files", Parameter.KEYWORD_ONLY, default=tables, annotation=list[str] | None)
    ]
    if command.argument:
        rules = declaration(command.options.__dataclass_fields__[command.argument])
        first = typer.Argument(metavar=rules.metavar, help=rules.help, show_default=False)
        parameters.insert(
            0, Parameter(command.argument, Parameter.KEYWORD_ONLY, default=first, annotation=str)
        )
    parameters += map(_parameter, ordered_options(command))
    callback.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _parameter(declared: Field[Any]) -> Parameter:
    """Typer passes every value on as text; the options parse and check it."""
    rules, is_flag = declaration(declared), declared.default is False
    option = typer.Option(
        False if is_flag else None,
        flag(declared.name),
        *rules.aliases,
        help=_escaped(option_help(declared)),
        metavar=rules.metavar or None if is_flag else rules.metavar or "NAME",
        show_default=False,
        rich_help_panel=rules.section,
        autocompletion=(lambda incomplete: [c for c in rules.choices if c.startswith(incomplete)])
        if rules.choices
        else None,
    )
    # Every value is collected, so that a repeat of an option that takes one is not lost.
    return Parameter(
        declared.name,
        Parameter.KEYWORD_ONLY,
        default=option,
        annotation=bool if is_flag else list[str] | None,
    )


def option_help(declared: Field[Any]) -> str:
    rules, text = declaration(declared), declaration(declared).help
    if rules.choices and not rules.metavar:
        text += f" One of: {', '.join(rules.choices)}."
    return text + (
        f" Default: {declared.default}." if declared.default and "default" not in text else ""
    )
