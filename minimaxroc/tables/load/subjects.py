"""Which column names the subjects, and whether any of them has several rows."""

from collections.abc import Collection
from typing import Literal

import numpy as np

from minimaxroc.results import Array
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.truth.id_join import JoinedTable

# Within one group, or only across groups.
Repeats = Literal["within", "across"] | None


def default_subject(table: JoinedTable, spec: ReadSpec, taken: Collection[int]) -> list[int]:
    """`taken` columns are labels, scores, groups or weights."""
    columns, candidates = table.lookup, [[column] for column in table.lookup.subjects()]
    candidates += [list(ids.columns) for ids in table.ids]
    if spec.request.default_scores == "all":
        names = [name.split("=")[0] for name in spec.truth.id] or table.dialect.key
        candidates.append([column for name in names for column in columns.every(name)[:1]])
        candidates += [[column] for column in sorted(columns.ids())]
    return next((own for own in candidates if own and not set(own) & set(taken)), [])


def find_repeats(subjects: Array, groups: Array | None, counts: Array | None) -> Repeats:
    if counts is not None and counts.max(initial=0) > 1:
        return "within"
    has_room = len(subjects) <= subjects.max(initial=0) + 1
    if has_room and np.bincount(subjects, minlength=1).max() < 2:
        return None
    if groups is None:
        return "within"
    pairs = np.sort(groups.astype(np.int64) * (int(subjects.max()) + 1) + subjects)
    return "within" if (pairs[1:] == pairs[:-1]).any() else "across"
