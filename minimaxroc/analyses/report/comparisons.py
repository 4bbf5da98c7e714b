"""DeLong's tests between the drawn curves, from the one read that a report makes."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from minimaxroc import feedback
from minimaxroc.analyses.compare.command import between_segments, comparison_table
from minimaxroc.analyses.compare.paired import Comparisons, Pairing, pairing_of
from minimaxroc.analyses.inputs.study import Study
from minimaxroc.errors import DataError
from minimaxroc.options.auc import CompareOptions
from minimaxroc.tables import RowKeeper, load_rows
from minimaxroc.views.findings import Row

# Fixed, and not a share of --memory, which must never change a result.
MOST_ROWS, MOST_CELLS = 1_000_000, 5_000_000


def row_keeper() -> RowKeeper:
    """Several scores are compared on their rows."""
    return RowKeeper(lambda s: min(MOST_ROWS, MOST_CELLS // s.width) if s.width > 1 else 0)


def compare_drawn(
    keeper: RowKeeper | None, study: Study, drawn: list[int], confidence: float
) -> tuple[list[Row], str | None]:
    """Scores within a group, and groups within a score; and why the first could not be tested."""
    by_group: dict[int, list[int]] = {}
    for segment in drawn:
        by_group.setdefault(study.segments.split(segment)[1], []).append(segment)
    rivals = [segments for segments in by_group.values() if len(segments) > 1]
    rows, obstacle = [], None
    if rivals:
        # The study has already said what was left out.
        try:
            with feedback.silenced():
                rows = _paired(keeper, study, rivals, CompareOptions(confidence=confidence))
        except DataError as problem:
            obstacle = f"Scores were not compared with each other: {problem}"
    return rows + _unpaired(study, drawn, confidence), obstacle


def _unpaired(study: Study, drawn: list[int], confidence: float) -> list[Row]:
    score = {segment: study.segments.split(segment)[0] for segment in drawn}
    pairs = [(a, b) for a, b in combinations(drawn, 2) if score[a] == score[b]]
    if not pairs:
        return []
    names = [
        (column, list(map(study.name, side)))
        for column, side in zip(("score_a", "score_b"), zip(*pairs))
    ]
    a, b = np.array(pairs).T
    options = CompareOptions(between=[*study.groups][-1], confidence=confidence)
    found = between_segments(study, a, b, names, options)
    return list(comparison_table(found, options).to_pylist())


def _paired(
    keeper: RowKeeper | None, study: Study, rivals: list[list[int]], options: CompareOptions
) -> list[Row]:
    scores = np.unique(study.segments.split(np.concatenate(rivals))[0])
    pairing, parts = _pairing(keeper, study, scores.tolist()), []
    for segments in rivals:
        own, groups = study.segments.split(np.array(segments))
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


def _pairing(keeper: RowKeeper | None, study: Study, scores: list[int]) -> Pairing:
    if keeper is None:
        raise DataError("that is not done with --across. Run compare.")
    if not keeper.was_used:
        raise DataError("that needs their rows, which tallies lack. Run compare on the tables.")
    if keeper.stream is None:
        raise DataError(
            f"a report does that for up to {MOST_ROWS:,} rows and {MOST_CELLS:,} values. "
            "Run compare, which takes more."
        )
    rows, summary = load_rows(keeper.stream)
    summary = replace(
        summary,
        scores=[summary.scores[score] for score in scores],
        lower=study.segments.by_score(study.curves.lower)[scores, 0],
        gap_patterns=summary.gap_patterns[scores],
    )
    return pairing_of(replace(rows, scores=rows.scores[:, scores]), summary, study.curves.workers)
