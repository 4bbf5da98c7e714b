"""Slow, obvious versions of the statistics, in exact fractions wherever a tie could matter.

Nothing here shares code with the package. Higher is positive: negate a score to turn it.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
from scipy import integrate, optimize

HALF = Fraction(1, 2)


class Row(NamedTuple):
    """A score of None ranks below every score."""

    score: float | None
    positive: bool
    weight: int | Fraction = 1


@dataclass(frozen=True)
class Cut:
    """Calls the rows with score >= threshold; the first cut, > inf, calls none."""

    threshold: float | None
    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction

    @property
    def se(self):
        return self.tp / (self.tp + self.fn)

    @property
    def sp(self):
        return self.tn / (self.tn + self.fp)

    @property
    def called(self):
        return self.tp + self.fp

    @property
    def counts(self):
        return [self.tp, self.fp, self.fn, self.tn]

    def at_prevalence(self, q):
        if q is None:
            return self
        se, sp = self.se, self.sp
        return Cut(self.threshold, q * se, (1 - q) * (1 - sp), q * (1 - se), (1 - q) * sp)


def count(rows, threshold, is_called):
    cells = dict.fromkeys([(True, True), (True, False), (False, True), (False, False)], Fraction(0))
    for row in rows:
        cells[row.score is not None and bool(is_called(row.score)), row.positive] += row.weight
    return Cut(threshold, *cells.values())


def cuts(rows):
    """From the strictest to the loosest. None calls a row that has no score."""
    scores = sorted({row.score for row in rows} - {None}, reverse=True)
    nothing = count(rows, math.inf, lambda score: False)
    return [nothing, *(count(rows, t, lambda score, t=t: score >= t) for t in scores)]


def curve(rows):
    points = cuts(rows)
    last = points[-1]
    if last.fn or last.tn:
        points.append(Cut(None, last.tp + last.fn, last.fp + last.tn, Fraction(0), Fraction(0)))
    return points


# Criteria


def _divided(numerator, denominator, otherwise=None):
    return numerator / denominator if denominator else otherwise


def _signed_squared_mcc(c):
    agreement = c.tp * c.tn - c.fp * c.fn
    margins = (c.tp + c.fp) * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn)
    return _divided(agreement * abs(agreement), margins, 0)


def _kappa(c):
    total = sum(c.counts)
    chance = ((c.tp + c.fp) * (c.tp + c.fn) + (c.tn + c.fn) * (c.tn + c.fp)) / total**2
    return _divided((c.tp + c.tn) / total - chance, 1 - chance, 0)


MERITS = {
    "minimax": lambda c: min(c.se, c.sp),
    "equal": lambda c: -abs(c.se - c.sp),
    "youden": lambda c: c.se + c.sp - 1,
    "closest": lambda c: -((1 - c.se) ** 2) - (1 - c.sp) ** 2,
    "product": lambda c: c.se * c.sp,
    "accuracy": lambda c: (c.tp + c.tn) / sum(c.counts),
    "f1": lambda c: _divided(2 * c.tp, 2 * c.tp + c.fp + c.fn, 0),
    "mcc": _signed_squared_mcc,
    "kappa": _kappa,
    "sensitivity": lambda c: c.se,
    "specificity": lambda c: c.sp,
    "ppv": lambda c: _divided(c.tp, c.tp + c.fp),
    "npv": lambda c: _divided(c.tn, c.tn + c.fn),
}


def value(name, cut):
    """The criterion as it is printed, where that isn't the merit that is maximised."""
    merit = MERITS[name](cut)
    if name == "mcc":
        return math.copysign(math.sqrt(abs(merit)), merit)
    return {"equal": abs, "closest": lambda m: math.sqrt(-m)}.get(name, float)(merit)


def meets(name, cut, least):
    merit = MERITS[name](cut)
    return merit is not None and merit >= (least**2 if name == "mcc" else least)


def best(candidates, merit):
    """Among equals the largest se + sp, and then the first, which is the strictest."""
    defined = [cut for cut in candidates if merit(cut) is not None]
    return max(defined, key=lambda cut: (merit(cut), cut.se + cut.sp), default=None)


def minimax_cut(rows):
    return best(cuts(rows), MERITS["minimax"])


def fdr_cut(rows, most):
    return next((c for c in reversed(cuts(rows)) if c.tp and (c.fp + 1) / c.tp <= most), None)


def grey_zone(rows, level):
    rule_in = best([c for c in cuts(rows) if c.sp >= level], MERITS["sensitivity"])
    rule_out = best([c for c in cuts(rows) if c.se >= level], MERITS["specificity"])
    if rule_out is not None and rule_in.called >= rule_out.called:
        return minimax_cut(rows), minimax_cut(rows)
    return rule_in, rule_out


def midpoint(rows, cut):
    below = [r.score for r in rows if r.score is not None and r.score < cut.threshold]
    if not below or not cut.called:
        return cut.threshold
    middle = (cut.threshold + max(below)) / 2
    return middle if max(below) < middle < cut.threshold else cut.threshold


