"""The one adapter to typer, for help, completion and the wording of usage errors."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import Field
from inspect import Parameter, Signature
from typing import Any

import typer
from typer.core import TyperCommand, TyperGroup

from minimaxroc import __version__
from minimaxroc.cli import help
from minimaxroc.cli.command import NAMES, Command, Request, load
from minimaxroc.errors import UsageError
from minimaxroc.options.declare import declaration
from minimaxroc.settings import flag

# Typer exports only this subclass of its parser's error.
_ParserError: Any = typer.BadParameter.__base__


def parse(arguments: Sequence[str]) -> Request | int:
    """What to run; or the exit status, if typer has answered by itself, as it does --help."""
    names = [name for name in NAMES if name in arguments[:1]]
    try:
        app = _app(names or NAMES)
        outcome: Request | int = app(
            list(arguments), prog_name="minimaxroc", standalone_mode=False, obj=arguments
        )
    except _ParserError as problem:
        message = problem.format_message()
        stop = "" if message.endswith((".", "?")) else "."
        raise UsageError(
            f"{message}{stop} See {' '.join(['minimaxroc', *names])} --help."
        ) from None
    return outcome


def _app(names: Sequence[str]) -> typer.Typer:
    app = typer.Typer(
        name="minimaxroc",
        cls=_Tool,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )

    def show_version(asked: bool) -> None:
        if asked:
            print(__version__, flush=True)
            raise typer.Exit

    version = typer.Option(False, "--version", callback=show_version, is_eager=True)

    @app.callback()
    def options(version: bool = version) -> None:
        pass

    for command in map(load, names):
        app.command(command.name, cls=_Subcommand, short_help=command.summary)(_callback(command))
    return app


class _Tool(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        commands = {name: load(name).summary for name in NAMES}
        _write_help(
            formatter,
            help.SUMMARY,
            help.EXAMPLES,
            help.USAGE,
            {"Commands": commands, "Options": help.TOOL_OPTIONS},
            "Start with minimaxroc COMMAND -h. COMMAND --help has every option.",
        )


class _Subcommand(TyperCommand):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        command = load(ctx.info_name)
        if "--help" in ctx.obj:
            about, examples = command.description, command.examples
            sections = {"Arguments": help.arguments(command), **help.option_sections(command)}
            further = help.FURTHER
        else:
            about, examples = help.first_sentence(command.description), command.examples[:3]
            sections = {"Common options": help.common_options(command)}
            further = f"For every option, see minimaxroc {command.name} --help."
        introduction = f"{command.summary}\n\n{about}"
        _write_help(formatter, introduction, examples, help.usage(command), sections, further)


def _write_help(
    formatter: Any,
    introduction: str,
    examples: Sequence[str],
    usage: str,
    sections: Mapping[str, help.Definitions],
    further: str,
) -> None:
    # Examples are never wrapped, so that they can be pasted.
    formatter.write("".join(f"$ {typer.style(line, bold=True)}\n" for line in examples) + "\n")
    formatter.write_text(introduction)
    formatter.write(f"\n{typer.style('Usage', bold=True)}: {usage}\n")
    for heading, definitions in sections.items():
        with formatter.section(typer.style(heading, bold=True)):
            rows = [
                (typer.style(term.ljust(12), fg="cyan"), text) for term, text in definitions.items()
            ]
            formatter.write_dl(rows, col_max=22)
    formatter.write_paragraph()
    formatter.write_text(further)


def _callback(command: Command) -> Callable[..., Request]:
    def callback(files: list[str] | None, **given: Any) -> Request:
        return Request(command, files or ["-"], given)

    def positional(name: str, default: Any, annotation: Any) -> Parameter:
        return Parameter(name, Parameter.KEYWORD_ONLY, default=default, annotation=annotation)

    parameters = [positional("files", typer.Argument(None), list[str] | None)]
    if command.argument:
        first = typer.Argument(metavar=command.argument.upper())
        parameters.insert(0, positional(command.argument, first, str))
    parameters += map(_parameter, help.option_fields(command))
    callback.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    callback.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return callback


def _parameter(declared: Field[Any]) -> Parameter:
    """Typer passes every value on as text; the options parse and check it."""
    rules, is_flag = declaration(declared), declared.default is False

    def complete(incomplete: str) -> list[str]:
        return [choice for choice in rules.choices if choice.startswith(incomplete)]

    option = typer.Option(
        False if is_flag else None,
        flag(declared.name),
        *rules.aliases,
        help=rules.help,
        autocompletion=complete if rules.choices else None,
    )
    # Every value is collected, so that a repeat of an option that takes one is not lost.
    annotation = bool if is_flag else list[str] | None
    return Parameter(declared.name, Parameter.KEYWORD_ONLY, default=option, annotation=annotation)
