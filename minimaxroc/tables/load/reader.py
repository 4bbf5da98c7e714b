"""The reader's loop: from a spec to tables, and from their chunks to batches of rows."""

import os
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify, progress
from minimaxroc.parallel import Workers
from minimaxroc.results import Array, Classes
from minimaxroc.tables.core.classes import MOST_UNNAMED_VALUES, NEGATIVE, POSITIVE
from minimaxroc.tables.core.columns import FILE, may_be_count, plain
from minimaxroc.tables.core.key_index import KeyIndex
from minimaxroc.tables.core.keys import Groups
from minimaxroc.tables.core.packed import is_packed, packed_table
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.formats.opening import input_tables
from minimaxroc.tables.load.column_plan import CLASS, GROUP, SUBJECT, ColumnPlan, plan_columns
from minimaxroc.tables.load.extraction import Extract, extract_rows
from minimaxroc.tables.load.filtered_variants import FilteredVariants
from minimaxroc.tables.load.library_sizes import LibrarySizes
from minimaxroc.tables.load.normalizing import Normalizer
from minimaxroc.tables.load.pivot import PivotedTable, refuse_split_ids
from minimaxroc.tables.load.read_stats import ReadStats
from minimaxroc.tables.load.row_stream import Rows, RowStream, own_units
from minimaxroc.tables.load.saved_where import UNCHOSEN
from minimaxroc.tables.load.subjects import Repeats, find_repeats
from minimaxroc.tables.load.summary import FILTERED_VARIANTS, ReadSummary, absent_ids
from minimaxroc.tables.spec import ReadSpec
from minimaxroc.tables.text.separator import Hints
from minimaxroc.tables.truth.id_lists import read_id_lists
from minimaxroc.tables.truth.id_matching import IdMatcher
from minimaxroc.tables.truth.label_column import LABEL_NAMES, asked_names
from minimaxroc.tables.truth.sample_sheet import SampleSheet, read_sheets
from minimaxroc.tables.truth.variants import check_builds
from minimaxroc.tables.truth.where import notify_unmet


class NoRows(DataError):
    pass


def stream_rows(spec: ReadSpec, workers: Workers, cleanup: ExitStack) -> RowStream:
    tables = cleanup.enter_context(closing(open_inputs(spec.sources, spec, workers)))
    if (first := next(tables)).is_tally:
        raise DataError("a tally has no rows, which this command needs. Give it the tables.")
    return Reader(first, tables, spec, workers).stream()


def open_inputs(sources: Sequence[Any], spec: ReadSpec, workers: Workers) -> Generator[Table]:
    """The input tables that have rows."""
    hints = Hints(_expected_names(spec), asked_names(spec), shares_sheet=bool(spec.truth.labels))
    is_reshaped = spec.format.transpose or spec.format.pivot
    hints = replace(hints, keeps_totals=spec.request.verbatim and not is_reshaped)
    last, found, pivoted_ids = None, False, KeyIndex()
    for last in input_tables(sources, spec.format, hints, workers):
        if last.blank and not spec.request.shard:
            raise DataError(f"{last.name} is empty.")
        if not last.empty or last.is_tally or (last.is_vcf and spec.request.source):
            found = True
            if spec.format.pivot and not last.is_tally:
                last = PivotedTable(last, spec, workers)
                refuse_split_ids(last, KeyIndex() if FILE in spec.rows.by else pivoted_ids)
            yield last
    if not found:
        raise NoRows(f"{last.name if last else 'the input'} has no rows.")


def _expected_names(spec: ReadSpec) -> frozenset[str]:
    """Column names that the input is likely to have, as hints for finding its header."""
    truth, request = spec.truth, spec.request
    scores = spec.scores.score or ["score"]
    labels = LABEL_NAMES if truth.label is None else [truth.label]
    ids = [name.split("=")[0] for name in truth.id]
    others = [*spec.rows.by, *request.numbers, *request.covariates, truth.label_hint]
    others += spec.format.pivot or ()
    return frozenset(plain(name) for name in (*scores, *labels, *ids, *others) if name)


def _read_sheets(first: Table, spec: ReadSpec, workers: Workers) -> list[SampleSheet]:
    if spec.truth.positive_ids is not None:
        return [read_id_lists(spec, first, workers)]
    return read_sheets(spec, first, workers) if spec.truth.labels else []


