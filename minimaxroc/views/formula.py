"""A linear model written out in its features' own units, to be printed and worked by hand."""

import math
from typing import NamedTuple

from minimaxroc.results import Transforms
from minimaxroc.saved import Linear, SavedModel, Term


class FormulaRow(NamedTuple):
    """The score is the intercept's `value`, plus `value` times x for each row with a feature.

    x is the feature after its `transform`; or for a `level`, 1 if the cell is that level, else 0.
    A missing x is `fill`, and any x is then held between `low` and `high`.
    """

    part: str
    feature: str | None = None
    level: str | None = None
    value: float | None = None
    odds_ratio: float | None = None
    transform: str | None = None
    fill: float | None = None
    low: float | None = None
    high: float | None = None


def formula_rows(model: SavedModel) -> list[FormulaRow]:
    """Empty for a kernel machine, which has no coefficients."""
    if not isinstance(linear := model.model, Linear):
        return []
    slopes = {term: c / term.scale for term, c in zip(model.terms, linear.coefficients)}
    shifts = [-slope * term.centre for term, slope in slopes.items()]
    rows = [FormulaRow("intercept", value=math.fsum([linear.intercept, *shifts]))]
    for feature in model.features:
        terms = {term.level: term for term in model.terms if term.feature == feature}
        if feature in model.levels:
            # A level with no term of its own scores as the first does.
            unfitted = [level for level in model.levels[feature] if level not in terms]
            fills = [1 - sum(term.median for term in terms.values()), *[0.0] * len(unfitted)]
            rows += [
                FormulaRow("reference", feature, level, 0.0, _odds_ratio(model, 0), fill=fill)
                for level, fill in zip(unfitted, fills)
            ]
        rows += [_term_row(model, term, slopes[term]) for term in terms.values()]
    rows.append(FormulaRow("threshold", value=float(model.threshold)))
    if model.risk:
        rows.append(FormulaRow("risk_a", value=model.risk.intercept))
        rows.append(FormulaRow("risk_b", value=model.risk.slope))
    return rows


def _term_row(model: SavedModel, term: Term, slope: float) -> FormulaRow:
    is_number = term.level is None
    low, high = term.limits or (None, None)
    return FormulaRow(
        part="number" if is_number else "level",
        feature=term.feature,
        level=term.level,
        value=slope,
        odds_ratio=_odds_ratio(model, slope),
        transform=_transform(model.transforms, term.feature) if is_number else None,
        fill=term.median,
        low=low,
        high=high,
    )


def _odds_ratio(model: SavedModel, slope: float) -> float | None:
    """A linear SVM's score is not a log-odds."""
    if not model.method.startswith("logistic"):
        return None
    return math.exp(slope) if slope < 709 else math.inf


def _transform(transforms: Transforms, feature: str) -> str | None:
    if feature in transforms.normalized_columns:
        added, count = transforms.pseudocount, len(transforms.normalized_columns)
        return {
            "log": f"log2(x + {added!r})",
            "logcpm": f"log2(1e6 * x / total + {added!r}), the total being of {count} features",
            "clr": f"ln(x + {added!r}) less its mean over {count} features",
        }[str(transforms.normalize)]
    written = "abs(x)" if transforms.abs else "x"
    written = f"log10({written})" if transforms.log10 else written
    return None if written == "x" else written
