"""Options and any saved file become a spec here, once, and are read through it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any

from minimaxroc.analyses.job import Job
from minimaxroc.engine.counting import Budget
from minimaxroc.engine.tally import Tally
from minimaxroc.machine import memory_limit
from minimaxroc.options.inputs import DEFAULT_MEMORY, TableOptions
from minimaxroc.results import Transforms
from minimaxroc.tables import (
    ColumnRequest,
    FormatSpec,
    ReadSpec,
    ReadSummary,
    RowSpec,
    RowStream,
    ScoreSpec,
    SpillFile,
    TruthSpec,
    load_tally,
    stream_rows,
)

if TYPE_CHECKING:
    from minimaxroc.analyses.inputs.using import SavedFile


SCORES = ColumnRequest()


@dataclass(frozen=True)
class Input:
    """A job's tables, and how they are to be read."""

    job: Job
    spec: ReadSpec
    budget: Budget
    using: SavedFile | None

    def stream(self) -> RowStream:
        return self._scored(stream_rows(self.spec, self.job.workers, self.job.cleanup))

    def tally(
        self, step: Callable[[RowStream], RowStream] = lambda stream: stream
    ) -> tuple[Tally, ReadSummary]:
        tally, summary = load_tally(
            self.spec, self.budget, self.job.cleanup, lambda stream: step(self._scored(stream))
        )
        if self.using:
            self.using.check_tallied(summary, self.spec)
        return tally, summary

    def _scored(self, stream: RowStream) -> RowStream:
        return self.using.scored(stream) if self.using else stream


def resolve(job: Job, options: TableOptions, request: ColumnRequest = SCORES) -> Input:
    values, using = vars(options) | options.implied(), None
    if isinstance(values.get("using"), str):
        from minimaxroc.analyses.inputs.using import SavedFile

        using = SavedFile.open(values["using"], options.kernel)
    elif values.get("using"):
        from minimaxroc.analyses.inputs.several import open_saved

        using = open_saved(values, with_kept=getattr(options, "shows_kept", False))
    if using:
        values, request = values | using.settings(values, request), using.request(values, request)
    values["transforms"] = _filled(Transforms, values)
    format, truth, scores, rows = (
        _filled(kind, values) for kind in (FormatSpec, TruthSpec, ScoreSpec, RowSpec)
    )
    budget = Budget(workers=job.workers)
    if memory := values.get("memory"):
        if memory == DEFAULT_MEMORY:
            memory = min(memory, memory_limit() // 2)
        budget = Budget(memory, lambda: job.cleanup.enter_context(SpillFile()), job.workers)
    return Input(job, ReadSpec(job.sources, format, truth, scores, rows, request), budget, using)


def _filled(spec: Any, values: Mapping[str, Any]) -> Any:
    return spec(
        **{field.name: values[field.name] for field in fields(spec) if field.name in values}
    )
