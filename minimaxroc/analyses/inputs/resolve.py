"""Opening a job's input, with or without a saved rule or model."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import TYPE_CHECKING

from minimaxroc.analyses.job import Job
from minimaxroc.engine.counting import Budget
from minimaxroc.engine.merging import Store
from minimaxroc.errors import DataError
from minimaxroc.feedback import notify, reasons_listed
from minimaxroc.options.inputs import InputOptions, StreamOptions
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.count import Counts, count_scores
from minimaxroc.tables.load.read_stats import describe_left_out
from minimaxroc.tables.load.reader import Reader, ReadSummary, open_inputs

if TYPE_CHECKING:
    from minimaxroc.saved import Saved


@dataclass(frozen=True)
class Input:
    """`options` are those given, completed by what `saved` remembers."""

    job: Job
    tables: Iterator[Table]
    is_tally: bool
    options: InputOptions
    needs: ColumnRequest
    saved: "Saved | None"
    kernel: str | None

    @classmethod
    def open(cls, job: Job, options: InputOptions, needs: ColumnRequest) -> "Input":
        saved, kernel = None, options.kernel
        if options.using is not None:
            from minimaxroc.analyses.inputs.model_scores import as_remembered
            from minimaxroc.saved import load

            saved = load(options.using)
            options, needs = as_remembered(saved, options, needs)
        tables = open_inputs(job.sources, options, needs, job.workers)
        job.cleanup.callback(tables.close)
        first = next(tables)
        return cls(job, chain([first], tables), first.is_tally, options, needs, saved, kernel)

    @property
    def budget(self) -> Budget:
        def spill_file() -> Store:
            from minimaxroc.tables.core.spill import SpillFile

            return self.job.cleanup.enter_context(SpillFile())

        if isinstance(self.options, StreamOptions):
            return Budget(self.options.memory, spill_file, self.job.workers)
        return Budget(workers=self.job.workers)

    def reader(self) -> Reader:
        if self.is_tally:
            raise DataError("a tally has no rows, which this command needs. Give it the tables.")
        arguments = (self.tables, self.options, self.needs, self.job.workers)
        if self.saved is not None:
            from minimaxroc.analyses.inputs.model_scores import ModelReader
            from minimaxroc.saved import SavedModel

            if isinstance(self.saved, SavedModel):
                return ModelReader(self.saved, self.kernel, *arguments)
        return Reader(*arguments)

    def tallied(self) -> Counts:
        if self.is_tally:
            return self._gathered()
        return replace(count_scores(self.reader(), self.options, self.budget), model=self._model)

    @property
    def _model(self) -> int | None:
        """A fingerprint: every model's score has the same name, so that cannot tell them apart."""
        if self.saved is None:
            return None
        from minimaxroc.saved import SavedModel, encode

        return zlib.crc32(encode(self.saved)) if isinstance(self.saved, SavedModel) else None

    def _gathered(self) -> Counts:
        from minimaxroc.saved import MODEL_SCORE
        from minimaxroc.tables.tallies.merge_tallies import merge_tallies

        options, saved = self.options, self.saved
        if saved is not None and not options.score:
            options = replace(options, score=(getattr(saved, "score", MODEL_SCORE),))
        tallied = merge_tallies(self.tables, options, self.budget, shard=self.needs.shard)
        if saved is not None and saved.transforms != tallied.transforms:
            raise DataError("the tallies and --using disagree on --abs, --log10 or --multi.")
        if None not in (self._model, tallied.model) and self._model != tallied.model:
            raise DataError("the tallies were scored with another model than --using names.")
        return tallied


def notify_left_out(contents: ReadSummary) -> list[str]:
    reasons = describe_left_out(contents.left_out)
    if reasons:
        notify(f"left out: {reasons_listed(reasons, 20)}.")
    return reasons
