"""The options of `gas-select`."""

import re
from dataclasses import dataclass, field, fields, replace
from typing import Any

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.declare import Options, declaration, option
from minimaxroc.options.inputs import COLUMNS, ROWS, RUN, InputOptions
from minimaxroc.options.parsers import Range
from minimaxroc.options.plot_size import plot_size_option
from minimaxroc.options.threshold import CRITERIA, Floor, ThresholdOptions, plot_option
from minimaxroc.settings import flag

SEARCH = "The search"
MODEL = "The model"
VALIDATION = "Validation"

MAX_FEATURES = 200
DEFAULT_FEATURES = 10
DEFAULT_RIDGE = 1.0
STABLE_RIDGE = 30.0
CUT_OPTIONS = ("criterion", "at_least", "prevalence", "cost_ratio")
KERNELS = ("linear", "rbf", "poly", "sigmoid")
OBJECTIVES = ("auc", "gini", "chi2", "aic", "bic", "cv-auc")


def feature_count(value: Any) -> int | str:
    return "auto" if str(value).lower() == "auto" else parsers.whole(1, MAX_FEATURES)(value)


def kernel(value: Any) -> Any:
    if callable(value):
        return value
    if str(value).lower() in KERNELS:
        return str(value).lower()
    if not re.fullmatch(r"[\w.]+:[\w.]+", str(value)):
        raise ValueError(f'"{value}" is not one of {", ".join(KERNELS)}, nor MODULE:FUNCTION')
    return str(value)


def model(value: Any) -> Any:
    """A name, or in the Python API a scikit-learn classifier."""
    if hasattr(value, "fit"):
        return value
    if str(value).lower() not in ("logistic", "svm"):
        raise ValueError(f'"{value}" is not logistic or svm')
    return str(value).lower()


