"""DeLong's tests between the drawn curves, from the one read that a report makes."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import combinations

import numpy as np

from minimaxroc import feedback
from minimaxroc.analyses.compare.command import between_segments, comparison_table
from minimaxroc.analyses.compare.paired import Comparisons, Pairing, pairing_of
from minimaxroc.analyses.inputs.resolve import Input
from minimaxroc.analyses.inputs.study import Study
from minimaxroc.errors import DataError
from minimaxroc.options.auc import CompareOptions
from minimaxroc.report.findings import Row
from minimaxroc.tables.load.reader import Reader, ReadSummary, Rows
from minimaxroc.tables.load.rows import collect

# Fixed, and not a share of --memory, which must never change a result.
MOST_ROWS, MOST_CELLS = 1_000_000, 5_000_000


class KeepingReader(Reader):
    """Can be read a second time, if it has several scores and is small enough to keep."""

    kept: list[Rows] | None = None
    _contents: ReadSummary | None = None

    def batches(self) -> Iterator[Rows]:
        if self._contents is not None:
            yield from self.kept or ()
            return
        self.kept = [] if self.width > 1 else None
        room = min(MOST_ROWS, MOST_CELLS // max(self.width, 1))
        for rows in super().batches():
            room -= len(rows)
            if room < 0:
                self.kept = None
            if self.kept is not None:
                self.kept.append(rows)
            yield rows

    def finish(self) -> ReadSummary:
        self._contents = self._contents or super().finish()
        return self._contents


class KeepingInput(Input):
    @cached_property
    def keeper(self) -> KeepingReader:
        return KeepingReader(self.tables, self.options, self.needs, self.job.workers)

    def reader(self) -> Reader:
        return self.keeper if self.saved is None else super().reader()


def compare_drawn(
    source: KeepingInput, study: Study, drawn: list[int], confidence: float
) -> tuple[list[Row], str | None]:
    """Scores within a group, and groups within a score; and why the first could not be tested."""
    by_group: dict[int, list[int]] = {}
    for segment in drawn:
        by_group.setdefault(segment % study.group_count, []).append(segment)
    rivals = [segments for segments in by_group.values() if len(segments) > 1]
    rows, obstacle = [], None
    if rivals:
        # The study has already said what was left out.
        token = feedback.quiet.set(True)
        try:
            rows = _paired(source, study, rivals, CompareOptions(confidence=confidence))
        except DataError as problem:
            obstacle = f"Scores were not compared with each other: {problem}"
        finally:
            feedback.quiet.reset(token)
    return rows + _unpaired(study, drawn, confidence), obstacle


def _unpaired(study: Study, drawn: list[int], confidence: float) -> list[Row]:
    groups = study.group_count
    pairs = [(a, b) for a, b in combinations(drawn, 2) if a // groups == b // groups]
    if not pairs:
        return []
    names = [
        (column, list(map(study.name, side)))
        for column, side in zip(("score_a", "score_b"), zip(*pairs))
    ]
    # Only the drawn curves need measuring, however many the study has.
    segments = np.unique(pairs)
    few = replace(study, curves=study.curves.select(segments), missing=study.missing[segments])
    a, b = segments.searchsorted(pairs).T
    options = CompareOptions(between=[*study.groups][-1], confidence=confidence)
    found = between_segments(few, a, b, names, options)
    return list(comparison_table(found, options).to_pylist())


def _paired(
    source: KeepingInput, study: Study, rivals: list[list[int]], options: CompareOptions
) -> list[Row]:
    scores = np.unique(np.concatenate(rivals) // study.group_count)
    pairing, parts = _pairing(source, study, scores.tolist()), []
    for segments in rivals:
        own, groups = np.divmod(segments, study.group_count)
        columns = scores.searchsorted(own)
        in_group = replace(
            pairing,
            rows=replace(pairing.rows, scores=pairing.rows.scores[:, columns]),
            scores=list(map(study.name, segments)),
            gap_patterns=np.unique(pairing.gap_patterns[columns], return_inverse=True)[1],
            groups={},
            group_order=pairing.group_order[groups[:1]],
        )
        parts.append(in_group.compare(options))
    # As one family, so that the q-values allow for every pair.
    return list(comparison_table(Comparisons.joined(parts), options).to_pylist())


def _pairing(source: KeepingInput, study: Study, scores: list[int]) -> Pairing:
    if source.is_tally:
        raise DataError("that needs their rows, which tallies lack. Run compare on the tables.")
    if source.keeper.kept is None:
        raise DataError(
            f"a report does that for up to {MOST_ROWS:,} rows and {MOST_CELLS:,} values. "
            "Run compare, which takes more."
        )
    rows, contents = collect(source.keeper, common_rows=study.options.common_rows)
    contents = replace(
        contents,
        scores=[contents.scores[score] for score in scores],
        lower=study.curves.lower[:: study.group_count][scores],
        gap_patterns=contents.gap_patterns[scores],
    )
    rows, options = replace(rows, scores=rows.scores[:, scores]), study.options
    if options.direction == "auto":
        options = replace(options, direction=None)
    return pairing_of(source.keeper, rows, contents, options, source.job.workers)
