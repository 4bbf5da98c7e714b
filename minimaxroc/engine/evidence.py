"""From local likelihood ratios to the bands of a score that count as evidence.

Arrays have an entry for each level, in the order of POINTS; a level that is not reached has NaN.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.inference import clopper_pearson, rate_ratio_interval
from minimaxroc.engine.local_ratio import Resampler, Windows, scored_keys
from minimaxroc.engine.resampling import Sample
from minimaxroc.levels import POINTS, needed_ratio
from minimaxroc.results import Array

ALPHA = 0.05
PATHOGENIC = np.array(POINTS) > 0


class Calibration(NamedTuple):
    """`unconfirmed` marks the levels that the windows reach, but the rows do not bear out."""

    keys: Array
    unconfirmed: Array


def calibrate(
    resampler: Resampler, windows: Windows, prior: float, advance: Callable[[float], None]
) -> Calibration:
    needed = np.array([needed_ratio(points, prior) for points in POINTS])

    def walk(ratios: Array) -> Array:
        advance(len(ratios))
        return walked(ratios, needed)

    steps = cautious(np.vstack(resampler.ratios(windows.starts, windows.ends, walk)))
    reached = steps > 0
    for level, centres in (0, windows.centres), (-1, windows.centres[::-1]):
        if reached[level]:
            steps[level] = _beyond_doubt(resampler.sample, centres[: steps[level]], needed[level])
    keys = np.where(steps > 0, windows.centres[np.where(PATHOGENIC, steps - 1, -steps)], np.nan)
    unconfirmed = reached & ~_borne_out(resampler, keys, needed)
    return Calibration(np.where(unconfirmed, np.nan, keys), unconfirmed)


def walked(ratios: Array, needed: Array) -> Array:
    """For each replicate and level: how many windows pass, from its end, before one fails."""
    # An empty window's NaN fails, and so does all that follows it.
    least = np.minimum.accumulate(ratios, axis=1)
    greatest = np.maximum.accumulate(ratios[:, ::-1], axis=1)
    passing = (least >= level if level > 1 else greatest <= level for level in needed)
    return np.column_stack([passed.sum(axis=1, dtype=np.int16) for passed in passing])


def cautious(replicates: Array) -> Array:
    """What 95% of the replicates reach."""
    return np.asarray(np.quantile(replicates, ALPHA, axis=0, method="lower"))


def _tails(sample: Sample, keys: Array) -> tuple[Array, Array]:
    """The two cuts that enclose the scored rows at or beyond each key."""
    scored = scored_keys(sample)
    starts = np.where(PATHOGENIC, 0, scored.searchsorted(keys))
    ends = np.where(PATHOGENIC, scored.searchsorted(keys, "right"), len(scored))
    return starts, np.where(np.isnan(keys), starts, ends)


def _between(sample: Sample, starts: Array, ends: Array) -> tuple[Array, Array]:
    """Each class's rows, and their share of it."""
    curve = sample.curve
    amounts = np.array([running[ends] - running[starts] for running in (curve.tp, curve.fp)])
    return amounts, np.minimum(ratio(amounts, np.array([curve.positives, curve.negatives])), 1)


def _surely(sample: Sample, starts: Array, ends: Array, needed: Array | float) -> Array:
    """Whether one class's exact lower bound, over the other's upper, reaches the ratio."""
    hits, shares = _between(sample, starts, ends)
    sizes = np.array([sample.curve.positives, sample.curve.negatives])
    if not sample.is_counted:
        # Resamples alone would take a tail that lacks one class for certainty.
        sizes = np.array(sample.sizes)[:, None]
        hits = shares * sizes
    low, high = clopper_pearson(hits, sizes - hits, 1 - 2 * ALPHA)
    held = np.where(needed > 1, low[0] >= needed * high[1], high[0] <= needed * low[1])
    return np.asarray(held)


def _beyond_doubt(sample: Sample, centres: Array, needed: float) -> int:
    """The steps to the nearest of the walked `centres` whose rows inward bear the ratio out.

    At a ratio like 1,124 a window often lacks one class by chance, and so does each resample.
    """
    cuts = scored_keys(sample).searchsorted(centres, "right" if needed > 1 else "left")
    held = _surely(sample, np.minimum(cuts, cuts[-1]), np.maximum(cuts, cuts[-1]), needed)
    return int(np.flatnonzero(held).max(initial=-1)) + 1


def _borne_out(resampler: Resampler, keys: Array, needed: Array) -> Array:
    sample, tails = resampler.sample, _tails(resampler.sample, keys)
    held = _surely(sample, *tails, needed)
    if sample.is_counted or not held.any():
        return held
    ratios = np.vstack(resampler.ratios(*tails, lambda ratios: ratios))
    reached = np.where(PATHOGENIC, ratios >= needed, ratios <= needed)
    return np.asarray(held & (cautious(reached * 1) > 0))


def band_worth(sample: Sample, keys: Array) -> Array:
    """Five rows: each band's positives and negatives, and its ratio with a 95% interval."""
    starts, ends = _tails(sample, keys)
    # A band stops where that of a stronger level begins.
    taken = np.maximum.accumulate(np.append(0, np.where(PATHOGENIC, ends, 0)[:-1]))
    after = np.append(np.where(PATHOGENIC, len(sample.curve), starts)[1:], len(sample.curve))
    after = np.minimum.accumulate(after[::-1])[::-1]
    starts = np.where(PATHOGENIC, np.minimum(taken, ends), starts)
    ends = np.where(PATHOGENIC, ends, np.clip(after, starts, ends))
    amounts, shares = _between(sample, starts, ends)
    ratios = np.full((3, len(keys)), np.nan)
    if not np.isnan(shares).any():
        positives, negatives = (np.full(len(keys), size) for size in sample.sizes)
        hits = shares[0] * positives, shares[1] * negatives
        with np.errstate(divide="ignore", invalid="ignore"):
            ratios[0] = shares[0] / shares[1]
        ratios[1:] = rate_ratio_interval(hits[0], positives, hits[1], negatives, 1 - ALPHA)
        ratios[:, np.isnan(ratios[0])] = np.nan
    return np.where(np.isnan(keys), np.nan, np.vstack([amounts, ratios]))
