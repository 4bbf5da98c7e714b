"""VEP's own table, whose last column may hold further ones as KEY=VALUE;KEY=VALUE."""

import re
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.tables.core.dialect import Clues, Dialect

_DESCRIBED = re.compile(rb"^## (\S+) : ", re.MULTILINE)
_USED = re.compile(rb"[\t;]([A-Za-z][\w.+-]*)=")


def recognise(clues: Clues) -> Dialect | None:
    if clues.names[:1] != ["uploaded_variation"]:
        return None
    found = _DESCRIBED.findall(clues.start) + _USED.findall(clues.start)
    keys = [key.decode(errors="replace") for key in found] if "extra" in clues.names else []
    return Dialect(na=("-",), derived={key: ("Extra", partial(_value, key)) for key in keys})


def _value(key: str, extras: pa.Array) -> pa.Array:
    found = pc.extract_regex(extras, f"(?:^|;){re.escape(key)}=(?P<value>[^;]*)")
    return pc.struct_field(found, 0).fill_null(b"")
