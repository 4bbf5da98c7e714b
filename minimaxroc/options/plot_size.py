"""The width of a picture."""

import re
from typing import Any

from minimaxroc.options.declare import option
from minimaxroc.options.inputs import RUN

_MILLIMETRES = {"mm": 1, "cm": 10, "in": 25.4}
_COLUMNS = {"single": "85mm", "double": "175mm"}
NARROWEST, WIDEST = 60, 500


def millimetres(value: Any) -> float:
    text = str(value).strip().lower()
    found = re.fullmatch(r"(\d+(?:\.\d+)?) ?(mm|cm|in)?", _COLUMNS.get(text, text))
    if not found:
        raise ValueError(f'"{value}" is not single, double or a width like 85mm or 3.5in')
    width = float(found[1]) * _MILLIMETRES[found[2] or "mm"]
    if not NARROWEST <= width <= WIDEST:
        raise ValueError(f"{width:g} mm is not from {NARROWEST} to {WIDEST} mm")
    return width


def plot_size_option() -> Any:
    text = "The picture's width: single or double (a journal's columns), or like 85mm or 3.5in."
    return option(None, text, RUN, "WIDTH", parse=millimetres)
