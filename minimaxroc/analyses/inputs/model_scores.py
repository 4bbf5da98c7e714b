"""Reading a table through a saved rule or model."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np

from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import listed, notify
from minimaxroc.options.inputs import InputOptions
from minimaxroc.parallel import Workers
from minimaxroc.results import Array
from minimaxroc.saved import MODEL_SCORE, Saved, SavedModel, SavedRule
from minimaxroc.tables.core.categories import level_codes, levels_of
from minimaxroc.tables.core.table import Table
from minimaxroc.tables.load.column_plan import ColumnRequest
from minimaxroc.tables.load.reader import Reader, ReadSummary, Rows

AnyOptions = TypeVar("AnyOptions", bound=InputOptions)

# Among a batch's keys: marks the rows that have none of a model's features.
FEATURELESS = "featureless"


def as_remembered(
    saved: Saved, options: AnyOptions, needs: ColumnRequest
) -> tuple[AnyOptions, ColumnRequest]:
    """The options and needs that read a table as the saved one was read."""
    changes = _shared_changes(saved, options, needs)
    needs = replace(needs, label_hint=saved.classes.label)
    if isinstance(saved, SavedRule):
        if len(options.score) > 1 or options.kernel:
            raise UsageError("A saved rule is for one score, and has no --kernel.")
        changes["direction"] = "lower" if saved.rule.startswith("<") else "higher"
        if not options.given("missing", "common_rows") and not needs.shard:
            changes["missing"] = saved.missing
        if not options.score:
            needs = replace(needs, numbers=[saved.score], default_scores="none")
    else:
        if options.score:
            raise UsageError("A saved model names its own features; drop -s.")
        changes["direction"] = None if needs.shard else "higher"
        numbers = list(dict.fromkeys(term.feature for term in saved.terms if term.level is None))
        categories = list(saved.levels)
        needs = replace(needs, numbers=numbers, categories=categories, default_scores="none")
    return replace(options, **changes), needs


def _shared_changes(saved: Saved, options: InputOptions, needs: ColumnRequest) -> dict[str, Any]:
    """What a rule and a model both remember: the transforms, and the names of the classes."""
    transforms, classes = saved.transforms, saved.classes
    if options.multi and transforms.multi not in (None, options.multi):
        raise DataError(f"{options.using} was made with --multi {transforms.multi}.")
    changes: dict[str, Any] = {
        "using": None,
        "kernel": None,
        "abs": transforms.abs,
        "log10": transforms.log10,
        "multi": transforms.multi or options.multi,
    }
    own_truth = options.given("positive", "negative", "positive_ids", "negatives")
    if classes.named and needs.truth and not own_truth:
        changes["positive"], changes["rest_negative"] = classes.positive, classes.rest_negative
        changes["negative"] = () if classes.rest_negative else classes.negative
    return changes


class ModelReader(Reader):
    """Reads a model's features, and gives their one score."""

    def __init__(
        self,
        model: SavedModel,
        kernel: str | None,
        tables: Iterator[Table],
        options: InputOptions,
        needs: ColumnRequest,
        workers: Workers,
    ) -> None:
        from minimaxroc.gas.scoring import Scorer

        self._scorer = Scorer(model, kernel)
        super().__init__(tables, options, needs, workers)
        self.width = 1
        self._features = [*needs.numbers, *needs.categories]

    def batches(self) -> Iterator[Rows]:
        for rows in super().batches():
            features = {name: self._values(name, rows) for name in self._features}
            scores = self._scorer.score(features)
            gaps = np.isnan(np.array(list(features.values())))
            if self._options.missing == "error" and gaps.any():
                name = self._features[gaps.any(axis=1).argmax()]
                raise DataError(f'"{name}" has missing or new values, and --missing is error.')
            if self._options.common_rows:
                scores[gaps.any(axis=0)] = np.nan
            keys = rows.keys | {FEATURELESS: np.asarray(gaps.all(axis=0))}
            yield replace(rows, scores=scores[:, None], keys=keys)

    def _values(self, name: str, rows: Rows) -> Array:
        levels = self._scorer.model.levels.get(name)
        if levels is None:
            return self.numbers_of(name, rows)
        return np.asarray(level_codes(self.categories[name], levels)[rows.keys[name]])

    def finish(self) -> ReadSummary:
        contents = super().finish()
        for name, levels in self._scorer.model.levels.items():
            known = set(map(str.casefold, levels))
            found = levels_of(self.categories[name], self._options.na)
            if new := [level for level in found if level.casefold() not in known]:
                notify(f'warning: "{name}" has new values, taken as missing: {listed(new)}.')
        self._scorer.report()
        one = np.ones(1, bool)
        return replace(
            contents, scores=[MODEL_SCORE], kept=one, lower=~one, gap_patterns=np.zeros(1, np.int64)
        )
