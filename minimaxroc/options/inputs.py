"""The options that say what to read, the same for every command."""

import glob
import re
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from minimaxroc.errors import UsageError
from minimaxroc.options import parsers
from minimaxroc.options.declare import Options, option
from minimaxroc.settings import CLASS_MARK, MAX_TOTAL, Condition

COLUMNS = "Columns and classes"
TRUTH = "Truth from another file"
ROWS = "Rows and scores"
LAYOUT = "Layout, when the file doesn't show it"
RUN = "Output and resources"

DEFAULT_MEMORY = 2 << 30


def condition(value: Any) -> Condition:
    match = re.fullmatch(r"(.+?)\s*(!=|!~|~|<=|>=|==?|<|>)\s*(.*)", str(value), re.DOTALL)
    if match is None:
        raise ValueError(f'"{value}" is not like COL=V or COL>=3')
    column, operator, wanted = match[1], match[2].replace("==", "="), match[3].strip()
    if match[2] == "=" and match[3][:1] in ("<", ">") and match[3][1:].strip()[:1].isdecimal():
        raise ValueError(f'"{value}" is unclear; write >= or <=, or quote a value like "<5"')
    if len(wanted) > 1 and wanted[0] == wanted[-1] and wanted[0] in "'\"":
        wanted = wanted[1:-1]
    if operator[0] in "<>":
        parsers.score(wanted)
    return Condition(column, operator, wanted)


def pivot(value: Any) -> tuple[str, str]:
    parts = value if isinstance(value, tuple | list) else str(value).split("=")
    if len(parts) != 2 or not all(parts):
        raise ValueError(f'"{value}" is not like NAME=VALUE, as in Assay=NPX')
    return str(parts[0]), str(parts[1])


def pseudocount(value: Any) -> float:
    if not 0 <= (number := parsers.score(value)) <= 1e100:
        raise ValueError(f'"{value}" is not a number from 0 up')
    return number


def each_class_option() -> Any:
    text = "Each class against the rest. -s 'p_{class}' gives each class its own column."
    return option(False, text, COLUMNS)


