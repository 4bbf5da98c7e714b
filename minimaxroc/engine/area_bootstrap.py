"""Bootstrap replicates and intervals of areas."""

from collections.abc import Sequence

import numpy as np

from minimaxroc.engine.areas import Area
from minimaxroc.engine.resampling import Sample, Stream, bootstrap
from minimaxroc.parallel import Workers
from minimaxroc.results import Array


def area_replicates(
    samples: Sequence[Sample],
    areas: Sequence[Area],
    replicates: int,
    stream: Stream,
    workers: Workers,
) -> Array:
    """Samples by areas by replicates. The samples are scores of the same rows, and share each draw."""
    samples = [sample.for_areas() for sample in samples]

    def measure(amounts: list[Array]) -> Array:
        recounted = (sample.recount(amounts) for sample in samples)
        return np.array([[area.of(curves) for area in areas] for curves in recounted])

    return np.concatenate(bootstrap(samples[0].units, measure, replicates, stream, workers), axis=2)


def area_intervals(
    sample: Sample,
    areas: Sequence[Area],
    replicates: int,
    confidence: float,
    stream: Stream,
    workers: Workers,
) -> Array:
    """A row for each area: its lower and upper limit."""
    (values,) = area_replicates([sample], areas, replicates, stream, workers)
    return np.asarray(np.quantile(values, [(1 - confidence) / 2, (1 + confidence) / 2], axis=1).T)