class Reader:
    """One pass over the input tables, and the running account of it."""

    def __init__(self, first: Table, rest: Iterator[Table], spec: ReadSpec, workers: Workers):
        self._rest, self._spec, self._workers = rest, spec, workers
        sheets = _read_sheets(first, spec, workers)
        self._matchers = [IdMatcher(sheet, first) for sheet in sheets]
        self._occurring = {condition for sheet in sheets for condition in sheet.occurring}
        side = None if spec.truth.negatives is None else POSITIVE
        self._plan = plan = plan_columns(first, spec, sheets, side)
        if used := [str(condition) for _, condition in plan.saved_where.used]:
            notify(f"using the saved --where {listed(used)}.")
        self._groups = Groups(plan.key_names(GROUP))
        self._keys: dict[str, KeyIndex] = {role: KeyIndex() for role in plan.keys}
        self._keys |= {GROUP: self._groups} | {name: Groups([name]) for name in plan.scores.coded}
        if spec.truth.each_class:
            self._keys[CLASS] = KeyIndex()
        if plan.subject_is_entry:
            self._keys[SUBJECT] = sheets[plan.truth_sheet or 0].ids
        self._subjects: list[Rows] = []
        self._precision = plan.precision
        self._stats = ReadStats(plan.scores, spec.scores)
        self._filtered = FilteredVariants(plan)
        self._library_sizes = LibrarySizes(spec)
        self._normalizer = plan.normalized and Normalizer(
            spec.scores.transforms, plan.normalized.names
        )

    def stream(self) -> RowStream:
        width, batches = len(self._plan.scores.names), self._batches()
        return RowStream(
            self._spec, self._plan, width, self._keys, self._groups, batches, self._end
        )

    def _plans(self) -> Iterator[ColumnPlan]:
        first, spec = self._plan, self._spec
        yield first
        names = Counter(os.path.basename(s) for s in spec.sources if isinstance(s, str))
        if FILE in spec.rows.by and (twins := [name for name, n in names.items() if n > 1]):
            raise DataError(f"--by @file cannot tell apart the files named {twins[0]}; rename one.")
        sides = [(self._rest, first.side)]
        if spec.truth.negatives is not None:
            sides.append((open_inputs([spec.truth.negatives], spec, self._workers), NEGATIVE))
        for tables, side in sides:
            for table in tables:
                if table.is_tally:
                    raise DataError(f"{table.name} is a tally; tallies and tables cannot be mixed.")
                check_builds(table, first.table.name, first.table.contigs)
                yield plan_columns(table, spec, first.table.sheets, side, first)

    def _batches(self) -> Iterator[Rows]:
        extracts, plan = self._extracts(), None
        with closing(extracts):
            for extract in self._normalizer.normalize(extracts) if self._normalizer else extracts:
                if extract.plan is not plan:
                    plan = extract.plan
                    self._stats.begin_table()
                yield self._accept(extract)

    def _extracts(self) -> Generator[Extract]:
        with progress("Reading rows") as advance:
            for plan in self._plans():
                chunks = plan.table.chunks(plan.wanted)
                if isinstance(plan.table.base, PivotedTable):
                    self._occurring |= plan.table.base.occurring
                self._precision = np.minimum(self._precision, plan.precision)
                for extract in self._workers.map(partial(extract_rows, plan, self._spec), chunks):
                    advance(extract.chunk.length)
                    yield extract

    def _accept(self, extract: Extract) -> Rows:
        self._stats.add(extract)
        self._filtered.add(extract)
        self._library_sizes.add(extract)
        self._occurring |= extract.occurring
        label, counts = self._plan.label, self._stats.label_counts
        if label and len(counts) > MOST_UNNAMED_VALUES and not label.rule.is_complete:
            label.verify(counts)
        for matcher, members, ids in zip(self._matchers, extract.chunk.members, extract.chunk.ids):
            matcher.add(members, ids)
        keys = {
            role: self._keys[role].add(key.values)[key.codes] for role, key in extract.keys.items()
        }
        if extract.plan.subject_is_entry:
            entries = extract.chunk.members[extract.plan.truth_sheet or 0]
            keys[SUBJECT] = entries if extract.rows is None else entries[extract.rows]
        if SUBJECT in keys:
            own = {role: keys[role].astype(np.int32) for role in (SUBJECT, GROUP) if role in keys}
            self._subjects.append(Rows(np.empty(0), np.empty(0), extract.counts, own))
        if extract.unchosen is not None:
            keys[UNCHOSEN] = extract.unchosen
        tables = self._plan.table.base, extract.plan.table.base
        verbatim = extract.verbatim and _aligned(extract.verbatim, *tables)
        is_source = self._spec.request.source and extract.plan.table.base.is_vcf
        source = (extract.chunk.base, extract.rows) if is_source else None
        precision = int(extract.plan.precision.min(initial=8))
        return Rows(
            extract.scores, extract.positive, extract.counts, keys, verbatim, precision, source
        )

    def _repeats(self) -> Repeats:
        plan, rows, index = self._plan, self._spec.rows, self._keys.get(SUBJECT)
        if index is None or not self._subjects:
            return None
        is_entry = plan.subject_is_entry and not rows.count
        if is_entry and not self._matchers[plan.truth_sheet or 0].repeats:
            return None
        found, self._subjects = Rows.joined(self._subjects, np.empty(0)), []
        # Rows that stand for several may be anything: reads, k-mers, or a line of a summary.
        is_key = any(plan.keys[SUBJECT] == list(ids.columns) for ids in plan.table.ids)
        counts = found.counts if rows.count and (rows.subject or not is_key) else None
        if not find_repeats(found.keys[SUBJECT], None, counts):
            return None
        subjects = own_units(index, found.keys[SUBJECT], self._spec.format.na)
        name = " ".join(plan.key_names(SUBJECT))
        # A shard may well be one patient's, and repeated IDs are no independent rows.
        is_sure = rows.subject or self._spec.request.shard or any(m.repeats for m in self._matchers)
        if may_be_count(name) and not is_sure and not np.ptp(subjects):
            return None
        repeats = find_repeats(subjects, found.keys.get(GROUP), counts)
        if repeats == "within" and not rows.subject:
            notify(
                f'rows that share "{name}" are taken as one subject: '
                f"{len(subjects):,} rows, {np.count_nonzero(np.bincount(subjects)):,} subjects. "
                "Name another with --subject, or add --independent."
            )
        return repeats

    def _notify_unnormalized(self, kept: Array) -> None:
        plan, spec = self._plan, self._spec
        if plan.normalized and not spec.scores.transforms.normalized_columns:
            others = np.setdiff1d(np.flatnonzero(kept), plan.normalized.scores)
            if names := [plan.scores.names[score] for score in others]:
                notify(f"used as they are, without --normalize: {listed(names)}.")

    def _end(self) -> ReadSummary:
        """Checks what only the whole input can show."""
        spec, stats, plan, groups = self._spec, self._stats, self._plan, self._groups
        label, scores, request, where = plan.label, plan.scores, spec.request, spec.rows.where
        for matcher in self._matchers if request.truth and not request.shard else ():
            matcher.check_any_match()
        matched, classes = None, Classes()
        if plan.truth_sheet is not None:
            matched = self._matchers[plan.truth_sheet].finish(spec, groups)
            classes = plan.table.sheets[plan.truth_sheet].classes
        if not request.shard:
            every = [*where, *(condition for _, condition in plan.saved_where.used)]
            if every and request.truth and not stats.rows and not stats.label_counts:
                raise DataError(f"no row meets --where {' '.join(map(str, every))}.")
            notify_unmet(where, self._occurring)
        if twins := groups.spelled_alike():
            notify(f"these groups are kept apart, but are spelled nearly alike: {listed(twins)}.")
        if label:
            whole = not (request.shard or any(spec.truth.totals))
            classes = label.verify(stats.label_counts, whole=whole)
        kept = stats.true_scores(keep_empty=request.shard)
        if not kept.any() and not scores.coded:
            raise DataError(f"{plan.table.name} has no numeric column to use as a score.")
        self._library_sizes.notify()
        self._notify_unnormalized(kept)
        absent, unplaced = absent_ids(matched, groups, spec)
        return ReadSummary(
            spec=spec,
            scores=list(compress(scores.names, kept)),
            kept=kept,
            lower=scores.lower[kept],
            precision=self._precision[kept],
            optional=list(compress(scores.names, kept & scores.optional)),
            gap_patterns=stats.gap_patterns()[kept],
            transforms=(self._normalizer or spec.scores).transforms,
            common_rows=spec.scores.common_rows,
            classes=classes,
            asked=label.rule.asked if label else Classes(),
            label_counts=label.rule.labelled(stats.label_counts) if label else Counter(),
            groups=groups,
            matched=matched,
            absent=absent,
            where=plan.saved_where.to_save,
            most_missing=stats.most_missing(kept),
            has_misses=plan.table.dialect.has_misses,
            repeats=self._repeats(),
            left_out=stats.left_out
            + unplaced
            + Counter({FILTERED_VARIANTS: self._filtered.count()}),
        )


def _aligned(columns: list[pa.Array], first: Table, table: Table) -> pa.Table:
    """A chunk's columns, in the order of the first file's."""
    names, wanted = table.columns, first.columns
    packed = is_packed(columns, len(names))
    if len(columns) == 1 and not packed:
        return pa.Table.from_arrays(columns, names[:1])
    if names != wanted and (sorted(names) != sorted(wanted) or len(set(names)) < len(names)):
        raise DataError(
            f"{table.name} and {first.name} have different columns; apply to each in turn."
        )
    if packed:
        return packed_table(columns[0], names, wanted)
    part = pa.Table.from_arrays(columns, names)
    return part if names == wanted else part.select(wanted)
