from minimaxroc.cli.command import Command
from minimaxroc.options.output import DestinationOptions
from minimaxroc.options.tally import TallyOptions

COMMAND = Command(
    name="tally",
    summary="Shrink each part of a huge table to a summary that other commands can merge.",
    description="How can a table that is split over many jobs be analysed as one? A tally holds "
    "each distinct score with its counts of positives and negatives, as Parquet. threshold, roc, "
    "auc, report and tally take any number of tallies in place of tables, and give exactly the "
    "result of the whole table. A part may be empty, or hold one class.",
    examples=(
        "minimaxroc tally scores.tsv -o part.parquet",
        "minimaxroc threshold part.parquet",
        "minimaxroc tally scores.tsv --by site -o sites.parquet",
    ),
    options=TallyOptions,
    common="score all label positive negative labels by where memory threads output",
    refused=("weight", "best_per", "total_positives", "total_negatives"),
    output=DestinationOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "value": "A distinct score, or null for the rows with none.",
        "positives, negatives": "How many rows of each class have it.",
    },
)
