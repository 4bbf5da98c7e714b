"""The running account of a read: what was left out and why, and which columns are really scores."""

from collections import Counter

import numpy as np

from minimaxroc.engine.arrays import scrambled
from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify
from minimaxroc.results import Array
from minimaxroc.settings import MAX_TOTAL
from minimaxroc.tables.core.numbers import ParseError
from minimaxroc.tables.core.table import TEXT_WORDS_A_NUMBER
from minimaxroc.tables.load.extraction import Extract
from minimaxroc.tables.load.row_numbers import RowNumbers
from minimaxroc.tables.load.score_columns import ScoreColumns
from minimaxroc.tables.spec import ScoreSpec


class ReadStats:
    """Totals over the batches read so far."""

    def __init__(self, scores: ScoreColumns, asked: ScoreSpec) -> None:
        self._scores, self._refuse_missing = scores, asked.missing == "error"
        self._logged = asked.transforms.log10
        self._row_numbers: list[RowNumbers] = []
        self.label_counts: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        self.rows, self._total_count = 0, 0.0
        self.missing, self.words = np.zeros((2, len(scores.names)), np.int64)
        self._malformed = np.zeros(len(scores.names), np.int64)
        self._gap_prints = np.zeros(len(scores.names), np.uint64)
        self._cell_errors: dict[int, DataError] = {}

    def begin_table(self) -> None:
        candidates = self._scores.optional | self._scores.is_guessed
        self._row_numbers.append(RowNumbers(candidates, logged=self._logged))

    def add(self, extract: Extract) -> None:
        as_read = extract.scores if extract.raw_scores is None else extract.raw_scores
        self._row_numbers[-1].add(as_read, extract.chunk.length)
        self.label_counts += extract.label_counts
        self.left_out += extract.left_out
        if extract.errors is not None or extract.has_gaps:
            self._add_gaps(extract)
        self.rows += len(extract.positive)
        if extract.counts is not None and extract.counts.dtype.kind == "i":
            self._total_count += extract.counts.sum(dtype=np.float64)
            if self._total_count > MAX_TOTAL:
                raise DataError("the counts add up to more than the limit of 10^15.")

    def _add_gaps(self, extract: Extract) -> None:
        gaps = np.isnan(extract.scores)
        self.missing += np.count_nonzero(gaps, axis=0)
        if gaps.shape[1] > 1:
            rows = np.flatnonzero(gaps.any(axis=1))
            marks = scrambled(rows + self.rows + 1)
            for first in range(0, len(rows), step := max(1, (1 << 20) // gaps.shape[1])):
                part = slice(first, first + step)
                self._gap_prints += marks[part] @ gaps[rows[part]]
        faults = gaps if self._refuse_missing else np.zeros_like(gaps)
        if extract.errors is not None:
            faults = faults | (extract.errors > 0)
            self.words += np.count_nonzero(extract.errors == ParseError.WORD, axis=0)
            self._malformed += np.count_nonzero(extract.errors > ParseError.WORD, axis=0)
        faulty = np.flatnonzero(faults.any(axis=0))
        firsts = faults[:, faulty].argmax(axis=0)
        has_numbers = ~gaps[:, faulty].all(axis=0)
        # A few errors are enough: only the first about a true score is ever shown.
        room = 1000 - len(self._cell_errors)
        for index in np.lexsort((firsts, ~has_numbers, self._scores.optional[faulty])).tolist():
            score = int(faulty[index])
            if not self._scores.optional[score]:
                raise extract.cell_error(firsts[index], score)
            if score not in self._cell_errors and (room := room - 1) >= 0:
                self._cell_errors[score] = extract.cell_error(firsts[index], score)

    def true_scores(self, *, keep_empty: bool) -> Array:
        """Marks the columns that are not text or row numbers. A bad cell in one is an error."""
        numbers = self.rows - self.missing + self._malformed
        is_text = (self.words > TEXT_WORDS_A_NUMBER * numbers) | ((numbers == 0) & (not keep_empty))
        kept = ~(is_text & self._scores.optional)
        for score in [score for table in self._row_numbers for score in table.found().tolist()]:
            kept[score] = False
            if self._scores.is_guessed:
                raise DataError(
                    f'the only numeric column, "{self._scores.names[score]}", numbers the rows. '
                    "If it is the score all the same, name it with -s."
                )
        for score, cell_error in self._cell_errors.items():
            if kept[score]:
                raise DataError(f"{cell_error} If the column is not a score, leave it out with -x.")
        faults = self.words + self._malformed + self.missing * self._refuse_missing
        if (kept & (faults > 0)).any():
            name = self._scores.names[(kept & (faults > 0)).argmax()]
            raise DataError(
                f'column "{name}" has cells that are not numbers; choose it with -s to see them.'
            )
        skipped = self._scores.skipped + [self._scores.names[i] for i in np.flatnonzero(~kept)]
        if skipped:
            notify(f"skipped as IDs, annotations, text or empty: {listed(skipped, 30)}.")
        return np.asarray(kept)

    def most_missing(self, kept: Array) -> str | None:
        gaps = self.missing * kept
        return self._scores.names[gaps.argmax()] if gaps.any() else None

    def gap_patterns(self) -> Array:
        """Equal for scores that are missing on the same rows."""
        return np.asarray(np.unique(self._gap_prints, return_inverse=True)[1])
