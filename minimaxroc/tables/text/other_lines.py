"""The lines of a block that are not rows of data: blanks, comments and repeats of the header."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from minimaxroc.errors import DataError
from minimaxroc.feedback import shortened
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded, flags, lowered, matches
from minimaxroc.tables.core.columns import is_id_name, plain
from minimaxroc.tables.core.numbers import looks_like_number
from minimaxroc.tables.core.table import classify
from minimaxroc.tables.text.fields import Fields
from minimaxroc.tables.text.layout import Layout

SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|NAME\?|GETTING_DATA|[A-Z]+!)"
# No ID starts like these.
SURE_COMMENT = r"[#!](?:[\s#]|q2:|$)"


@dataclass(frozen=True)
class OtherLines:
    """Finds them among a block's fields, and counts in `left_out` those that resemble rows.

    `comment_rows` is what to do with a comment that could be a row; by default it is refused.
    """

    fields: Fields
    layout: Layout
    comment_rows: str | None
    left_out: Counter[str]
    place: Callable[[int], str]

    def find(self) -> Array:
        starts = self.fields.starts.take(self.fields.firsts)
        # Each line's first byte rules out nearly all of them.
        lead = self.fields.data.take(starts)
        headers = self._headers(lead)
        weights = self._starting_with(tuple(self.layout.dialect.skipped_rows), lead)
        return np.concatenate([self._blank(lead), self._comments(lead, headers), headers, weights])

    def _first_cells(self, lines: Array) -> pa.Array:
        return self.fields.cells(self.fields.firsts[lines])

    def _blank(self, lead: Array) -> Array:
        lines = np.flatnonzero((lead <= ord('"')) | (lead == ord(self.layout.separator)))
        if not len(lines):
            return lines
        lines = lines[matches(self._first_cells(lines), r"^\s*$")]
        return np.asarray(lines[self.fields.filled(lines) == 0])

    def _comments(self, lead: Array, headers: Array) -> Array:
        lines = np.flatnonzero((lead == ord("#")) | (lead == ord("!")))
        if not len(lines):
            return lines
        lines = np.setdiff1d(lines, headers)
        lines = lines[~matches(self._first_cells(lines), f"^{SPREADSHEET_ERROR}$")]
        self._check_header_comments(lines)
        like_rows = lines[self._are_like_rows(lines)]
        firsts, layout = self._first_cells(like_rows), self.layout
        may_be_rows = ~matches(firsts, f"^{SURE_COMMENT}")
        if layout.kinds.numeric[0] and not is_id_name(layout.columns[0]):
            may_be_rows &= self.comment_rows == "keep"
        if may_be_rows.any() and self.comment_rows is None:
            first = int(may_be_rows.argmax())
            raise DataError(
                f'{self.place(like_rows[first])}: "{shortened(decoded(firsts)[first])}" may start '
                "a comment or be the name of a row. Add --comment-rows skip or keep."
            )
        kept = like_rows[may_be_rows & (self.comment_rows == "keep")]
        self.left_out["commented out"] = (len(like_rows) - len(kept)) * (len(layout.columns) > 1)
        return np.setdiff1d(lines, kept)

    def _are_like_rows(self, lines: Array) -> Array:
        """Wide enough, with no word where the table has numbers."""
        fields, layout = self.fields, self.layout
        like = fields.widths[lines] >= len(layout.columns)
        for start in layout.dialect.comment_starts:
            like &= ~flags(pc.starts_with(self._first_cells(lines), start))
        numeric = np.flatnonzero(layout.kinds.numeric[1:]) + 1
        if len(numeric) and like.any():
            cells = fields.cells((fields.firsts[lines[like], None] + numeric).ravel())
            like[like] = ~classify(cells, ())[1].reshape(-1, len(numeric)).any(axis=1)
        elif layout.separator == " ":
            like &= fields.widths[lines] == len(layout.columns)
        return np.asarray(like)

    def _check_header_comments(self, lines: Array) -> None:
        if expected := self.layout.dialect.header_comment:
            comments = self._first_cells(lines)
            naming = pc.starts_with(comments, expected.partition(b":")[0])
            if (other := flags(pc.and_(naming, pc.not_equal(comments, expected.strip())))).any():
                raise self._other_header(lines[other.argmax()])

    def _starting_with(self, names: tuple[str, ...], lead: Array) -> Array:
        if not names:
            return np.empty(0, np.int64)
        fields, (cells, leads, lengths) = self.fields, _name_filter(names)
        lines = np.flatnonzero(leads.take(lead))
        if len(lines) and not fields.padded:
            firsts = fields.firsts[lines]
            lines = lines[lengths.take(fields.ends[firsts] - fields.starts[firsts], mode="clip")]
        return lines[_among(self._first_cells(lines), cells)] if len(lines) else lines

    def _headers(self, lead: Array) -> Array:
        """Files that were joined with cat repeat it, and not always alike."""
        fields, header = self.fields, tuple(self.layout.header)
        lines = self._starting_with(header, lead)
        if len(lines) and len(header) > 1:
            lines = lines[fields.widths[lines] > 1]
            lines = lines[_among(fields.cells(fields.firsts[lines] + 1), _name_filter(header)[0])]
        repeats = []
        for line in lines.tolist():
            cells = fields.line(line)
            if _names(decoded(cells)) == _names(header):
                repeats.append(line)
            elif (
                len(header) > 1
                and not looks_like_number(cells).any()
                and fields.filled(np.array([line]))[0] >= len(_names(header)) - 1
            ):
                raise self._other_header(line)
        self.left_out["repeating the header"] = len(repeats)
        return np.array(repeats, np.int64)

    def _other_header(self, line: int) -> DataError:
        return DataError(
            f"{self.place(line)}: another header, with other columns or in another order. "
            "Give each part as a file of its own; their columns are then matched by name."
        )


def _names(cells: Sequence[str]) -> list[str]:
    return "\t".join(plain(cell.lstrip("\ufeff")) for cell in cells).rstrip("\t").split("\t")


def _among(cells: pa.Array, names: pa.Array) -> Array:
    return flags(pc.is_in(lowered(cells), value_set=names))


@lru_cache(8)
def _name_filter(names: tuple[str, ...]) -> tuple[pa.Array, Array, Array]:
    """The names in lower case, and the first bytes and lengths that a field with one may have."""
    texts = [name.encode() for name in names]
    texts += [b"\xef\xbb\xbf" + texts[0], b"#" + texts[0]]
    leads, lengths = np.zeros((2, 256), bool)
    leads[[*b'" ', *(b for text in texts for b in text[:1].lower() + text[:1].upper())]] = True
    if not texts[0]:
        leads[list(b"\t,;")] = True
    lengths[[min(len(text) + quotes, 255) for text in texts for quotes in (0, 2)]] = True
    return pa.array([text.lower() for text in texts], pa.binary()), leads, lengths
