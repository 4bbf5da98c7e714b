from minimaxroc.cli.command import Command
from minimaxroc.options.threshold import ThresholdOptions

COMMAND = Command(
    name="threshold",
    summary="Choose the cut that holds up whatever the prevalence and costs.",
    description="Writes a row for each score, group and criterion. A row of the input is called "
    "positive when score RULE threshold. The minimax cut has the largest min(sensitivity, "
    "specificity); among equal cuts, the largest sum of the two wins, and then the strictest.",
    examples=(
        "minimaxroc threshold scores.tsv",
        "minimaxroc threshold wdbc.tsv -l diagnosis -s 'worst perimeter' --intervals",
        "minimaxroc threshold scores.tsv --prevalence 0.05:0.3 --cost-ratio 2:5 --save rule.json",
        "minimaxroc threshold scores.tsv -c specificity --at-least sensitivity=0.9",
    ),
    options=ThresholdOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "criterion": "How the cut was chosen: a criterion, fdr, rule-in, rule-out, fixed or saved.",
        "rule, threshold": "A row is called positive when score RULE threshold.",
        "sensitivity, specificity": "At this cut.",
        "worst_case_accuracy": "The lesser of the two: the accuracy at the worst prevalence.",
        "minimax_accuracy": "Where the curve, joined by straight lines, crosses "
        "sensitivity = specificity.",
        "value": "The criterion's own value; for a fixed cut, its worth in the game.",
        "ppv, npv": "At the table's prevalence, or at a single --prevalence.",
        "tp, fp, fn, tn": "The counts, or with --weight the summed weights.",
        "auc": "The area under the whole curve.",
        "missing": "Labelled rows with no score.",
        "mixed_value, mixed_strict, mixed_loose, mixed_probability, nature_prevalence": (
            "With --mixed: use the loose threshold with this probability, and else the strict one."
        ),
        "grey_fraction": "With --grey-zone: the share of rows between the two cuts.",
        "guaranteed_accuracy, lr_positive, lr_negative": "With --intervals, as are _low and _high "
        "for the four rates and both ratios. The guarantee holds on new data at any prevalence.",
        "threshold_low, threshold_high": "With --bootstrap.",
        "cv_sensitivity, cv_specificity": "With --cv; with --across, leaving out each group.",
        "sensitivity_group, specificity_group": "With --across: the groups with the lowest rates, "
        "which sensitivity and specificity then are. The counts and the AUC are of all the rows.",
        "pooled_cut_accuracy, own_cuts_accuracy": "With --across: the worst group's lesser rate at "
        "the ordinary minimax cut, and if each group had its own cut.",
        "note": "Why a number is NA, or less than it seems.",
    },
)
