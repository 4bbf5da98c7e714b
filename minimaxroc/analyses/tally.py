"""`tally`: a table reduced to its distinct scores and their class counts."""

from pathlib import Path

from minimaxroc.analyses.inputs.resolve import resolve
from minimaxroc.analyses.job import Job
from minimaxroc.errors import UsageError
from minimaxroc.options.tally import TallyOptions
from minimaxroc.results import Result
from minimaxroc.tables import ColumnRequest, NoRows, tally_parts


def tally(job: Job, options: TallyOptions) -> Result:
    named_tsv = job.destination is not None and ".tsv" in Path(job.destination.path).suffixes[-2:]
    if job.format not in ("parquet", "tsv") or named_tsv:
        raise UsageError("A tally is a Parquet file; name it with -o, as in -o part.parquet.")
    try:
        counted = resolve(
            job, options, ColumnRequest(shard=True, subjects=True, follows_groups=True)
        ).tally()
        counted[1].notify_left_out()
    except NoRows:
        return Result(tally_parts(None, job.workers), format="parquet")
    return Result(tally_parts(counted, job.workers), format="parquet")
