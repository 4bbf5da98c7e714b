"""How numbers are written for a reader. page.js writes those that move in the same way."""

import math
import re
from collections.abc import Sequence
from itertools import takewhile

from minimaxroc.feedback import printable, shortened
from minimaxroc.saved import MODEL_SCORE

UNDEFINED = "NA"
SIGNS = {">=": "≥", ">": ">", "<=": "≤", "<": "<"}


def exact(value: float | None) -> str:
    """Every digit, so that it reads back as the same double."""
    return UNDEFINED if value is None else repr(float(value)).removesuffix(".0")


def percent(share: float | None, *, down: bool = False) -> str:
    """To one decimal, or to as many as keep it from reading as all or none."""
    if share is None:
        return UNDEFINED
    margin = min(share / 10, 1 - share)
    places = min(max(math.ceil(-math.log10(margin) - 2.000001), 1), 12) if margin > 0 else 1
    units = math.floor(share * 10 ** (places + 2) + (1e-9 if down else 0.5))
    return f"{units / 10**places:.{places}f}%"


def short_percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def amount(value: float) -> str:
    """A count, or a sum of weights."""
    return f"{value:,.0f}" if value % 1 == 0 or value >= 1e5 else f"{value:,.6g}"


def decimal(value: float | None) -> str:
    """An area, or a difference of two."""
    if value is None:
        return UNDEFINED
    return ">0.999" if 0.9995 <= value < 1 else f"{value:.3f}"


def significant(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return f"{value:,.0f}" if 999 <= abs(value) < 1e7 else f"{value:.3g}"


def p_value(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return f"{value:.2g}" if value > 1e-300 else "<1e-300"


def cut(rule: str, threshold: float) -> str:
    return f"{SIGNS[rule]} {exact(threshold)}"


def label(text: str, most: int = 80) -> str:
    """A name for a reader, who need not know what a model's column is called."""
    return one_line(re.sub(rf"\b{MODEL_SCORE}\b", "model score", text), most)


def labels(names: Sequence[str], most: int) -> list[str]:
    """Names that stay distinct: what is shortened first is the part that they share."""
    names = [label(name, 10_000) for name in names]
    if len(set(names)) < 2 or max(map(len, names)) <= most:
        return [one_line(name, most) for name in names]
    start = _shared_start(names)
    end = _shared_start([name[len(start) :][::-1] for name in names])[::-1]
    own = [name[len(start) : len(name) - len(end)] for name in names]
    start, end = one_line(start, max(most // 2, 12)), one_line(end, 12)
    room = max(most - len(start) - len(end), 12)
    alike: dict[str, list[str]] = {}
    for part in own:
        alike.setdefault(one_line(part, room), []).append(part)
    short = {a: b for parts in alike.values() for a, b in zip(parts, labels(parts, room))}
    return [start + short[part] + end for part in own]


def _shared_start(texts: Sequence[str]) -> str:
    return "".join(same[0] for same in takewhile(lambda own: len(set(own)) == 1, zip(*texts)))


def one_line(text: str, most: int) -> str:
    """A name from the user's file, on one line. A long one keeps its end, where names differ."""
    text = printable(text).replace("\n", " ")
    return text if len(text) <= most else shortened(text, most - most // 3) + text[-(most // 3) :]


WRITERS = (amount, cut, decimal, label, labels, p_value, percent, short_percent, significant)
