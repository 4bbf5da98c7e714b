from minimaxroc.cli.command import Command
from minimaxroc.options.auc import AucOptions

COMMAND = Command(
    name="auc",
    summary="Measure each score's area under the curve, with an interval and a test.",
    description="Writes a row for each score and group. Ties count a half. An AUC under 0.5 is "
    "reported as it is, never flipped.",
    examples=(
        "minimaxroc auc scores.tsv",
        "minimaxroc auc wdbc.tsv -l diagnosis --all --top 5",
        "minimaxroc auc scores.tsv --partial-fpr 0:0.1 --metric roc50 --bootstrap 2000",
    ),
    options=AucOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "direction": "Which end was taken as positive.",
        "positives, negatives": "The size of each class, or with --weight its summed weight.",
        "missing": "Labelled rows with no score.",
        "auc, auc_low, auc_high, ci_method": "The area, its interval, and how that was made.",
        "p_value": "The two-sided Mann-Whitney test, by subject where one repeats.",
        "q_value": "Benjamini-Hochberg over all rows, before --top.",
        "gini": "2 AUC - 1.",
        "average_precision": "The step sum under the precision-recall curve.",
        "partial_auc, partial_auc_mcclish": "With --partial-fpr or --partial-tpr: raw, "
        "and scaled so that chance is 0.5.",
        "interpolated_pr_auc, roc50, bedroc_20, enrichment_factor_1pct": "With --metric, named for "
        "their parameter. --bootstrap adds _low and _high to every area.",
        "brier, observed_expected, calibration_intercept, calibration_slope": "With --risk, or a "
        "model that has one: the mean squared error of the risk; the positives over those "
        "predicted; and two numbers that are 0 and 1 when the risks are right.",
        "note": "Why a number is NA, or less than it seems.",
    },
)
