"""`report`: the results of `threshold`, `auc` and `compare`, gathered and shown together."""

import os
from dataclasses import replace

import numpy as np
import pyarrow as pa

from minimaxroc import feedback
from minimaxroc.analyses.auc import auc_table
from minimaxroc.analyses.inputs.risks import risks_of
from minimaxroc.analyses.inputs.study import Study, load_study
from minimaxroc.analyses.inputs.subjects import to_be_pooled
from minimaxroc.analyses.job import Job
from minimaxroc.analyses.report.comparisons import compare_drawn, row_keeper
from minimaxroc.analyses.report.curves import drawn_curve, points_of, ranked, worth_drawing
from minimaxroc.analyses.threshold.command import Thresholds, find_thresholds, threshold_result
from minimaxroc.errors import DataError, UsageError
from minimaxroc.options.auc import AucOptions
from minimaxroc.options.report import ReportOptions
from minimaxroc.results import Result
from minimaxroc.saved import SavedEvidence
from minimaxroc.tables import RowKeeper
from minimaxroc.views.findings import Entry, Findings, Row

MOST_LISTED = 50
_FORMATS = {"": "text", ".txt": "text", ".html": "html", ".htm": "html", ".json": "json"}


def report(job: Job, options: ReportOptions) -> Result:
    with feedback.collected() as notices:
        return _report(job, options, notices)


def _warnings(notices: list[str], job: Job, options: ReportOptions) -> list[str]:
    """Without folders, and without the rows left out, which a report lists by itself."""
    named = (*job.sources, *options.paths("read"), *options.paths("written"))
    paths = sorted({path for path in named if isinstance(path, str)}, key=len, reverse=True)
    found = [text for text in notices if not text.startswith(("left out:", "left out as missing"))]
    for path in paths:
        found = [text.replace(path.rstrip("/"), feedback.base_name(path)) for text in found]
    return list(dict.fromkeys(found))


def _report(job: Job, options: ReportOptions, notices: list[str]) -> Result:
    assert job.destination is not None
    format = options.format or _format_of(job.destination.path)
    keeper = row_keeper()
    study = load_study(job, options, subjects=True, step=to_be_pooled if options.across else keeper)
    if isinstance(study.saved, SavedEvidence):
        from minimaxroc.analyses.report.bands import bands_report

        warnings = _warnings(notices, job, options)
        shown = bands_report(study, study.saved.prior, options, warnings, format, job)
        return Result(None, {job.destination.path: shown})
    found = find_thresholds(study, options)
    chosen = threshold_result(found, options)
    if chosen.failure:
        raise DataError(chosen.failure)
    findings = replace(
        _findings(keeper, found, options),
        command=job.command,
        warnings=_warnings(notices, job, options),
    )
    files = {
        **chosen.files,
        job.destination.path: _shown(findings, format, job.destination.isatty()),
    }
    if options.multiqc is not None:
        files |= _in_folder(options.multiqc, findings)
    return Result(None, files)


def _format_of(path: str) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in _FORMATS:
        raise UsageError(
            f"A report is .html, .json or .txt, not {suffix}. For a picture use --plot, for a "
            "table the threshold command, and for another name --format."
        )
    return _FORMATS[suffix]


def _findings(keeper: RowKeeper, found: Thresholds, options: ReportOptions) -> Findings:
    study, thresholds, sharing = found
    areas = auc_table(study, AucOptions(confidence=options.confidence, risk=options.risk))
    risks, using = risks_of(study, options.risk), study.source.using
    auc = np.full(len(study.curves), np.nan)
    auc[study.shown] = areas["auc"].to_numpy()
    order = ranked(study, auc)
    order = order[np.isin(order, study.shown)]
    drawn = worth_drawing(study, order)
    listed = order[:MOST_LISTED].tolist()
    ranking = [
        Entry(
            study.name(segment),
            area,
            _shown_points(study, thresholds, segment),
            using.owners[study.segments.split(segment)[0]] if using else None,
            bool(study.training[segment]),
            int(study.subject_counts[2][segment] * study.repeated[segment]),
            "too few rows" if study.testable[segment] else study.why_untestable,
        )
        for segment, area in zip(listed, areas.take(study.shown.searchsorted(listed)).to_pylist())
    ]
    comparisons, not_compared = compare_drawn(
        None if sharing else keeper, study, drawn, options.confidence
    )
    has_cut = ranking[0].points[0]["threshold"] is not None
    return Findings(
        thresholds=study.without_dropped(thresholds),
        areas=areas,
        ranking=ranking,
        curves=[
            drawn_curve(study, segment, entry.area, options.confidence, entry.points, risks)
            for segment, entry in zip(drawn, ranking)
        ],
        comparisons=comparisons,
        not_compared=not_compared,
        classes=study.summary.classes,
        left_out=study.left_out,
        options=options,
        by_subject=study.subjects is not None and bool(study.repeated.any()),
        lacks_subjects=study.lacks_rows or (not study.subjects and bool(study.repeated.any())),
        sharing=sharing(listed[0]) if sharing and has_cut else None,
    )


def _shown_points(study: Study, thresholds: pa.Table, segment: int) -> list[Row]:
    """No interval holds on the rows that a model was fitted to."""
    points = points_of(study, thresholds, segment)
    if not study.training[segment]:
        return points
    return [
        point | {name: None for name in point if name.endswith(("_low", "_high"))}
        for point in points
    ]


def _shown(findings: Findings, format: str, on_terminal: bool) -> bytes:
    # Each view loads libraries that the others do without.
    if format == "html":
        from minimaxroc.views.page import page

        return page(findings)
    if format == "json":
        from minimaxroc.views.document import document

        return document(findings)
    from minimaxroc.views.terminal import summary

    return summary(findings, styled=on_terminal)


def _in_folder(folder: str, findings: Findings) -> dict[str, bytes]:
    from minimaxroc.views.multiqc import custom_content

    files = custom_content(findings)
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as problem:
        raise DataError(f"cannot make the folder {folder}: {problem.strerror}.") from None
    return {os.path.join(folder, name): content for name, content in files.items()}
