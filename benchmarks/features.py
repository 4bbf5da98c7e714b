"""Every feature at one size and at ten times that, as a command and through the Python API."""

from collections.abc import Callable

from benchmarks.inputs import (
    FOLDER,
    genes_in_rows,
    long_form,
    matrix,
    sample_sheet,
    scores,
    truth,
    variants,
)
from benchmarks.measure import best, is_picked, once, print_header, print_row
from benchmarks.races import CONTENDER

OUTPUT = FOLDER / "output"
ROWS = 500_000


def _on_scores(
    line: str, kind: str = "plain", suffix: str = "tsv", rows: int = ROWS
) -> Callable[[int], str]:
    command, _, options = line.partition(" ")
    return lambda times: (
        f"minimaxroc {command} {scores(rows * times, kind, suffix=suffix)} {options}"
    )


def _on_matrix(line: str, rows: int, columns: int, kind: str = "normal") -> Callable[[int], str]:
    """The longer side grows."""
    command, _, options = line.partition(" ")

    def at(times: int) -> str:
        shape = (rows * times, columns) if rows > columns else (rows, columns * times)
        return f"minimaxroc {command} {matrix(*shape, kind)} {options}"

    return at


def _gas(options: str, kind: str = "normal", columns: int = 2000) -> Callable[[int], str]:
    return _on_matrix(f"gas-select {options}", 200, columns, kind)


def _apply(times: int) -> str:
    rule = FOLDER / "rule.json"
    once(f"minimaxroc threshold {scores(1000)} --save {rule}")
    return f"minimaxroc apply {rule} {scores(ROWS * times, 'annotated')} -o {OUTPUT}.tsv"


def _joined(times: int) -> str:
    rows = ROWS * times
    return (
        f"minimaxroc threshold {scores(rows, 'annotated')} --labels {truth(rows)} --id id -l status"
    )


def _transposed(options: str = "", *kind: str) -> Callable[[int], str]:
    return lambda times: (
        f"minimaxroc auc {genes_in_rows(500, 6000 * times, *kind)} --transpose "
        f"--labels {sample_sheet(500)} --all {options}"
    )


def _pivoted(times: int) -> str:
    path, sheet = long_form(500, 1000 * times), sample_sheet(500)
    return f"minimaxroc auc {path} --pivot gene=value --id sample --labels {sheet} --all"


def _on_variants(line: str, transcripts: int = 0) -> Callable[[int], str]:
    """VCF stands for the file, which has 50,000 records."""
    return lambda times: (
        "minimaxroc " + line.replace("VCF", str(variants(50_000 * times, transcripts)))
    )


def _apply_to_variants(times: int) -> str:
    rule = FOLDER / "variants.json"
    once(f"minimaxroc threshold {variants(50_000, 0)} -s REVEL --save {rule}")
    return _on_variants(f"apply {rule} VCF -o {OUTPUT}.vcf.gz")(times)


def _with_model(line: str) -> Callable[[int], str]:
    def at(times: int) -> str:
        model = FOLDER / "model.json"
        once(f"minimaxroc gas-select {matrix(200, 30, 'normal')} -k 5 --save {model}")
        return _on_matrix(line.replace("MODEL", str(model)), 20_000, 30)(times)

    return at


