from minimaxroc.cli.command import Command
from minimaxroc.options.roc import RocOptions

COMMAND = Command(
    name="roc",
    summary="Write the ROC and precision-recall table.",
    description="Writes a row for each distinct score, from calling nothing to calling everything. "
    "Equal scores move together.",
    examples=(
        "minimaxroc roc scores.tsv -o curve.tsv",
        "minimaxroc roc wdbc.tsv -l diagnosis -s 'worst *' --points 50 --plot curves.svg",
    ),
    options=RocOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "rule, threshold": "The cut calls a row positive when score RULE threshold. Rows that rank "
        "last without a score close the curve with NA.",
        "tp, fp, fn, tn": "The counts, or with --weight the summed weights.",
        "tpr, fpr": "Sensitivity (recall), and 1 - specificity.",
        "precision": "tp / (tp + fp); NA for the cut that calls nothing.",
        "net_benefit": "With --risk, or a model that has one: tp / n - fp / n * t / (1 - t), where "
        "t is the risk at the cut.",
    },
)
