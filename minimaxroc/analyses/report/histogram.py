"""Each class's scores, counted exactly in bins on an axis that suits them."""

import math
from itertools import pairwise

import numpy as np

from minimaxroc.engine.curves import BLOCK_ROWS, Curves
from minimaxroc.engine.tally import ClassTally
from minimaxroc.results import Array
from minimaxroc.views.findings import Histogram, Stops

FEWEST_BINS, MOST_BINS = 12, 48
# Any two scores within this have a finite difference.
LARGEST = 1e300


def histogram(curve: Curves, stops: Stops) -> Histogram:
    """`stops` stand in for the scores in choosing the bins; the counts come from the tally."""
    # How far along the curve a cut lies weighs the classes alike, however rare one is.
    shares = np.diff(stops.sensitivity + 1 - stops.specificity)
    scores = stops.threshold[1:]
    order = np.flatnonzero(np.isfinite(scores))[:: 1 if curve.lower[0] else -1]
    values, shares = scores[order].clip(-LARGEST, LARGEST), shares[order]
    if log := _spans_orders_of_magnitude(values, shares):
        values, shares = np.log10(values[values > 0]), shares[values > 0]
    rows = int(np.sum(curve.row_counts()))
    bins = min(max(round(1.3 * math.sqrt(rows)), FEWEST_BINS), MOST_BINS)
    edges = _edges(values, shares, bins) if len(values) else np.array([-1.0, 1.0])
    centres = edges[:-1] / 2 + edges[1:] / 2
    discrete = np.abs(values[:, None] - centres).min(axis=1).max(initial=0) <= np.ptp(edges) * 1e-6
    if log:
        edges = 10 ** edges.clip(-323, 308)
    return Histogram(
        edges,
        _totals(curve.tally.positives, edges) / curve.positives[0],
        _totals(curve.tally.negatives, edges) / curve.negatives[0],
        log,
        piled=bool(((scores < edges[0]) | (scores > edges[-1])).any()),
        discrete=bool(discrete),
    )


def _quantiles(values: Array, shares: Array, levels: list[float]) -> list[float]:
    reached = np.cumsum(shares)
    return list(map(float, values[reached.searchsorted(np.multiply(levels, reached[-1]))]))


def _spans_orders_of_magnitude(values: Array, shares: Array) -> bool:
    """Whether a linear axis would crowd a quarter of the scores into its first hundredth."""
    if not len(values) or values[0] < 0 or values[-1] == 0:
        return False
    low, quartile, high = _quantiles(values[values > 0], shares[values > 0], [0, 0.25, 0.99])
    return quartile < high / 100 and low < high / 1000


def _edges(values: Array, shares: Array, bins: int) -> Array:
    low, high = _quantiles(values, shares, [0.01, 0.99])
    if high > low:
        # A stray score must not squeeze all the others into one bin.
        values = values[(values >= low - (high - low)) & (values <= high + (high - low))]
    low, span = float(values[0]), float(values[-1] - values[0])
    if span <= max(abs(low) * 1e-13, 1 / LARGEST):
        return np.linspace(low - max(abs(low), 1), low + max(abs(low), 1), 4)
    # Rounded scores lie on a lattice, and each bin must hold equally many of its points.
    gap = max(float(np.diff(values).min()), span * 1e-6)
    width = gap * math.ceil(span / bins / gap)
    return np.asarray(low - gap / 2 + width * np.arange((span + gap / 2) // width + 2))


def _totals(side: ClassTally, edges: Array) -> Array:
    inner = (side.position(0, edge, False) for edge in edges[1:-1])
    places, counts = [int(side.starts[0]), *inner, int(side.ends[0])], side.counts
    if counts is None:
        return np.diff(places)
    return np.array(
        [
            sum(
                counts[at : min(at + BLOCK_ROWS, end)].sum() for at in range(start, end, BLOCK_ROWS)
            )
            for start, end in pairwise(places)
        ]
    )