CRITERIA = "equal youden closest product accuracy f1 mcc kappa sensitivity specificity ppv npv"
FEATURES: dict[str, Callable[[int], str]] = {
    "threshold, 0.5M rows": _on_scores("threshold"),
    "12 more criteria": _on_scores(
        "threshold" + "".join(f" -c {name}" for name in CRITERIA.split())
    ),
    "--mixed --intervals --bootstrap 2000": _on_scores(
        "threshold --mixed --intervals --bootstrap 2000"
    ),
    "--cv 5": _on_scores("threshold --cv 5"),
    "heavy ties": _on_scores("threshold", "tied"),
    "a 1-in-10,000 class": _on_scores("threshold", "rare"),
    "a fifth missing": _on_scores("threshold", "gaps"),
    "text labels": _on_scores("threshold", "words"),
    "gzip": _on_scores("threshold", suffix="gz"),
    "a pipe": lambda times: f"cat {scores(ROWS * times, 'plain')} | minimaxroc threshold",
    "four unused columns": _on_scores("threshold", "annotated"),
    "--weight": _on_scores("threshold --weight weight", "annotated"),
    "--by, 10 groups": _on_scores("threshold --by site", "annotated"),
    "--by, 10,000 groups": _on_scores("threshold --by gene", "annotated"),
    "--across, 10,000 groups": _on_scores("threshold --across gene --min-class 10", "annotated"),
    "auc --subject, 10,000 subjects": _on_scores("auc --subject gene", "annotated"),
    "--labels join": _joined,
    "--memory 16M": _on_scores("threshold --memory 16M"),
    "auc": _on_scores("auc"),
    "auc, 50 scores of 20,000 rows": _on_matrix("auc --all", 20_000, 50),
    "auc, 6,000 columns of 500 rows": _on_matrix("auc --all", 500, 6000),
    "the same with --transpose": _transposed(),
    "the same with --normalize": _transposed("--normalize logcpm", "counts"),
    "auc --pivot, 0.5M rows": _pivoted,
    "auc, INFO of 50,000 variants": _on_variants("auc VCF -s REVEL"),
    "auc, CSQ with --where": _on_variants(
        "auc VCF -s CADD --multi extreme --where CANONICAL=YES", 4
    ),
    "auc, a VCF with a VCF as --labels": _on_variants("auc VCF -s REVEL --labels VCF"),
    "apply, VCF to VCF": _apply_to_variants,
    "auc --using a model, 20,000 rows": _with_model("auc --using MODEL"),
    "report --using a model": _with_model(f"report --using MODEL -o {OUTPUT}.html"),
    "auc --each-class, 10 classes": _on_scores("auc -l site --each-class", "annotated"),
    "compare, 30 scores of 20,000 rows": _on_matrix("compare --all", 20_000, 30),
    "evidence": _on_scores("evidence"),
    "apply": _apply,
    "tally": _on_scores(f"tally -o {OUTPUT}.parquet"),
    "report, HTML": _on_scores(f"report -o {OUTPUT}.html"),
    **{
        f"roc to {suffix}": _on_scores(f"roc -o {OUTPUT}.{suffix}")
        for suffix in ("tsv", "csv", "json", "parquet", "tsv.gz")
    },
    "gas-select, 200 x 2,000, 5 folds": _gas(""),
    "gas-select --cv 0": _gas("--cv 0"),
    **{
        f"gas-select --cv 0, {kind}": _gas("--cv 0", kind)
        for kind in ("log-normal", "genotypes", "gaps")
    },
    "gas-select --cv 0, backtracking": _gas("--cv 0 -k 200 --objective bic --ridge 50"),
    **{
        f"gas-select --cv 0 --objective {name}": _gas(f"--cv 0 --objective {name}")
        for name in ("chi2", "aic", "cv-auc")
    },
    "gas-select --keep": _gas("--keep g1"),
    "gas-select --permutations 20 -k 3": _gas("--permutations 20 -k 3"),
    "gas-select --stable 60 -k 5": _gas("--stable 60 -k 5"),
    "gas-select, RBF kernel, 200 x 200": _gas(
        "--cv 0 -k 3 --model svm --kernel rbf --max-backtracks 0", columns=200
    ),
}


def _in_python(command: str) -> float | None:
    program, _, line = command.partition(" ")
    if program != "minimaxroc" or line.startswith("tally"):
        return None
    return float(once(f"{CONTENDER} ours_by_keywords {line}").output)


def _cells(command: str) -> tuple[str, int, str]:
    (found,), seconds = best(command, patience=1.2), _in_python(command)
    return f"{found.seconds:.2f}", round(found.megabytes), f"{seconds:.3f}" if seconds else ""


def run(words: list[str]) -> None:
    print_header("job", "command", "MB", "Python", "command, ten times the size", "MB", "Python")
    for option in "--version", "--help":
        if is_picked(option, words):
            (found,) = best(f"minimaxroc {option}")
            print_row(option, f"{found.seconds:.2f}", round(found.megabytes), *[""] * 4)
    for name, command in FEATURES.items():
        if is_picked(name, words):
            print_row(name, *_cells(command(1)), *_cells(command(10)))
    for output in FOLDER.glob(f"{OUTPUT.name}.*"):
        output.unlink()
