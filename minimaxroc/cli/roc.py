from minimaxroc.cli.command import Command
from minimaxroc.options.roc import RocOptions

COMMAND = Command(
    name="roc",
    summary="List the sensitivity and precision at every cutoff, or draw the curve.",
    description="What would each possible cutoff find, and at the cost of how many false alarms? "
    "There is a row for each distinct score, from calling nothing positive to calling everything. "
    "Equal scores always get the same call.",
    examples=(
        "minimaxroc roc scores.tsv -o curve.tsv",
        "minimaxroc roc scores.tsv --by site --points 20",
        "minimaxroc roc wdbc.tsv -l diagnosis -s 'worst *' --points 50 --plot roc.svg",
    ),
    options=RocOptions,
    common="score label positive direction labels transpose by where using points plot output",
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "rule, threshold": "The cut. With >= and 106, a score of 106 or more is called positive. "
        "If rows with no score are ranked last, the final threshold is NA.",
        "tp, fp, fn, tn": "True positives, false positives, false negatives and true negatives. "
        "With --weight, their summed weights.",
        "tpr, fpr": "Sensitivity (recall), and 1 - specificity.",
        "precision": "The share of positive calls that are right. NA for the cut that calls "
        "nothing.",
        "net_benefit": "With --risk, or a model that gives a risk: the true positives per row, "
        "less the false positives weighted by the odds at this cut. A decision curve plots it.",
    },
)
