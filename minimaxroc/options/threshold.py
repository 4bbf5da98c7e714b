"""The options of `threshold`, which `report` shares."""

import re
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.declare import option
from minimaxroc.options.inputs import RUN, StreamOptions, each_class_option
from minimaxroc.options.parsers import Range
from minimaxroc.options.plot_size import plot_size_option
from minimaxroc.settings import MAX_TOTAL, METRIC_SYNONYMS

CHOICE = "Choosing the cut"
UNCERTAINTY = "Uncertainty"

MAX_REPLICATES = 1_000_000
FLOOR_METRICS = (
    "sensitivity", "specificity", "ppv", "npv", "accuracy", "f1", "mcc", "kappa", "youden",
    "product",
)  # fmt: skip
RATES = ("sensitivity", "specificity")
# The others depend on the prevalence, or could be bettered by doing worse.
ACROSS_CRITERIA = ("minimax", "closest", "youden", "product", *RATES)
CRITERIA = ("minimax", "equal", "closest", *FLOOR_METRICS)


class Floor(NamedTuple):
    metric: str
    least: Fraction


class FixedCut(NamedTuple):
    """With no rule, the score's direction supplies >= or <=."""

    rule: str | None
    threshold: float

    @property
    def is_strict(self) -> bool:
        return self.rule in ("<", ">")


class Payoff(NamedTuple):
    tp: Fraction
    fp: Fraction
    fn: Fraction
    tn: Fraction


def floor(value: Any) -> Floor:
    if isinstance(value, Floor):
        return value
    metric, _, least = str(value).replace(">=", "=").partition("=")
    metric = METRIC_SYNONYMS.get(metric.strip().lower(), metric.strip().lower())
    if metric not in FLOOR_METRICS or not least:
        raise ValueError(f'"{value}" is not METRIC=X with one of {", ".join(FLOOR_METRICS)}')
    return Floor(metric, parsers.proportion(least))


def fixed_cut(value: Any) -> FixedCut:
    if isinstance(value, FixedCut):
        return value
    rule = re.match(r"\s*([<>]=?)?", str(value))
    assert rule is not None
    return FixedCut(rule[1], parsers.score(str(value)[rule.end() :]))


def payoff(value: Any) -> Payoff:
    parts = value.split(",") if isinstance(value, str) else value
    if len(parts) != 4:
        raise ValueError("give four numbers, the utilities of TP, FP, FN and TN")
    utilities = Payoff(*map(parsers.exact, parts))
    if utilities.tp <= utilities.fn or utilities.tn <= utilities.fp:
        raise ValueError("a right call must be worth more than a wrong one: A > C and D > B")
    return utilities


def replicates(value: Any) -> int:
    number = parsers.whole(0, MAX_REPLICATES)(value)
    if number == 1:
        raise ValueError("at least 2 replicates are needed")
    return number


def bootstrap_option(help: str) -> Any:
    return option(0, help, UNCERTAINTY, "N", parse=replicates)


def confidence_option() -> Any:
    return option(0.95, "The confidence level.", UNCERTAINTY, "X", parse=parsers.confidence)


def min_class_option(section: str) -> Any:
    text = "Leave out groups with under N rows of either class."
    return option(0, text, section, "N", parse=parsers.whole(0, MAX_TOTAL))


