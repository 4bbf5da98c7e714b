"""`tally`: a table reduced to its distinct scores and their class counts."""

from pathlib import Path

from minimaxroc.analyses.inputs.resolve import Input, notify_left_out
from minimaxroc.analyses.job import Job
from minimaxroc.errors import UsageError
from minimaxroc.options.tally import TallyOptions
from minimaxroc.results import Result
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.reader import NoRows
from minimaxroc.tables.tallies.tally_file import empty_tally, tally_parts


def tally(job: Job, options: TallyOptions) -> Result:
    named_tsv = job.destination is not None and ".tsv" in Path(job.destination.path).suffixes[-2:]
    if job.format not in ("parquet", "tsv") or named_tsv:
        raise UsageError("A tally is a Parquet file; name it with -o, as in -o part.parquet.")
    try:
        tallied = Input.open(job, options.as_input(), ColumnRequest(shard=True)).tallied()
    except NoRows:
        return Result([empty_tally()], format="parquet")
    notify_left_out(tallied.contents)
    return Result(tally_parts(tallied, job.workers), format="parquet")
