from minimaxroc.cli.command import Command
from minimaxroc.options.apply import ApplyOptions

COMMAND = Command(
    name="apply",
    summary="Add a saved rule's or model's calls to a table.",
    description="Streams the table back with its calls, and needs no labels. SAVED remembers the "
    "direction and transforms. With --transpose, it writes a row for each sample. A VCF comes "
    "back as a VCF, with MINIMAXROC_CALL in INFO, unless a table is asked for. Cells come "
    "back as written; in JSON and Parquet, a column of numbers is written as numbers.",
    examples=(
        "minimaxroc apply rule.json scores.tsv",
        "minimaxroc apply model.json wdbc.tsv --fields diagnosis,gas_score,call",
    ),
    options=ApplyOptions,
    argument="saved",
    columns={
        "gas_score": "For a model: its log-odds, or an SVM's decision value.",
        "points, evidence": "For saved bands, in place of a call: -8 to 8, and the level's name. "
        "0 and indeterminate between the bands; NA with no score.",
        "call": "1 or 0. NA for a row with no score or none of a model's features, unless "
        "the file was saved with --missing worst.",
        "risk": "For a model that has one: the probability of a positive, at the prevalence of "
        "its training table. In a VCF, MINIMAXROC_RISK.",
    },
)
