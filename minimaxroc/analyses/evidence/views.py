"""What `evidence --plot` and `report --using` show of some bands."""

from dataclasses import replace
from functools import partial

import numpy as np

from minimaxroc.analyses.evidence.bands import Bands, Calibrator
from minimaxroc.analyses.report.rounding import class_scores, rounded
from minimaxroc.engine.evidence import PATHOGENIC, cautious
from minimaxroc.engine.local_ratio import WINDOW_ROWS, ratios_between
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify
from minimaxroc.levels import POINTS, level_rule
from minimaxroc.views.evidence import Graded, Level, LocalRatio, chart

MOST_PANELS = 3
LONGEST_AXIS = 1e300
# Every window of each replicate is held, and a line needs no more.
MOST_REPLICATES = 2000


def largest_first(bands: Bands) -> list[int]:
    rows, shown = np.add(*bands.study.curves.row_counts()), bands.study.shown
    return [int(segment) for segment in shown[np.argsort(-rows[shown], kind="stable")]]


def graded(calibrator: Calibrator, bands: Bands, segment: int, *, drawn: bool) -> Graded:
    study, counts = bands.study, np.nan_to_num(bands.worth[:2, segment])
    sides = counts[:, PATHOGENIC].sum(axis=1), counts[:, ~PATHOGENIC].sum(axis=1)
    lower, scores = bool(study.curves.lower[segment]), class_scores(study.curves, segment)
    thresholds, frozen = bands.thresholds[segment].tolist(), study.saved is not None
    levels, limit = [], partial(study.summary.limit, study.segments.split(segment)[0])
    for points, threshold in zip(POINTS, thresholds):
        if not np.isnan(threshold):
            rule = level_rule(points, lower)
            short = rounded(threshold, rule, scores, frozen=frozen, limit=limit)
            levels.append(Level(points, rule, threshold, short))
    return Graded(
        name=study.name(segment),
        score=study.scores[study.segments.split(segment)[0]],
        prior=calibrator.prior,
        levels=levels,
        sizes=np.array([study.curves.positives[segment], study.curves.negatives[segment]]),
        with_evidence=np.array(sides),
        local=_local_ratio(calibrator, segment) if drawn else None,
    )


def _local_ratio(calibrator: Calibrator, segment: int) -> LocalRatio | None:
    if segment not in calibrator.candidates:
        return None
    resampler, windows = calibrator.prepared(segment)
    if windows is None or abs(windows.centres).max() > LONGEST_AXIS:
        return None
    sample, spans = resampler.sample, (windows.starts, windows.ends)
    resampler = replace(resampler, replicates=min(resampler.replicates, MOST_REPLICATES))
    ratios = np.vstack(resampler.ratios(*spans, lambda ratios: ratios))
    ratios[np.isnan(ratios)] = 1
    return LocalRatio(
        scores=windows.centres * calibrator.study.curves.signs[segment],
        ratios=ratios_between(sample, sample.curve.tp, sample.curve.fp, *spans),
        bounds=np.clip(1, cautious(ratios), -cautious(-ratios)),
    )


def picture(
    calibrator: Calibrator, bands: Bands, path: str, width: float | None
) -> dict[str, bytes]:
    from minimaxroc.views.figure import figure

    able = set(calibrator.candidates.tolist())
    segments = [segment for segment in largest_first(bands) if segment in able][:MOST_PANELS]
    panels = [graded(calibrator, bands, segment, drawn=True) for segment in segments]
    if not (charts := [chart(panel) for panel in panels if panel.local]):
        raise DataError(
            f"there is nothing to draw: a picture needs {WINDOW_ROWS} rows, of both classes, "
            f"whose scores differ and are under {LONGEST_AXIS:g}."
        )
    if len(charts) < len(bands.study.shown):
        notify(f"the picture has {len(charts)} of {len(bands.study.shown):,} results, the largest.")
    return figure(charts, path, width)
