from minimaxroc.cli.command import Command
from minimaxroc.options.evidence import EvidenceOptions

COMMAND = Command(
    name="evidence",
    summary="Find the ranges of a predictor's score that count as ACMG/AMP evidence.",
    description="From what score does a variant predictor give supporting, moderate or strong "
    "evidence (PP3 and BP4)? This follows ClinGen's method, and writes ten rows for each score and "
    "group. Leave out the variants that the predictor was trained on. With --using, it keeps the "
    "saved bands and shows how strong each is on these rows. This is a research tool, and not a "
    "validated clinical one.",
    examples=(
        "minimaxroc evidence scores.tsv --save bands.json",
        "minimaxroc evidence annotated.vcf --labels clinvar.vcf -s REVEL",
        "minimaxroc evidence scores.tsv --prior 0.1 --plot bands.pdf",
    ),
    options=EvidenceOptions,
    common="score label direction labels by where using prior population save plot output",
    columns={
        "score": "The score's name. Any --by columns follow it.",
        "points, evidence": "The level: from 8, PP3_very_strong, to -8, BP4_very_strong.",
        "rule, threshold": "With >= and 0.7, a score of 0.7 or more gives at least this level. NA "
        "for a level that is not reached.",
        "positives, negatives": "The pathogenic and benign variants in this level's band, which "
        "ends at the next level reached. They are not all those beyond the threshold.",
        "likelihood_ratio, likelihood_ratio_low, likelihood_ratio_high": "How many times likelier "
        "a pathogenic variant is than a benign one to fall in the band, with a 95% interval.",
        "note": "Why a level is not reached, or should be read with care.",
    },
)
