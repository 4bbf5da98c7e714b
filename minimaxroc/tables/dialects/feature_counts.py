"""The matrix of featureCounts, which describes each gene before its counts."""

from minimaxroc.tables.core.dialect import Clues, Dialect

_ANNOTATIONS = ["chr", "start", "end", "strand", "length"]


def recognise(clues: Clues) -> Dialect | None:
    is_whole, is_cut = clues.names[1:6] == _ANNOTATIONS, clues.names[:2] == ["geneid", "length"]
    return Dialect(annotations=_ANNOTATIONS) if is_whole or is_cut else None
