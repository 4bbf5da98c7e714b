"""The true variants that --where left out. They are not misses, so recall rises without them."""

import numpy as np

from minimaxroc.tables.load.column_plan import ColumnPlan
from minimaxroc.tables.load.extraction import Extract
from minimaxroc.tables.truth.variants import VARIANT_KEY


class FilteredVariants:
    """Their running count. A variant with a row for each transcript is lost only if all are."""

    def __init__(self, plan: ColumnPlan) -> None:
        self._sheet, self._benchmark_rows, entries = None, 0, 0
        if plan.truth_sheet is not None and plan.conditions:
            sheet = plan.table.sheets[plan.truth_sheet]
            if sheet.key == VARIANT_KEY or plan.table.base.is_vcf:
                self._sheet, entries = plan.truth_sheet, len(sheet.ids)
        self._filtered, self._used = np.zeros((2, entries), bool)

    def add(self, extract: Extract) -> None:
        if self._sheet is not None:
            members = extract.chunk.members[self._sheet]
            used = members if extract.rows is None else members[extract.rows]
            self._filtered[members[extract.filtered_positives]] = True
            self._used[used[extract.positive]] = True
        elif extract.plan.table.dialect.has_misses:
            self._benchmark_rows += len(extract.filtered_positives)

    def count(self) -> int:
        return self._benchmark_rows + int(np.count_nonzero(self._filtered & ~self._used))
