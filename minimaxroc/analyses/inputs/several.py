"""Reading a table through several saved files at once, beside any columns of its own."""

import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from minimaxroc.analyses.inputs.using import ModelScore, SavedFile, numeric_columns
from minimaxroc.errors import DataError, UsageError
from minimaxroc.saved import Saved, SavedModel
from minimaxroc.settings import flag
from minimaxroc.tables import ColumnRequest, Columns, ReadSpec, ReadSummary, Rows, RowStream

# In place of a fingerprint, which is never negative.
SEVERAL = -1
_OPTIONS = {
    "normalized_columns": "set of columns to normalise",
    "usual_decimal": "--decimal",
    "saved_where": "--where on transcripts",
}


def open_saved(given: Mapping[str, Any], *, with_kept: bool) -> SavedFile:
    """`with_kept` adds the model of each model's kept columns alone."""
    paths, columns, kernel = given["using"], given["score"], given["kernel"]
    files = [SavedFile.open(path, kernel) for path in paths]
    stems = [Path(path).stem for path in paths]
    parts: list[tuple[str, Saved | None]] = []
    for file, stem in zip(files, stems):
        name = stem if stems.count(stem) == 1 and stem not in columns else _with_folder(file.path)
        parts.append((name, file.saved))
        if with_kept and isinstance(file.saved, SavedModel) and file.saved.kept:
            parts.append((f"{name}:kept", file.saved.kept))
    # Beside one rule, -s is that rule's column under another name.
    if len(parts) == 1 and not (columns and isinstance(files[0].saved, SavedModel)):
        return files[0]
    named = dict(parts) | dict.fromkeys(columns)
    if len(named) < len(parts) + len(columns):
        raise UsageError("--using has one name twice. Give each file its own.")
    lead = next((file for file in files if isinstance(file.saved, SavedModel)), files[0])
    return SavedFiles(lead.path, lead.saved, lead.fingerprint, kernel, files, named, given["lower"])


def _with_folder(path: str) -> str:
    return f"{Path(path).absolute().parent.name}/{Path(path).stem}"


@dataclass(frozen=True)
class SavedFiles(SavedFile):
    """`parts` has each score's name, and what makes it; None for a column of the table."""

    files: list[SavedFile]
    parts: dict[str, Saved | None]
    lower: Sequence[str]

    @property
    def owners(self) -> Sequence[Saved | None]:
        return list(self.parts.values())

    def cuts_by_segment(self, groups: Mapping[str, list[str]], count: int) -> list[Any]:
        return [owner for owner in self.owners for _ in range(count)]

    def settings(self, given: Mapping[str, Any], request: ColumnRequest) -> dict[str, Any]:
        """The table is read once, so the files must agree on how."""
        for file in self.files:
            if file.by or file.has_bands:
                raise UsageError(f"{file.path} has no one cut, so give it to --using alone.")
        bare = {**given, "score": (), "lower": ()}
        each = [replace(file, kernel=None).settings(bare, request) for file in self.files]
        self._share_normalizing(each)
        found = each[0] | {"na": tuple(token for own in each for token in own["na"])}
        for file, own in zip(self.files, each):
            for name in sorted({*own, *found} - {"na", "label_hint", "direction", "by"}):
                if own.get(name, given.get(name)) != found.get(name, given.get(name)):
                    raise DataError(
                        f"{self.files[0].path} and {file.path} were saved with a different "
                        f"{_OPTIONS.get(name, flag(name))}, so one read cannot serve both. Apply "
                        "each, and compare the columns."
                    )
        if given["score"] and (found["abs"] or found["log10"]):
            raise DataError("the saved --abs or --log10 would change the -s columns too.")
        has_lower = given.get("lower") or any(own["direction"] == "lower" for own in each)
        if given.get("best_per") or (found["multi"] == "extreme" and has_lower):
            raise UsageError("--best-per and --multi extreme are for one saved file at a time.")
        if unknown := set(given.get("lower", ())) - set(given["score"]):
            raise UsageError(f'--lower "{min(unknown)}" is not among the -s columns.')
        return found | {"score": (), "lower": (), "direction": None if given["score"] else "higher"}

    def _share_normalizing(self, each: list[dict[str, Any]]) -> None:
        """A file that reads no normalised column is served as well by a read that normalises."""
        how = next((own for own in each if own["normalize"]), each[0])
        changed = Columns("", list(how["normalized_columns"]))
        for file, own in zip(self.files, each):
            if not own["normalize"] and not any(map(changed.every, numeric_columns(file.saved))):
                own |= {n: how[n] for n in ("normalize", "pseudocount", "normalized_columns")}

    def request(self, given: Mapping[str, Any], request: ColumnRequest) -> ColumnRequest:
        columns = (numeric_columns(own) if own else [name] for name, own in self.parts.items())
        models = [own for own in self.owners if isinstance(own, SavedModel)]
        return replace(
            request,
            default_scores="none",
            numbers=list(dict.fromkeys(name for own in columns for name in own)),
            categories=list(dict.fromkeys(name for model in models for name in model.levels)),
            tallied=list(self.parts),
        )

    def check_tallied(self, summary: ReadSummary, spec: ReadSpec) -> None:
        if summary.model != SEVERAL:
            raise DataError("tallies hold one saved file's score. Give the tables.")

    def scored(self, stream: RowStream) -> RowStream:
        models = {
            name: ModelScore(own, self.kernel, stream)
            for name, own in self.parts.items()
            if isinstance(own, SavedModel)
        }
        columns = [getattr(own, "score", name) for name, own in self.parts.items()]
        gaps = [0] * len(columns)

        def score(rows: Rows) -> Rows:
            scores = np.column_stack(
                [
                    models[name].score(rows)[0] if name in models else stream.numbers(column, rows)
                    for name, column in zip(self.parts, columns)
                ]
            )
            if stream.spec.scores.common_rows:
                scores[np.isnan(scores).any(axis=1)] = np.nan
            for index, own in enumerate(np.isnan(scores).T):
                gaps[index] = zlib.crc32(own.tobytes(), gaps[index])
            return replace(rows, scores=scores)

        def finish() -> ReadSummary:
            summary = stream.finish()
            hashes = {name: model.finish(f'"{name}"') for name, model in models.items()}
            is_training = any(hashes[n] == getattr(self.parts[n], "row_hash", None) for n in hashes)
            precision = dict(zip(summary.scores, summary.precision))
            lower = [
                own.rule.startswith("<") if own else name in self.lower
                for name, own in self.parts.items()
            ]
            return replace(
                summary,
                scores=list(self.parts),
                kept=np.ones(len(columns), bool),
                lower=np.array(lower),
                precision=np.array([precision.get(column, 8) for column in columns]),
                gap_patterns=np.unique(gaps, return_inverse=True)[1],
                model=SEVERAL,
                fitted_groups=tuple(code for own in models.values() for code in own.fitted_groups),
                row_hash=getattr(self.saved, "row_hash", None) if is_training else None,
            )

        return replace(
            stream, width=len(columns), batches=map(score, stream.batches), finish=finish
        )
