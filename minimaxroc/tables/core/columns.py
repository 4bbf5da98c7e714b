"""Finding columns by name, position or glob."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fnmatch import translate
from functools import cached_property, lru_cache
from itertools import compress, count

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed

# Stands for a column with the name of each row's file.
FILE = "@file"

_PERSON = "(?:subject|patient|donor|participant)"
_SUBJECT_NAME = re.compile(_PERSON + r"(?:[ ._-]?(?:id|no\.?|nr\.?|num|number|code|name))?")
_ID_NAME = re.compile(
    r"|[fi]?id|samples?|index|rownames?|unnamed: 0"
    r"|__index_level_\d+__|id_ref|name|gene"
    r"|(?:sample|row|spec|probe|gene|case|variant)"
    r"[ ._-]?(?:id|name|no|number)|" + _SUBJECT_NAME.pattern
)
_SEARCH_NAME = re.compile(r"query(?:[ ._]?id)?|qseqid|e[-_ ]?value|bit[_ ]?score")


def plain(name: str) -> str:
    """A name as it is compared when there is no exact match."""
    return unicodedata.normalize("NFKC", name).lstrip("#").strip().casefold()


@lru_cache(2)
def plain_names(names: tuple[str, ...]) -> list[str]:
    """Remembered, as several steps each look through a wide table's names."""
    return list(map(plain, names))


def is_id_name(name: str) -> bool:
    return _ID_NAME.fullmatch(plain(name)) is not None


def may_be_count(name: str) -> bool:
    """patient_number may say how many patients there are, and not which this is."""
    return re.search(r"(?:no|nr|num|number)\.?$", plain(name)) is not None


class Columns:
    """A table's column names, to look a column up in."""

    def __init__(
        self,
        table_name: str,
        names: list[str],
        synonyms: Mapping[str, Sequence[str]] | None = None,
        advice: Mapping[str, str] | None = None,
    ) -> None:
        self.table_name, self.names, self._synonyms = table_name, names, synonyms or {}
        self._advice = advice or {}

    @cached_property
    def _exact(self) -> _Places:
        return _Places(self.names)

    @cached_property
    def _plain(self) -> _Places:
        return _Places(plain_names(tuple(self.names)))

    @property
    def _are_prefixed(self) -> bool:
        """Whether the synonyms are names without their prefixes, as in a VCF."""
        return any("/" in name for names in self._synonyms.values() for name in names)

    def every(self, name: str) -> list[int]:
        """The columns of this name: exactly, else by position, else loosely, else by a synonym."""
        if found := self._exact.of(name):
            return found
        if re.fullmatch(r"@[1-9]\d{0,7}", name):
            return [int(name[1:]) - 1] if int(name[1:]) <= len(self.names) else []
        if found := self._plain.of(plain(name)):
            return found
        return [i for other in self._synonyms.get(plain(name), ()) for i in self._exact.of(other)]

    def find(self, name: str) -> int | None:
        found = self.every(name)
        if len({plain(self.names[index]) for index in found}) > 1:
            names = listed([self.names[index] for index in found])
            raise DataError(f'{self.table_name}: "{name}" may be any of {names}. Name one in full.')
        if len(found) > 1:
            places = " or ".join(f"@{index + 1}" for index in found[:4])
            raise DataError(
                f'{self.table_name} has {len(found)} columns named "{name}". '
                f"Choose one by position: {places}."
            )
        return found[0] if found else None

    def require(self, name: str) -> int:
        found = self.find(name)
        if found is None:
            raise self.unknown(name)
        return found

    def ids(self) -> set[int]:
        """Those that name the rows. An unnamed column does only if it is the first."""
        found = compress(count(), map(_ID_NAME.fullmatch, self._plain.names))
        return {index for index in found if self.names[index] or index == 0}

    def subjects(self) -> list[int]:
        """Those that are named for a person. Beside a query, "subject" is what was searched."""
        found = list(compress(count(), map(_SUBJECT_NAME.fullmatch, self._plain.names)))
        # Two people may share a name, but not an ID.
        names = self._plain.names
        found.sort(key=lambda index: (names[index].endswith("name"), may_be_count(names[index])))
        if found and any(map(_SEARCH_NAME.fullmatch, self._plain.names)):
            return [index for index in found if not names[index].startswith("subject")]
        return found

    def glob(self, pattern: str) -> list[int]:
        for flags in (re.NOFLAG, re.IGNORECASE) if re.search(r"[*?\[]", pattern) else ():
            matcher = re.compile(translate(pattern), flags)
            if found := [index for index, name in enumerate(self.names) if matcher.match(name)]:
                return found
            if flags and self._are_prefixed:
                return sorted(
                    {i for n in filter(matcher.match, self._synonyms) for i in self.every(n)}
                )
        return []

    def found(self, pattern: str) -> list[int]:
        """By name, or else as a glob."""
        return self.every(pattern) or self.glob(pattern)

    def matching(self, pattern: str) -> list[int]:
        return self.found(pattern) or [self.require(pattern)]

    def unknown(self, name: str) -> DataError:
        from difflib import get_close_matches

        if advice := self._advice.get(plain(name)):
            return DataError(f'{self.table_name} has no column "{name}". {advice}')
        known = [*self._plain.names[:100_000], *self._synonyms]
        close = get_close_matches(plain(name), known, 3 if self._synonyms else 1)
        names = dict.fromkeys(f'"{self.names[i]}"' for near in close for i in self.every(near)[:2])
        guess = f" Did you mean {' or '.join(names)}?" if names else ""
        return DataError(f'{self.table_name} has no column "{name}".{guess} {self.listing()}')

    def listing(self) -> str:
        text = f"Its columns: {listed([name or '(unnamed)' for name in self.names], 40)}."
        if any("\N{REPLACEMENT CHARACTER}" in name for name in self.names):
            return f"{text} Some are not UTF-8; name the file's --encoding."
        if self.names[:1] == ["@1"]:
            return f"{text} It has no header; if the first row is one, add --header."
        return f"{text} If the separator is wrong, give --sep." if len(self.names) == 1 else text


class _Places:
    def __init__(self, names: list[str]) -> None:
        self.names, self._last = names, dict(zip(names, range(len(names))))

    @cached_property
    def _earlier(self) -> dict[str, list[int]]:
        earlier = defaultdict(list)
        if len(self._last) < len(self.names):
            for index, name in enumerate(self.names):
                if index != self._last[name]:
                    earlier[name].append(index)
        return earlier

    def of(self, name: str) -> list[int]:
        return [*self._earlier.get(name, ()), self._last[name]] if name in self._last else []
