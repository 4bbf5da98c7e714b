"""The command that a report prints, rebuilt from what was analysed and not from what was typed.

Tallies and their table must give the same page, so it has no file's name and nothing that only
`tally` was told.
"""

import shlex
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from itertools import compress
from typing import Any

from minimaxroc.analyses.inputs.study import Study
from minimaxroc.options.parsers import Range
from minimaxroc.options.report import ReportOptions
from minimaxroc.options.threshold import FixedCut, Floor, Payoff
from minimaxroc.report.numerals import exact
from minimaxroc.saved import MODEL_SCORE
from minimaxroc.settings import flag

MOST_NAMED_SCORES = 40
_AS_GIVEN = (
    "weight", "subject", "independent",
    "best_per", "missing", "total_positives", "total_negatives", "kernel", "criterion",
    "at_least", "prevalence", "cost_ratio", "payoff", "mixed", "at", "fdr", "grey_zone",
    "across", "guarantee", "min_class", "midpoint", "confidence", "bootstrap", "cv", "risk",
)  # fmt: skip


def command_line(study: Study, options: ReportOptions) -> str:
    settings = {**_scores(study, options), **_truth(study)}
    given = options.given(*_AS_GIVEN, *["seed"] * bool(options.bootstrap or options.cv))
    given += options.given("exclude") if options.normalize else []
    settings |= {name: getattr(options, name) for name in given}
    many = len(study.scores) > MOST_NAMED_SCORES
    words = ["minimaxroc", "report", "INPUT", *["SCORES"] * many]
    for name, value in settings.items():
        if not (many and name in ("score", "lower")):
            words += _words(flag(name), value)
    return shlex.join(words)


def _scores(study: Study, options: ReportOptions) -> dict[str, Any]:
    transforms, lower = study.summary.transforms, study.summary.lower
    if study.saved is not None and len(study.scores) > 1:
        files = tuple(f"SAVED{number}" for number in range(1, len(options.using) + 1))
        return {
            "using": files if len(files) > 1 else "SAVED",
            "score": options.score,
            "lower": options.lower,
        }
    if study.saved is not None:
        renamed = study.scores != [getattr(study.saved, "score", MODEL_SCORE)]
        multi = None if study.saved.transforms.multi else transforms.multi
        return {"using": "SAVED", "score": tuple(study.scores) * renamed, "multi": multi}
    direction = "lower" if lower.all() and options.direction != "auto" else options.direction
    return {
        "score": tuple(study.scores),
        "direction": direction,
        "lower": () if direction == "lower" else tuple(compress(study.scores, lower)),
        "abs": transforms.abs,
        "log10": transforms.log10,
        "multi": transforms.multi,
        "normalize": transforms.normalize,
        "pseudocount": transforms.pseudocount,
    }


def _truth(study: Study) -> dict[str, Any]:
    classes = study.summary.classes
    named = classes.label is not None
    return {
        "label": classes.label,
        "positive": classes.positive * named,
        "negative": classes.negative * (named and not classes.rest_negative),
        "rest_negative": classes.rest_negative,
        "by": tuple(study.groups),
        "common_rows": study.summary.common_rows,
    }


def _words(option: str, setting: Any) -> Iterator[str]:
    if setting is True:
        yield option
    elif setting is not None and setting is not False:
        for value in setting if type(setting) is tuple else [setting]:
            yield from (option, _typed(value))


def _typed(value: Any) -> str:
    match value:
        case Fraction():
            return f"{Decimal(value.numerator) / value.denominator:f}"
        case Range():
            return ":".join(map(_typed, dict.fromkeys(value)))
        case Payoff():
            return ",".join(map(_typed, value))
        case Floor():
            return f"{value.metric}={_typed(value.least)}"
        case FixedCut():
            return (value.rule or "") + exact(value.threshold)
    return str(value)
