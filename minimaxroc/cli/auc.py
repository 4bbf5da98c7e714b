from minimaxroc.cli.command import Command
from minimaxroc.options.auc import AucOptions

COMMAND = Command(
    name="auc",
    summary="Measure how well each score separates two classes, and rank the scores.",
    description="Which markers tell the classes apart, and how surely? The AUC (area under the ROC "
    "curve) is how often a positive scores ahead of a negative, with a tie counting half: 0.5 is "
    "chance and 1 is perfect. An AUC under 0.5 is reported as it is, never flipped. There is a row "
    "for each score and group.",
    examples=(
        "minimaxroc auc scores.tsv",
        "minimaxroc auc wdbc.tsv -l diagnosis --all --top 5",
        "minimaxroc auc annotated.vcf --labels clinvar.vcf -s REVEL -s CADD_PHRED",
        "minimaxroc auc scores.tsv --partial-fpr 0:0.1 --metric roc50 --bootstrap 2000",
    ),
    options=AucOptions,
    common="score all label positive lower labels transpose by where top using output",
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "direction": "Whether higher or lower scores were taken as positive.",
        "positives, negatives": "The size of each class, or with --weight its summed weight.",
        "missing": "Labelled rows with no score.",
        "auc, auc_low, auc_high, ci_method": "The AUC, its confidence interval, and how that was "
        "made (see --ci).",
        "p_value": "Tests whether the score differs between the classes (Mann-Whitney, two-sided). "
        "It allows for repeated subjects.",
        "q_value": "The p-value adjusted for testing many rows (Benjamini-Hochberg), counting "
        "those that --top drops.",
        "gini": "2 x AUC - 1, so that chance is 0.",
        "average_precision": "The area under the precision-recall curve, summed in steps.",
        "partial_auc, partial_auc_mcclish": "With --partial-fpr or --partial-tpr: the area of that "
        "part of the curve, and the same rescaled so that chance is 0.5.",
        "interpolated_pr_auc, roc50, bedroc_20, enrichment_factor_1pct": "With --metric. The last "
        "three reward positives near the top of the list. --bootstrap adds _low and _high to every "
        "area.",
        "brier, observed_expected, calibration_intercept, calibration_slope": "With --risk, or a "
        "model that gives a risk: how right the risks are. Lower is better for brier, their mean "
        "squared error. The other three are ideally 1, 0 and 1.",
        "note": "Why a number is NA, or should be read with care.",
    },
)
