from minimaxroc.cli.command import Command
from minimaxroc.options.apply import ApplyOptions

COMMAND = Command(
    name="apply",
    summary="Call new samples with a saved rule or model.",
    description="Which of these new samples are positive? The table comes back with a call added "
    "to each row, and needs no labels. SAVED remembers the direction and any rescaling of the "
    "scores. With --transpose, there is a row for each sample. A VCF comes back as a VCF, with "
    "MINIMAXROC_CALL in INFO, unless you ask for a table. Other cells come back as they were "
    "written; in JSON and Parquet, numbers are stored as numbers.",
    examples=(
        "minimaxroc apply rule.json scores.tsv",
        "minimaxroc apply model.json wdbc.tsv --fields diagnosis,gas_score,call",
        "minimaxroc apply rule.json scores.tsv --where site=south -o south.csv",
    ),
    options=ApplyOptions,
    common="score labels id transpose where fields format output",
    argument="saved",
    columns={
        "gas_score": "For a model: its combined score, which is higher for positives. It is the "
        "log-odds, or an SVM's decision value.",
        "points, evidence": "For saved bands, in place of a call: -8 to 8, and the level's name. "
        "Between the bands they are 0 and indeterminate, and with no score NA.",
        "call": "1 for positive and 0 for negative. NA for a row with no score or none of a "
        "model's features, unless the file was saved with --missing worst.",
        "risk": "For a model that gives one: the probability of being positive, if positives are "
        "as common as in its training table. In a VCF, MINIMAXROC_RISK.",
    },
)
