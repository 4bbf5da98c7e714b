"""How options are declared. A field's parser takes the CLI's text or the API's value alike."""

import re
from collections.abc import Callable, Iterable
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.settings import METRIC_SYNONYMS, flag


@dataclass(frozen=True)
class Declaration:
    help: str
    section: str
    metavar: str = ""
    aliases: tuple[str, ...] = ()
    parse: Callable[[Any], Any] = parsers.text
    choices: tuple[str, ...] = ()
    path: Literal["read", "written"] | None = None


def option(default: Any, help: str, section: str, metavar: str = "", **details: Any) -> Any:
    """A default of False makes a flag, and one of () an option that may be repeated."""
    declaration = Declaration(help, section, metavar, **details)
    return field(default=default, metadata={"declaration": declaration})


def declaration(declared: Field[Any]) -> Declaration:
    found: Declaration = declared.metadata["declaration"]
    return found


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    def __post_init__(self) -> None:
        for declared in fields(self):
            value = getattr(self, declared.name)
            if value is declared.default:
                continue
            try:
                parsed = declared.default if value is None else _parse(declared, value)
            except (ValueError, TypeError, OverflowError) as problem:
                raise UsageError(f"{flag(declared.name)}: {problem}.") from None
            object.__setattr__(self, declared.name, parsed)
        self.check()

    def check(self) -> None:
        """Refuses options that contradict each other, or that would have no effect."""

    def given(self, *names: str) -> list[str]:
        """Those of the options that differ from their defaults."""

        def differs(name: str) -> bool:
            value, default = getattr(self, name), self.__dataclass_fields__[name].default
            if default is None or default == ():
                return value is not None and (default is None or len(value) > 0)
            return bool(value != default)

        return list(filter(differs, names))

    def paths(self, use: Literal["read", "written"]) -> list[str]:
        values = (getattr(self, f.name) for f in fields(self) if declaration(f).path == use)
        every = (v for value in values for v in (value if type(value) is tuple else [value]))
        return [value for value in every if isinstance(value, str)]

    def at_most_one(self, *names: str) -> None:
        given = self.given(*names)
        if len(given) > 1:
            raise UsageError(f"{flag(given[0])} and {flag(given[1])} cannot be used together.")

    def excludes(self, name: str, *others: str) -> None:
        for other in others:
            self.at_most_one(name, other)

    def only_with(self, satisfied: object, requirement: str, *names: str) -> None:
        if not satisfied and (given := self.given(*names)):
            raise UsageError(f"{flag(given[0])} needs {requirement}.")


def _parse(declared: Field[Any], value: Any) -> Any:
    rules = declaration(declared)
    if declared.default is False:
        if value not in (True, False):
            raise ValueError(f"{value!r} is not True or False")
        return bool(value)
    parse = _one_of(rules.choices) if rules.choices else rules.parse
    if declared.default != ():
        return parse(value)
    if rules.path:
        # A table in memory is iterable too, and cannot be hashed.
        return tuple(map(parse, value if isinstance(value, list | tuple) else [value]))
    several = isinstance(value, Iterable) and not isinstance(value, str)
    return tuple(dict.fromkeys(map(parse, value if several else [value])))


def _one_of(choices: tuple[str, ...]) -> Callable[[Any], str]:
    def plain(word: Any) -> str:
        return re.sub("[-_]", "", str(word)).lower()

    def parse(value: Any) -> str:
        for choice in choices:
            if plain(choice) in (plain(value), METRIC_SYNONYMS.get(plain(value))):
                return choice
        raise ValueError(f'"{value}" is not one of {", ".join(choices)}')

    return parse
