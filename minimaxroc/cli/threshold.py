from minimaxroc.cli.command import Command
from minimaxroc.options.threshold import ThresholdOptions

COMMAND = Command(
    name="threshold",
    summary="Choose the cutoff at which a marker calls a sample positive.",
    description="Where should the cutoff be, and how well does it do? By default it is the minimax "
    "cut, which makes the lower of sensitivity and specificity as high as it can be, and so holds "
    "up however common the positives are. Among equal cuts, the largest sum of the two rates wins, "
    "and then the strictest. There is a row for each score, group and criterion.",
    examples=(
        "minimaxroc threshold scores.tsv",
        "minimaxroc threshold wdbc.tsv -l diagnosis -s 'worst perimeter' --intervals",
        "minimaxroc threshold scores.tsv -c specificity --at-least sensitivity=0.9",
        "minimaxroc threshold scores.tsv --prevalence 0.05:0.3 --cost-ratio 2:5 --save rule.json",
    ),
    options=ThresholdOptions,
    common="score label positive direction labels by criterion at_least prevalence across "
    "intervals save output",
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "criterion": "How the cut was chosen: the name given to -c, or fdr, rule-in, rule-out, "
        "fixed or saved.",
        "rule, threshold": "The cut. With >= and 106, a score of 106 or more is called positive.",
        "sensitivity, specificity": "The share of positives that the cut finds, and of negatives "
        "that it clears.",
        "worst_case_accuracy": "The lower of those two. On these rows, no prevalence gives a lower "
        "accuracy.",
        "minimax_accuracy": "The same for an ideal cut between the observed scores, where "
        "sensitivity equals specificity.",
        "value": "What the criterion measures, at this cut. For a fixed or saved cut, the "
        "worst-case accuracy, allowing for any --prevalence and costs.",
        "ppv, npv": "The share of positive calls, and of negative calls, that are right. They are "
        "for this table's prevalence, or for a single --prevalence.",
        "tp, fp, fn, tn": "True positives, false positives, false negatives and true negatives. "
        "With --weight, their summed weights.",
        "auc": "The area under the whole curve.",
        "missing": "Labelled rows with no score.",
        "mixed_value, mixed_strict, mixed_loose, mixed_probability, nature_prevalence": "With "
        "--mixed: the value secured by using the loose cut with this probability and otherwise the "
        "strict one, and the least favourable prevalence.",
        "grey_fraction": "With --grey-zone: the share of rows between the two cuts.",
        "guaranteed_accuracy, lr_positive, lr_negative": "With --intervals: an accuracy that holds "
        "on new data at any prevalence (with --confidence), and the likelihood ratios of a "
        "positive and a negative call. The ratios and the four rates also get _low and _high.",
        "threshold_low, threshold_high": "With --bootstrap: the threshold's interval.",
        "cv_sensitivity, cv_specificity": "With --cv: the rates on rows that were not used to "
        "choose the cut. With --across, each group is left out in turn.",
        "sensitivity_group, specificity_group": "With --across: the group in which each rate is "
        "lowest. sensitivity and specificity are then those lowest rates, while the counts and the "
        "AUC are of all the rows.",
        "pooled_cut_accuracy, own_cuts_accuracy": "With --across: the worst group's worst-case "
        "accuracy if the cut ignored the groups, and if each group had its own cut.",
        "note": "Why a number is NA, or should be read with care.",
    },
)
