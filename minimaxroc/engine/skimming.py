"""The AUC and the best cuts of long curves, building only the blocks that could hold such a cut."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from minimaxroc.engine.areas import AUC
from minimaxroc.engine.curves import BlockPlan, Curves
from minimaxroc.engine.cuts import Cuts
from minimaxroc.results import Array

# Given each block's first and last cut, marks the blocks that must be looked into.
Interest = Callable[[Cuts, Cuts], Array]


def skim(
    curves: Curves, interests: Sequence[Interest], *measures: Callable[[Cuts], Any]
) -> tuple[Array, list[list[Any]]]:
    """Each curve's AUC, and each measure's outcomes on the blocks that are of any interest."""
    skipped = _skipped(curves, interests)

    def visit(index: int) -> tuple[Array, list[Any] | None]:
        plan = curves.plans[index]
        if index in skipped:
            return _auc_measure(curves, plan), None
        cuts = curves.block(plan)
        return AUC.measure(cuts), [measure(cuts) for measure in measures]

    areas, outcomes = zip(*curves.workers.map(visit, list(range(len(curves.plans)))))
    return AUC.total(areas), [list(column) for column in zip(*filter(None, outcomes))]


def _skipped(curves: Curves, interests: Sequence[Interest]) -> set[int]:
    plans, tally = curves.plans, curves.tally
    inner = np.array([index for index, plan in enumerate(plans) if not plan.closes])
    # Scores that are counted repeat so much that their blocks are cheap.
    if not len(inner) or tally.positives.counts is not None or tally.negatives.counts is not None:
        return set()
    segments, pieces = np.array([plans[i].segments[0] for i in inner]), np.arange(len(inner))

    def opening(indices: Array) -> Cuts:
        key = np.array([plans[index].key_before for index in indices])
        tp = np.array([plans[index].positives.before[0] for index in indices])
        fp = np.array([plans[index].negatives.before[0] for index in indices])
        totals = curves.positives[segments], curves.negatives[segments]
        return Cuts(key, tp, fp, segments, pieces, *totals)

    first, last = opening(inner), opening(inner + 1)
    wanted = np.any([first.called == 0, *(interest(first, last) for interest in interests)], axis=0)
    return set(inner[~wanted].tolist())


def _auc_measure(curves: Curves, plan: BlockPlan) -> Array:
    """What AUC.measure gives for a block, by counting pairs without making its cuts."""
    positives = curves.tally.positives.scores[plan.positives.only_range]
    negatives = curves.tally.negatives.scores[plan.negatives.only_range]
    (segment,), pairs = plan.segments, len(positives) * len(negatives)
    above = _twice_above(positives, negatives) if pairs else 0
    within = 2 * pairs - above if curves.lower[segment] else above
    from_earlier = 2 * int(plan.positives.before[0]) * len(negatives)
    totals = curves.positives[segment], curves.negatives[segment]
    return np.array([segment, from_earlier + within, *totals], np.float64)[:, None]


def _twice_above(left: Array, right: Array) -> int:
    """Of pairs from two sorted arrays: twice those whose left is the greater, and once the ties."""
    merged = np.concatenate([left, right]).argsort(kind="stable")
    below = np.flatnonzero(merged < len(left))
    below -= np.arange(len(left))
    tied = np.flatnonzero(right.take(below, mode="clip") == left)
    ties = right.searchsorted(left[tied], "right") - below[tied]
    return 2 * int(below.sum()) + int(ties.sum())
