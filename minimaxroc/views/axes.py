"""What a chart is made of, whatever draws it. Positions run from 0 to 1 along each axis."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minimaxroc.results import Array
from minimaxroc.views.numerals import short_percent

# Okabe and Ito's colours, which stay apart in every common form of colour blindness.
BLUE, VERMILLION, GREEN, PURPLE = "#0072b2", "#d55e00", "#009e73", "#cc79a7"
ORANGE, SKY, INK, GREY = "#e69f00", "#56b4e9", "#1c2530", "#8a939d"
COLOURS = (BLUE, VERMILLION, GREEN, PURPLE, ORANGE, SKY)

Dashes = tuple[float, ...]
SOLID: Dashes = ()
DASHED: Dashes = (5, 3)
DOTTED: Dashes = (1.5, 2.5)

ENDS = np.array([0.0, 1.0])
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


class Tick(NamedTuple):
    place: float
    text: str


@dataclass(frozen=True)
class Axis:
    title: str
    low: float = 0
    high: float = 1
    log: bool = False
    as_percent: bool = False
    named: Sequence[tuple[float, str]] | None = None
    # The scale may leave room at one end, for a tick that is not a number.
    span: tuple[float, float] = (0, 1)
    apart: Tick | None = None

    def place(self, values: Any) -> Array:
        """What lies beyond the axis is placed at its end."""
        scale = np.log10 if self.log else np.asarray
        low, high = scale([self.low, self.high])
        share = (scale(np.clip(values, self.low, self.high)) - low) / (high - low)
        return np.asarray(self.span[0] + share * (self.span[1] - self.span[0]))

    @property
    def ticks(self) -> list[Tick]:
        named = self._round_values() if self.named is None else self.named
        ticks = [Tick(float(self.place(value)), text) for value, text in named]
        return [*ticks, self.apart] if self.apart else ticks

    def _round_values(self) -> list[tuple[float, str]]:
        if self.log:
            powers = round_numbers(math.log10(self.low), math.log10(self.high), finest=1)
            return [(10.0**power, _power_of_ten(round(power))) for power in powers]
        write = short_percent if self.as_percent else "{:.15g}".format
        values = round_numbers(self.low, self.high)
        texts = [write(value) for value in values]
        if not self.as_percent and max(map(abs, values)) >= 1e6:
            texts = [np.format_float_scientific(v, 14, trim="-") if v else "0" for v in values]
        stride = 1 + len(values) * max(map(len, texts)) // 36
        return list(zip(values, texts))[::stride]


def round_numbers(low: float, high: float, most: int = 6, finest: float = 0) -> list[float]:
    """The multiples between two ends of a step of 1, 2 or 5 times a power of ten."""
    rough = max((high - low) / most, finest)
    power = math.floor(math.log10(rough))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= rough * (1 - 1e-9))
    step = digit * 10.0**power
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return [float(f"{multiple * digit}e{power}") for multiple in multiples]


def _power_of_ten(power: int) -> str:
    return f"{10.0**power:g}" if -2 <= power <= 3 else "10" + str(power).translate(_SUPERSCRIPTS)


class Line(NamedTuple):
    x: Array
    y: Array
    colour: str
    label: str = ""
    dashes: Dashes = SOLID
    width: float = 2


class Polygon(NamedTuple):
    x: Array
    y: Array
    colour: str
    label: str = ""
    opacity: float = 0.85


class Dot(NamedTuple):
    x: float
    y: float
    colour: str
    label: str = ""


@dataclass(frozen=True)
class Chart:
    """`key` heads the legend, which has each area, line and dot that is labelled."""

    title: str
    x: Axis
    y: Axis
    lines: list[Line] = field(default_factory=list)
    areas: list[Polygon] = field(default_factory=list)
    dots: list[Dot] = field(default_factory=list)
    key: str = ""
