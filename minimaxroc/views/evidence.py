"""Bands of evidence, in words and in a chart."""

from typing import Any, NamedTuple

import numpy as np

from minimaxroc.levels import POINTS, level_name, needed_ratio
from minimaxroc.results import Array
from minimaxroc.views import axes
from minimaxroc.views.axes import DASHED, DOTTED, ENDS, Axis, Chart, Line, Polygon
from minimaxroc.views.numerals import amount, cut, label, percent, significant

CAUTION = (
    "This is a research tool, and not a validated clinical one. The figures flatter the score if "
    "these variants trained the predictor or chose its bands."
)
HEADINGS = "Evidence", "Score", "Pathogenic", "Benign", "Likelihood ratio", "95% interval"
_OPACITIES = {1: 0.1, 2: 0.22, 3: 0.36, 4: 0.52, 8: 0.7}


class LocalRatio(NamedTuple):
    """`bounds` are one-sided, towards a ratio of 1."""

    scores: Array
    ratios: Array
    bounds: Array


class Level(NamedTuple):
    """Where a band begins. `rounded` is its threshold in the fewest digits for the same calls."""

    points: int
    rule: str
    threshold: float
    rounded: float

    @property
    def name(self) -> str:
        return level_name(self.points).replace("_", " ")


class Graded(NamedTuple):
    """One score in one group. `with_evidence` is PP3 and BP4, by positives and negatives."""

    name: str
    score: str
    prior: float
    levels: list[Level]
    sizes: Array
    with_evidence: Array
    local: LocalRatio | None


class Section(NamedTuple):
    """`rows` are those of `evidence` that have a threshold."""

    graded: Graded
    rows: list[dict[str, Any]]

    @property
    def coverage(self) -> str:
        sentences = [
            f"Of {amount(size)} {name} variants, {percent((pp3 + bp4) / size)} get any evidence: "
            f"{percent(pp3 / size)} pathogenic (PP3) and {percent(bp4 / size)} benign (BP4)."
            for name, size, (pp3, bp4) in zip(
                ("pathogenic", "benign"), self.graded.sizes, self.graded.with_evidence.T
            )
            if size
        ]
        return " ".join(sentences)

    @property
    def cells(self) -> list[list[str]]:
        return [
            [
                row["evidence"],
                cut(row["rule"], row["threshold"]),
                amount(row["positives"]),
                amount(row["negatives"]),
                significant(row["likelihood_ratio"]),
                " to ".join(significant(row[f"likelihood_ratio_{end}"]) for end in ("low", "high")),
            ]
            for row in self.rows
        ]

    @property
    def notes(self) -> list[str]:
        return [f"{row['evidence']}: {row['note']}." for row in self.rows if row["note"]]


def chart(graded: Graded) -> Chart:
    assert graded.local is not None
    scores, ratios, bounds = graded.local
    needed = [needed_ratio(points, graded.prior) for points in POINTS]
    ticks = [(own, f"{own:.0f}" if own > 10 else f"{own:.1f}") for own in needed if own > 1]
    ticks += [(1, "1"), *((1 / own, f"1/{text}") for own, text in ticks)]
    x = Axis(label(graded.score, 40), scores.min(), scores.max())
    y = Axis("Local likelihood ratio", needed[-1], needed[0], log=True, named=ticks)
    drawn = Chart(label(graded.name, 40), x, y)
    drawn.lines.append(Line(x.place(scores), y.place(ratios), axes.INK, "local ratio", width=1.5))
    drawn.lines.append(Line(x.place(scores), y.place(bounds), axes.INK, "95% bound", DASHED, 1))
    for level in y.place(needed):
        drawn.lines.append(Line(ENDS, np.full(2, level), axes.GREY, "", DOTTED, 0.7))
    for band in graded.levels:
        points, rule, threshold, short = band
        stronger = [other.threshold for other in graded.levels if other.points / points > 1]
        end = min([np.inf, *stronger]) if rule == ">=" else max([-np.inf, *stronger])
        drawn.areas.append(
            Polygon(
                x.place([threshold, end, end, threshold]),
                np.array([0.0, 0, 1, 1]),
                axes.VERMILLION if points > 0 else axes.BLUE,
                f"{band.name}: {cut(rule, short)}",
                _OPACITIES[abs(points)],
            )
        )
    return drawn
