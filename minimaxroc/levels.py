"""The ACMG/AMP levels of evidence, on the scale of points."""

DEFAULT_PRIOR = 0.0441
# From the most pathogenic to the most benign.
POINTS = (8, 4, 3, 2, 1, -1, -2, -3, -4, -8)
_STRENGTHS = {8: "very_strong", 4: "strong", 3: "3_points", 2: "moderate", 1: "supporting"}
# The published whole numbers, which the formula only comes near.
_VERY_STRONG = {DEFAULT_PRIOR: 1124, 0.1: 350}


def level_name(points: int) -> str:
    if points == 0:
        return "indeterminate"
    return f"{'PP3' if points > 0 else 'BP4'}_{_STRENGTHS[abs(points)]}"


def needed_ratio(points: int, prior: float) -> float:
    """The likelihood ratio to reach; for benign evidence, to stay under."""
    very_strong = _VERY_STRONG.get(prior, (9 * (1 - prior) / prior) ** (4 / 3))
    return float(very_strong ** (points / 8))


def level_rule(points: int, lower: bool) -> str:
    return ">=" if (points > 0) != lower else "<="
