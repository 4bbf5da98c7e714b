from minimaxroc.cli.command import Command
from minimaxroc.options.output import DestinationOptions
from minimaxroc.options.report import ReportOptions

COMMAND = Command(
    name="report",
    summary="Show all of it: in the terminal, or as one page to send on.",
    description="With no -o, prints the answer and draws the curve. With -o FILE.html, writes one "
    "page that works offline, with sliders for the threshold and the prevalence and a methods "
    "paragraph; with -o FILE.json, that page's numbers. Several scores or groups are ranked and "
    "compared. With --using a model, its path and validation are added; with saved bands, "
    "the report is of those.",
    examples=(
        "minimaxroc report scores.tsv",
        "minimaxroc report wdbc.tsv -l diagnosis -s 'worst *' -o wdbc.html",
        "minimaxroc report scores.tsv --by site --prevalence 0.05:0.3 -o sites.json",
        "minimaxroc report scores.tsv --multiqc qc",
    ),
    options=ReportOptions,
    output=DestinationOptions,
    columns={
        "thresholds, areas": "In the JSON: the rows of threshold --intervals, and of auc.",
        "comparisons, not_compared": "DeLong's test of each pair of drawn curves, as in compare; "
        "and why any pairs were not tested.",
        "curves": "Each drawn curve: its cuts with their counts, its named cuts and its histogram.",
        "model": "With --using a model: how it was made, and its steps.",
        "left_out": "The rows that were not used, by reason.",
        "warnings": "What the run said on standard error, even under --quiet.",
        "methods, references, command": "The text for a paper.",
    },
)
