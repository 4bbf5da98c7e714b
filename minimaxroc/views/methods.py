"""A methods paragraph for a paper. It describes only what this run did, and cites only that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from minimaxroc import __version__
from minimaxroc.feedback import listed
from minimaxroc.results import Classes
from minimaxroc.views import wording
from minimaxroc.views.evidence import Graded
from minimaxroc.views.findings import Findings
from minimaxroc.views.numerals import amount, label, labels, short_percent
from minimaxroc.views.provenance import how_made

# By the form in which the text cites them.
REFERENCES = {
    "Benjamini and Hochberg 1995": "Benjamini Y, Hochberg Y (1995). Controlling the false "
    "discovery rate: a practical and powerful approach to multiple testing. "
    "J R Stat Soc B 57:289-300.",
    "Clopper and Pearson 1934": "Clopper CJ, Pearson ES (1934). The use of confidence or fiducial "
    "limits illustrated in the case of the binomial. Biometrika 26:404-413.",
    "DeLong et al. 1988": "DeLong ER, DeLong DM, Clarke-Pearson DL (1988). Comparing the areas "
    "under two or more correlated receiver operating characteristic curves: a nonparametric "
    "approach. Biometrics 44:837-845.",
    "Massart 1990": "Massart P (1990). The tight constant in the Dvoretzky-Kiefer-Wolfowitz "
    "inequality. Ann Probab 18:1269-1283.",
    "Newcombe 2006": "Newcombe RG (2006). Confidence intervals for an effect size measure based "
    "on the Mann-Whitney statistic. Part 2: asymptotic methods and evaluation. "
    "Stat Med 25:559-573.",
    "Obuchowski 1997": "Obuchowski NA (1997). Nonparametric analysis of clustered ROC curve data. "
    "Biometrics 53:567-578.",
    "Pejaver et al. 2022": "Pejaver V, et al. (2022). Calibration of computational tools for "
    "missense variant pathogenicity classification and ClinGen recommendations for PP3/BP4 "
    "criteria. Am J Hum Genet 109:2163.",
    "Sanchez 2016": "Sanchez IE (2016). Optimal threshold estimation for binary classifiers using "
    "game theory. F1000Research 5:2762.",
    "Zhang et al. 2013": "Zhang Y, Zhong L, Xu B, et al. (2013). SpermatogenesisOnline 1.0: a "
    "resource for spermatogenesis based on manual literature curation and genome-wide data "
    "mining. Nucleic Acids Res 41:D1055-D1062.",
}


_NORMALIZED = {
    "log": "put on a log2 scale",
    "logcpm": "taken as log2 counts per million",
    "clr": "taken as centred log-ratios",
}


class Methods(NamedTuple):
    text: str
    references: list[str]


def methods(findings: Findings) -> Methods:
    parts = (_cases, _scores, _thresholds, _uncertainty, _areas)
    return _with_references(sentence for part in parts for sentence in part(findings))


def _with_references(sentences: Iterable[str]) -> Methods:
    text = " ".join(sentences)
    return Methods(text, [full for cited, full in REFERENCES.items() if cited in text])


def _cases(findings: Findings) -> Iterator[str]:
    classes, curves = findings.classes, findings.curves
    yield f"ROC analysis used minimaxroc {__version__}."
    for lower, end in (False, "higher"), (True, "lower"):
        names = [*dict.fromkeys(curve.score for curve in findings.curves if curve.lower == lower)]
        if names:
            yield f"For {listed(labels(names, 80))}, {end} values were taken as positive."
    if findings.total > len(findings.curves):
        yield f"In all, {findings.total:,} curves were examined."
    yield from _classes(classes, "case", "positive", "negative")
    by_size: dict[tuple[float, float], list[str]] = {}
    for name, curve in zip(labels([curve.name for curve in curves], 80), curves):
        by_size.setdefault((curve.positives, curve.negatives), []).append(name)
    weighted = ", by weight" if findings.options.weight else ""
    for (positives, negatives), names in by_size.items():
        where = "There" if len(names) == findings.total else f"For {listed(names)} there"
        yield (
            f"{where} were {amount(positives)} positive and {amount(negatives)} negative "
            f"cases{weighted}."
        )


def _classes(classes: Classes, case: str, positive: str, negative: str) -> Iterator[str]:
    if classes.label is not None:
        others = "anything else" if classes.rest_negative else listed(classes.negative)
        yield label(
            f"A {case} was {positive} if its {classes.label} was {listed(classes.positive)}, and "
            f"{negative} if it was {others}.",
            2000,
        )


def _scores(findings: Findings) -> Iterator[str]:
    options = findings.options
    for name, model in findings.models.items():
        features = [*dict.fromkeys(term.feature for term in model.terms)]
        opening = f"For {label(name)}, cases" if len(findings.models) > 1 else "Cases"
        yield (
            f"{opening} were scored by a saved model of {listed(labels(features, 80), 40)}, not "
            f"refitted here: {label(how_made(model), 2000)}."
        )
    if findings.models:
        yield "Greedy AUC Stepwise selection follows Zhang et al. 2013."
    if findings.model and (method := findings.model.transforms.normalize):
        yield f"Within each sample, and without the labels, features were {_NORMALIZED[method]}."
    if any(curve.risk for curve in findings.curves):
        yield (
            "Risks were judged by the Brier score, the calibration intercept and slope, a "
            "calibration plot by tenths of risk, and the net benefit at each threshold of risk."
        )
    if findings.transformed:
        example = label(findings.curves[0].score)
        yield f"Thresholds are on the scale of the transformed score, as in {example}."
    if options.direction == "auto":
        yield "Each score's direction was taken from the data, so that its AUC is at least 0.5."
    if findings.is_training:
        yield "The model was fitted to these cases, so these are training figures."
    if findings.by_subject:
        yield (
            "Some subjects gave several cases, so intervals, tests and resamples were of whole "
            "subjects, with the AUC's variance for clustered data (Obuchowski 1997)."
        )
    if options.weight:
        yield "Cases carried sampling weights, and intervals use Kish's effective sample sizes."
    if findings.areas["missing"].to_numpy().any():
        remembered = getattr(findings.saved, "missing", None) if options.missing == "drop" else None
        if "worst" in (options.missing, remembered):
            yield "Cases with no score were ranked last."
        elif options.total_positives or options.total_negatives:
            yield "In a class of known size, cases with no score were ranked last."
        else:
            yield "Cases with no score were left out."


def _thresholds(findings: Findings) -> Iterator[str]:
    options = findings.options
    names = dict.fromkeys(point["criterion"] for point in findings.ranking[0].points)
    for index, name in enumerate(names):
        cited = " (the minimax threshold; Sanchez 2016)" * (name == "minimax")
        opening = "We also report" if index else "We report"
        yield f"{opening} the threshold that {wording.aim(name, findings)}{cited}."
    if options.grey_zone is not None:
        yield "Where these two overlapped, both are the minimax threshold (Sanchez 2016)."
    if options.midpoint:
        yield "A chosen threshold was placed halfway to the next score."
    if options.mixed:
        yield "The best random mix of two thresholds was found on the curve's convex hull."


def _has_intervals(findings: Findings) -> bool:
    return not all(entry.is_training for entry in findings.ranking)


def _uncertainty(findings: Findings) -> Iterator[str]:
    options, level = findings.options, short_percent(findings.options.confidence)
    if _has_intervals(findings):
        yield (
            f"Sensitivity and specificity have {level} binomial intervals (Clopper and Pearson "
            "1934)."
        )
    if options.bootstrap:
        yield (
            f"The threshold's interval is from {options.bootstrap:,} stratified bootstrap "
            "replicates, in each of which it was chosen again."
        )
    if options.cv:
        yield f"The choice was repeated within stratified {options.cv}-fold cross-validation."
    if findings.thresholds["guaranteed_accuracy"].null_count < len(findings.thresholds):
        shared = " and over all the curves examined" * (findings.total > 1)
        yield (
            f"Guaranteed accuracy is a {level} lower confidence bound, simultaneous over all "
            f"thresholds and prevalences{shared}, from the one-sided Dvoretzky-Kiefer-Wolfowitz "
            "inequality (Massart 1990); it assumes independent cases, and scores that were not "
            "fitted to them."
        )


def _areas(findings: Findings) -> Iterator[str]:
    interval = (
        ", and its interval spans both DeLong's on the logit scale (DeLong et al. 1988) and "
        "Newcombe's score interval (Newcombe 2006)"
    )
    yield f"The AUC counts a tie as a half{interval * _has_intervals(findings)}."
    if any(curve.band for curve in findings.curves):
        yield (
            "The ROC curve's band is pointwise: it joins each threshold's joint binomial limits "
            "for sensitivity and specificity."
        )
    tests = {row["test"] for row in findings.comparisons if row["p_value"] is not None}
    if "delong-paired" in tests:
        yield "Scores were compared by DeLong's paired test, on the cases that have both."
    if "delong-unpaired" in tests:
        yield "Groups were compared by DeLong's test for independent samples."
    if tests:
        best = len(findings.curves)
        among = f"the pairs among the {best} best curves" if findings.total > best else "its pairs"
        yield f"Each test's q-values allow for {among} (Benjamini and Hochberg 1995)."


def evidence_methods(
    shown: list[Graded], classes: Classes, *, lower: bool, weighted: bool, replicates: int
) -> Methods:
    first = shown[0]
    sentences = [
        f"Bands of {label(first.score)} that count as ACMG/AMP evidence (PP3 and BP4) were "
        f"assessed with minimaxroc {__version__}.",
        "They were frozen in a saved file, and not refitted here.",
        "The likelihood ratio that each level needs follows Pejaver et al. 2022, for a prior "
        f"probability of pathogenicity of {short_percent(first.prior)}.",
        f"{'Lower' if lower else 'Higher'} values were taken as pathogenic.",
        *_classes(classes, "variant", "pathogenic", "benign"),
    ]
    for name, own in zip(labels([own.name for own in shown], 80), shown):
        where = "There" if own.name == own.score else f"For {name} there"
        sentences.append(
            f"{where} were {amount(own.sizes[0])} pathogenic and {amount(own.sizes[1])} benign "
            f"variants{', by weight' * weighted}."
        )
    sentences.append(
        "A band's likelihood ratio is the share of the pathogenic variants that lie in it, over "
        "the share of the benign ones; its 95% interval is by the log method, widened for a small "
        "class."
    )
    if any(own.local for own in shown):
        sentences.append(
            "The local likelihood ratio was taken in a window around each score, with a one-sided "
            f"95% bound from {replicates:,} bootstrap replicates."
        )
    return _with_references(sentences)
