"""Reading a table through a saved rule or model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from minimaxroc.errors import DataError, UsageError
from minimaxroc.feedback import listed, notify, notify_about, shortened
from minimaxroc.results import Array
from minimaxroc.saved import MODEL_SCORE, Saved, SavedEvidence, SavedModel, conditions_of, load
from minimaxroc.tables import (
    GROUP,
    ColumnRequest,
    Columns,
    ReadSpec,
    ReadSummary,
    Rows,
    RowStream,
    spelling,
)

# Among a batch's keys: marks the rows that have none of a model's features.
FEATURELESS = "featureless"


@dataclass(frozen=True)
class SavedFile:
    """What --using names, with the kernel that the user allows it.

    Every model's score has the same name, so only the `fingerprint` tells their tallies apart.
    """

    path: str
    saved: Saved
    fingerprint: int
    kernel: str | None

    @classmethod
    def open(cls, path: str, kernel: str | None) -> SavedFile:
        return cls(path, *load(path), kernel)

    @property
    def by(self) -> list[str]:
        """The columns whose groups have cuts of their own."""
        return [] if isinstance(self.saved, SavedModel) else self.saved.by

    @property
    def owners(self) -> Sequence[Saved | None]:
        """The saved file behind each score."""
        return [self.saved]

    @property
    def has_bands(self) -> bool:
        return isinstance(self.saved, SavedEvidence)

    @property
    def group_columns(self) -> list[str]:
        """The same, as a result names them."""
        return ["file" if name == "@file" else name for name in self.by]

    def cuts_of(self, groups: Sequence[tuple[str, ...]]) -> list[Any]:
        """Each group's own part of the file; for a group that has none, the file itself."""
        own = [] if isinstance(self.saved, SavedModel) else self.saved.groups
        loosely = {tuple(map(spelling, cut.group)): cut for cut in own}
        known = {tuple(cut.group): cut for cut in own}
        return [known.get(g) or loosely.get(tuple(map(spelling, g)), self.saved) for g in groups]

    def cuts_by_segment(self, groups: Mapping[str, list[str]], count: int) -> list[Any]:
        """The same for a study of `count` groups, whose columns include those of the file."""
        columns = Columns("the groups", list(groups))
        parts = [groups[columns.names[columns.require(name)]] for name in self.group_columns]
        return self.cuts_of(list(zip(*parts)) if parts else [()] * count)

    def settings(self, given: Mapping[str, Any], request: ColumnRequest) -> dict[str, Any]:
        """What reads a table as the saved one was read."""
        saved, multi = self.saved, given.get("multi")
        if given.get("lower"):
            raise UsageError("--using and --lower cannot be used together: it has its direction.")
        transforms, classes = saved.transforms, saved.classes
        if multi and transforms.multi not in (None, multi):
            raise DataError(f"{self.path} was made with --multi {transforms.multi}.")
        found = vars(transforms) | {"multi": transforms.multi or multi, "label_hint": classes.label}
        found |= {"na": (*given["na"], *saved.na), "usual_decimal": saved.decimal}
        found["saved_where"] = conditions_of(saved.where)
        own_truth = given.get("positive") or given.get("negative")
        own_truth = own_truth or any(
            given.get(n) is not None for n in ("positive_ids", "negatives")
        )
        if classes.named and request.truth and not own_truth:
            found["positive"], found["rest_negative"] = classes.positive, classes.rest_negative
            found["negative"] = () if classes.rest_negative else classes.negative
        if isinstance(saved, SavedModel):
            if given["score"]:
                raise UsageError("A saved model names its own features; drop -s, or use auc.")
            return found | {"direction": None if request.shard else "higher"}
        if request.follows_groups:
            asked = Columns("", list(given.get("by", ())))
            found["by"] = (
                *(name for name in saved.by if not asked.every(name) and name not in asked.names),
                *asked.names,
            )
        if len(given["score"]) > 1 or self.kernel:
            raise UsageError("A saved rule is for one score, and has no --kernel.")
        if given.get("missing", "drop") == "drop" and not (
            given.get("common_rows") or request.shard
        ):
            found["missing"] = saved.missing
        return found | {"direction": "lower" if saved.rule.startswith("<") else "higher"}

    def request(self, given: Mapping[str, Any], request: ColumnRequest) -> ColumnRequest:
        if given["score"]:
            return request
        saved, request = self.saved, replace(request, default_scores="none")
        request = replace(request, numbers=numeric_columns(saved))
        if not isinstance(saved, SavedModel):
            return replace(request, tallied=[saved.score])
        return replace(request, categories=[*saved.levels], tallied=[MODEL_SCORE])

    def check_tallied(self, summary: ReadSummary, spec: ReadSpec) -> None:
        if summary.transforms != spec.scores.transforms:
            raise DataError(
                "the tallies and --using disagree on --abs, --log10, --multi or --normalize."
            )
        if isinstance(self.saved, SavedModel) and summary.model not in (None, self.fingerprint):
            raise DataError("the tallies were scored with another model than --using names.")
        chosen = {condition.column for condition in summary.where}
        if unused := [str(c) for c in spec.rows.saved_where if c.column not in chosen]:
            notify(f"warning: the tallies were made without the saved --where {listed(unused)}.")

    def scored(self, stream: RowStream) -> RowStream:
        """From a model's features to their one score."""
        if not isinstance(model := self.saved, SavedModel):
            return stream
        scorer = ModelScore(model, self.kernel, stream)

        def score(rows: Rows) -> Rows:
            scores, featureless = scorer.score(rows)
            return replace(
                rows, scores=scores[:, None], keys=rows.keys | {FEATURELESS: featureless}
            )

        def finish() -> ReadSummary:
            summary, one = stream.finish(), np.ones(1, bool)
            summary = replace(summary, row_hash=scorer.finish("the model"), model=self.fingerprint)
            summary = replace(summary, fitted_groups=scorer.fitted_groups)
            summary = replace(summary, scores=[MODEL_SCORE], precision=np.array([8]))
            return replace(summary, kept=one, lower=~one, gap_patterns=np.zeros(1, np.int64))

        return replace(stream, width=1, batches=map(score, stream.batches), finish=finish)


