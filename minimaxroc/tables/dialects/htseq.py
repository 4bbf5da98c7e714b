"""The counters that HTSeq and STAR put among the genes, for reads that belong to none."""

from minimaxroc.tables.core.dialect import Clues, Dialect

_HTSEQ = ("no_feature", "ambiguous", "too_low_aqual", "not_aligned", "alignment_not_unique")
_STAR = ("n_unmapped", "n_multimapping", "n_nofeature", "n_ambiguous")
# R puts an X before a name that starts with _, and the first versions of HTSeq had no _.
_COUNTERS = {*_STAR, *(prefix + name for prefix in ("__", "x__", "") for name in _HTSEQ)}


def recognise(clues: Clues) -> Dialect | None:
    found = _COUNTERS.intersection(clues.names)
    return Dialect(annotations=sorted(found)) if found - {"ambiguous"} else None
