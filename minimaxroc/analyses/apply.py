"""`apply`: the table again, with a saved rule's or model's calls."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.inputs.using import FEATURELESS
from minimaxroc.analyses.job import Job
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.apply import ApplyOptions
from minimaxroc.results import Result, unused_name
from minimaxroc.saved import MODEL_SCORE, Saved, SavedRule
from minimaxroc.tables import (
    ORDERINGS,
    ColumnRequest,
    RowStream,
    column_names,
    limit_for,
    unpacked,
    with_numbers,
)


def apply(job: Job, options: ApplyOptions) -> Result:
    source = resolve(job, options, ColumnRequest(truth=False, verbatim=True))
    stream = source.stream()
    if stream.width != 1:
        raise DataError(f"a saved rule is for one score, and -s names {stream.width:,}.")
    assert source.using is not None
    parts = unpacked(_with_calls(stream, source.using.saved), stream.plan.table.main.columns)
    return Result(with_numbers(parts, stream.plan.table.style) if job.typed else parts)


def _with_calls(stream: RowStream, saved: Saved) -> Iterator[pa.Table]:
    passes, uncalled = ORDERINGS[saved.rule], 0
    no_score_is_negative = isinstance(saved, SavedRule) and saved.missing == "worst"
    renamed: dict[str, str] = {}
    for rows in stream.batches:
        limit = float(saved.threshold)
        if isinstance(saved, SavedRule):
            limit = limit_for(saved.rule, limit, rows.precision, saved.transforms)
        table, scores = rows.verbatim, np.ascontiguousarray(rows.scores[:, 0])
        assert table is not None
        unknown = np.isnan(scores) & (not no_score_is_negative)
        # Filling every gap gives a score, as it did in training, but no ground for a call.
        unknown |= rows.keys.get(FEATURELESS, False)
        uncalled += int(unknown.sum())
        added = (
            {}
            if isinstance(saved, SavedRule)
            else {MODEL_SCORE: pa.array(scores, from_pandas=True)}
        )
        added["call"] = pa.array(passes(scores, limit).astype(np.int8), mask=unknown)
        names = column_names(table, stream.plan.table.main.columns)
        if "\N{REPLACEMENT CHARACTER}" in "".join(names):
            raise DataError(
                f"{stream.plan.table.name}: the header is not UTF-8, and would not come back as "
                "it was. Name the file's --encoding."
            )
        for name, column in added.items():
            renamed[name] = unused_name(name, names)
            table = table.append_column(renamed[name], column)
        yield table
    stream.finish().notify_left_out()
    for name, unused in renamed.items():
        if unused != name:
            notify(f'the table already has a column "{name}", so the new one is "{unused}".')
    if uncalled:
        notify(f"the call is NA for {counted(uncalled, 'row')} with nothing to go on.")