def _plainly(label: str) -> str:
    return re.sub(r"(?<=\d)\.0*$", "", label.strip().casefold())


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TableOptions(Options):
    """What every command needs to read a table, with or without a truth."""

    writes_table: ClassVar[bool] = True
    writes_vcf: ClassVar[bool] = False
    # Whether a saved file's cut for each group is used.
    follows_groups: ClassVar[bool] = False

    score: tuple[str, ...] = option(
        (), "A score column; repeatable; may be a glob.", COLUMNS, "COL", aliases=("-s",))
    labels: tuple[Any, ...] = option(
        (), "A table of truth or sample details, joined on ID; repeatable.", TRUTH, "FILE",
        parse=parsers.table, path="read")
    id: tuple[str, ...] = option(
        (), "The ID column, by default each table's first. Repeat it for a composite key.",
        TRUTH, "COL[=COL]")
    id_pattern: str | None = option(
        None, "In any table, an ID that matches is replaced by the first group.", TRUTH, "REGEX",
        parse=parsers.pattern)
    transpose: bool = option(False, "Features are in rows and samples in columns.", ROWS)
    feature_id: str | None = option(
        None, "With --transpose, the column that names the features; by default the first.", ROWS,
        "COL")
    pivot: tuple[str, str] | None = option(
        None, "A long table: column NAME says what was measured, and column VALUE holds it.", ROWS,
        "NAME=VALUE", parse=pivot)
    where: tuple[Condition, ...] = option(
        (), "Keep the rows where COL=V; also != < <= > >=, ~ (contains) and !~; repeatable.", ROWS,
        "COL=V", parse=condition)
    kernel: str | None = option(
        None, "The MODULE:FUNCTION kernel that a saved SVM was fitted with.", ROWS, "KERNEL")
    sep: str | None = option(
        None, "The field separator: one character, or tab or space.", LAYOUT, "CHAR",
        parse=parsers.separator)
    decimal: str | None = option(
        None, 'The decimal mark, "." or ",". The other one then groups thousands.', LAYOUT,
        "CHAR", parse=parsers.decimal_mark)
    header: bool = option(False, "The first row names the columns.", LAYOUT)
    no_header: bool = option(False, "The first row is data; columns are @1, @2, ...", LAYOUT)
    row_names: str | None = option(
        None, "Whether rows that are one field longer than the header start with a name, as R "
        "writes them.", LAYOUT, choices=("yes", "no"))
    comment_rows: str | None = option(
        None, "What to do with a line that starts with # but looks like a row.", LAYOUT,
        choices=("skip", "keep"))
    skip: int = option(
        0, "Skip the first N lines.", LAYOUT, "N", parse=parsers.whole(0, MAX_TOTAL))
    na: tuple[str, ...] = option(
        (), "Another way of writing a missing value; repeatable.", LAYOUT, "TOKEN")
    encoding: str | None = option(
        None, "The text encoding, if not UTF-8.", LAYOUT, "NAME", parse=parsers.encoding)
    sheet: str | None = option(None, "A workbook's sheet, by name or number.", LAYOUT, "NAME")
    threads: int | None = option(
        None, "Threads; by default OMP_NUM_THREADS, else every usable CPU.", RUN, "N",
        aliases=("-t",), parse=parsers.whole(1, 1024))

    def implied(self) -> dict[str, Any]:
        """The reading options that follow from a command's own."""
        return {}

    def check(self) -> None:
        self.at_most_one("header", "no_header")
        self.at_most_one("pivot", "transpose")
        self.only_with(self.transpose, "--transpose", "feature_id")
        if self.sep is not None and self.sep == self.decimal == ".":
            raise UsageError('--sep and --decimal cannot both be ".".')


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class InputOptions(TableOptions):
    """Scores and their truth."""

    label: str | None = option(
        None, "The truth column; by default label, class, truth or CLNSIG.", COLUMNS, "COL",
        aliases=("-l",))
    positive: tuple[str, ...] = option(
        (), "A label value of the positive class; repeatable.", COLUMNS, "V")
    negative: tuple[str, ...] = option(
        (), "A label value of the negative class; repeatable.", COLUMNS, "V")
    rest_negative: bool = option(False, "Every other labelled row is negative.", COLUMNS)
    direction: str | None = option(
        None, "Which end of a score is positive; by default higher.", COLUMNS,
        choices=("higher", "lower", "auto"))
    lower: tuple[str, ...] = option(
        (), "A score whose low end is positive; repeatable; may be a glob.", COLUMNS, "COL")
    all: bool = option(
        False, "Every numeric column but the label, ID, group and weight is a score.", COLUMNS)
    exclude: tuple[str, ...] = option(
        (), "A column that is not a score; repeatable; may be a glob.", COLUMNS, "COL",
        aliases=("-x",))
    by: tuple[str, ...] = option(
        (), "A result for each group; repeatable. @file is each input file.", COLUMNS, "COL")
    positive_ids: Any = option(
        None, "A list of the positive IDs.", TRUTH, "FILE", parse=parsers.table, path="read")
    negative_ids: Any = option(
        None, "A list of the negative IDs.", TRUTH, "FILE", parse=parsers.table, path="read")
    negatives: Any = option(
        None, "A table of negatives (decoys); the main input then holds the positives.", TRUTH,
        "FILE", parse=parsers.table, path="read")
    total_positives: int | None = option(
        None, "How many positives exist; those not in the file rank last.", TRUTH, "N",
        parse=parsers.whole(1, MAX_TOTAL))
    total_negatives: int | None = option(
        None, "How many negatives exist; those not in the file rank last.", TRUTH, "N",
        parse=parsers.whole(1, MAX_TOTAL))
    best_per: tuple[str, ...] = option(
        (), "Keep the most positive row of each query, gene or scan; repeatable.", ROWS, "COL")
    weight: str | None = option(None, "A column of sampling weights.", ROWS, "COL")
    count: str | None = option(None, "A column of how many times each row occurs.", ROWS, "COL")
    subject: str | None = option(
        None, "Rows that share this column (a patient) are not independent. By default a column "
        "named subject, patient, donor or participant, else the key of a join.", ROWS, "COL",
        aliases=("--fold-by",))
    independent: bool = option(False, "Take every row as independent, with no subject.", ROWS)
    missing: str = option(
        "drop", "A labelled row with no score is left out, ranked last or refused.", ROWS,
        choices=("drop", "worst", "error"))
    common_rows: bool = option(False, "Use only the rows that have every score.", ROWS)
    multi: Literal["extreme", "mean", "first"] | None = option(
        None, "How to read a cell with several scores, like 0.9;.;0.7.", ROWS,
        choices=("extreme", "mean", "first"))
    abs: bool = option(False, "Use each score's absolute value.", ROWS)
    log10: bool = option(False, "Use each score's log10; 1e-450 keeps its rank.", ROWS)
    normalize: Literal["log", "logcpm", "clr"] | None = option(
        None, "Within each sample: log2, log2 of counts per million, or the centred log-ratio.",
        ROWS, choices=("log", "logcpm", "clr"))
    pseudocount: float | None = option(
        None, "What --normalize adds before the logarithm: by default 1, but for clr of "
        "fractions half the least positive value.", ROWS, "X", parse=pseudocount)
    using: str | None = option(
        None, "Score the table with a saved rule or model, and keep its threshold.", ROWS,
        "SAVED", path="read")
    seed: int = option(
        0, "The seed of every random draw.", RUN, "N", parse=parsers.whole(0, 2**63 - 1))
    # fmt: on

    def check(self) -> None:
        super().check()
        self.at_most_one("score", "all")
        self.at_most_one("weight", "count")
        self.at_most_one("subject", "independent")
        self.at_most_one("negative", "rest_negative")
        self.at_most_one("negative_ids", "rest_negative")
        self._check_truth()
        self.excludes("using", "all", "exclude", "direction", "abs", "log10")
        self.excludes("normalize", "using", "abs", "log10")
        self.only_with(self.normalize, "--normalize", "pseudocount")
        if self.normalize and self.multi == "extreme":
            raise UsageError("--normalize takes --multi mean or first, not extreme.")
        for total in ("total_positives", "total_negatives"):
            self.excludes(total, "by", "weight", "common_rows")
        if self.direction == "lower" and self.lower:
            raise UsageError("--direction lower already covers every score; drop --lower.")
        if self.direction == "auto" and (self.best_per or self.multi == "extreme"):
            raise UsageError(
                "--best-per and --multi extreme need a known direction; give higher or lower."
            )
        if self.common_rows and self.missing != "drop":
            raise UsageError(f"--common-rows drops the rows that --missing {self.missing} is for.")
        if both := set(map(_plainly, self.positive)) & set(map(_plainly, self.negative)):
            raise UsageError(f'"{min(both)}" is given as both --positive and --negative.')

    def _check_truth(self) -> None:
        lists = self.given("positive_ids", "negative_ids")
        for source in [*lists, "negatives"]:
            self.excludes(source, "label", "positive", "negative", "labels")
        self.excludes("negatives", *lists, "rest_negative")
        self.only_with(self.labels or lists, "--labels or --positive-ids", "id_pattern")
        self.only_with(self.given("positive_ids"), "--positive-ids", "negative_ids")
        self.only_with(
            len(lists) == 2 or self.rest_negative,
            "--negative-ids, or --rest-negative to count every other row as negative",
            "positive_ids",
        )
        self.only_with(self.positive or lists, "--positive or --positive-ids", "rest_negative")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class StreamOptions(InputOptions):
    """For the commands that need only a tally, and so run in bounded memory."""

    memory: int = option(
        DEFAULT_MEMORY,
        "Working memory, by default 2G or half of all there is; past it, sorted runs spill to "
        "the temporary folder.",
        RUN,
        "SIZE",
        parse=parsers.size,
    )

    def implied(self) -> dict[str, Any]:
        if not (getattr(self, "each_class", False) and CLASS_MARK in "".join(self.score)):
            return {}
        globs = ("*".join(map(glob.escape, form.split(CLASS_MARK))) for form in self.score)
        return {"class_forms": self.score, "score": tuple(globs)}

    def check(self) -> None:
        super().check()
        self.only_with(self.using, "--using", "kernel")
        if getattr(self, "each_class", False):
            self._check_each_class()

    def _check_each_class(self) -> None:
        self.excludes("each_class", "positive", "negative", "positive_ids", "negatives", "using")
        self.excludes("each_class", "total_positives", "total_negatives")
        if self.direction == "auto":
            raise UsageError("--each-class takes --direction higher or lower, not auto.")
        if len({CLASS_MARK in name for name in self.score}) > 1:
            raise UsageError(f"Either every -s has {CLASS_MARK}, or none does.")
