"""A matrix exported by Perseus: the samples come first, and a row gives each column's type."""

import re

from minimaxroc.tables.core.dialect import Clues, Dialect

_TYPES = re.compile(rb'^"?#!\{Type\}([^\r\n]*)', re.MULTILINE)


def recognise(clues: Clues) -> Dialect | None:
    if not (row := _TYPES.search(clues.start)):
        return None
    types = [kind.strip(b'" ') for kind in re.split(rb"[\t,;]", row[1])]
    return Dialect(
        comment_starts=("#!{",),
        samples=[column for column, kind in enumerate(types) if kind == b"E"],
        feature_id=types.index(b"T") if b"T" in types else 0,
    )
