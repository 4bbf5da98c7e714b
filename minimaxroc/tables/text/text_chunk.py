"""A block of text as rows: whether their fields line up, and their cells."""

from collections import Counter
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.engine.arrays import joined_ranges, starts_of
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, shortened
from minimaxroc.results import Array
from minimaxroc.tables.core.cells import decoded, matches
from minimaxroc.tables.core.numbers import Numbers, ParseError, to_numbers
from minimaxroc.tables.core.packed import LEAST_PACKED_COLUMNS, pack
from minimaxroc.tables.core.table import PLAIN, Chunk, Conversion, Table, classify
from minimaxroc.tables.text.fields import NEWLINE, split
from minimaxroc.tables.text.layout import Layout
from minimaxroc.tables.text.other_lines import OtherLines
from minimaxroc.tables.text.streams import Block
from minimaxroc.tables.text.totals import closing_rows


class TextRules(NamedTuple):
    """How a file's lines are told apart. `first_line` is where its data begins."""

    layout: Layout
    comment_rows: str | None
    keeps_totals: bool
    first_line: int


class TextChunk(Chunk):
    def __init__(self, table: Table, rules: TextRules, block: Block) -> None:
        self.table, self._block, self.left_out = table, block, Counter()
        self._layout, self._width = rules.layout, len(table.columns)
        separator = rules.layout.separator
        self._fields = split(table.name, block.data, block.length, separator, self._width)
        self._overrun: Array | None = None
        # So many last rows are totals, which are written back but have no numbers.
        self._totals = 0
        lines = self._data_lines(rules)
        is_ragged = (
            self._fields.widths[slice(None) if lines is None else lines] != self._width
        ).any()
        self._is_grid = lines is None and not is_ragged
        if is_ragged:
            lines = np.arange(len(self._fields.firsts)) if lines is None else lines
            self._fill_short_rows(lines)
        chosen = slice(None) if lines is None else lines
        self._firsts, self._widths = self._fields.firsts[chosen], self._fields.widths[chosen]
        self.length = len(self._firsts)
        if is_ragged and lines is not None:
            self._check_widths(lines)

    def _data_lines(self, rules: TextRules) -> Array | None:
        """None if all of them are."""
        fields, layout, block = self._fields, self._layout, self._block
        others = OtherLines(fields, layout, rules.comment_rows, self.left_out, self._at).find()
        if not block.last and not len(others):
            return None
        lines = np.delete(np.arange(len(fields.firsts)), others)
        if block.last and self._width > 1:
            is_whole = block.line <= rules.first_line
            closing = closing_rows(fields, lines, self.table.style, is_whole, self._at)
            if rules.keeps_totals:
                notes = {n: name for n, name in closing.items() if fields.widths[n] < self._width}
                closing, self._totals = notes, len(closing) - len(notes)
            self.left_out.update(f'at the end, named "{shortened(n)}"' for n in closing.values())
            lines = np.setdiff1d(lines, list(closing)) if closing else lines
        return lines

    def _fill_short_rows(self, lines: Array) -> None:
        """Editors strip trailing tabs. A row is taken so unless it may have lost another field."""
        fields, kinds = self._fields, self._layout.kinds
        short = lines[(fields.widths[lines] < self._width) & (fields.widths[lines] > 1)]
        if self._block.unterminated:
            short = short[short != len(fields.firsts) - 1]
        lasts = (fields.firsts + fields.widths)[lines] - 1
        has_kept_tabs = (fields.starts[lasts] == fields.ends[lasts]).any()
        if self._layout.separator != "\t" or not len(short) or has_kept_tabs:
            return
        widths = fields.widths[short]
        columns = joined_ranges(np.zeros_like(widths), widths)
        cells = fields.cells(columns + fields.firsts[short].repeat(widths))
        numbers, words = classify(cells, self.table.style.na)
        misfits = (words & kinds.numeric[columns]) | (numbers & kinds.text[columns])
        fits = ~np.logical_or.reduceat(misfits, starts_of(widths))
        if len(short) == 1 and not self._layout.is_trimmed:
            # Alone it shows no habit, so its last cell must be out of place in the next column.
            fits &= kinds.numeric[widths - 1] != kinds.numeric[widths]
        self._fields = fields.widened(short[fits], self._width)

    def _check_widths(self, lines: Array) -> None:
        """Extra fields are harmless only where they cannot have pushed a column aside."""
        fields, layout, guard = self._fields, self._layout, self._layout.first_text
        wrong = self._widths < self._width
        long = np.flatnonzero(self._widths > self._width)
        runs_on = fields.filled(lines[long], self._width) > 0
        # Unless all rows are padded alike, an empty extra field may be a last cell that was moved.
        is_odd = ~runs_on & (self._widths[long] != layout.row_width)
        if is_odd.any() and layout.separator == "\t":
            whole = self._firsts[self._widths >= self._width]
            is_odd &= matches(fields.cells(whole + self._width - 1), "^$").any()
        if guard is None:
            wrong[long] = runs_on | is_odd
        elif not layout.dialect.aligned:
            numbers, words = classify(fields.cells(self._firsts[long] + guard), self.table.style.na)
            wrong[long] = numbers | (~words & (runs_on | is_odd))
            if layout.separator != "\t" and guard < self._width - 1:
                wrong[long] |= runs_on | is_odd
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
            advice = "Fill its gaps with NA, or start the line with # if it is a note."
        return DataError(
            f"{self.table.name}, line {self._line(row)}: {counted(width, 'field')} where the table "
            f'has {self._width:,}: "{shortened(text.replace(chr(9), " "), 60)}". {advice}'
        )

    def _at(self, line: int) -> str:
        return f"{self.table.name}, line {self._line_of(self._fields.firsts[line])}"

    def _line(self, row: int) -> int:
        return self._line_of(self._firsts[row])

    def _line_of(self, field: int) -> int:
        start = self._fields.starts[field]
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
        if self._width >= LEAST_PACKED_COLUMNS:
            return [pack(by_row, self._rest_of_line(rows), self._width)]
        by_column = by_row.take(np.arange(length * width).reshape(length, width).T.ravel())
        columns = [by_column.slice(column * length, length) for column in range(width)]
        return [*columns, self._rest_of_line(rows)]

    def numbers(self, columns: Array, rows: Array | None, how: Conversion = PLAIN) -> Numbers:
        values, errors = self._numbers(columns, rows, how)
        if self._totals:
            is_total = (
                np.arange(self.length) if rows is None else rows
            ) >= self.length - self._totals
            values = np.where(is_total[:, None], np.nan, values)
        decimal = self._layout.decimal
        if decimal.proven is not None and not decimal.proven.issuperset(columns.tolist()):
            ordered, back = np.unique(columns, return_inverse=True)
            cells = self._fields.cells((self._firsts[:, None] + ordered).ravel())
            ambiguous = decimal.ambiguous(cells, ordered, self._layout.separator)[:, back]
            if (ambiguous := ambiguous if rows is None else ambiguous[rows]).any():
                found = np.where(ambiguous, ParseError.MALFORMED, 0 if errors is None else errors)
                return Numbers(np.where(ambiguous, np.nan, values), found.astype(np.uint8))
        return Numbers(values, errors)

    def _numbers(self, columns: Array, rows: Array | None, how: Conversion) -> Numbers:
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
