"""The notice about rows that are left out for lack of a score."""

import numpy as np

from minimaxroc.feedback import counted, notify
from minimaxroc.results import Array
from minimaxroc.tables import ReadSummary


def notify_dropped(summary: ReadSummary, dropped: Array) -> list[str]:
    positives, negatives = (
        summary.segments.by_score(side).sum(axis=1).tolist() for side in dropped
    )
    reasons = [
        f"{counted(p + n, 'row')} with no {score} ({p:,} positive, {n:,} negative)"
        for score, p, n in zip(summary.scores, positives, negatives)
        if p + n
    ]
    if reasons and summary.spec.truth.each_class:
        # A row is in every class's curve, so these sums would count it several times.
        reasons = ["rows with no score, which the column missing counts for each class"]
    elif reasons and summary.common_rows and len(summary.scores) > 1:
        p, n = max(zip(positives, negatives), key=sum)
        reasons = [
            f"{counted(p + n, 'row')} ({p:,} positive, {n:,} negative) lacking one of the "
            "scores of --common-rows"
        ]
    if len(reasons) > 3:
        gaps = np.add(positives, negatives)
        worst = np.argsort(-gaps, kind="stable")[:3].tolist()
        most = ", ".join(
            f"{summary.scores[i]} ({positives[i]:,} positive, {negatives[i]:,} negative)"
            for i in worst
        )
        notify(
            f"left out as missing: up to {counted(int(gaps.max()), 'row')} for each of "
            f"{len(reasons):,} scores, most for {most}."
        )
    elif reasons:
        notify(f"left out as missing: {'; '.join(reasons)}.")
    if summary.common_rows and len(summary.scores) > 1 and summary.most_missing:
        notify(f"{summary.most_missing} has the most gaps, and so costs --common-rows the most.")
    return reasons
