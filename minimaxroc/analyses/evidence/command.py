"""`evidence`: the bands of each score and group, and the files beside them."""

import os
from dataclasses import replace

import numpy as np

from minimaxroc import feedback, saved
from minimaxroc.analyses.evidence.bands import Bands, Calibrator, found_bands, saved_bands
from minimaxroc.analyses.evidence.population import population_keys
from minimaxroc.analyses.inputs.direction import refuse_backwards
from minimaxroc.analyses.inputs.saving import as_written, require_one_score, saved_reading
from minimaxroc.analyses.inputs.study import Study, load_study
from minimaxroc.analyses.job import Job
from minimaxroc.errors import DataError, UsageError
from minimaxroc.levels import POINTS
from minimaxroc.options.evidence import EvidenceOptions
from minimaxroc.results import Result


def evidence(job: Job, options: EvidenceOptions) -> Result:
    whole = load_study(job, options, subjects=True)
    if not isinstance(kept := whole.saved, saved.SavedEvidence | None):
        raise UsageError(
            f"{options.using} has no bands; evidence --save makes them. To calibrate a model, "
            "apply it first, and give -s gas_score."
        )
    if whole.summary.spec.scores.direction is None:
        pooled = whole.pooled(np.arange(len(whole.scores)))
        refuse_backwards(pooled, whole.scores, ~whole.summary.lower)
    if options.save:
        require_one_score(whole)
    population = None if options.population is None else population_keys(whole, options.population)
    study, prior = whole.large_enough(options.min_class), kept.prior if kept else options.prior
    calibrator = Calibrator(study, prior, options.bootstrap, population)
    bands = saved_bands(study, prior) if kept else found_bands(calibrator)
    files: dict[str, bytes] = {}
    if options.save:
        overall = bands
        if study.groups:
            overall = found_bands(replace(calibrator, study=_ungrouped(job, options, whole)))
        files[options.save] = _encoded(bands, overall, prior)
    if options.plot:
        from minimaxroc.analyses.evidence.views import picture

        files |= picture(calibrator, bands, options.plot, options.plot_size)
    if job.destination is not None and job.destination.isatty():
        feedback.notify(
            "a row's counts and likelihood ratio are of its band alone: from its threshold to that "
            "of the next stronger level."
        )
    return Result([bands.table()], files)


def _ungrouped(job: Job, options: EvidenceOptions, study: Study) -> Study:
    """Pooled counts do not say whose rows they are, so then the input is read again."""
    pooled = study.coarser(0)[0]
    if not pooled.lacks_rows:
        return pooled
    paths = [path for path in (*job.sources, *options.paths("read")) if isinstance(path, str)]
    if not all(map(os.path.isfile, paths)):
        raise DataError("subjects repeat, so --save with --by reads twice. Give files, not a pipe.")
    with feedback.silenced():
        return load_study(job, replace(options, by=()), subjects=True)


def _encoded(bands: Bands, overall: Bands, prior: float) -> bytes:
    study = bands.study
    if np.isnan(bands.thresholds).all() and np.isnan(overall.thresholds).all():
        note = overall.table()["note"][POINTS.index(1)]
        raise DataError(f"no level is reached, so there is nothing to save: {note}.")

    def listed(found: Bands, segment: int) -> list[saved.Band]:
        levels = zip(POINTS, found.thresholds[segment].tolist(), *found.worth[:2, segment].tolist())
        return [
            saved.Band(points, as_written(study, threshold), positives, negatives)
            for points, threshold, positives, negatives in levels
            if not np.isnan(threshold)
        ]

    groups = [
        saved.GroupBands(list(group), listed(bands, segment))
        for segment, group in enumerate(zip(*study.groups.values()))
        if bands.own[segment]
    ]
    if study.groups and (rest := len(bands.own) - len(groups)):
        feedback.notify(f"the pooled bands will serve {feedback.counted(rest, 'small group')}.")
    return saved.encode(
        saved.SavedEvidence(
            **saved_reading(study),
            rule="<=" if study.curves.lower[0] else ">=",
            prior=prior,
            bands=listed(overall, 0),
            groups=groups,
        )
    )
