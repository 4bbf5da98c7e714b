"""The declared options' help, as a Python docstring says it."""

import re
from collections.abc import Mapping
from dataclasses import Field
from inspect import cleandoc
from typing import Any

from minimaxroc.options.declare import declaration

_SHORT = {"-o": "output", "-s": "score"}
# A value is known by its quotes, or is one of the few words that help gives after an option.
_OPTION = re.compile(r"(?<![\w-])(--[a-z][\w-]*|-[a-z]\b)(?: ('[^']*'|worst\b))?")


def documented(summary: str | None, meanings: Mapping[str, str]) -> str:
    entries = (f"{name}\n    {meaning}" for name, meaning in meanings.items())
    return "\n".join([cleandoc(summary or ""), "", "Parameters", "----------", *entries])


def meaning_of(field: Field[Any]) -> str:
    rules = declaration(field)
    text = _OPTION.sub(_as_keyword, rules.help)
    text = text.replace("Repeatable", "It may be a list").replace("gas-select", "gas_select")
    if re.fullmatch("[A-Z]", rules.metavar):
        # No usage line shows what the letter stands for.
        text = re.sub(rf"\b{rules.metavar}\b", f"`{field.name}`", text)
    text = re.sub(r"\bK\b", "`max_features`", text)
    if rules.choices and "One of " not in text:
        text += f" One of {', '.join(rules.choices)}."
    return text


def _as_keyword(found: re.Match[str]) -> str:
    flag, value = found.groups()
    keyword = _SHORT.get(flag) or flag.removeprefix("--").replace("-", "_")
    return f"""`{keyword}="{value.strip("'")}"`""" if value else f"`{keyword}`"
