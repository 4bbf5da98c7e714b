"""`apply`: the table or VCF again, with a saved file's calls."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.inputs.using import FEATURELESS, SavedFile
from minimaxroc.analyses.job import Job
from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import counted, listed, notify
from minimaxroc.gas.risk import UNCALIBRATED, risk_of
from minimaxroc.levels import POINTS, level_name, level_rule
from minimaxroc.options.apply import ApplyOptions
from minimaxroc.results import Array, Result, unused_name
from minimaxroc.saved import MODEL_SCORE, Saved, SavedEvidence, SavedModel, SavedRule
from minimaxroc.tables import (
    GROUP,
    ORDERINGS,
    UNCHOSEN,
    ColumnRequest,
    InfoField,
    Rows,
    RowStream,
    column_names,
    limit_for,
    unpacked,
    with_numbers,
    write_vcf,
)

# A batch, and the columns that are added to it.
Called = tuple[Rows, dict[str, pa.Array]]
_SAVED_OPTIONS = r"--(?:multi|log10|abs|missing)\b"


def apply(job: Job, options: ApplyOptions) -> Result:
    request = ColumnRequest(truth=False, verbatim=True, source=job.may_be_vcf, follows_groups=True)
    source = resolve(job, options, request)
    stream = source.stream()
    if stream.width != 1:
        raise DataError(f"a saved rule is for one score, and -s names {stream.width:,}.")
    assert source.using is not None
    saved, table = source.using.saved, stream.plan.table.base
    as_vcf = job.destination is not None and job.may_be_vcf and table.is_vcf
    called = _called(stream, source.using, as_vcf=as_vcf)
    if isinstance(saved, SavedModel) and saved.risk == UNCALIBRATED:
        notify("the risk is uncalibrated, and may be far too sure: the model was made with --cv 0.")
    if as_vcf:
        return _as_vcf(job, stream, saved, called)
    if job.format == "vcf":
        raise UsageError(f"{table.name} is not a VCF, so none can be written; use .tsv.")
    parts = unpacked(_as_tables(stream, called), table.columns)
    return Result(with_numbers(parts, table.style) if job.typed else parts)


def _called(stream: RowStream, using: SavedFile, *, as_vcf: bool) -> Iterator[Called]:
    total = uncalled = unchosen = pooled = 0
    cuts = [] if using.by else using.cuts_of([()])
    for rows in _batches(stream, using):
        cuts += using.cuts_of(stream.groups.values_from(len(cuts)))
        used, places = np.unique(rows.keys.get(GROUP, np.zeros(1, np.int64)), return_inverse=True)
        own, places = [cuts[code] for code in used], np.broadcast_to(places, len(rows))
        if isinstance(using.saved, SavedEvidence):
            added = _points(rows, using.saved, own, places)
        else:
            added = _calls(rows, using.saved, own, places)
        is_chosen = ~rows.keys.get(UNCHOSEN, np.zeros(len(rows), bool))
        if not is_chosen.all():
            # Not even a model's medians, or --missing worst, speak for these.
            added = {name: pc.if_else(is_chosen, column, None) for name, column in added.items()}
        total, unchosen = total + len(rows), unchosen + int(np.sum(~is_chosen))
        uncalled += added["points" if using.has_bands else "call"].null_count
        pooled += int(np.array([cut is using.saved for cut in own], bool)[places[is_chosen]].sum())
        yield rows, added
    nothing = "no grade" if using.has_bands else "no call"
    stream.finish().notify_left_out(f"written with {nothing}" if as_vcf else "left out")
    if using.by and pooled:
        fallback = "bands were" if using.has_bands else "cut was"
        notify(f"the pooled {fallback} used for {counted(pooled, 'row')} whose group has none.")
    if uncalled:
        if isinstance(using.saved, SavedModel):
            lacking = f"with none of the model's features ({listed(using.saved.features)})"
        else:
            lacking = f"with no {stream.plan.scores.names[0]}"
        counts = {UNCHOSEN: unchosen, lacking: uncalled - unchosen}
        reasons = " and ".join(f"{counted(n, 'row')} {why}" for why, n in counts.items() if n)
        every = f"warning: {nothing} for any row:"
        notify(f"{every if uncalled == total else f'{nothing} for'} {reasons}.")


def _batches(stream: RowStream, using: SavedFile) -> Iterator[Rows]:
    """The advice for a bad cell may name an option that only the saved file can give."""
    try:
        yield from stream.batches
    except DataError as problem:
        if not (options := dict.fromkeys(re.findall(_SAVED_OPTIONS, str(problem)))):
            raise
        raise DataError(
            f"{problem}\napply takes {' and '.join(options)} only from {using.path}: change the "
            "command that saved it, and run that again."
        ) from None


def _points(
    rows: Rows, saved: SavedEvidence, parts: list[Any], places: Array
) -> dict[str, pa.Array]:
    """Row i is graded by the bands of `parts[places[i]]`."""
    scores, points = rows.scores[:, 0], np.zeros(len(rows), np.int8)
    thresholds = [{band.points: band.threshold for band in part.bands} for part in parts]
    for level in sorted(POINTS, key=abs):
        rule = level_rule(level, saved.rule == "<=")
        limits = [
            limit_for(rule, own.get(level, np.nan), rows.precision, saved.transforms)
            for own in thresholds
        ]
        points[ORDERINGS[rule](scores, np.array(limits)[places])] = level
    levels, unknown = np.sort([0, *POINTS]), np.isnan(scores)
    names = pa.array([level_name(level) for level in levels.tolist()])
    evidence = names.take(pa.array(levels.searchsorted(points), mask=unknown))
    return {"points": pa.array(points, mask=unknown), "evidence": evidence}


def _calls(
    rows: Rows, saved: SavedRule | SavedModel, cuts: list[Any], places: Array
) -> dict[str, pa.Array]:
    """Row i is called by `cuts[places[i]]`."""
    scores, precision = np.ascontiguousarray(rows.scores[:, 0]), rows.precision
    if isinstance(saved, SavedRule):
        added, unknown = {}, np.isnan(scores) & (saved.missing != "worst")
    else:
        # Filling every gap gives a score, as it did in training, but no ground for a call,
        # unless the gaps are non-detects.
        added, precision = {MODEL_SCORE: pa.array(scores, from_pandas=True)}, 8
        gaps_tell = saved.missing == "worst" and any(term.level is None for term in saved.terms)
        unknown = np.isnan(scores) | (rows.keys[FEATURELESS] & (not gaps_tell))
    limits = [limit_for(c.rule, float(c.threshold), precision, saved.transforms) for c in cuts]
    calls, rules = np.zeros(len(rows), bool), np.array([cut.rule for cut in cuts])
    for rule in set(rules.tolist()):
        calls |= (rules == rule)[places] & ORDERINGS[rule](scores, np.array(limits)[places])
    added["call"] = pa.array(calls.astype(np.int8), mask=unknown)
    if isinstance(saved, SavedModel) and saved.risk:
        added["risk"] = pa.array(risk_of(saved.risk, scores), mask=unknown)
    return added


def _as_tables(stream: RowStream, called: Iterable[Called]) -> Iterator[pa.Table]:
    renamed: dict[str, str] = {}
    for rows, added in called:
        table = rows.verbatim
        assert table is not None
        names = column_names(table, stream.plan.table.base.columns)
        if "\N{REPLACEMENT CHARACTER}" in "".join(names):
            raise DataError(
                f"{stream.plan.table.name}: the header is not UTF-8, and would not come back as "
                "it was. Name the file's --encoding."
            )
        for name, column in added.items():
            renamed[name] = unused_name(name, names)
            table = table.append_column(renamed[name], column)
        yield table
    for name, unused in renamed.items():
        if unused != name:
            notify(
                f'the table already has a column "{name}", so the new one is "{unused}". '
                "The old one is unchanged."
            )


def _as_vcf(job: Job, stream: RowStream, saved: Saved, called: Iterable[Called]) -> Result:
    """A Python caller gets back the added columns alone."""
    assert job.destination is not None
    called = list(called) if job.typed else called
    write_vcf(stream.plan.table.base, _info_fields(saved), called, job.destination, job.workers)
    return Result([pa.table(added) for _, added in called] if job.typed else None)


def _info_fields(saved: Saved) -> dict[str, InfoField]:
    if isinstance(saved, SavedEvidence):
        return {
            "points": InfoField(
                "MINIMAXROC_POINTS", "Integer", f"ACMG/AMP points of {saved.score}"
            ),
            "evidence": InfoField("MINIMAXROC_EVIDENCE", "String", f"PP3 or BP4, by {saved.score}"),
        }
    score = saved.score if isinstance(saved, SavedRule) else "MINIMAXROC_SCORE"
    about = f"1 if {score} {saved.rule} {saved.threshold}, else 0"
    if isinstance(saved, SavedRule) and saved.by:
        about = f"1 if {score} passes the cut for its {', '.join(saved.by)}, else 0"
    fields = {"call": InfoField("MINIMAXROC_CALL", "Integer", about)}
    if not isinstance(saved, SavedRule):
        fields[MODEL_SCORE] = InfoField(score, "Float", "The score of a saved model")
        if saved.risk:
            about = "The probability of a positive, at the model's training prevalence"
            fields["risk"] = InfoField("MINIMAXROC_RISK", "Float", about)
    return fields
