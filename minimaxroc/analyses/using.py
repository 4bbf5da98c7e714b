"""Reading a table through a saved rule or model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from minimaxroc.errors import DataError, UsageError
from minimaxroc.options.inputs import InputOptions
from minimaxroc.parallel import Workers
from minimaxroc.saved import MODEL_SCORE, Saved, SavedModel, SavedRule
from minimaxroc.tables.categories import category_names
from minimaxroc.tables.reader import Contents, Reader, Rows
from minimaxroc.tables.selection import Needs
from minimaxroc.tables.table import Table

AnyOptions = TypeVar("AnyOptions", bound=InputOptions)


def as_remembered(saved: Saved, options: AnyOptions, needs: Needs) -> tuple[AnyOptions, Needs]:
    """The options and needs that read a table as the saved one was read."""
    transforms, classes = saved.transforms, saved.classes
    if options.multi and transforms.multi not in (None, options.multi):
        raise DataError(f"{options.using} was made with --multi {transforms.multi}.")
    changes: dict[str, Any] = {
        "using": None,
        "kernel": None,
        "multi": transforms.multi or options.multi,
    }
    changes |= {"abs": transforms.abs, "log10": transforms.log10}
    own_truth = options.given("positive", "negative", "positive_ids", "negatives")
    if classes.named and needs.truth and not own_truth:
        changes |= {"positive": classes.positive, "rest_negative": classes.rest_negative}
        changes |= {"negative": () if classes.rest_negative else classes.negative}
    needs = replace(needs, label_hint=classes.label)
    if isinstance(saved, SavedRule):
        if len(options.score) > 1 or options.kernel:
            raise UsageError("A saved rule is for one score, and has no --kernel.")
        changes["direction"] = "lower" if saved.rule.startswith("<") else "higher"
        if not options.given("missing", "common_rows") and not needs.shard:
            changes["missing"] = saved.missing
        if not options.score:
            needs = replace(needs, numbers=[saved.score], default_scores="none")
        return replace(options, **changes), needs
    if options.score:
        raise UsageError("A saved model names its own features; drop -s.")
    numbers = list(dict.fromkeys(term.feature for term in saved.terms if term.level is None))
    needs = replace(needs, numbers=numbers, categories=list(saved.levels), default_scores="none")
    return replace(options, **changes, direction="higher" if not needs.shard else None), needs


class ModelReader(Reader):
    """Reads a model's features, and gives their one score."""

    def __init__(
        self,
        model: SavedModel,
        kernel: str | None,
        tables: Iterator[Table],
        options: InputOptions,
        needs: Needs,
        workers: Workers,
    ) -> None:
        from minimaxroc.gas.scoring import Scorer

        self._scorer = Scorer(model, kernel)
        super().__init__(tables, options, needs, workers)
        self.width = 1
        self._features = [*needs.numbers, *needs.categories]

    def batches(self) -> Iterator[Rows]:
        for rows in super().batches():
            columns = dict(zip(self._features, self._in_order(rows)))
            yield replace(rows, scores=self._scorer.score(columns)[:, None])

    def _in_order(self, rows: Rows) -> Iterator[np.ndarray]:
        for name in self._features:
            if name in self._scorer.model.levels:
                values = category_names(self.categories[name], self._options.na)
                yield self._scorer.level_codes(name, values)[rows.keys[name]]
            else:
                yield self.numbers_of(name, rows)

    def finish(self) -> Contents:
        contents = super().finish()
        self._scorer.report()
        one = np.ones(1, bool)
        return replace(
            contents, scores=[MODEL_SCORE], kept=one, lower=~one, gap_patterns=np.zeros(1, np.int64)
        )
