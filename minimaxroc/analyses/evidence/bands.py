"""Each segment's bands, found or saved, and what they are worth on its rows."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import Study, blanked, noted
from minimaxroc.engine.evidence import PATHOGENIC, band_worth, calibrate
from minimaxroc.engine.local_ratio import WINDOW_ROWS, Resampler, Windows
from minimaxroc.feedback import progress
from minimaxroc.levels import POINTS, level_name, level_rule, needed_ratio
from minimaxroc.results import Array
from minimaxroc.views.numerals import significant

TOO_FEW = f"too few rows: a window needs {WINDOW_ROWS}"


@dataclass(frozen=True)
class Calibrator:
    """`population` has sorted keys for each score."""

    study: Study
    prior: float
    replicates: int
    population: list[Array] | None = None

    @property
    def has_rows(self) -> Array:
        return np.asarray(np.add(*self.study.curves.row_counts()) >= WINDOW_ROWS)

    @property
    def candidates(self) -> Array:
        return np.flatnonzero(self.study.testable & self.has_rows)

    def prepared(self, segment: int) -> tuple[Resampler, Windows | None]:
        study, sample = self.study, self.study.sample(segment)
        population = self.population[study.segments.split(segment)[0]] if self.population else None
        random_key = study.random_key("evidence", segment)
        resampler = Resampler(sample, self.replicates, random_key, study.curves.workers)
        return resampler, Windows.of(sample, population)


@dataclass(frozen=True)
class Bands:
    """Segments by levels; `worth` has five such layers. `own` marks the calibrated segments."""

    study: Study
    thresholds: Array
    worth: Array
    remarks: Array
    own: Array

    @classmethod
    def none(cls, study: Study) -> Bands:
        shape = len(study.curves), len(POINTS)
        blank = np.full(shape, np.nan), np.full((5, *shape), np.nan), np.full(shape, "", object)
        return cls(study, *blank, np.zeros(shape[0], bool))

    def table(self) -> pa.Table:
        study, count = self.study, len(self.study.curves)
        segments = np.arange(count).repeat(len(POINTS))
        lacking = np.isnan(self.thresholds).ravel()
        rules = np.array(
            [[level_rule(p, lower) for p in POINTS] for lower in (False, True)], object
        )
        positives, negatives, *ratios = self.worth.reshape(5, -1)
        remarks = self.remarks.ravel()
        notes = noted(study.notes()[segments], remarks != "", remarks)
        notes = noted(notes, positives + negatives == 0, "no row is in this band")
        kind = study.curves.positives.dtype
        columns = {
            "points": np.tile(POINTS, count),
            "evidence": np.tile([level_name(points) for points in POINTS], count),
            "rule": blanked(rules[study.curves.lower * 1].ravel(), lacking),
            "threshold": self.thresholds.ravel(),
            "positives": blanked(np.nan_to_num(positives).astype(kind), lacking),
            "negatives": blanked(np.nan_to_num(negatives).astype(kind), lacking),
            **{f"likelihood_ratio{end}": own for end, own in zip(("", "_low", "_high"), ratios)},
            "note": notes,
        }
        return study.without_dropped(study.table(segments, columns))


def _need(points: int, prior: float) -> str:
    ratio = significant(needed_ratio(abs(points), prior))
    return f"a likelihood ratio of {'1/' * (points < 0)}{ratio}"


def found_bands(calibrator: Calibrator) -> Bands:
    study, segments = calibrator.study, calibrator.candidates
    bands, prior = Bands.none(study), calibrator.prior
    bands.remarks[study.curves.defined & ~calibrator.has_rows] = TOO_FEW
    ends = [(f"the {'pathogenic' if p > 0 else 'benign'} end", _need(p, prior)) for p in POINTS]
    unreached = [f"scores at {end} do not clearly reach {need}" for end, need in ends]
    unconfirmed = [f"too few rows at {end} to confirm {need}" for end, need in ends]
    with progress("Resampling", len(segments) * calibrator.replicates) as advance:
        for segment in segments.tolist():
            resampler, windows = calibrator.prepared(segment)
            if windows is None:
                lacking = "subjects" if study.repeated[segment] else "distinct, finite scores"
                bands.remarks[segment] = f"too few {lacking} for a window"
                continue
            keys, doubted = calibrate(resampler, windows, prior, advance)
            bands.own[segment] = True
            bands.thresholds[segment] = keys * study.curves.signs[segment] + 0.0
            bands.worth[:, segment] = band_worth(resampler.sample, keys)
            reasons = np.where(doubted, unconfirmed, unreached)
            bands.remarks[segment] = np.where(np.isnan(keys), reasons, "")
    return bands


def saved_bands(study: Study, prior: float) -> Bands:
    using, bands = study.source.using, Bands.none(study)
    assert using is not None
    parts, lower = using.cuts_by_segment(study.groups, study.segments.groups), study.curves.lower
    for segment in study.shown.tolist():
        keys, part = np.full(len(POINTS), np.nan), parts[segment]
        for band in part.bands:
            level, rule = POINTS.index(band.points), level_rule(band.points, lower[segment])
            bands.thresholds[segment, level] = band.threshold
            keys[level] = study.summary.limit(0, rule, band.threshold) * study.curves.signs[segment]
        bands.worth[:, segment] = band_worth(study.sample(segment), keys)
        bands.own[segment] = not using.by or part is not using.saved
    bands.worth[3:, ~study.testable] = np.nan
    needed = np.array([needed_ratio(points, prior) for points in POINTS])
    falls_short = np.where(PATHOGENIC, bands.worth[4] < needed, bands.worth[3] > needed)
    shortfalls = np.array(
        [f"falls short of {_need(points, prior)} here" for points in POINTS], object
    )
    remarks = noted(bands.remarks, np.isnan(bands.thresholds), "not among the saved bands")
    remarks = noted(remarks, falls_short, shortfalls)
    return replace(bands, remarks=noted(remarks, ~bands.own[:, None], "pooled bands"))
