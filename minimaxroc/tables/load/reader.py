"""The input options at work: from tables to batches of scores, classes and groups."""

from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, compress
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify, progress
from minimaxroc.options.inputs import InputOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes, Transforms
from minimaxroc.tables.core.cells import decoded
from minimaxroc.tables.core.classes import MOST_UNNAMED_VALUES, NEGATIVE, POSITIVE
from minimaxroc.tables.core.columns import plain
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import Groups
from minimaxroc.tables.core.numbers import advice_for, to_numbers
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.opening import input_tables
from minimaxroc.tables.load.column_plan import ColumnRequest, locate, select
from minimaxroc.tables.load.extraction import Extract, Extractor
from minimaxroc.tables.load.read_stats import ReadStats
from minimaxroc.tables.truth.id_matching import IdMatcher, MatchedIds
from minimaxroc.tables.truth.label_column import LABEL_NAMES
from minimaxroc.tables.truth.sample_sheet import SampleSheet, read_id_lists, read_labels
from minimaxroc.tables.truth.where import notify_unmet

GROUP, BEST = "--by", "--best-per"


@dataclass(frozen=True)
class Rows:
    """Aligned rows: scores (NaN where missing), class, count or weight, and a code for each key."""

    scores: Array
    positive: Array
    counts: Array | None = None
    keys: dict[str, Array] = field(default_factory=dict)
    verbatim: pa.Table | None = None

    def __len__(self) -> int:
        return len(self.positive)

    def take(self, rows: Array) -> "Rows":
        counts = None if self.counts is None else self.counts[rows]
        keys = {role: codes[rows] for role, codes in self.keys.items()}
        return Rows(self.scores[rows], self.positive[rows], counts, keys)


@dataclass(frozen=True)
class ReadSummary:
    """What a whole read found. `kept` marks the scores among the columns that the batches hold."""

    scores: list[str]
    kept: Array
    lower: Array
    classes: Classes
    left_out: Counter[str]
    gap_patterns: Array
    label_counts: Counter[str] = field(default_factory=Counter)
    labelled: MatchedIds | None = None
    asked: Classes = field(default_factory=Classes)
    optional: list[str] = field(default_factory=list)


class NoRows(DataError):
    pass


def open_inputs(
    sources: Sequence[Any], options: InputOptions, needs: ColumnRequest, workers: Workers
) -> Generator[Table, None, None]:
    """The input tables that have rows."""
    hints = _expected_names(options, needs)
    last, found = None, False
    for last in input_tables(sources, options, hints, workers):
        if last.blank and not needs.shard:
            raise DataError(f"{last.name} is empty.")
        if not last.empty or last.is_tally:
            found = True
            yield last
    if not found:
        raise NoRows(f"{last.name if last else 'the input'} has no rows.")


def _expected_names(options: InputOptions, needs: ColumnRequest) -> frozenset[str]:
    """Column names that the input is likely to have, as hints for finding its header."""
    scores = options.score or ["score"]
    labels = LABEL_NAMES if options.label is None else [options.label]
    ids = [name.split("=")[0] for name in options.id]
    others = [*options.by, *needs.numbers, *needs.covariates, needs.label_hint]
    return frozenset(plain(name) for name in (*scores, *labels, *ids, *others) if name)


