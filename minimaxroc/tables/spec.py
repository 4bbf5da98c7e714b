"""What to read and write, as frozen values. A field has the name of the option that sets it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from minimaxroc.results import Transforms
from minimaxroc.settings import Condition


@dataclass(frozen=True)
class FormatSpec:
    """What a file may not show about its own layout."""

    transpose: bool = False
    feature_id: str | None = None
    pivot: tuple[str, str] | None = None
    sep: str | None = None
    decimal: str | None = None
    # That of a saved file, which holds unless the table shows the other.
    usual_decimal: str | None = None
    header: bool = False
    no_header: bool = False
    row_names: str | None = None
    comment_rows: str | None = None
    skip: int = 0
    na: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None


@dataclass(frozen=True)
class TruthSpec:
    """Where each row's class comes from. `label_hint` is the column that a saved file knew."""

    label: str | None = None
    label_hint: str | None = None
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    rest_negative: bool = False
    each_class: bool = False
    labels: tuple[Any, ...] = ()
    id: tuple[str, ...] = ()
    id_pattern: str | None = None
    positive_ids: Any = None
    negative_ids: Any = None
    negatives: Any = None
    total_positives: int | None = None
    total_negatives: int | None = None

    @property
    def totals(self) -> tuple[int | None, int | None]:
        return self.total_positives, self.total_negatives


@dataclass(frozen=True)
class ScoreSpec:
    """Which columns are scores, and how their cells are taken.

    `class_forms` are names like p_{class}, whose columns `score` finds as globs.
    """

    score: tuple[str, ...] = ()
    all: bool = False
    exclude: tuple[str, ...] = ()
    direction: str | None = None
    lower: tuple[str, ...] = ()
    transforms: Transforms = Transforms()
    missing: str = "drop"
    common_rows: bool = False
    class_forms: tuple[str, ...] = ()


@dataclass(frozen=True)
class RowSpec:
    """Which rows count, how much, and in which group."""

    where: tuple[Condition, ...] = ()
    # A saved file's, which chose the transcripts that gave its scores.
    saved_where: tuple[Condition, ...] = ()
    by: tuple[str, ...] = ()
    best_per: tuple[str, ...] = ()
    weight: str | None = None
    count: str | None = None
    subject: str | None = None
    independent: bool = False


@dataclass(frozen=True)
class ColumnRequest:
    """What a command wants from the table, beyond what the input options say.

    A covariate may be in either table, and numeric or
    not; `numbers` and `categories` are covariates whose kind is known. `tallied` is the score to
    take from a tally. `subjects` are for an interval, test or fold. A `shard` is part of a
    table, and may lack a class.
    """

    covariates: Sequence[str] = ()
    numbers: Sequence[str] = ()
    categories: Sequence[str] = ()
    default_scores: Literal["one", "all", "none"] = "one"
    tallied: Sequence[str] = ()
    sample_ids: bool = False
    subjects: bool = False
    # The groups of a saved file are groups of the read too.
    follows_groups: bool = False
    truth: bool = True
    shard: bool = False
    verbatim: bool = False
    # A VCF is to be written back as it is, and not as a table.
    source: bool = False


@dataclass(frozen=True)
class ReadSpec:
    sources: Sequence[Any]
    format: FormatSpec
    truth: TruthSpec
    scores: ScoreSpec
    rows: RowSpec
    request: ColumnRequest

    @property
    def columns(self) -> list[str]:
        """Those that are named as a score, a group or the like, in whichever table."""
        rows, request = self.rows, self.request
        names = [*rows.by, *rows.best_per, *filter(None, [rows.weight, rows.count, rows.subject])]
        names += [*request.covariates, *request.numbers, *request.categories, *self.scores.score]
        return names + [condition.column for condition in rows.where]


@dataclass(frozen=True)
class OutputSpec:
    format: str | None = None
    fields: tuple[str, ...] | None = None
    no_output_header: bool = False
