"""The findings in words, for a reader who has five minutes and has not read the paper."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from minimaxroc.feedback import counted, listed, reasons_listed, split_notes
from minimaxroc.options.parsers import Range
from minimaxroc.results import Classes
from minimaxroc.views import numerals
from minimaxroc.views.findings import Curve, Entry, Findings, Row
from minimaxroc.views.numerals import exact, percent, short_percent, significant
from minimaxroc.views.provenance import AIMS, how_made

_NAMES = {
    "youden": "Youden",
    "accuracy": "best accuracy",
    "saved": "frozen",
    **{name: name.upper() for name in ("f1", "mcc", "ppv", "npv", "fdr")},
}
Writer = Callable[[float | None], str]
_ALWAYS: list[tuple[str, str, Writer]] = [
    ("sensitivity", "Sensitivity", percent),
    ("specificity", "Specificity", percent),
    ("ppv", "Positive predictive value", percent),
    ("npv", "Negative predictive value", percent),
    ("lr_positive", "Likelihood ratio of a positive call", significant),
    ("lr_negative", "Likelihood ratio of a negative call", significant),
    ("worst_case_accuracy", "Accuracy (all calls) at the worst prevalence", percent),
    (
        "guaranteed_accuracy",
        "Accuracy (all calls) guaranteed on new cases",
        partial(percent, down=True),
    ),
    ("minimax_accuracy", "Accuracy where the curve meets the diagonal", percent),
]
_ON_REQUEST: list[tuple[str, str, Writer]] = [
    ("cv_sensitivity", "Cross-validated sensitivity", percent),
    ("cv_specificity", "Cross-validated specificity", percent),
    ("grey_fraction", "Cases in the grey zone", percent),
    ("mixed_value", "Value of the best mix of two cuts", significant),
    ("mixed_strict", "The mix's strict threshold", exact),
    ("mixed_loose", "The mix's loose threshold", exact),
    ("mixed_probability", "Chance of using the loose one", percent),
    ("nature_prevalence", "Least favourable prevalence", percent),
]
_PLAIN_CLASSES = {"1", "0", "-1", "2", "true", "false", "yes", "no", "t", "f", "y", "n", "+", "-"}
# These would read as "the case cases".
_PLAIN_CLASSES |= {"case", "cases", "control", "controls"}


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


def interval(row: Row, name: str, write: Writer = percent) -> str:
    low, high = row.get(f"{name}_low"), row.get(f"{name}_high")
    return "" if low is None or high is None else f"{write(low)} to {write(high)}"


def auc_interval(entry: Entry) -> str:
    """None holds on the rows that a model was fitted to."""
    return "" if entry.is_training else interval(entry.area, "auc", numerals.decimal)


def span(ends: Range, write: Callable[[float], str]) -> str:
    return " to ".join(dict.fromkeys(write(float(end)) for end in ends))


def aim(name: str, findings: Findings) -> str:
    """What the cut of this criterion is, to follow "the threshold"."""
    options = findings.options
    if name in ("fixed", "saved"):
        return "was specified by the analyst" if name == "fixed" else "was frozen in a saved file"
    if name == "fdr":
        level = short_percent(float(options.fdr or 0))
        return f"is the loosest whose target-decoy false discovery rate is at most {level}"
    if name in ("rule-in", "rule-out"):
        best, held = ("sensitivity", "specificity")[:: 1 if name == "rule-in" else -1]
        level = short_percent(float(options.grey_zone or 0))
        return f"has the highest {best} at a {held} of at least {level} ({name})"
    text = AIMS.get(name, f"has the highest {name}")
    if name == "minimax" and (options.payoff or options.cost_ratio or options.prevalence):
        text = _narrowed_game(findings)
    elif options.single_prevalence is not None:
        text += f" at a prevalence of {short_percent(float(options.single_prevalence))}"
    floors = [f"{criterion(metric)} of at least {float(x):g}" for metric, x in options.at_least]
    if options.across:
        text += f", taking the lowest rates over the groups of {numerals.label(options.across)}"
    text += f", among those with {' and '.join(floors)}" if floors else ""
    sure = f" on new data, with {short_percent(options.confidence)} confidence"
    return text + (sure if options.guarantee else "")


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


def answer(findings: Findings) -> Answer:
    """For the first rule of the best curve."""
    best = findings.ranking[0]
    point = best.points[0]
    score, level = (
        numerals.label(findings.curves[0].score),
        short_percent(findings.options.confidence),
    )
    if point["threshold"] is None:
        return Answer("No threshold for", score, f"The reason: {point['note']}.", "", "")
    positive, negative = class_names(findings.classes)
    found, cleared = interval(point, "sensitivity"), interval(point, "specificity")
    performance = (
        f"This finds {percent(point['sensitivity'])} of the {positive} cases (sensitivity"
        f"{found and f'; {level} interval {found}'}) and clears "
        f"{percent(point['specificity'])} of the {negative} ones (specificity"
        f"{cleared and f'; {cleared}'})."
    )
    if findings.options.across:
        weak = [numerals.label(point[f"{rate}_group"]) for rate in ("sensitivity", "specificity")]
        performance = (
            f"In every group this finds at least {percent(point['sensitivity'])} of the {positive} "
            f"cases (sensitivity; lowest in {weak[0]}) and clears at least "
            f"{percent(point['specificity'])} of the {negative} ones (specificity; lowest in "
            f"{weak[1]})."
        )
    group = numerals.label(best.group)
    call = (f"Where {group}, call" if group else "Call") + f" a case {positive} when"
    guarantee = _guarantee(point, level, modelled=findings.model is not None)
    if findings.is_unproven:
        call = "The AUC gives no reason to use a threshold. For the record, it would be"
        guarantee = ""
    short = findings.curves[0].chosen[0].rounded
    reason = f"This threshold {aim(point['criterion'], findings)}."
    if short != point["threshold"]:
        reason += " It is rounded here, which changes no call in this table but might in another."
    return Answer(
        call, f"{score} {numerals.cut(point['rule'], short)}", performance, guarantee, reason
    )


def _guarantee(point: Row, level: str, *, modelled: bool) -> str:
    here = (
        "Accuracy counts both kinds of call together, and is not the chance that a positive call "
        f"is right. At the worst prevalence it would be {percent(point['worst_case_accuracy'])} "
        "on these data"
    )
    floor = point["guaranteed_accuracy"]
    if floor is None:
        reasons = split_notes(point["note"])
        why = "As the model was fitted to them"
        if any("subjects" in reason for reason in reasons):
            why = "With several rows for a subject"
        elif any("weighted" in reason for reason in reasons):
            why = "With weighted rows"
        return f"{here}. {why}, nothing is guaranteed for new cases."
    if floor == 0:
        return f"{here}, which is too little evidence to guarantee anything for new cases."
    proviso = ", unless the model was fitted to these very cases" * modelled
    return (
        f"{here}. On new cases like these, an accuracy of at least {percent(floor, down=True)} "
        f"is guaranteed at any prevalence, with {level} confidence{proviso}."
    )


def rule(point: Row) -> str:
    found = point["threshold"] is not None
    return numerals.cut(point["rule"], point["threshold"]) if found else numerals.UNDEFINED


def measures(point: Row, findings: Findings) -> list[Measure]:
    """The numbers of a row of `threshold`, named in full."""
    return [Measure("Threshold", rule(point)), *_measured(point, _ALWAYS), *extras(point, findings)]


def extras(point: Row, findings: Findings) -> list[Measure]:
    """Those that only an option adds."""
    limits = interval(point, "threshold", exact) or numerals.UNDEFINED
    resampled = [Measure("Bootstrap interval of the threshold", limits)]
    worth = [Measure("Value of its criterion", significant(point["value"]))]
    return [
        *worth * bool(findings.options.given("criterion", "prevalence", "payoff", "fdr")),
        *resampled * ("threshold_low" in point),
        *_measured(point, _ON_REQUEST),
    ]


def _measured(point: Row, columns: Sequence[tuple[str, str, Writer]]) -> list[Measure]:
    return [
        Measure(name, write(point[column]), interval(point, column, write))
        for column, name, write in columns
        if column in point
    ]


def predictive_basis(curve: Curve, findings: Findings) -> str:
    given = findings.options.single_prevalence
    basis = f"this table's prevalence, {percent(curve.prevalence)}"
    if given is not None:
        basis = f"a prevalence of {short_percent(float(given))}"
    if findings.options.across:
        return (
            "Sensitivity and specificity here are the lowest of any group. Predictive values are "
            f"for all rows together, at {basis}."
        )
    return f"Predictive values are at {basis}."


def selection(findings: Findings, *, drawn: int, rows: int) -> str:
    lacking = findings.areas["auc"].null_count
    total = findings.total - lacking
    text = f"{counted(total, 'curve')}, ranked by AUC"
    if findings.model:
        text += " after the saved model's"
    if findings.ranking[0].group:
        text += " with any small groups last"
    text += f"; {lacking:,} more cannot be drawn, for lack of a class." if lacking else "."
    if drawn < total:
        text += f" The best {drawn} are drawn" if drawn > 1 else " The best is drawn"
        text += f", and the best {rows} listed." if rows < total else "."
    if any(name.endswith(":kept") for name in findings.models):
        text += ' In tables, a name that ends in ":kept" is a model of the kept columns alone.'
    if findings.model:
        return text
    return f"{text} The leader may owe something to luck, which only the guarantee allows for."


def validation(findings: Findings) -> str:
    assert findings.model is not None
    name = f" of {findings.ranking[0].area['score']}" if len(findings.models) > 1 else ""
    return f"The model{name}: {how_made(findings.model)}."


def notes(entries: Sequence[Entry], total: int) -> list[str]:
    """Each distinct note once, with the entries that have it."""
    owners: dict[str, dict[str, None]] = {}
    for entry in entries:
        for row in entry.area, *entry.points:
            for note in split_notes(row["note"]):
                owners.setdefault(note, {})[entry.title] = None
    return [
        note[0].upper()
        + note[1:]
        + f" ({listed(numerals.labels(list(names), 80), 6)})" * (len(names) < total)
        + "."
        for note, names in owners.items()
    ]


def left_out(findings: Findings, most: int) -> str:
    return reasons_listed(findings.left_out, most)