class ModelScore:
    """One model's score of a stream's rows."""

    def __init__(self, model: SavedModel, kernel: str | None, stream: RowStream) -> None:
        from minimaxroc.gas.scoring import Scorer

        self._model, self._scorer, self._stream = model, Scorer(model, kernel), stream

    def score(self, rows: Rows) -> tuple[Array, Array]:
        """Also marks the rows that have none of its features."""
        stream, levels, asked = self._stream, self._model.levels, self._stream.spec.scores
        features = {name: stream.numbers(name, rows) for name in numeric_columns(self._model)}
        features |= {name: stream.level_codes(name, own, rows) for name, own in levels.items()}
        groups = rows.keys.get(GROUP, np.zeros(len(rows), np.int64))
        scores = self._scorer.score(features, rows.positive, groups)
        gaps = np.isnan(np.array(list(features.values())))
        if asked.missing == "error" and gaps.any():
            name = list(features)[gaps.any(axis=1).argmax()]
            raise DataError(f'"{name}" has missing or new values, and --missing is error.')
        if asked.common_rows:
            scores[gaps.any(axis=0)] = np.nan
        return scores, np.asarray(gaps.all(axis=0))

    @property
    def fitted_groups(self) -> tuple[int, ...]:
        return self._scorer.fitted_groups

    def finish(self, name: str) -> int:
        """Gives its warnings, and the fingerprint of the rows."""
        for feature, levels in self._model.levels.items():
            known, found = set(map(str.casefold, levels)), self._stream.levels(feature)
            if new := [level for level in found if level.casefold() not in known]:
                before = f'warning: "{feature}" has new values, taken as missing: '
                notify_about(*map(shortened, new), before=before)
        self._scorer.report()
        if self._scorer.row_hash == self._model.row_hash and self._stream.spec.request.truth:
            after = ": fitted to these rows, so these are training figures."
            notify_about(name, before="warning: ", after=after)
        elif self.fitted_groups and self._stream.spec.request.truth:
            group = ", ".join(self._stream.groups.values_from(self.fitted_groups[0])[0])
            after = f": fitted to the rows of {group}, which are therefore no test."
            notify_about(name, before="warning: ", after=after)
        return self._scorer.row_hash


def numeric_columns(saved: Saved) -> list[str]:
    if not isinstance(saved, SavedModel):
        return [saved.score]
    return list(dict.fromkeys(term.feature for term in saved.terms if term.level is None))
