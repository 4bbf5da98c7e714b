"""The command as it was typed, for a report to print: less output and resources, and folders."""

import shlex
from collections.abc import Iterator, Sequence

from minimaxroc.cli.command import Command
from minimaxroc.cli.help import option_fields
from minimaxroc.feedback import base_name
from minimaxroc.options.declare import declaration
from minimaxroc.options.inputs import RUN
from minimaxroc.settings import flag


def as_typed(command: Command, arguments: Sequence[str]) -> str:
    """The arguments have already been parsed, so each option is known and has its value."""
    return shlex.join(["minimaxroc", *_shown(command, iter(arguments))])


def _shown(command: Command, words: Iterator[str]) -> Iterator[str]:
    known = {n: f for f in option_fields(command) for n in (flag(f.name), *declaration(f).aliases)}
    for word in words:
        if word == "--":
            yield from (word, *map(base_name, words))
            return
        # Short flags may run together, as in -qs.
        while len(word) > 2 and word[:2] in known and known[word[:2]].default is False:
            if declaration(known[word[:2]]).section != RUN:
                yield word[:2]
            word = "-" + word[2:]
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        if name not in known:
            yield base_name(word)
            continue
        field, rules = known[name], declaration(known[name])
        show = base_name if rules.path else str
        if field.default is False:
            typed = [word]
        elif word == name:
            typed = [word, show(next(words))]
        else:
            start = len(name) + word.startswith("--")
            typed = [word[:start] + show(word[start:])]
        if rules.section != RUN or field.name == "seed":
            yield from typed
