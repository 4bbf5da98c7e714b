"""What the numbers come to, in words: is the score any good, and are the differences real?"""

import re
from typing import NamedTuple

from minimaxroc.feedback import listed
from minimaxroc.views.findings import SMALL_CLASS, Findings
from minimaxroc.views.numerals import amount, decimal, label, labels, percent, short_percent
from minimaxroc.views.wording import Measure, auc_interval, class_names

_OPTION = re.compile(r"(?<![\w-])--[a-z][\w-]*")
_OPTIONS_IN_WORDS = {
    "--where": "the filter",
    "--min-class": "the least size for a class",
    "--rest-negative": "the analysis",
    "--best-per": "their ID",
    "--common-rows": "the need for every score",
    "--log10": "the logarithm",
}


class Verdict(NamedTuple):
    headline: str
    explanation: str


def verdict(findings: Findings) -> Verdict:
    """Of the leading curve."""
    best, (positive, negative) = findings.ranking[0], class_names(findings.classes)
    area, task = best.area, f"{positive} from {negative} cases"
    name = label(area["score"]) + (f" ({label(best.group)})" if best.group else "")
    if findings.is_training and findings.model:
        headline = f"{name} was fitted to these cases, so they cannot test it"
    elif area["auc_low"] is None:
        headline = f"These data cannot say whether {name} tells {task} better than chance"
    elif area["auc_low"] > 0.5 and findings.may_lead_by_luck:
        headline = f"{name} leads, but chance could give that to one of {findings.total:,} curves"
    elif area["auc_low"] > 0.5:
        headline = f"{name} tells {task} better than chance"
    else:
        worth = "worse" if area["auc_high"] < 0.5 else "no better"
        headline = f"On these data, {name} is {worth} than chance at telling {task}"
    limits = auc_interval(best)
    limits = limits and f" ({short_percent(findings.options.confidence)} interval {limits})"
    weighted = ", by weight" if findings.options.weight else ""
    why = "" if limits or best.is_training else f" It has no interval: {best.obstacle}."
    return Verdict(
        headline,
        f"Its AUC is {decimal(area['auc'])}{limits}, from {amount(area['positives'])} {positive} "
        f"and {amount(area['negatives'])} {negative} cases{weighted}.{why} The AUC is how often "
        f"the score ranks a random {positive} case ahead of a random {negative} one: 0.5 is a "
        "coin toss, and 1 is perfect.",
    )


def standing(findings: Findings) -> str:
    """Why the leading curve leads."""
    text = f"Highest AUC of {findings.total:,}"
    if any((auc or 0) > findings.curves[0].auc for auc in findings.areas["auc"].to_pylist()):
        if findings.model:
            return f"The saved model leads {findings.total:,} curves, though not by AUC"
        return f"{text}, small groups aside (under {SMALL_CLASS} cases of a class)"
    return text


def differences(findings: Findings) -> str:
    best, alpha = findings.ranking[0].name, 1 - findings.options.confidence
    names = [curve.name for curve in findings.curves]
    short = dict(zip(names, labels([curve.title for curve in findings.curves], 60)))
    outcomes: dict[str, list[str]] = {}
    others: list[bool | None] = []
    for row in findings.comparisons:
        is_real = row["q_value"] is not None and row["q_value"] <= alpha
        if row["score_a"] != best:
            others.append(is_real if row["q_value"] is not None else None)
            continue
        outcome = "has an AUC within chance of that of {}, which does not show that they are equal"
        if row["q_value"] is None:
            outcome = "could not be tested against {}"
        elif is_real:
            side = "higher" if row["difference"] > 0 else "lower"
            outcome = f"has a {side} AUC than {{}}, by more than chance would explain"
        outcomes.setdefault(outcome, []).append(short[row["score_b"]])
    sentences = [
        f"{'It' if index else short[best]} {outcome.format(listed(rivals))}."
        for index, (outcome, rivals) in enumerate(outcomes.items())
    ]
    if tested := [is_real for is_real in others if is_real is not None]:
        sentences.append(_other_pairs(sum(tested), len(tested)))
    return " ".join(sentences)


