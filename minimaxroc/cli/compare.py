from minimaxroc.cli.command import Command
from minimaxroc.options.auc import CompareOptions

COMMAND = Command(
    name="compare",
    summary="Test whether one score has a higher AUC than another.",
    description="Is one marker really better than another, or better in one group than in another? "
    "There is a row for each pair of scores, compared by DeLong's test on the rows that have both. "
    "With --between, there is a row for each pair of groups. A score that clearly points the wrong "
    "way is refused until you give its direction.",
    examples=(
        "minimaxroc compare wdbc.tsv -l diagnosis -s 'worst area' -s 'mean area'",
        "minimaxroc compare scores.tsv --between site",
        "minimaxroc compare wdbc.tsv -l diagnosis -s '* area' --reference 'mean area'",
        "minimaxroc compare wdbc.tsv -l diagnosis -s '* area' --partial-fpr 0:0.1 --bootstrap 500",
    ),
    options=CompareOptions,
    common="score label positive lower labels transpose by where using reference between output",
    columns={
        "score_a, score_b": "The two scores; score_b is any --reference. Any --by columns follow.",
        "group_a, group_b": "With --between: the two groups.",
        "positives, negatives": "The rows that were compared.",
        "missing": "Labelled rows that lack either score.",
        "auc_a, auc_b": "The two areas: AUCs, unless the metric column names another.",
        "difference, difference_low, difference_high": "auc_a - auc_b, and its interval.",
        "statistic, p_value": "The test's z or t, and its two-sided p-value.",
        "q_value": "The p-value adjusted for testing many rows (Benjamini-Hochberg).",
        "test": "Which test was used: delong or bootstrap, and paired (the same rows) or unpaired "
        "(different groups).",
        "note": "Why a number is NA, or should be read with care.",
    },
)
