"""The findings in words, for a reader who has five minutes and has not read the paper."""

from collections.abc import Callable
from typing import NamedTuple

from minimaxroc.options.parsers import Range
from minimaxroc.report import numerals
from minimaxroc.report.findings import Findings, Row
from minimaxroc.report.numerals import exact, percent, short_percent, significant
from minimaxroc.results import Classes

_NAMES = {
    "youden": "Youden",
    "accuracy": "best accuracy",
    "saved": "frozen",
    **{name: name.upper() for name in ("f1", "mcc", "ppv", "npv", "fdr")},
}
_AIMS = {
    "minimax": "has the highest accuracy at the least favourable prevalence",
    "equal": "brings sensitivity and specificity closest together",
    "youden": "has the largest sum of sensitivity and specificity (Youden's index)",
    "closest": "lies closest to the top left corner of the ROC plot",
    "product": "has the largest product of sensitivity and specificity",
    "f1": "has the highest F1 score",
    "mcc": "has the highest Matthews correlation",
    "kappa": "has the highest Cohen's kappa",
    "ppv": "has the highest positive predictive value",
    "npv": "has the highest negative predictive value",
}
_PLAIN_CLASSES = {"1", "0", "-1", "2", "true", "false", "yes", "no", "t", "f", "y", "n", "+", "-"}


class Answer(NamedTuple):
    """`call` and `rule` read as one sentence."""

    call: str
    rule: str
    performance: str
    guarantee: str
    reason: str


class Measure(NamedTuple):
    name: str
    value: str
    interval: str = ""


def criterion(name: str) -> str:
    return _NAMES.get(name, name)


def class_names(classes: Classes) -> tuple[str, str]:
    """The classes by their own names, where those say more than "positive" and "negative"."""

    def named(values: tuple[str, ...], otherwise: str) -> str:
        telling = len(values) == 1 and values[0].lower().removesuffix(".0") not in _PLAIN_CLASSES
        return numerals.label(values[0], 24) if telling else otherwise

    return named(classes.positive, "positive"), named(classes.negative, "negative")


def interval(row: Row, name: str, write: Callable[[float | None], str] = percent) -> str:
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return "" if low is None or high is None else f"{write(low)} to {write(high)}"


def span(ends: Range, write: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(write(float(end)) for end in ends))


def aim(name: str, findings: Findings) -> str:
    """What the cut of this criterion is, to follow "the threshold"."""
    options = findings.options
    if name in ("fixed", "saved"):
        return "was fixed beforehand" if name == "fixed" else "was frozen in a saved file"
    if name == "fdr":
        level = short_percent(float(options.fdr or 0))
        return f"is the loosest whose target-decoy false discovery rate is at most {level}"
    if name in ("rule-in", "rule-out"):
        best, held = ("sensitivity", "specificity")[:: 1 if name == "rule-in" else -1]
        level = short_percent(float(options.grey_zone or 0))
        return f"has the highest {best} at a {held} of at least {level} ({name})"
    text = _AIMS.get(name, f"has the highest {name}")
    if name == "minimax" and (options.payoff or options.cost_ratio or options.prevalence):
        text = _narrowed_game(findings)
    elif options.single_prevalence is not None:
        text += f" at a prevalence of {short_percent(float(options.single_prevalence))}"
    floors = [f"{criterion(metric)} of at least {float(x):g}" for metric, x in options.at_least]
    return text + (f", among those with {' and '.join(floors)}" if floors else "")


def _narrowed_game(findings: Findings) -> str:
    options = findings.options
    worth = "highest accuracy"
    if options.payoff:
        utilities = ", ".join(
            f"{n.upper()} {float(u):g}" for n, u in options.payoff._asdict().items()
        )
        worth = f"highest expected utility ({utilities})"
    elif options.cost_ratio:
        ratio = span(options.cost_ratio, "{:g}".format)
        worth = f"lowest expected cost (a miss costing {ratio} times a false alarm)"
    known = span(options.prevalence, short_percent) if options.prevalence else "0% to 100%"
    if options.single_prevalence is not None:
        return f"has the {worth} at a prevalence of {known}"
    return f"has the {worth} in the worst case, for a prevalence of {known}"


