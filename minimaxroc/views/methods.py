"""A methods paragraph for a paper. It describes only what this run did, and cites only that."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from minimaxroc import __version__
from minimaxroc.feedback import listed
from minimaxroc.results import Classes
from minimaxroc.saved import SavedModel, SavedRule
from minimaxroc.views import wording
from minimaxroc.views.evidence import Graded
from minimaxroc.views.findings import Findings, in_words
from minimaxroc.views.numerals import amount, cut, label, labels, short_percent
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
    "Korn and Graubard 1998": "Korn EL, Graubard BI (1998). Confidence intervals for proportions "
    "with small expected number of positive counts estimated from survey data. "
    "Survey Methodology 24:193-201.",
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
    parts = (_samples, _scores, _thresholds, _frozen, _rates, _uncertainty, _areas)
    return _with_references(sentence for part in parts for sentence in part(findings))


def _with_references(sentences: Iterable[str]) -> Methods:
    text = " ".join(sentences)
    return Methods(text, [full for cited, full in REFERENCES.items() if cited in text])


def _samples(findings: Findings) -> Iterator[str]:
    classes, curves = findings.classes, findings.curves
    yield f"ROC analysis used minimaxroc {__version__}."
    for lower, end in (False, "higher"), (True, "lower"):
        names = [*dict.fromkeys(curve.score for curve in findings.curves if curve.lower == lower)]
        if names:
            yield f"For {listed(labels(names, 80))}, {end} values were taken as positive."
    if findings.total > len(findings.curves):
        yield f"In all, {findings.total:,} curves were examined."
    yield from _classes(classes, "sample", "positive", "negative")
    by_size: dict[tuple[float, float, int], list[str]] = {}
    titles = labels([curve.title for curve in curves], 80)
    for title, curve, entry in zip(titles, curves, findings.ranking):
        by_size.setdefault((curve.positives, curve.negatives, entry.subjects), []).append(title)
    weighted = ", by weight" if findings.options.weight else ""
    for (positives, negatives, subjects), names in by_size.items():
        where = "There" if len(names) == findings.total else f"For {listed(names)} there"
        yield (
            f"{where} were {amount(positives)} positive and {amount(negatives)} negative "
            f"samples{weighted}{f', from {subjects:,} subjects' * bool(subjects)}."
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
        opening = (
            f"For {label(in_words(name, model))}, samples" if findings.total > 1 else "Samples"
        )
        yield (
            f"{opening} were scored by a saved model of {listed(labels(model.features, 80), 40)}, "
            f"not refitted here: {label(how_made(model), 2000)}."
        )
    if findings.models:
        yield "Greedy AUC Stepwise selection follows Zhang et al. 2013."
    yield from _normalizing(findings)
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
        yield "The model was fitted to these samples, so these are training figures."
    if findings.by_subject:
        yield (
            "Some subjects gave several samples, so intervals, tests and resamples were of whole "
            "subjects, with the AUC's variance for clustered data (Obuchowski 1997) and "
            "Student's t on one fewer than the smaller class's effective number of subjects."
        )
    if findings.lacks_subjects:
        yield (
            "Some subjects gave several samples, and tallies do not say which, so nothing that "
            "counts a subject more than once has an interval or a test."
        )
    if options.weight:
        yield "Samples carried sampling weights, and intervals use Kish's effective sample sizes."
    if findings.areas["missing"].to_numpy().any():
        remembered = getattr(findings.saved, "missing", None) if options.missing == "drop" else None
        if "worst" in (options.missing, remembered):
            yield "Samples with no score were ranked last."
        elif options.total_positives or options.total_negatives:
            yield "In a class of known size, samples with no score were ranked last."
        else:
            yield "Samples with no score were left out."


def _normalizing(findings: Findings) -> Iterator[str]:
    """Kept columns, and those of a sample sheet, are not among the normalised ones."""
    made = (model.transforms for model in findings.models.values())
    if (how := next((own for own in made if own.normalize), None)) is None:
        return
    names = [name for model in findings.models.values() for name in model.features]
    names += [
        entry.saved.score if isinstance(entry.saved, SavedRule) else entry.area["score"]
        for entry in findings.ranking
        if not isinstance(entry.saved, SavedModel)
    ]
    left = [name for name in dict.fromkeys(names) if name not in how.normalized_columns]
    which = f"features other than {listed(labels(left, 80), 40)}" if left else "features"
    yield (
        f"Within each sample, and without the labels, {which} were "
        f"{_NORMALIZED[how.normalize or '']}."
    )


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


def _frozen(findings: Findings) -> Iterator[str]:
    """Each saved threshold's value. A model's own sentence says how its one was chosen."""
    found: dict[str, None] = {}
    for curve, entry in zip(findings.curves, findings.ranking):
        saved = entry.saved
        if not isinstance(saved, SavedModel | SavedRule):
            continue
        criteria = [point["criterion"] for point in entry.points]
        if "saved" not in criteria:
            continue
        # A group's rounding holds for that group alone.
        rounded = curve.chosen[criteria.index("saved")].rounded
        value = float(saved.threshold) if entry.group else rounded
        text = f"{label(curve.score)} {cut(saved.rule, value)}"
        if isinstance(saved, SavedRule):
            if saved.criterion not in ("fixed", "saved"):
                text += f" (chosen by the criterion {label(wording.criterion(saved.criterion))})"
            text += ", unless its group had a saved threshold of its own" * bool(saved.groups)
        found[text] = None
    if found:
        yield f"A sample was called positive at {'; or, separately, at '.join(found)}."


def _has(findings: Findings, column: str) -> bool:
    return any(point.get(column) is not None for own in findings.ranking for point in own.points)


def _rates(findings: Findings) -> Iterator[str]:
    options, sharing = findings.options, findings.sharing
    level, cited = short_percent(options.confidence), "(Clopper and Pearson 1934)"
    if sharing and not np.isnan(sharing.shared.low).all():
        yield (
            f"Each group's sensitivity and specificity have binomial intervals {cited} at a level "
            f"of {100 * sharing.confidence:.6g}%, so that those of all groups hold together with "
            f"{level} confidence (Bonferroni's correction). The interval of a lowest rate runs "
            "from the lowest of the groups' lower limits to the lowest of their upper limits."
        )
    elif not options.across and _has(findings, "sensitivity_low"):
        yield f"Sensitivity and specificity have {level} binomial intervals {cited}."
    else:
        return
    if findings.by_subject:
        yield (
            "Where subjects repeat, these use each class's effective size: the number of "
            "independent samples that would give the same variance (Korn and Graubard 1998), kept "
            "between its effective number of subjects (Kish's) and its number of samples; it is "
            "the former if the rarer call amounts to under three subjects."
        )


def _uncertainty(findings: Findings) -> Iterator[str]:
    options, level = findings.options, short_percent(findings.options.confidence)
    if options.across:
        yield "The AUC, the ROC curve and the predictive values are of all the groups together."
    if _has(findings, "threshold_low"):
        yield (
            f"The threshold's interval is from {options.bootstrap:,} stratified bootstrap "
            "replicates, in each of which it was chosen again."
        )
    if _has(findings, "cv_sensitivity") and options.across:
        yield "Each group was also judged at the threshold chosen without it."
    elif _has(findings, "cv_sensitivity"):
        yield f"The choice was repeated within stratified {options.cv}-fold cross-validation."
    if findings.thresholds["guaranteed_accuracy"].null_count < len(findings.thresholds):
        shared = " and over all the curves examined" * (findings.total > 1)
        shared += " and over the groups" * bool(options.across)
        yield (
            f"Guaranteed accuracy is a {level} lower confidence bound, simultaneous over all "
            f"thresholds and prevalences{shared}, from the one-sided Dvoretzky-Kiefer-Wolfowitz "
            "inequality (Massart 1990); it assumes independent samples, and scores that were not "
            "fitted to them."
        )


def _areas(findings: Findings) -> Iterator[str]:
    interval = (
        ", and its interval spans both DeLong's on the logit scale (DeLong et al. 1988) and "
        "Newcombe's score interval (Newcombe 2006)"
    )
    has_interval = any(map(wording.auc_interval, findings.ranking))
    yield f"The AUC counts a tie as a half{interval * has_interval}."
    if any(curve.band for curve in findings.curves):
        yield (
            "The ROC curve's band is pointwise: it joins each threshold's joint binomial limits "
            "for sensitivity and specificity."
        )
    tests = {row["test"] for row in findings.comparisons if row["p_value"] is not None}
    if "delong-paired" in tests:
        yield "Scores were compared by DeLong's paired test, on the samples that have both."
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
