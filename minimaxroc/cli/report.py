from minimaxroc.cli.command import Command
from minimaxroc.options.output import DestinationOptions
from minimaxroc.options.report import ReportOptions

COMMAND = Command(
    name="report",
    summary="Explain the result in words and pictures, in the terminal or as a web page.",
    description="How good is this marker, in a form that a colleague can read? With no -o, it "
    "prints the answer and draws the curve. With -o FILE.html, it writes one page that works "
    "offline, with sliders for the threshold and the prevalence, and a methods paragraph. With -o "
    "FILE.json, it writes that page's numbers. Several scores or groups are ranked and compared. "
    "With --using, it shows how a model was chosen and validated, or how saved bands hold.",
    examples=(
        "minimaxroc report scores.tsv",
        "minimaxroc report wdbc.tsv -l diagnosis -s 'worst *' -o wdbc.html",
        "minimaxroc report scores.tsv --by site --prevalence 0.05:0.3 -o sites.json",
        "minimaxroc report scores.tsv --multiqc qc",
    ),
    options=ReportOptions,
    common="score label positive direction labels by using criterion prevalence across plot output",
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
