"""`report --using` saved bands: what each is worth, and who gets any evidence."""

from dataclasses import fields

from minimaxroc import __version__
from minimaxroc.analyses.evidence.bands import Calibrator, saved_bands
from minimaxroc.analyses.evidence.views import MOST_REPLICATES, graded, largest_first
from minimaxroc.analyses.inputs.study import Study
from minimaxroc.analyses.job import Job
from minimaxroc.levels import POINTS
from minimaxroc.options.evidence import EvidenceOptions
from minimaxroc.options.report import ReportOptions
from minimaxroc.views.evidence import Section
from minimaxroc.views.verdicts import sentence

MOST_SECTIONS = 12


def bands_report(
    study: Study,
    prior: float,
    options: ReportOptions,
    warnings: list[str],
    format: str,
    job: Job,
) -> bytes:
    usable = {field.name for field in fields(EvidenceOptions)} - {"bootstrap", "plot"} | {"format"}
    others = [field.name for field in fields(options) if field.name not in usable]
    options.only_with(False, "a saved rule or model, and not bands", *others)
    study = study.large_enough(options.min_class)
    bands, calibrator = saved_bands(study, prior), Calibrator(study, prior, MOST_REPLICATES)
    table, sections = bands.table(), []
    for segment in largest_first(bands)[: None if format == "json" else MOST_SECTIONS]:
        rows = table.slice(study.shown.searchsorted(segment) * len(POINTS), len(POINTS)).to_pylist()
        own = graded(calibrator, bands, segment, drawn=format == "html")
        sections.append(Section(own, [row for row in rows if row["threshold"] is not None]))
    if format == "json":
        from minimaxroc.views.document import encoded

        shares = [
            {
                "name": own.name,
                "rows": own.sizes,
                "PP3": own.with_evidence[0],
                "BP4": own.with_evidence[1],
            }
            for own, _ in sections
        ]
        content = {"minimaxroc": __version__, "prior": prior, "evidence": table.to_pylist()}
        content |= {"with_evidence": shares, "left_out": study.left_out, "warnings": warnings}
        return encoded(content)
    remarks = [f"Left out: {'; '.join(study.left_out)}."] if study.left_out else []
    remarks += map(sentence, warnings)
    if len(sections) < len(study.shown):
        remarks.append(f"These are the largest of {len(study.shown):,}; evidence --using has all.")
    if format == "html":
        from minimaxroc.views.methods import evidence_methods
        from minimaxroc.views.page import evidence_page

        written = evidence_methods(
            [section.graded for section in sections],
            study.summary.classes,
            lower=bool(study.curves.lower[0]),
            weighted=options.weight is not None,
            replicates=MOST_REPLICATES,
        )
        return evidence_page(sections, remarks, written, job.command)
    from minimaxroc.views.terminal import evidence_summary

    assert job.destination is not None
    return evidence_summary(sections, remarks, styled=job.destination.isatty())
