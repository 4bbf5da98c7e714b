from minimaxroc.cli.command import Command
from minimaxroc.options.evidence import EvidenceOptions

COMMAND = Command(
    name="evidence",
    summary="Find the bands of a score that count as ACMG/AMP evidence.",
    description="Calibrates a variant predictor to PP3 and BP4 by ClinGen's method, and writes ten "
    "rows for each score and group. Leave out the variants that the predictor was trained on. With "
    "--using, keeps the saved bands and shows what each is worth on these rows. This is a research "
    "tool, and not a validated clinical one.",
    examples=(
        "minimaxroc evidence scores.tsv --save bands.json",
        "minimaxroc evidence scores.tsv --prior 0.1 --plot bands.pdf",
    ),
    options=EvidenceOptions,
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "points, evidence": "The level: from 8, PP3_very_strong, to -8, BP4_very_strong.",
        "rule, threshold": "A variant has at least this level when score RULE threshold. NA for a "
        "level that is not reached.",
        "positives, negatives": "The rows in the level's own band, up to the next level reached.",
        "likelihood_ratio, likelihood_ratio_low, likelihood_ratio_high": "That of the band, with "
        "a 95% interval.",
        "note": "Why a level is not reached, or is less than it seems.",
    },
)
