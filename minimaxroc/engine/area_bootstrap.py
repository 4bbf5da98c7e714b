"""Bootstrap replicates and intervals of areas."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from minimaxroc.engine.areas import Area
from minimaxroc.engine.cuts import Cuts, repeated
from minimaxroc.engine.resampling import RandomKey, Sample, bootstrap
from minimaxroc.parallel import Workers
from minimaxroc.results import Array


def area_replicates(
    samples: Sequence[Sample],
    areas: Sequence[Area],
    replicates: int,
    random_key: RandomKey,
    workers: Workers,
) -> Array:
    """Samples by areas by replicates. The samples are scores of the same rows, drawn together."""
    samples = [sample.for_areas() for sample in samples]

    def measure(amounts: list[Array]) -> Array:
        recounted = (sample.recount(amounts) for sample in samples)
        return np.array([[area.of(curves) for area in areas] for curves in recounted])

    return np.concatenate(bootstrap(samples[0], measure, replicates, random_key, workers), axis=2)


def area_intervals(
    sample: Sample,
    areas: Sequence[Area],
    replicates: int,
    confidence: float,
    random_key: RandomKey,
    workers: Workers,
) -> Array:
    """A row for each area: its lower and upper limit.

    Resampling cannot show rows of a kind that the sample missed, so on separated classes the
    percentile interval is a point. Each margin is therefore a smooth maximum of its own and of
    what such rows could do: the plain maximum covers too little, and a sum of squares too much.
    """
    (drawn,) = area_replicates([sample], areas, replicates, random_key, workers)
    tail, limits = (1 - confidence) / 2, []
    for area, values in zip(areas, drawn):
        (value,), (low, high) = area.of(sample.curve), np.quantile(values, [tail, 1 - tail])
        # Replicates that lean one way show a biased estimate, whose truth lies the other way.
        lean = values.mean() - value
        margins = np.maximum([value - low + max(lean, 0), high - value - min(lean, 0)], 0)
        below, above = np.cbrt(margins**3 + np.power(unseen_margins(sample, area, confidence), 3))
        worst, best = _extremes(sample.curve, area)
        limits.append([min(max(value - below, worst), value), max(min(value + above, best), value)])
    return np.array(limits)


def unseen_margins(sample: Sample, area: Area, confidence: float) -> tuple[float, float]:
    """How far the area falls, and rises, if an unseen share of one class ranks first or last."""
    value, *others = area.of(sample.for_areas().with_unseen_rows(confidence))
    return max(value - min(others), 0), max(max(others) - value, 0)


def _extremes(curve: Cuts, area: Area) -> Array:
    """The areas of the worst and the best ranking of these classes."""
    tp = np.array([[0, 0, 1], [0, 1, 1]]) * curve.positives
    fp = np.array([[0, 1, 1], [0, 0, 1]]) * curve.negatives
    return area.of(repeated(replace(curve, key=np.arange(3.0)), tp, fp))
