"""Each job beside its fastest peer, in one run on the same cores, answers checked equal."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks import inputs
from benchmarks.contenders import STEPS
from benchmarks.measure import Run, best, is_picked, once, print_header, print_row

HERE = Path(__file__).parent
CONTENDER = f"python {HERE / 'contenders.py'}"
LONG, JOINED, BOOTSTRAPPED = 10_000_000, 5_000_000, 100_000
REPLICATES, PEER_REPLICATES, PEER_COLUMNS = 2000, 200, 200


@dataclass(frozen=True)
class Entry:
    """A command that prints its answer last. One timed from `inside` prints its seconds before it.

    `work` is in fits or replicates, where a peer is too slow to be given the whole job.
    """

    name: str
    command: str
    inside: bool = False
    work: int = 1


@dataclass(frozen=True)
class Race:
    """`check` prints the answer that the peers must match, if our timed run does not."""

    ours: Entry
    peers: list[Entry]
    tolerance: float = 1e-9
    check: str | None = None


def _ours(line: str, column: str, work: int = 1) -> Entry:
    return Entry("minimaxroc", f"minimaxroc {line} -q --fields {column}", work=work)


def _first_of(column: str) -> str:
    """A filter that reads a whole table, and prints one cell of its first row."""
    return f"awk -F '\\t' 'NR == 1 {{while ($++at != \"{column}\");}} NR == 2 {{print $at}}'"


def _threshold(suffix: str) -> Race:
    path = inputs.scores(LONG, suffix=suffix)
    peer = Entry("polars + NumPy", f"{CONTENDER} polars_numpy {path}")
    return Race(_ours(f"threshold {path}", "auc"), [peer])


def _join() -> Race:
    path, sheet = inputs.scores(JOINED, "named"), inputs.truth(JOINED)
    peer = Entry("polars' join + NumPy", f"{CONTENDER} polars_join {path} {sheet}")
    return Race(_ours(f"auc {path} --labels {sheet}", "auc"), [peer])


def _groups() -> Race:
    path = inputs.scores(JOINED, "grouped")
    ours = f"minimaxroc auc {path} --by gene -q | {_first_of('auc')}"
    peer = f"{CONTENDER} polars_groups {path} | {_first_of('auc')}"
    return Race(Entry("minimaxroc", ours), [Entry("polars' group_by and rank", peer)])


def _weights() -> Race:
    path = inputs.scores(JOINED, "weighted")
    peer = Entry("polars + scors", f"{CONTENDER} polars_scors {path}")
    return Race(_ours(f"auc {path} --weight weight", "auc"), [peer])


def _each_class() -> Race:
    line = f"auc {inputs.scores(JOINED, 'classes')} --direction higher"
    one = _ours(f"{line} --positive $class --rest-negative", "auc").command
    ten = Entry("ten runs with --rest-negative", f"for class in $(seq 0 9); do {one}; done")
    return Race(_ours(f"{line} --each-class", "auc"), [ten])


def _beside_by(command: str, option: str, positives: str) -> Race:
    """The two answer different questions, so they agree only on the number of positives."""
    line = f"minimaxroc {command} {inputs.scores(JOINED, 'grouped')} -q --fields {positives}"
    total = "awk '{sum += $1 + $2} END {print sum}'"
    ours = f"{line} {option} gene | {total}"
    peer = Entry("the same with --by", f"{line} --by gene | {total}")
    return Race(Entry("minimaxroc", ours), [peer])


def _stable() -> Race:
    ours = _ours(f"gas-select {inputs.matrix(200, 2000)} --stable 60 -k 5", "train_auc")
    # -P keeps the checkout's own package off the path.
    older = f"PYTHONPATH={inputs.first_release()} python -P -m {ours.command}"
    return Race(ours, [Entry("0.1.0", older)])


def _in_memory() -> Race:
    path = inputs.scores(LONG, suffix="parquet")
    peers = [
        Entry(name, f"{CONTENDER} {name}_in_memory {path}", inside=True)
        for name in ("scors", "rapidstats")
    ]
    ours = Entry("minimaxroc", f"{CONTENDER} ours_in_memory {path} threshold auc 0", inside=True)
    return Race(ours, peers)


def _small() -> Race:
    path = inputs.scores(1000)
    peer = Entry("pandas + scikit-learn", f"{CONTENDER} pandas_sklearn {path}")
    return Race(_ours(f"threshold {path}", "threshold"), [peer])


def _bootstrap(function: str, tolerance: float) -> Race:
    path = inputs.scores(BOOTSTRAPPED)
    ours = f"{CONTENDER} ours_in_memory {path} {function} {function}_high {REPLICATES}"
    peer = f"Rscript {HERE / 'proc.R'} {path} {function} {PEER_REPLICATES}"
    peers = [Entry("pROC", peer, True, PEER_REPLICATES)] if shutil.which("Rscript") else []
    return Race(Entry("minimaxroc", ours, True, REPLICATES), peers, tolerance)


def _evidence() -> Race:
    path = inputs.scores(12_000)
    ours = _ours(f"evidence {path}", "threshold | sed -n 6p", 10_000)
    loop = f"{CONTENDER} evidence_loop {path} {PEER_REPLICATES}"
    return Race(ours, [Entry("a plain loop", loop, True, PEER_REPLICATES)], 0.1)


def _fits(columns: int) -> int:
    return sum(columns - step for step in range(STEPS))


def _gas(columns: int, model: str) -> Race:
    whole, part = inputs.matrix(200, columns), inputs.matrix(200, PEER_COLUMNS)
    options = f"--cv 0 --max-backtracks 0 --model {model}"
    ours = _ours(
        f"gas-select {whole} -k {STEPS} {options}", f"step | grep -x {STEPS}", _fits(columns)
    )
    peer = Entry("mlxtend", f"{CONTENDER} mlxtend {part} {model}", True, _fits(PEER_COLUMNS))
    return Race(ours, [peer], 1e-3, _ours(f"gas-select {part} -k 3 {options}", "train_auc").command)


def _tall_gas() -> Race:
    path = inputs.matrix(100_000, 100)
    peer = Entry("scikit-learn loop", f"{CONTENDER} sklearn_loop {path}")
    return Race(_ours(f"gas-select {path} -k {STEPS} --cv 0", "train_auc"), [peer], 1e-5)


def _genes() -> Race:
    path, sheet = inputs.genes_in_rows(500, 20_000), inputs.sample_sheet(500)
    ours = f"minimaxroc auc {path} --transpose --labels {sheet} --all --sort -q"
    peer = f"{CONTENDER} pandas_mannwhitney {path} {sheet}"
    best_auc = _first_of("auc")
    return Race(
        Entry("minimaxroc", f"{ours} | {best_auc}"),
        [Entry("pandas + SciPy", f"{peer} | {best_auc}")],
    )


def _roc() -> Race:
    path, output = inputs.scores(LONG), inputs.FOLDER / "curve.tsv"
    precision = f"tail -n 1000 {output} | sed -n 1p && rm {output}"
    peer = Entry("pandas + scikit-learn", f"{CONTENDER} pandas_roc {path} {output} && {precision}")
    return Race(Entry("minimaxroc", f"minimaxroc roc {path} -o {output} && {precision}"), [peer])


def _vcf(records: int, transcripts: int, options: str, peer: str) -> Race:
    """The peer only prints the fields, so the two agree on the number of positives."""
    if not (shutil.which("bcftools") and shutil.which("bgzip")):
        raise SystemExit("The races on a VCF need bcftools and bgzip.")
    path = inputs.variants(records, transcripts)
    printing = Entry(f"bcftools {peer.split()[0]}", f"bcftools {peer} {path} | grep -c Pathogenic")
    return Race(_ours(f"auc {path} {options}", "positives"), [printing])


RACES: dict[str, Callable[[], Race]] = {
    "threshold, 10M rows of TSV": lambda: _threshold("tsv"),
    "threshold, 10M rows of Parquet": lambda: _threshold("parquet"),
    "auc --labels, 5M + 5M rows, text IDs": _join,
    "auc --by, 5M rows in 20,000 groups": _groups,
    "auc --weight, 5M rows": _weights,
    "auc --each-class, 5M rows in 10 classes": _each_class,
    "threshold --across, 5M rows in 20,000 groups": lambda: _beside_by(
        "threshold", "--across", "tp,fn"
    ),
    "auc --subject, 5M rows of 20,000 subjects": lambda: _beside_by(
        "auc", "--subject", "positives"
    ),
    "AUC and threshold of 10M in memory": _in_memory,
    "threshold, 1,000 rows": _small,
    "minimax interval, 100,000 rows": lambda: _bootstrap("threshold", 0.1),
    "AUC bootstrap, 100,000 rows": lambda: _bootstrap("auc", 0.002),
    "evidence, 12,000 rows": _evidence,
    "gas-select, 200 x 20,000": lambda: _gas(20_000, "logistic"),
    "gas-select, 100,000 x 100": _tall_gas,
    "gas-select --model svm, 200 x 2,000": lambda: _gas(2000, "svm"),
    "gas-select --stable 60, 200 x 2,000": _stable,
    "auc --all, 20,000 genes x 500": _genes,
    "roc, writing 10M rows": _roc,
    "auc, an INFO field of a VCF of 2M": lambda: _vcf(
        2_000_000, 0, "-s REVEL", r"query -f '%REVEL %CLNSIG\n'"
    ),
    "auc, a CSQ part of a VCF of 500,000": lambda: _vcf(
        500_000, 4, "-s CADD --multi extreme", r"+split-vep -f '%CADD %CLNSIG\n'"
    ),
}


@dataclass(frozen=True)
class Finish:
    seconds: float
    megabytes: int
    answer: float
    work: int

    @property
    def speed(self) -> float:
        return self.work / self.seconds

    @property
    def time(self) -> str:
        return f"{self.seconds:.3g} s" + (f" for {self.work:,}" if self.work > 1 else "")


def _finish(entry: Entry, run: Run) -> Finish:
    words = run.output.split()
    seconds = float(words[-2]) if entry.inside else run.seconds
    return Finish(seconds, round(run.megabytes), float(words[-1]), entry.work)


def _report(name: str, race: Race) -> None:
    entries = [race.ours, *race.peers]
    whole = iter(best(*(entry.command for entry in entries if not entry.inside)))
    ours, *others = (_finish(e, once(e.command) if e.inside else next(whole)) for e in entries)
    answer = float(once(race.check).output.split()[-1]) if race.check else ours.answer
    if not race.peers:
        print_row(name, f"{ours.seconds:.3g} s", "not installed", *"----")
    for peer, theirs in zip(race.peers, others):
        if abs(theirs.answer - answer) > race.tolerance:
            raise SystemExit(f"{name}: we find {answer}, and {peer.name} {theirs.answer}.")
        ratio = ours.speed / theirs.speed
        shown = f"{ratio:.3g}" if ratio < 100 else f"{ratio:,.0f}"
        print_row(name, ours.time, peer.name, theirs.time, shown, ours.megabytes, theirs.megabytes)


def run(words: list[str]) -> None:
    print_header("job", "minimaxroc", "peer", "its time", "times as fast", "MB", "its MB")
    for name, make in RACES.items():
        if is_picked(name, words):
            _report(name, make())
