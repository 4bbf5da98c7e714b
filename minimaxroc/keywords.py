"""For type checkers. Made by `make man` from minimaxroc/options: edit those."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from os import PathLike
from typing import Any, TypedDict

from matplotlib.axes import Axes
from pandas import DataFrame

type File = str | PathLike[str]
type Saved = File | DataFrame
type Text = File | float
# A column's name, several names, or with no table the values.
type Column = str | Iterable[Any]


class _Shared(TypedDict, total=False):
    score: Column | None
    labels: Any
    id: Text | Iterable[Text] | None
    id_pattern: str | None
    transpose: bool | None
    feature_id: Text | None
    pivot: str | Sequence[str] | None
    where: str | Iterable[str] | None
    sep: str | None
    decimal: str | None
    header: bool | None
    no_header: bool | None
    row_names: str | None
    comment_rows: str | None
    skip: int | None
    na: Text | Iterable[Text] | None
    encoding: str | None
    sheet: Text | None
    threads: int | None
    output: File | None
    quiet: bool | None
    format: str | None
    feature: Column | None
    features: Column | None


class ThresholdKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | None
    seed: int | None
    memory: int | str | None
    each_class: bool | None
    criterion: str | Iterable[str] | None
    at_least: str | Iterable[str] | None
    prevalence: float | str | Sequence[float] | None
    cost_ratio: float | str | Sequence[float] | None
    payoff: str | Sequence[float] | None
    across: Column | None
    guarantee: bool | None
    min_class: int | None
    mixed: bool | None
    at: float | str | Iterable[float | str] | None
    fdr: float | Fraction | None
    grey_zone: float | Fraction | None
    midpoint: bool | None
    intervals: bool | None
    confidence: float | None
    bootstrap: int | None
    cv: int | None
    save: File | None
    plot: File | Axes | Iterable[Axes] | None
    plot_size: float | str | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    fold_by: Column | None
    ax: File | Axes | Iterable[Axes] | None


class RocKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | Iterable[Saved] | None
    seed: int | None
    memory: int | str | None
    each_class: bool | None
    risk: bool | None
    corners: bool | None
    hull: bool | None
    points: int | None
    plot: File | Axes | Iterable[Axes] | None
    plot_size: float | str | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    fold_by: Column | None
    ax: File | Axes | Iterable[Axes] | None


class AucKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | Iterable[Saved] | None
    seed: int | None
    memory: int | str | None
    partial_fpr: float | str | Sequence[float] | None
    partial_tpr: float | str | Sequence[float] | None
    metric: str | Iterable[str] | None
    confidence: float | None
    each_class: bool | None
    risk: bool | None
    ci: str | None
    bootstrap: int | None
    sort: bool | None
    top: int | None
    min_class: int | None
    mean: bool | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    fold_by: Column | None


class CompareKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | Iterable[Saved] | None
    seed: int | None
    partial_fpr: float | str | Sequence[float] | None
    partial_tpr: float | str | Sequence[float] | None
    metric: str | Iterable[str] | None
    confidence: float | None
    reference: Text | None
    between: Column | None
    ci: str | None
    bootstrap: int | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    fold_by: Column | None


class EvidenceKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | None
    seed: int | None
    memory: int | str | None
    prior: float | None
    population: Any
    bootstrap: int | None
    min_class: int | None
    save: File | None
    plot: File | Axes | Iterable[Axes] | None
    plot_size: float | str | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    fold_by: Column | None
    ax: File | Axes | Iterable[Axes] | None


class GasKeywords(_Shared, total=False):
    kernel: Any
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | None
    seed: int | None
    max_features: Any
    objective: str | None
    max_backtracks: int | None
    fill: bool | None
    stable: int | None
    model: Any
    ridge: float | None
    cost: float | None
    gamma: float | None
    degree: int | None
    keep: Text | Iterable[Text] | None
    criterion: str | Iterable[str] | None
    at_least: str | Iterable[str] | None
    prevalence: float | str | Sequence[float] | None
    cost_ratio: float | str | Sequence[float] | None
    cv: int | None
    repeats: int | None
    permutations: int | None
    save: File | None
    formula: File | None
    held_out: File | None
    trace: File | None
    plot: File | Axes | Iterable[Axes] | None
    plot_size: float | str | None
    scheduler: Text | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None
    k: Any
    fold_by: Column | None
    ax: File | Axes | Iterable[Axes] | None


class ApplyKeywords(_Shared, total=False):
    kernel: Text | None
    fields: str | Iterable[str] | None
    no_output_header: bool | None


class ReportKeywords(_Shared, total=False):
    kernel: Text | None
    label: Column | None
    positive: Text | Iterable[Text] | None
    negative: Text | Iterable[Text] | None
    rest_negative: bool | None
    direction: str | None
    lower: Text | Iterable[Text] | None
    all: bool | None
    exclude: Text | Iterable[Text] | None
    by: Column | None
    positive_ids: Any
    negative_ids: Any
    negatives: Any
    total_positives: int | None
    total_negatives: int | None
    best_per: Column | None
    weight: Column | None
    count: Column | None
    subject: Column | None
    independent: bool | None
    missing: str | None
    common_rows: bool | None
    multi: str | None
    abs: bool | None
    log10: bool | None
    normalize: str | None
    pseudocount: float | None
    using: Saved | Iterable[Saved] | None
    seed: int | None
    memory: int | str | None
    each_class: bool | None
    criterion: str | Iterable[str] | None
    at_least: str | Iterable[str] | None
    prevalence: float | str | Sequence[float] | None
    cost_ratio: float | str | Sequence[float] | None
    payoff: str | Sequence[float] | None
    across: Column | None
    guarantee: bool | None
    min_class: int | None
    mixed: bool | None
    at: float | str | Iterable[float | str] | None
    fdr: float | Fraction | None
    grey_zone: float | Fraction | None
    midpoint: bool | None
    intervals: bool | None
    confidence: float | None
    bootstrap: int | None
    cv: int | None
    save: File | None
    plot: File | Axes | Iterable[Axes] | None
    plot_size: float | str | None
    risk: bool | None
    multiqc: Text | None
    fold_by: Column | None
    ax: File | Axes | Iterable[Axes] | None