# The game


def worth(cut, prevalence, cost_ratio=1, payoff=(1, 0, 0, 1)):
    skew = prevalence * cost_ratio / (prevalence * cost_ratio + 1 - prevalence)
    return sum(utility * share for utility, share in zip(payoff, cut.at_prevalence(skew).counts))


def minimax_accuracy(rows):
    """Where the cuts, joined by straight lines, reach se = sp; failing that, the last se."""
    points = cuts(rows)
    for a, b in pairwise(points):
        if b.se >= b.sp:
            along = (a.sp - a.se) / ((a.sp - a.se) + (b.se - b.sp))
            return a.se + along * (b.se - a.se)
    return points[-1].se


def game_value(worths):
    """The linear program. `worths` has a row for each of nature's moves, and a column for a cut."""
    moves, choices = np.shape(worths)
    solved = optimize.linprog(
        [0] * choices + [-1],
        A_ub=np.column_stack([-np.array(worths, float), np.ones(moves)]),
        b_ub=np.zeros(moves),
        A_eq=[[1] * choices + [0]],
        b_eq=[1],
        bounds=[(0, 1)] * choices + [(None, None)],
    )
    return -solved.fun


# Shapes


def _bend(a, b, c):
    return (b.tp - a.tp) * (c.fp - b.fp) - (c.tp - b.tp) * (b.fp - a.fp)


def corners(points):
    inner = [b for a, b, c in zip(points, points[1:], points[2:]) if _bend(a, b, c)]
    return [points[0], *inner, points[-1]]


def hull(points):
    under = {b for a, b, c in combinations(points, 3) if _bend(a, b, c) <= 0}
    return [point for point in points if point not in under]


# Areas


def beats(a, b):
    ranks = [(row.score is not None, row.score or 0) for row in (a, b)]
    return HALF if ranks[0] == ranks[1] else int(ranks[0] > ranks[1])


def classes(rows):
    return [r for r in rows if r.positive], [r for r in rows if not r.positive]


def total(rows):
    return Fraction(sum(row.weight for row in rows))


def auc(rows):
    positives, negatives = classes(rows)
    wins = sum(p.weight * n.weight * beats(p, n) for p in positives for n in negatives)
    return wins / (total(positives) * total(negatives))


def average_precision(rows):
    return sum((b.se - a.se) * b.tp / b.called for a, b in pairwise(curve(rows)))


def interpolated_pr_auc(rows):
    def precision(along, a, b):
        return (a.tp + along * (b.tp - a.tp)) / (a.called + along * (b.called - a.called))

    steps = pairwise(curve(rows))
    return sum((b.se - a.se) * integrate.quad(precision, 0, 1, (a, b))[0] for a, b in steps)


def _area_between(points, low, high):
    area = Fraction(0)
    for (x0, y0), (x1, y1) in pairwise(points):
        left, right = max(x0, low), min(x1, high)
        if left < right:
            area += (right - left) * (y0 + (y1 - y0) * ((left + right) / 2 - x0) / (x1 - x0))
    return area


def partial_auc(rows, low, high, over_tpr=False):
    points = [(c.se, c.sp) if over_tpr else (1 - c.sp, c.se) for c in curve(rows)]
    return _area_between(points, low, high)


def mcclish(area, low, high, over_tpr=False):
    chance = _area_between([(0, 1), (1, 0)] if over_tpr else [(0, 0), (1, 1)], low, high)
    return (1 + (area - chance) / (high - low - chance)) / 2


def roc_n(rows, n):
    n = min(n, total(classes(rows)[1]))
    return _area_between([(c.fp, c.se) for c in curve(rows)], 0, n) / n


def _positives_by_rank(rows):
    """For rows of whole weight: the chance that each place holds a positive, ties shuffled."""
    return [
        (b.tp - a.tp) / (b.called - a.called)
        for a, b in pairwise(curve(rows))
        for _ in range(int(b.called - a.called))
    ]


def bedroc(rows, alpha):
    """Truchon and Bayly's formula."""
    chances = _positives_by_rank(rows)
    size, share = len(chances), float(sum(chances) / len(chances))
    found = sum(c * math.exp(-alpha * rank / size) for rank, c in enumerate(chances, 1))
    enhancement = found / (share * (1 - math.exp(-alpha)) / (math.exp(alpha / size) - 1))
    spread = math.cosh(alpha / 2) - math.cosh(alpha / 2 - alpha * share)
    offset = 1 / (1 - math.exp(alpha * (1 - share)))
    return enhancement * share * math.sinh(alpha / 2) / spread + offset


def enrichment_factor(rows, fraction):
    chances = _positives_by_rank(rows)
    top = fraction * len(chances)
    found = sum(c * min(max(top - place, 0), 1) for place, c in enumerate(chances))
    return found / top / (sum(chances) / len(chances))
