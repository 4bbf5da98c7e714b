"""`tally`: a table reduced to its distinct scores and their class counts."""

from pathlib import Path

from minimaxroc.analyses.job import Job
from minimaxroc.analyses.reading import Input, notify_left_out
from minimaxroc.errors import UsageError
from minimaxroc.options.tally import TallyOptions
from minimaxroc.results import Result
from minimaxroc.tables.reader import NoRows
from minimaxroc.tables.selection import Needs
from minimaxroc.tables.tally_file import empty_tally, tally_parts


def tally(job: Job, options: TallyOptions) -> Result:
    named_tsv = job.destination is not None and ".tsv" in Path(job.destination.path).suffixes[-2:]
    if job.format not in ("parquet", "tsv") or named_tsv:
        raise UsageError("A tally is a Parquet file; name it with -o, as in -o part.parquet.")
    try:
        census = Input.open(job, options.as_input(), Needs(shard=True)).census()
    except NoRows:
        return Result([empty_tally()], format="parquet")
    notify_left_out(census.contents)
    return Result(tally_parts(census, job.workers), format="parquet")