def answer(point: Row, findings: Findings) -> Answer:
    score, level = numerals.label(point["score"]), short_percent(findings.options.confidence)
    if point["threshold"] is None:
        return Answer("No threshold for", score, f"{point['note'].capitalize()}.", "", "")
    positive, negative = class_names(findings.classes)
    performance = (
        f"This finds {percent(point['sensitivity'])} of the {positive} cases (sensitivity; "
        f"{level} interval {interval(point, 'sensitivity')}) and clears "
        f"{percent(point['specificity'])} of the {negative} ones (specificity; "
        f"{interval(point, 'specificity')})."
    )
    return Answer(
        f"Call a case {positive} when",
        f"{score} {numerals.cut(point['rule'], point['threshold'])}",
        performance,
        _guarantee(point, level),
        f"This threshold {aim(point['criterion'], findings)}.",
    )


def _guarantee(point: Row, level: str) -> str:
    here = (
        f"Whatever the prevalence, at least {percent(point['worst_case_accuracy'])} "
        "of its calls are right on these data"
    )
    floor = point["guaranteed_accuracy"]
    if floor is None:
        return f"{here}. With weighted rows, nothing is guaranteed for new cases."
    if floor == 0:
        return f"{here}, which is too little evidence to guarantee anything for new cases."
    return (
        f"{here}, and with {level} confidence at least {percent(floor, down=True)} "
        "on new cases from the same population."
    )


def measures(point: Row) -> list[Measure]:
    """Every number of a row of `threshold`, named in full."""
    if point["threshold"] is None:
        return [Measure("Threshold", numerals.UNDEFINED)]
    rule = numerals.cut(point["rule"], point["threshold"])
    found = [Measure("Threshold", rule, interval(point, "threshold", exact))]
    return found + [
        Measure(name, write(point[column]), interval(point, column, write))
        for column, name, write in _MEASURES
        if column in point
    ]


_MEASURES: list[tuple[str, str, Callable[[float | None], str]]] = [
    ("sensitivity", "Sensitivity", percent),
    ("specificity", "Specificity", percent),
    ("ppv", "Positive predictive value", percent),
    ("npv", "Negative predictive value", percent),
    ("lr_positive", "Likelihood ratio, positive call", significant),
    ("lr_negative", "Likelihood ratio, negative call", significant),
    ("worst_case_accuracy", "Accuracy at the worst prevalence", percent),
    ("guaranteed_accuracy", "Guaranteed on new cases", lambda share: percent(share, down=True)),
    ("minimax_accuracy", "Where the curve meets the diagonal", percent),
    ("cv_sensitivity", "Cross-validated sensitivity", percent),
    ("cv_specificity", "Cross-validated specificity", percent),
    ("grey_fraction", "Cases in the grey zone", percent),
    ("mixed_value", "Value of the best mix of two cuts", significant),
    ("mixed_strict", "Its strict threshold", exact),
    ("mixed_loose", "Its loose threshold", exact),
    ("mixed_probability", "Chance of using the loose one", percent),
    ("nature_prevalence", "Least favourable prevalence", percent),
]


def predictive_basis(findings: Findings) -> str:
    prevalence = findings.options.single_prevalence
    if prevalence is None:
        return "Predictive values are at this table's prevalence."
    return f"Predictive values are at a prevalence of {short_percent(float(prevalence))}."


def selection(findings: Findings) -> str:
    """Says that the headline is the best of several, and how many of them are shown."""
    total, listed, drawn = findings.total, len(findings.ranking), len(findings.curves)
    text = f"{total:,} curves, ranked by AUC."
    if drawn < total:
        text += f" The best {drawn} are drawn" + (
            f" and {listed} listed." if listed < total else "."
        )
    return f"{text} The winner of many owes something to luck; only the guarantee allows for that."
