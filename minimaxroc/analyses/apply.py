"""`apply`: the table again, with a saved rule's or model's calls."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.model_scores import FEATURELESS
from minimaxroc.analyses.inputs.resolve import Input, notify_left_out
from minimaxroc.analyses.job import Job
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, notify
from minimaxroc.options.apply import ApplyOptions
from minimaxroc.results import Result, unused_name
from minimaxroc.saved import MODEL_SCORE, Saved, SavedRule
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.reader import Reader
from minimaxroc.tables.truth.where import ORDERINGS
from minimaxroc.tables.write.retyping import with_numbers


def apply(job: Job, options: ApplyOptions) -> Result:
    source = Input.open(job, options.as_input(), ColumnRequest(truth=False, verbatim=True))
    reader = source.reader()
    if reader.width != 1:
        raise DataError(f"a saved rule is for one score, and -s names {reader.width:,}.")
    assert source.saved is not None
    parts = _with_calls(reader, source.saved)
    return Result(with_numbers(parts, reader.first_table.style) if job.typed else parts)


def _with_calls(reader: Reader, saved: Saved) -> Iterator[pa.Table]:
    passes, uncalled = ORDERINGS[saved.rule], 0
    no_score_is_negative = isinstance(saved, SavedRule) and saved.missing == "worst"
    renamed: dict[str, str] = {}
    for rows in reader.batches():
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
        added["call"] = pa.array(
            passes(scores, float(saved.threshold)).astype(np.int8), mask=unknown
        )
        if any("\N{REPLACEMENT CHARACTER}" in name for name in table.column_names):
            raise DataError(
                f"{reader.first_table.name}: the header is not UTF-8, and would not come back as "
                "it was. Name the file's --encoding."
            )
        for name, column in added.items():
            renamed[name] = unused_name(name, table.column_names)
            table = table.append_column(renamed[name], column)
        yield table
    notify_left_out(reader.finish())
    for name, unused in renamed.items():
        if unused != name:
            notify(f'the table already has a column "{name}", so the new one is "{unused}".')
    if uncalled:
        notify(f"the call is NA for {counted(uncalled, 'row')} with nothing to go on.")
