"""MaxQuant's tables, which mark decoys and contaminants with a + and leave the rest blank."""

from minimaxroc.tables.core.dialect import Clues, Dialect

_FLAGS = {"reverse", "decoy", "potential contaminant", "contaminant", "only identified by site"}
_OWN = {"potential contaminant", "protein ids", "majority protein ids", "pep", "leading proteins"}


def recognise(clues: Clues) -> Dialect | None:
    flags = {name for flag in _FLAGS for name in (flag, flag.replace(" ", "."), f"c: {flag}")}
    if not (found := flags.intersection(clues.names)):
        return None
    is_own = len(found) > 1 or any(name.replace(".", " ") in _OWN for name in clues.names)
    return Dialect(flags=sorted(found)) if is_own or b"#!{Type}" in clues.start else None