def _other_pairs(real: int, tested: int) -> str:
    if tested == 1:
        return (
            f"The other pair tested differs by {'no ' * (not real)}more than chance would explain."
        )
    some = f"{real} differ" if real > 1 else f"{'one' if real else 'none'} differs"
    return f"Of the other {tested} pairs tested, {some} by more than chance would explain."


def model_aucs(findings: Findings) -> list[tuple[Measure, str]]:
    """The AUCs that are easily mistaken for each other, each with what it is good for."""
    best, found = findings.ranking[0], []
    for last in findings.steps[-1:]:
        training = Measure("Training AUC", decimal(last["train_auc"]))
        held_out = Measure("Cross-validated AUC", decimal(last["cv_auc"]))
        use = "On samples held out of the training table: what to expect of others like them."
        found += [
            (
                training,
                "On the samples that the model was fitted to. It flatters: do not quote it.",
            ),
            (held_out, "The model was not cross-validated." if last["cv_auc"] is None else use),
        ]
    use = "Quote this one as the validation, if the model never saw these samples."
    if findings.is_training:
        use = "This is the training table again, so it is no validation."
    if findings.total > 1:
        use = f"For {label(best.name)}. {use}"
    limits = auc_interval(best)
    return [*found, (Measure("This cohort's AUC", decimal(best.area["auc"]), limits), use)]


def ranked_last(findings: Findings) -> list[str]:
    positive, negative = class_names(findings.classes)
    weighted = ", by weight," if findings.options.weight else ""
    return [
        f"{amount(sum(curve.ranked_last))} of {amount(curve.positives + curve.negatives)} "
        f"cases{weighted} had no {label(curve.title)} and were ranked last, so none is called "
        f"{positive} ({amount(curve.ranked_last[0])} {positive}, "
        f"{amount(curve.ranked_last[1])} {negative})."
        for curve in findings.curves
        if any(curve.ranked_last)
    ]


def warnings(findings: Findings) -> list[str]:
    return [sentence(notice) for notice in findings.warnings]


def sentence(notice: str) -> str:
    """A notice as prose. One that begins with a name keeps its spelling."""
    text = notice.removeprefix("warning: ")
    return text[0].upper() + text[1:] if re.match("[a-z]+ ", text) else text


def without_options(text: str) -> str:
    """For a reader who has no command line: advice to give an option is dropped."""
    text = _OPTION.sub(
        lambda found: _OPTIONS_IN_WORDS.get(found[0], found[0]), _without_advice(text)
    )
    return sentence(text)


def _without_advice(text: str) -> str:
    advice = re.search(r"[.;] (?:see|add|give|use|try|with|if|or)\b[^.]*--[a-z].*", text, re.I)
    return text[: advice.start()] + "." * text.endswith(".") if advice else text


def share_of_right_calls(findings: Findings) -> str:
    """The predictive value at two prevalences, so that nobody takes it for a constant."""
    point, given = findings.ranking[0].points[0], findings.options.single_prevalence
    here = findings.curves[0].prevalence if given is None else float(given)
    if point["threshold"] is None or not 0 < here < 1:
        return ""
    # Not the row's own rates, which with --across are the lowest of any group.
    stops, stop = findings.curves[0].stops, findings.curves[0].chosen[0].stop
    found, false = float(stops.sensitivity[stop]), 1 - float(stops.specificity[stop])
    if not found + false:
        return ""
    whose = "this table's" if given is None else "a"
    rare = 0.02 if here > 0.05 else here / 10
    ppv = [percent(p * found / (p * found + (1 - p) * false)) for p in (here, rare)]
    return (
        f"Predictive values move with the prevalence: {ppv[0]} of its "
        f"{class_names(findings.classes)[0]} calls would be right at "
        f"{whose} prevalence of {percent(here)}, and {ppv[1]} "
        f"at a prevalence of {percent(rare)}."
    )
