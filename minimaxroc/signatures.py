"""The Python functions' keywords for help() and type checkers, made from the declared options."""

from collections.abc import Callable, Iterator
from dataclasses import Field, fields
from inspect import Parameter, signature
from typing import Any, get_args

from minimaxroc.options import parsers
from minimaxroc.options.declare import Options, declaration
from minimaxroc.options.docstrings import documented, meaning_of
from minimaxroc.options.output import OutputOptions, field_names
from minimaxroc.options.plot_size import millimetres

# With no table, these keywords may hold a column's values in place of its name.
COLUMN_KEYWORDS = {"label": "label", "weight": "weight", "count": "count", "by": "group",
                   "between": "between", "across": "across",
                   "subject": "subject", "best_per": "best_per"}  # fmt: skip
SYNONYMS = {
    "k": "max_features",
    "feature": "score",
    "features": "score",
    "fold_by": "subject",
    "ax": "plot",
}
_POSITIONAL = {
    "saved": "A saved rule, model or set of bands: its file, or the result of gas_select.",
    "data": "A path, a DataFrame or a list of them; or nothing, with arrays as score and label.",
}
# A field is annotated with what its parser gives, and a parser takes more than that.
_BY_PARSER: dict[Callable[[Any], Any], str] = {
    parsers.text: "Text",
    parsers.picture_path: "File | Axes | Iterable[Axes]",
    parsers.size: "int | str",
    millimetres: "float | str",
    field_names: "str | Iterable[str]",
}
_BY_RESULT = {
    "int": "int",
    "float": "float",
    "Fraction": "float | Fraction",
    "Range": "float | str | Sequence[float]",
    "Payoff": "str | Sequence[float]",
    "FixedCut": "float | str",
    "tuple": "str | Sequence[str]",
    "Any": "Any",
}
_PREAMBLE = '''"""For type checkers. Made by `make man` from minimaxroc/options: edit those."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, TypedDict

from matplotlib.axes import Axes
from pandas import DataFrame

type File = str | PathLike[str]
type Saved = File | DataFrame
type Text = File | float
# A column's name, several names, or with no table the values.
type Column = str | Iterable[Any]
'''

_keywords_by_type: dict[str, dict[str, Field[Any]]] = {}


def keywords_of[Function: Callable[..., Any]](
    declared: type[Options], output: type[Options] = OutputOptions
) -> Callable[[Function], Function]:
    """Shows the options in the function's signature and docstring."""

    def decorate(function: Function) -> Function:
        own = signature(function)
        named = [p for p in own.parameters.values() if p.kind != Parameter.VAR_KEYWORD]
        options = {f.name: f for f in (*fields(declared), *fields(output))}
        options = {name: f for name, f in options.items() if name not in own.parameters}
        options |= {other: options[name] for other, name in SYNONYMS.items() if name in options}
        _keywords_by_type[declared.__name__.replace("Options", "Keywords")] = options
        meanings = {p.name: _POSITIONAL[p.name] for p in named}
        meanings |= {name: _meaning(name, field) for name, field in options.items()}
        function.__doc__ = documented(function.__doc__, meanings)
        keywords = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=f.default, annotation=_accepted(f))
            for name, f in options.items()
        ]
        function.__signature__ = own.replace(parameters=named + keywords)  # type: ignore[attr-defined]
        return function

    return decorate


def _meaning(name: str, field: Field[Any]) -> str:
    if name == "ax":
        return "One of your matplotlib axes to draw the picture on, or a list for its panels."
    if name == "format" and "html" in declaration(field).choices:
        return "Only html: in Python a report is a page."
    if name != field.name:
        return f"Another name for `{field.name}`."
    return meaning_of(field)


def _accepted(field: Field[Any]) -> str:
    """The type that a caller may give. None always stands for the default."""
    if field.name in ("score", *COLUMN_KEYWORDS):
        return "Column | None"
    one = _one_value(field)
    if one == "Any":
        return one
    return f"{one} | Iterable[{one}] | None" if field.default == () else f"{one} | None"


def _one_value(field: Field[Any]) -> str:
    rules = declaration(field)
    if field.default is False:
        return "bool"
    if rules.choices:
        return "str"
    if rules.path and rules.parse is parsers.text:
        return "Saved" if field.name == "using" else "File"
    parsed, *_ = get_args(field.type) or [field.type]
    return _BY_PARSER.get(rules.parse) or _BY_RESULT.get(getattr(parsed, "__name__", ""), "str")


def keywords_source() -> str:
    """A TypedDict for each function that has been decorated; what all share is said once."""
    types = {
        name: [f"    {key}: {_accepted(field)}\n" for key, field in options.items()]
        for name, options in _keywords_by_type.items()
    }
    first, *_ = types.values()
    shared = [line for line in first if all(line in lines for lines in types.values())]

    def parts() -> Iterator[str]:
        yield _PREAMBLE
        yield "class _Shared(TypedDict, total=False):\n" + "".join(shared)
        for name, lines in types.items():
            own = "".join(line for line in lines if line not in shared)
            yield f"class {name}(_Shared, total=False):\n{own}"

    return "\n\n".join(parts())
