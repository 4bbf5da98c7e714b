"""A --where that chooses a VCF's transcripts is part of the score, and so is saved with it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from minimaxroc.errors import DataError
from minimaxroc.feedback import listed, notify_about
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.conditions import with_term_lists
from minimaxroc.tables.core.table import Chunk, Conditions, Table
from minimaxroc.tables.dialects.clinvar import is_about_labels
from minimaxroc.tables.truth.where import failing_rows

# Among the keys of a batch that is to be written back: marks the rows that fail the conditions.
UNCHOSEN = "not meeting the saved --where"


@dataclass(frozen=True)
class SavedWhere:
    """`used` are a saved file's conditions in this table; `to_save`, those for the next file."""

    used: Conditions
    to_save: tuple[Condition, ...]

    def failing(self, chunk: Chunk) -> Array | None:
        """Also narrows each row to the entries that meet the conditions."""
        if not self.used:
            return None
        of_entries = [pair for pair in self.used if chunk.table.entry_part(pair[0])]
        of_rows = with_term_lists(chunk, [p for p in self.used if p not in of_entries], set())
        reasons = failing_rows(chunk, [*of_entries, *of_rows], set())
        return np.asarray(np.any(list(reasons.values()), axis=0))


def plan_saved_where(
    table: Table, saved: Sequence[Condition], given: Conditions, label: int | None
) -> SavedWhere:
    """A `given` condition replaces the saved ones on its column."""
    found = [(_column_of(table, condition), condition) for condition in saved]
    replaced = {column: condition.column for column, condition in found if column in dict(given)}
    found = [pair for pair in found if pair[0] not in replaced]
    if absent := [condition for column, condition in found if column is None]:
        _report_absent(table, absent)
    # One that replaces a saved condition takes its name, even in a table.
    parts = {column: table.entry_part(column) or replaced.get(column) for column, _ in given}
    own = [
        condition._replace(column=part)
        for column, condition in given
        if column != label and (part := parts[column]) and not is_about_labels(part)
    ]
    used = [(column, condition) for column, condition in found if column is not None]
    return SavedWhere(used, tuple(sorted({*own, *(condition for _, condition in found)})))


def _column_of(table: Table, condition: Condition) -> int | None:
    return next((c for c in map(table.lookup.find, condition.names) if c is not None), None)


def _report_absent(table: Table, absent: Sequence[Condition]) -> None:
    lacks = f"has no {listed(list(dict.fromkeys(c.column for c in absent)))}"
    needs = f"the saved --where {listed(list(map(str, absent)))}"
    if table.base.is_vcf:
        raise DataError(
            f"{table.name} {lacks}, which {needs} needs to choose each variant's transcript. "
            "Annotate it in the same way, or save again without that --where."
        )
    # Whoever made a table from a VCF has chosen its transcripts already.
    after = f" {lacks}, so every row is taken to meet {needs}."
    notify_about(table.name, before="warning: ", after=after)