def _as_in_threshold(name: str, **changes: Any) -> Any:
    declared = next(own for own in fields(ThresholdOptions) if own.name == name)
    metadata = {"declaration": replace(declaration(declared), **changes)}
    return field(default=declared.default, metadata=metadata)


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SearchOptions(Options):
    """All that decides which features a set of rows gives."""

    max_features: Any = option(
        DEFAULT_FEATURES, "The most features to choose, or auto. It can be up to 200; auto takes "
        "the fewest whose cv_auc is within one standard error of the best.", SEARCH, "K",
        aliases=("-k",), parse=feature_count)
    objective: str | None = option(
        None, "What each added feature must improve. By default auc, or cv-auc for a non-linear "
        "kernel.", SEARCH, choices=OBJECTIVES)
    max_backtracks: int = option(
        20, "How many times the search may go back and try another feature. 0 is plain forward "
        "selection.", SEARCH, "N", parse=parsers.whole(0, 100_000))
    fill: bool = option(
        False, "When no feature improves the objective, still go on to K features, adding those "
        "that fit best.", SEARCH)
    stable: int = option(
        0, "Keep the features that N searches on parts of the data choose most often. Use it with "
        "many more features than samples.", SEARCH, "N", parse=parsers.whole(0, 10_000))
    model: Any = option(
        "logistic", "How the features are combined: logistic (regression) or svm (a support vector "
        "machine).", MODEL, "NAME", parse=model)
    ridge: float | None = option(
        None, "How strongly the logistic model's coefficients are shrunk. By default 1, or "
        f"{STABLE_RIDGE:g} with --stable; 0 is ordinary logistic regression.",
        MODEL, "X", parse=parsers.real(0, 1e6))
    kernel: Any = option(
        None, "The SVM's kernel: linear (the default), rbf, poly, sigmoid or MODULE:FUNCTION.",
        MODEL, "KERNEL", parse=kernel)
    cost: float = option(
        1.0, "The SVM's C. A higher one fits the training rows more closely.", MODEL, "X",
        parse=parsers.real(1e-6, 1e6))
    gamma: float | None = option(
        None, "The kernel's gamma; by default 1 over the number of features in the model.", MODEL,
        "X", parse=parsers.real(1e-9, 1e3))
    degree: int = option(
        3, "The poly kernel's degree.", MODEL, "N", parse=parsers.whole(1, 20))
    seed: int = option(
        0, "The seed for random numbers. The same seed gives the same result.", RUN, "N",
        parse=parsers.whole(0, 2**63 - 1))
    # fmt: on

    @property
    def penalty(self) -> float:
        usual = STABLE_RIDGE if self.stable else DEFAULT_RIDGE
        return usual if self.ridge is None else self.ridge

    @property
    def judged_by(self) -> str:
        """By default the training AUC, unless the model is so supple that it says little."""
        if isinstance(self.model, str):
            is_linear = self.kernel in (None, "linear")
        else:
            is_linear = any("LinearClassifier" in c.__name__ for c in type(self.model).__mro__)
        return self.objective or ("auc" if is_linear else "cv-auc")

    def check(self) -> None:
        super().check()
        self.only_with(self.model == "svm", "--model svm", "kernel", "cost", "gamma", "degree")
        self.only_with(self.model == "logistic", "--model logistic", "ridge")
        self.only_with(self.kernel in KERNELS[1:], "--kernel rbf, poly or sigmoid", "gamma")
        self.only_with(self.kernel == "poly", "--kernel poly", "degree")
        if self.objective in ("aic", "bic") and self.model != "logistic":
            raise UsageError(f"--objective {self.objective} needs a likelihood: --model logistic.")
        self.excludes("stable", "fill", "max_backtracks")
        if self.stable == 1:
            raise UsageError("--stable needs at least 2 searches to vote.")


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GasOptions(SearchOptions, InputOptions):
    score: tuple[str, ...] = option(
        (), "A feature to choose from; by default, every numeric column. A text column that is "
        "named in full is one feature with categories. Repeatable; * is a wildcard.", COLUMNS,
        "COL", aliases=("-s", "--feature"))
    missing: str = option(
        "drop", "What to do with an empty cell. drop fills it with the feature's median, and drops "
        "a row that has no features at all; worst fills it with the minimum, for values below the "
        "limit of detection; error stops the run.", ROWS, choices=("drop", "worst", "error"))
    lower: tuple[str, ...] = option(
        (), "With --missing worst, a feature whose empty cells take its maximum instead. "
        "Repeatable; * is a wildcard.", COLUMNS, "COL")
    keep: tuple[str, ...] = option(
        (), "A feature that is always in the model, like age. It is not counted in K. Repeatable; "
        "* is a wildcard.", SEARCH, "COL")
    criterion: tuple[str, ...] = _as_in_threshold(
        "criterion", help=f"What the panel's cut should be best at: {', '.join(CRITERIA)}. "
        "By default minimax.")
    at_least: tuple[Floor, ...] = _as_in_threshold("at_least")
    prevalence: Range | None = _as_in_threshold("prevalence")
    cost_ratio: Range | None = _as_in_threshold("cost_ratio")
    cv: int = option(
        5, "How many folds the cross-validation has; 0 turns it off.", VALIDATION, "K",
        parse=parsers.whole(0, 1000))
    repeats: int = option(
        1, "How many times to repeat the cross-validation, with new folds.", VALIDATION, "N",
        parse=parsers.whole(1, 1000))
    permutations: int = option(
        0, "Add a p-value, by repeating everything on N shuffles of the data. It tests cv_auc, or "
        "with --keep cv_gain.", VALIDATION, "N", parse=parsers.whole(0, 100_000))
    save: str | None = option(
        None, "Save the model, for apply and --using.", RUN, "FILE", path="written")
    formula: str | None = option(
        None, "Write the whole model as a table, in the features' own units.", RUN, "FILE",
        path="written")
    held_out: str | None = option(
        None, "Write each sample's score from a model that was made without it.", RUN, "FILE",
        path="written")
    trace: str | None = option(
        None, "Write every step that the search took or undid.", RUN, "FILE", path="written")
    plot: str | None = plot_option("Draw the AUC at each step")
    plot_size: float | None = plot_size_option()
    scheduler: str | None = option(
        None, "Share the work over a cluster, through this Dask scheduler.", RUN, "ADDRESS")
    # fmt: on

    def search(self) -> SearchOptions:
        """Without the tables and paths, which a cluster has no use for."""
        return SearchOptions(**{f.name: getattr(self, f.name) for f in fields(SearchOptions)})

    def implied(self) -> dict[str, Any]:
        """Gaps are filled by the model, so the reader must not rank them last."""
        return {"missing": "drop"} if self.missing == "worst" else {}

    @property
    def has_baseline(self) -> bool:
        """An SVM of a few weak columns can rank at random, and any panel would seem to gain."""
        return bool(self.keep) and self.model != "svm"

    def check(self) -> None:
        super().check()
        self.only_with(self.plot, "--plot", "plot_size")
        for name, reason in REFUSED.items():
            if self.given(name):
                raise UsageError(f"gas-select cannot take {flag(name)}: {reason}.")
        has_ends = self.multi == "extreme" or self.missing == "worst"
        if self.direction == "auto" or (self.given("direction", "lower") and not has_ends):
            raise UsageError(
                "A model finds each feature's direction, so gas-select takes --direction or "
                "--lower only to say which end --missing worst or --multi extreme takes."
            )
        if len(self.criterion) > 1:
            raise UsageError("A panel has one cut; give one --criterion.")
        # What threshold refuses of these is refused here.
        ThresholdOptions(**{name: getattr(self, name) for name in self.given(*CUT_OPTIONS)})
        is_linear = isinstance(self.model, str) and self.kernel in (None, "linear")
        self.only_with(is_linear, "a logistic model or a linear SVM", "formula")
        if self.cv == 1:
            raise UsageError("--cv needs at least 2 folds, or 0 for none.")
        self.only_with(self.cv, "folds, not --cv 0", "repeats", "permutations", "held_out")
        spreads = self.cv or self.stable or self.max_features == "auto"
        self.only_with(spreads, "folds or subsamples to share out", "scheduler")
        if self.save and (not isinstance(self.model, str) or callable(self.kernel)):
            raise UsageError("--save writes only data, so it needs a model and a kernel by name.")
        if self.save and self.multi == "extreme" and self.given("direction", "lower"):
            raise UsageError("A saved model takes the highest for --multi extreme, not the lowest.")


REFUSED = {
    "by": "run it on each group with --where",
    "weight": "its models weigh every row alike",
    "count": "its folds need a row for each sample",
    "best_per": "a row has no best before there is a model",
    "total_positives": "a model needs every sample's features",
    "total_negatives": "a model needs every sample's features",
    "using": "to try a saved model, use auc, threshold or report",
}
