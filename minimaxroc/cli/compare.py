from minimaxroc.cli.command import Command
from minimaxroc.options.auc import CompareOptions

COMMAND = Command(
    name="compare",
    summary="Test whether two scores, or two groups, differ in AUC.",
    description="Writes a row for each pair of scores, judged on the rows that have both, by "
    "DeLong's paired test. With --between, the pairs are of independent groups.",
    examples=(
        "minimaxroc compare wdbc.tsv -l diagnosis -s 'worst perimeter' -s 'mean perimeter'",
        "minimaxroc compare scores.tsv --between site",
        "minimaxroc compare wdbc.tsv -l diagnosis -s '* area' --partial-fpr 0:0.1 --bootstrap 500",
    ),
    options=CompareOptions,
    columns={
        "score_a, score_b": "The two scores; score_b is any --reference. Any --by columns follow.",
        "group_a, group_b": "With --between: the two groups.",
        "positives, negatives": "The rows that were compared.",
        "missing": "Labelled rows that lack either score.",
        "auc_a, auc_b": "The two areas: AUCs, unless the metric column names another.",
        "difference, difference_low, difference_high": "auc_a - auc_b, and its interval.",
        "statistic, p_value": "z (between groups, Welch's t), and its two-sided p-value.",
        "q_value": "Benjamini-Hochberg over all rows.",
        "test": "delong or bootstrap, and paired or unpaired.",
        "note": "Why a number is NA.",
    },
)