def plot_option(help: str) -> Any:
    text = f"{help} (svg, png or pdf)."
    return option(None, text, RUN, "FILE", parse=parsers.picture_path, path="written")


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ThresholdOptions(StreamOptions):
    follows_groups = True

    each_class: bool = each_class_option()
    criterion: tuple[str, ...] = option(
        (), "What the cut should be best at, like youden or f1; by default minimax, the lower of "
        "sensitivity and specificity. "
        f"One of {', '.join(CRITERIA)}. recall and precision are sensitivity and ppv. Repeatable.",
        CHOICE, "NAME", aliases=("-c",), choices=CRITERIA)
    at_least: tuple[Floor, ...] = option(
        (), "Consider only cuts that meet this, like sensitivity=0.9. Repeatable.", CHOICE,
        "METRIC=X", parse=floor)
    prevalence: Range | None = option(
        None, "The share of positives where the rule will be used. Give a range, like 0.05:0.3, if "
        "you are unsure.", CHOICE, "Q|LO:HI", parse=parsers.range_of(parsers.proportion))
    cost_ratio: Range | None = option(
        None, "How many false alarms are as bad as one missed positive. It may be a range, and "
        "needs --prevalence.", CHOICE, "R|LO:HI", parse=parsers.range_of(parsers.positive))
    payoff: Payoff | None = option(
        None, "What a true positive, a false positive, a false negative and a true negative are "
        "each worth, in your own units.", CHOICE, "A,B,C,D", parse=payoff)
    across: str | None = option(
        None, "Find one cut for all the sites or groups in this column. It is the cut that does "
        "best in its worst group.", CHOICE, "COL")
    guarantee: bool = option(
        False, "Make --at-least hold on new data too, at the level of --confidence. It works for "
        "sensitivity and specificity.", CHOICE)
    min_class: int = min_class_option(CHOICE)
    mixed: bool = option(
        False, "Also show the best accuracy that choosing at random between two cuts could secure.",
        CHOICE)
    at: tuple[FixedCut, ...] = option(
        (), "Test this threshold instead of choosing one. It may carry its rule, as in '>2'. "
        "Repeatable.", CHOICE, "T", parse=fixed_cut)
    fdr: Fraction | None = option(
        None, "Choose the cut that calls the most rows with a false discovery rate of at most X. "
        "The negatives are taken as decoys.", CHOICE, "X", parse=parsers.proportion)
    grey_zone: Fraction | None = option(
        None, "Give two cuts, with undecided rows between them. One rules in with specificity X, "
        "and one rules out with sensitivity X.", CHOICE, "X", parse=parsers.proportion)
    midpoint: bool = option(False, "Place the threshold halfway to the next score.", CHOICE)
    intervals: bool = option(
        False, "Add confidence intervals and likelihood ratios. This also adds "
        "guaranteed_accuracy.", UNCERTAINTY)
    confidence: float = confidence_option()
    bootstrap: int = bootstrap_option("Add the threshold's interval, from N resamples.")
    cv: int = option(
        0, "Add the sensitivity and specificity on rows that were not used to choose the cut, from "
        "K folds.", UNCERTAINTY, "K", parse=parsers.whole(0, 1000))
    save: str | None = option(
        None, "Save the rule, for apply and --using. With --by, each group's is saved.", RUN,
        "FILE", path="written")
    plot: str | None = plot_option("Draw the curve and the cut")
    plot_size: float | None = plot_size_option()
    # fmt: on

    @property
    def criteria(self) -> tuple[str, ...]:
        """Those asked for; minimax, unless another option chooses the cut."""
        chosen_otherwise = self.given("at", "fdr", "grey_zone", "using")
        return self.criterion or (() if chosen_otherwise else ("minimax",))

    @property
    def single_prevalence(self) -> Fraction | None:
        ends = self.prevalence
        return ends.low if ends and ends.low == ends.high else None

    @property
    def has_intervals(self) -> bool:
        return self.intervals

    @property
    def needs_subjects(self) -> bool:
        uncertain = self.given("bootstrap", "cv", "across", "guarantee", "plot")
        return bool(self.has_intervals or uncertain)

    def implied(self) -> dict[str, Any]:
        rules = [cut.rule for cut in self.at if cut.rule]
        found = {"direction": "lower" if rules[0].startswith("<") else "higher"} if rules else {}
        by = (*self.by, self.across) if self.across else self.by
        return super().implied() | found | {"by": by}

    def check(self) -> None:
        super().check()
        self.only_with(self.plot, "--plot", "plot_size")
        self.excludes("using", "criterion", "at", "fdr", "grey_zone", "save")
        self.excludes("grey_zone", "criterion", "at", "fdr", "at_least", "save")
        self.at_most_one("mixed", "at_least")
        self.at_most_one("fdr", "weight")
        self.excludes("each_class", "save", "across")
        self._check_groups()
        self._check_game()
        searches = self.criteria or self.given("fdr", "grey_zone")
        self.only_with(searches, "a cut to search for", "midpoint", "bootstrap", "cv")
        self.only_with(self.criteria, "a --criterion to constrain", "at_least")
        uses_confidence = self.has_intervals or self.given("bootstrap", "across", "guarantee")
        self.only_with(uses_confidence, "--intervals or --bootstrap", "confidence")
        if self.cv == 1:
            raise UsageError("--cv needs at least 2 folds.")
        if self.save and len(self.criteria) + len(self.at) + (self.fdr is not None) > 1:
            raise UsageError("--save needs exactly one rule; give one criterion or threshold.")
        sides = {cut.rule[0] == "<" for cut in self.at if cut.rule}
        if sides and self.direction == "auto":
            raise UsageError("A rule in --at sets the direction; drop --direction auto.")
        if sides == {True} and not self.direction and not all(cut.rule for cut in self.at):
            raise UsageError("One --at has < and another no rule. Give each its own rule.")
        if self.direction:
            sides.add(self.direction == "lower")
        if len(sides) > 1 or (self.lower and any(cut.rule for cut in self.at)):
            raise UsageError("The rules in --at must point the same way as every score.")

    def _check_groups(self) -> None:
        self.excludes("across", "prevalence", "cost_ratio", "payoff", "mixed", "fdr", "grey_zone")
        self.excludes("across", "total_positives", "total_negatives")
        self.at_most_one("guarantee", "weight")
        self.only_with(self.at_least, "--at-least sensitivity=X or specificity=X", "guarantee")
        floors = [floor.metric for floor in self.at_least if floor.metric not in RATES]
        if self.guarantee and (floors or any(least == 1 for _, least in self.at_least)):
            raise UsageError("--guarantee is for a sensitivity or specificity under 1.")
        if not self.across:
            return
        if self.across in self.by:
            raise UsageError("--across and --by must name different columns.")
        if refused := floors + [name for name in self.criteria if name not in ACROSS_CRITERIA]:
            raise UsageError(
                f"{refused[0]} has no meaning --across groups. Use minimax, or -c specificity "
                "with --at-least sensitivity=X."
            )
        if self.save and self.by:
            raise UsageError("--save takes the one cut of --across, or each cut of --by; not both.")

    def _check_game(self) -> None:
        self.at_most_one("payoff", "cost_ratio")
        if self.single_prevalence in (0, 1):
            raise UsageError("A single --prevalence must lie between 0 and 1, to have two classes.")
        if self.cost_ratio and not self.prevalence:
            raise UsageError(
                "--cost-ratio needs --prevalence: when the prevalence can be anything, costs "
                "cannot change the minimax cut. For utilities in your own units, use --payoff."
            )
        # A fixed cut's value is its worth in the game.
        plays = "minimax" in self.criteria or self.given("mixed", "at", "using")
        self.only_with(plays, "the minimax criterion", "payoff", "cost_ratio")
        is_range = self.prevalence and self.single_prevalence is None
        if is_range and not plays:
            raise UsageError("Only the minimax criterion takes a range; give one --prevalence.")