class Reader:
    def __init__(
        self, tables: Iterator[Table], options: InputOptions, needs: ColumnRequest, workers: Workers
    ) -> None:
        keys = {GROUP: options.by, BEST: options.best_per, **needs.keys}
        self._options, self._needs, self._workers = options, replace(needs, keys=keys), workers
        first = next(tables)
        self._tables, self.first_table = tables, first
        self._sheet = self._read_sheet(first)
        self._matcher = self._sheet and IdMatcher(self._sheet, first)
        self._occurring = set(self._sheet.occurring if self._sheet else ())
        side = None if options.negatives is None else POSITIVE
        self._first = Extractor(first, options, self._needs, self._sheet, side)
        self.plan = select(first, options, needs, self._first.reserved)
        if self._first.label and self._first.label.column in self.plan.columns:
            raise DataError(
                f'"{first.columns[self._first.label.column]}" cannot be both a score and the label.'
            )
        self._first.add_keys({name: [name] for name in self.plan.coded})
        self._first.choose_scores(self.plan.columns, self.plan.lower)
        self.groups = Groups(self._first.key_names(GROUP))
        self.categories = {name: Groups([name]) for name in self.plan.coded}
        self.keys: dict[str, KeyIndex] = {role: KeyIndex() for role, names in keys.items() if names}
        self.keys |= {GROUP: self.groups, **self.categories}
        self._stats = ReadStats(self.plan, options.missing == "error")
        self.width = len(self.plan.names)

    def group_order(self) -> Array:
        return self.groups.segment_order()

    def numbers_of(self, name: str, rows: Rows) -> Array:
        """A numeric covariate, from whichever table has it."""
        if name not in self.categories:
            column = self._first.columns.require(name)
            return rows.scores[:, self.plan.columns.tolist().index(column)]
        cells = self.categories[name].keys.cast(pa.binary())
        transforms = Transforms.of(self._options)
        values, errors = to_numbers(cells, self.first_table.number_style(transforms))
        if errors is not None:
            text = decoded(cells)[(errors > 0).argmax()]
            raise DataError(
                f'--labels, column "{name}": "{text}" {advice_for(text, errors[errors > 0][0])}'
            )
        return np.asarray(values[rows.keys[name]])

    def _read_sheet(self, first: Table) -> SampleSheet | None:
        options, needs = self._options, self._needs
        if options.positive_ids is not None:
            return read_id_lists(options, first)
        if options.labels is None:
            return None
        key_names = chain(*needs.keys.values())
        details = [*key_names, *needs.covariates, *needs.numbers, *needs.categories]
        if needs.default_scores == "all":
            details += [name for name in options.score if not set(name) & set("*?[")]
        return read_labels(options, first, details, needs.label_hint, needs.truth, self._workers)

    def _later_tables(self) -> Iterator[tuple[Table, int | None]]:
        """Each table after the first, with the class of all its rows under --negatives."""
        negatives = self._options.negatives
        for table in self._tables:
            yield table, None if negatives is None else POSITIVE
        if negatives is not None:
            for table in open_inputs([negatives], self._options, self._needs, self._workers):
                yield table, NEGATIVE

    def _extractors(self) -> Iterator[Extractor]:
        yield self._first
        for table, side in self._later_tables():
            if table.is_tally:
                raise DataError(f"{table.name} is a tally; tallies and tables cannot be mixed.")
            extractor = Extractor(table, self._options, self._needs, self._sheet, side)
            extractor.add_keys({name: [name] for name in self.plan.coded})
            columns = locate(self.plan, self.first_table.columns, table)
            extractor.choose_scores(columns, self.plan.lower)
            yield extractor

    def batches(self) -> Iterator[Rows]:
        with progress("Reading rows") as advance:
            for extractor in self._extractors():
                chunks = extractor.table.chunks(extractor.wanted)
                for extract in self._workers.map(extractor, chunks):
                    advance(extract.chunk.length)
                    yield self._accept(extract, extractor)
                self._occurring |= extractor.occurring

    def _accept(self, extract: Extract, extractor: Extractor) -> Rows:
        self._stats.add(extract, extractor)
        label, counts = self._first.label, self._stats.label_counts
        if label and len(counts) > MOST_UNNAMED_VALUES and not label.rule.is_complete:
            label.verify(counts)
        if self._matcher and extract.members is not None:
            self._matcher.add(extract.members, extract.example_id)
        keys = {
            role: self.keys[role].add(key.values)[key.codes] for role, key in extract.keys.items()
        }
        verbatim = extract.verbatim and _aligned(
            extract.verbatim, self.first_table, extractor.table
        )
        return Rows(extract.scores, extract.positive, extract.counts, keys, verbatim)

    def finish(self) -> ReadSummary:
        """Call after the last batch: checks what only the whole input can show."""
        stats, label, classes = self._stats, self._first.label, Classes()
        labelled = None
        if self._matcher and self._needs.truth:
            labelled = self._matcher.finish(self._options, self.groups, shard=self._needs.shard)
        found_nothing = not stats.rows and not stats.label_counts
        if found_nothing and self._options.where and self._needs.truth and not self._needs.shard:
            raise DataError(f"no row meets --where {' '.join(map(str, self._options.where))}.")
        if not self._needs.shard:
            notify_unmet(self._options.where, self._occurring)
        if twins := self.groups.spelled_alike():
            notify(f"these groups are kept apart, but differ only in case: {listed(twins)}.")
        if label:
            hits_only = self._options.given("total_positives", "total_negatives")
            classes = label.verify(stats.label_counts, whole=not (self._needs.shard or hits_only))
        kept = stats.true_scores(keep_empty=self._needs.shard)
        if not kept.any() and not self.plan.coded:
            raise DataError(f"{self.first_table.name} has no numeric column to use as a score.")
        return ReadSummary(
            scores=list(compress(self.plan.names, kept)),
            kept=kept,
            lower=self.plan.lower[kept],
            classes=self._sheet.classes if self._sheet else classes,
            left_out=stats.left_out,
            gap_patterns=stats.gap_patterns()[kept],
            label_counts=label.rule.labelled(stats.label_counts) if label else Counter(),
            labelled=labelled,
            asked=label.rule.asked if label else Classes(),
            optional=list(compress(self.plan.names, kept & self.plan.optional)),
        )


def _aligned(columns: list[pa.Array], first: Table, table: Table) -> pa.Table:
    """A chunk's columns, in the order of the first file's."""
    names = table.columns[: len(columns)]
    part, wanted = pa.Table.from_arrays(columns, names), first.columns[: len(columns)]
    if (names == wanted and len(table.columns) == len(first.columns)) or len(columns) == 1:
        return part
    if sorted(table.columns) != sorted(first.columns) or len(set(names)) < len(names):
        raise DataError(
            f"{table.name} and {first.name} have different columns; apply to each in turn."
        )
    return part.select(wanted)
