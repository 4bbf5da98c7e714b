from minimaxroc.cli.command import Command
from minimaxroc.options.output import DestinationOptions
from minimaxroc.options.tally import TallyOptions

COMMAND = Command(
    name="tally",
    summary="Reduce a table to a small, exact summary that merges with others.",
    description="Writes each distinct score with its class counts, as Parquet. threshold, roc, "
    "auc, report and tally take any number of tallies in place of tables, and give the same bytes "
    "as on the whole table. A shard may be empty or hold one class.",
    examples=(
        "minimaxroc tally scores.tsv -o part.parquet",
        "minimaxroc threshold part.parquet",
    ),
    options=TallyOptions,
    refused=("weight", "best_per", "total_positives", "total_negatives"),
    output=DestinationOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "value": "A distinct score, or null for the rows with none.",
        "positives, negatives": "How many rows of each class have it.",
    },
)
