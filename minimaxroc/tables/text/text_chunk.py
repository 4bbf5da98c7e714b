"""A block of text as rows: which lines are data, and whether their fields line up."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, shortened
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded, matches
from minimaxroc.tables.core.numbers import Numbers, looks_like_number, to_numbers
from minimaxroc.tables.core.table import PLAIN, Chunk, Conversion, Table
from minimaxroc.tables.text.fields import NEWLINE, split
from minimaxroc.tables.text.layout import Layout
from minimaxroc.tables.text.streams import Block

SPREADSHEET_ERROR = r"#(?:N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)"
MOST_CLOSING_ROWS = 6
_TOTALS = re.compile(
    r"(grand |overall |sub-?)?(totals?|sum|mean|average|median|summe|gesamt)( ?\(.*\))?:?",
    re.IGNORECASE,
)
# These are also the names of genes, so they count only below a row of totals.
_SPREADS = re.compile(r"s[de]m?|std?\.? ?(dev)?|min(imum)?|max(imum)?|n|count", re.IGNORECASE)


class TextChunk(Chunk):
    def __init__(self, table: Table, layout: Layout, block: Block) -> None:
        self.table, self._block, self.left_out = table, block, Counter()
        self._layout, self._width = layout, len(table.columns)
        self._fields = split(table.name, block.data, block.length, layout.separator, self._width)
        self._firsts, self._widths = self._fields.firsts, self._fields.widths
        self._overrun: Array | None = None
        is_data = self._data_lines()
        if is_data is not None:
            self._firsts, self._widths = self._firsts[is_data], self._widths[is_data]
        self.length = len(self._firsts)
        is_ragged = (self._widths != self._width).any()
        self._is_grid = is_data is None and not is_ragged
        if is_ragged:
            self._check_widths(
                np.arange(self.length) if is_data is None else np.flatnonzero(is_data)
            )

    def _data_lines(self) -> Array | None:
        """Without blank lines, comments, repeats of the header and a last row of totals."""
        starts = self._fields.starts.take(self._fields.firsts)
        lead = self._fields.data.take(starts)
        dropped = [self._blank_lines(lead), self._comments(lead), self._headers(starts, lead)]
        if not self._block.last and not any(map(len, dropped)):
            return None
        is_data = np.ones(len(starts), bool)
        is_data[np.concatenate(dropped)] = False
        if self._block.last:
            self._drop_totals(is_data)
        return is_data

    def _blank_lines(self, lead: Array) -> Array:
        """`lead` is each line's first byte, which rules out nearly all of them."""
        fields = self._fields
        lines = np.flatnonzero((lead <= ord('"')) | (lead == ord(self._layout.separator)))
        if not len(lines):
            return lines
        lines = lines[matches(fields.cells(fields.firsts[lines]), r"^\s*$")]
        return np.asarray(lines[fields.filled(lines) == 0])

    def _comments(self, lead: Array) -> Array:
        fields = self._fields
        lines = np.flatnonzero((lead | 2) == ord("#"))  # "!" and "#" differ in one bit.
        if not len(lines) or not self._layout.has_comments:
            return lines[:0]
        lines = lines[~matches(fields.cells(fields.firsts[lines]), f"^{SPREADSHEET_ERROR}$")]
        # One that would pass for a row may be one, with an ID like #12, so it is counted.
        like_rows = lines[fields.widths[lines] >= self._width]
        if self._layout.separator == " " and self._layout.first_text:
            last_numbers = fields.cells(fields.firsts[like_rows] + self._layout.first_text - 1)
            like_rows = like_rows[looks_like_number(last_numbers)]
        self.left_out["commented out"] = len(like_rows)
        return np.asarray(lines)

    def _headers(self, starts: Array, lead: Array) -> Array:
        """Files that were joined with cat repeat it."""
        header = self._layout.header
        if not header:
            return starts[:0]
        lines = np.flatnonzero(lead == header[0])
        for index, code in enumerate(header[:32]):
            if not len(lines):
                break
            lines = lines[self._fields.data.take(starts[lines] + index, mode="clip") == code]
        endings = (header + b"\n", header + b"\r", header + b" ")
        lines = lines[[self._block.data.startswith(endings, start) for start in starts[lines]]]
        self.left_out["repeating the header"] = len(lines)
        return np.asarray(lines)

    def _drop_totals(self, is_data: Array) -> None:
        """From the highest row of totals on, if only such rows and footnotes follow it."""
        fields, lines = self._fields, np.flatnonzero(is_data)
        closing: dict[int, str] = {}
        for count in range(1, min(len(lines), MOST_CLOSING_ROWS + 1)):
            line, above = int(lines[-count]), lines[:-count]
            lead = fields.firsts[line] + np.arange(min(fields.widths[line], 3))
            cells = decoded(fields.cells(lead))
            column = next((index for index, cell in enumerate(cells) if cell), 0)
            closing[line] = name = cells[column]
            if _TOTALS.fullmatch(name) and self._width > 1:
                above = above[fields.widths[above] > column]
                if name in decoded(fields.cells(fields.firsts[above] + column)):
                    return
                is_data[list(closing)] = False
                self.left_out.update(
                    f'at the end, named "{shortened(n)}"' for n in closing.values()
                )
                closing.clear()
            elif not _SPREADS.fullmatch(name) and fields.filled(lines[[-count]])[0] > 1:
                return

    def _check_widths(self, lines: Array) -> None:
        """Extra fields are harmless only where they cannot have pushed a column aside."""
        fields, guard = self._fields, self._layout.first_text
        wrong = self._widths < self._width
        long = np.flatnonzero(self._widths > self._width)
        runs_on = fields.filled(lines[long], self._width) > 0
        if guard is None:
            wrong[long] = runs_on
        elif not self._layout.free_text:
            wrong[long] = looks_like_number(fields.cells(self._firsts[long] + guard))
            if self._layout.separator != "\t" and guard < self._width - 1:
                wrong[long] |= runs_on
        if wrong.any():
            raise self._ragged(int(wrong.argmax()))
        if runs_on.any():
            self._overrun = np.zeros(self.length, bool)
            self._overrun[long[runs_on]] = True

    def _ragged(self, row: int) -> DataError:
        first, width = self._firsts[row], self._widths[row]
        text = decoded(self._fields.cells(np.array([first]), np.array([first + width - 1])))[0]
        if width > self._width:
            advice = "Quote any cell that holds the separator, or name the right one with --sep."
        elif row == self.length - 1 and self._block.unterminated:
            advice = "The file looks truncated."
        else:
            advice = "Fill the gaps with NA, or start the line with # if it is a note."
        return DataError(
            f"{self.table.name}, line {self._line(row)}: {counted(width, 'field')} where the table "
            f'has {self._width:,}: "{shortened(text.replace(chr(9), " "), 60)}". {advice}'
        )

    def _line(self, row: int) -> int:
        start = self._fields.starts[self._firsts[row]]
        return self._block.line + int(np.count_nonzero(self._fields.data[:start] == NEWLINE))

    def place(self, row: int, column: int) -> str:
        return f'{self.table.name}, line {self._line(row)}, column "{self.table.columns[column]}"'

    def cells(self, column: int, rows: Array | None = None) -> pa.Array:
        if self._overrun is not None and column == self._width - 1 == self._layout.first_text:
            if self._layout.separator == " ":
                return self._rest_of_line(rows)
            if self._layout.separator != "\t":
                raise self._ragged(int(self._overrun.argmax()))
        if rows is None and self._is_grid:
            return self._fields.cells(slice(column, None, self._width))
        return self._fields.cells((self._firsts if rows is None else self._firsts[rows]) + column)

    def _rest_of_line(self, rows: Array | None) -> pa.Array:
        extra = 0 if self._overrun is None else (self._widths - self._width) * self._overrun
        last = self._firsts + self._width - 1
        chosen = slice(None) if rows is None else rows
        return self._fields.cells(last[chosen], (last + extra)[chosen])

    def verbatim(self, rows: Array | None) -> list[pa.Array]:
        firsts = self._firsts if rows is None else self._firsts[rows]
        width, length = self._width - 1, len(firsts)
        by_row = self._fields.cells((firsts[:, None] + np.arange(width)).ravel())
        by_column = by_row.take(np.arange(length * width).reshape(length, width).T.ravel())
        columns = [by_column.slice(column * length, length) for column in range(width)]
        return [*columns, self._rest_of_line(rows)]

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        if len(columns) < 2:
            return super().numbers(columns, rows, how)
        # All the columns are converted as one, so that a wide table costs no more than a long one.
        firsts = self._firsts if rows is None else self._firsts[rows]
        order = np.argsort(columns, kind="stable")
        shape = (len(firsts), len(columns))
        lower: Array | bool = False
        if how.transforms.multi == "extreme" and how.lower is not None:
            lower = np.broadcast_to(how.lower, shape)[:, order].ravel()
        first, last = columns[order[0]], columns[order[-1]]
        if self._is_grid and last - first + 1 == len(columns) and len(firsts) == self.length:
            cells = self._fields.rectangle(self._width, slice(first, last + 1))
        else:
            cells = self._fields.cells((firsts[:, None] + columns[order]).ravel())
        numbers = to_numbers(cells, self.table.number_style(how.transforms), lower).reshape(*shape)
        if (order[1:] > order[:-1]).all():
            return numbers
        back = np.argsort(order)
        return numbers.rearranged(lambda cells: cells.take(back, axis=1))
