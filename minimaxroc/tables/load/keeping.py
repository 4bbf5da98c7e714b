"""Keeping a read's rows as they pass on to a tally, for the work that needs both."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache

from minimaxroc.tables.load.row_stream import Rows, RowStream
from minimaxroc.tables.load.summary import ReadSummary


class RowKeeper:
    """A step of a read. Afterwards `stream` gives the rows again, if they fitted and are needed.

    `room` gives the most rows to keep, and `is_needed` has the last word once all are read.
    """

    def __init__(
        self,
        room: Callable[[RowStream], int],
        is_needed: Callable[[ReadSummary], bool] = lambda summary: True,
    ) -> None:
        self._room, self._is_needed = room, is_needed
        self.was_used = False
        self.stream: RowStream | None = None

    def __call__(self, stream: RowStream) -> RowStream:
        self.was_used, room, kept = True, self._room(stream), list[Rows]()

        def batches() -> Iterator[Rows]:
            nonlocal room
            for rows in stream.batches:
                kept.append(rows)
                if (room := room - len(rows)) < 0:
                    kept.clear()
                yield rows

        @cache
        def finish() -> ReadSummary:
            summary = stream.finish()
            if room >= 0 and self._is_needed(summary):
                self.stream = replace(stream, batches=iter(kept), finish=finish)
            else:
                kept.clear()
            return summary

        return replace(stream, batches=batches(), finish=finish)
