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
TRUTH = "Classes from another file"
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
    text = "Test each class against all the others. -s 'p_{class}' gives each its own column."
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
        (), "The column with the marker or score. Repeatable; * is a wildcard.", COLUMNS, "COL",
        aliases=("-s",))
    labels: tuple[Any, ...] = option(
        (), "A second table that holds the classes, matched by ID. It may hold other details of "
        "the samples too. Repeatable.", TRUTH, "FILE", parse=parsers.table, path="read")
    id: tuple[str, ...] = option(
        (), "The column of IDs that matches two tables; by default each one's first. Write A=B if "
        "its names differ, and repeat it if an ID takes several columns.", TRUTH, "COL[=COL]")
    id_pattern: str | None = option(
        None, "Shorten the IDs in every table to the part that this pattern has in parentheses. An "
        "ID that does not match is left as it is.", TRUTH, "REGEX", parse=parsers.pattern)
    transpose: bool = option(False, "Genes or other features are rows, samples columns.", ROWS)
    feature_id: str | None = option(
        None, "With --transpose, the column that names the features. By default the first.", ROWS,
        "COL")
    pivot: tuple[str, str] | None = option(
        None, "Read a table that has one measurement in each row. Column NAME says what was "
        "measured, and column VALUE holds the number.", ROWS, "NAME=VALUE", parse=pivot)
    where: tuple[Condition, ...] = option(
        (), "Use only the rows that meet this, like site=north. It also takes != < <= > >=, ~ "
        "(contains) and !~ (lacks). Repeatable.", ROWS, "COL=V", parse=condition)
    kernel: str | None = option(
        None, "If a saved SVM was fitted with your own kernel, name it again, as MODULE:FUNCTION.",
        ROWS, "KERNEL")
    sep: str | None = option(
        None, "What separates the columns: one character, or tab or space.", LAYOUT, "CHAR",
        parse=parsers.separator)
    decimal: str | None = option(
        None, 'The decimal mark, "." or ",". The other one then groups thousands.', LAYOUT,
        "CHAR", parse=parsers.decimal_mark)
    header: bool = option(False, "The first row names the columns.", LAYOUT)
    no_header: bool = option(False, "The first row is data; columns are @1, @2, ...", LAYOUT)
    row_names: str | None = option(
        None, "If the rows have one field more than the header, say whether the first is the row's "
        "name, as R writes it.", LAYOUT, choices=("yes", "no"))
    comment_rows: str | None = option(
        None, "What to do with a line that starts with # but looks like a row.", LAYOUT,
        choices=("skip", "keep"))
    skip: int = option(
        0, "Skip the first N lines.", LAYOUT, "N", parse=parsers.whole(0, MAX_TOTAL))
    na: tuple[str, ...] = option(
        (), "Another way in which this table writes a missing value. Repeatable.", LAYOUT, "TOKEN")
    encoding: str | None = option(
        None, "The text encoding, if not UTF-8.", LAYOUT, "NAME", parse=parsers.encoding)
    sheet: str | None = option(
        None, "Which sheet of an Excel workbook to read, by name or number.", LAYOUT, "NAME")
    threads: int | None = option(
        None, "How many threads to use. By default OMP_NUM_THREADS, or else every usable CPU.", RUN,
        "N", aliases=("-t",), parse=parsers.whole(1, 1024))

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
        None, "The column with each row's true class. By default one named label, class, truth or "
        "CLNSIG.", COLUMNS, "COL", aliases=("-l",))
    positive: tuple[str, ...] = option(
        (), "The class to detect, like tumor. Repeatable.", COLUMNS, "V")
    negative: tuple[str, ...] = option(
        (), "The class to tell it from, like normal. Repeatable.", COLUMNS, "V")
    rest_negative: bool = option(False, "Count every other labelled row as negative.", COLUMNS)
    direction: str | None = option(
        None, "Whether high or low scores mean positive. By default higher; auto takes whichever "
        "fits these rows.", COLUMNS, choices=("higher", "lower", "auto"))
    lower: tuple[str, ...] = option(
        (), "A score whose low values mean positive. Repeatable; * is a wildcard.", COLUMNS, "COL")
    all: bool = option(
        False, "Take every numeric column as a score. The label, ID, group and weight are left "
        "out.", COLUMNS)
    exclude: tuple[str, ...] = option(
        (), "A column to leave out. Repeatable; * is a wildcard.", COLUMNS, "COL", aliases=("-x",))
    by: tuple[str, ...] = option(
        (), "Give a result for each group in this column. @file makes each input file a group. "
        "Repeatable.", COLUMNS, "COL")
    positive_ids: Any = option(
        None, "A file that lists the IDs of the positives.", TRUTH, "FILE", parse=parsers.table,
        path="read")
    negative_ids: Any = option(
        None, "A file that lists the IDs of the negatives.", TRUTH, "FILE", parse=parsers.table,
        path="read")
    negatives: Any = option(
        None, "A table of negatives, such as decoys. The main input then holds the positives.",
        TRUTH, "FILE", parse=parsers.table, path="read")
    total_positives: int | None = option(
        None, "How many positives there are in all. Those that are not in the file count as "
        "missed.", TRUTH, "N", parse=parsers.whole(1, MAX_TOTAL))
    total_negatives: int | None = option(
        None, "How many negatives there are in all. Those that are not in the file get the worst "
        "score.", TRUTH, "N", parse=parsers.whole(1, MAX_TOTAL))
    best_per: tuple[str, ...] = option(
        (), "Keep only the best-scoring row for each value of this column, such as a query or "
        "gene. Repeatable.", ROWS, "COL")
    weight: str | None = option(
        None, "A column of sampling weights, if some kinds of row were more likely to be "
        "collected.", ROWS, "COL")
    count: str | None = option(
        None, "A column that says how many times each row occurs.", ROWS, "COL")
    subject: str | None = option(
        None, "The column that ties together rows from one patient or gene, so that intervals and "
        "folds count subjects. By default one named subject, patient, donor or participant, or "
        "else the ID that matches two tables.", ROWS, "COL", aliases=("--fold-by",))
    independent: bool = option(False, "Treat every row as a separate subject.", ROWS)
    missing: str = option(
        "drop", "What to do with a labelled row that has no score. It can be left out (drop), "
        "given the worst score (worst), or stop the run (error).", ROWS,
        choices=("drop", "worst", "error"))
    common_rows: bool = option(False, "Use only the rows that have every score.", ROWS)
    multi: Literal["extreme", "mean", "first"] | None = option(
        None, "Which number to use when a cell has several, like 0.9;.;0.7. extreme is the one "
        "nearest the positive end.", ROWS, choices=("extreme", "mean", "first"))
    abs: bool = option(False, "Use each score's absolute value.", ROWS)
    log10: bool = option(
        False, "Use each score's log10. This keeps even a number as small as 1e-450 in its order.",
        ROWS)
    normalize: Literal["log", "logcpm", "clr"] | None = option(
        None, "Rescale raw counts within each sample. log is log2, logcpm is log2 of counts per "
        "million, and clr is the centred log-ratio.", ROWS, choices=("log", "logcpm", "clr"))
    pseudocount: float | None = option(
        None, "What --normalize adds before taking the logarithm. By default 1; for clr of "
        "fractions, half the smallest value above 0.", ROWS, "X", parse=pseudocount)
    using: str | None = option(
        None, "Test a saved rule or model on this table. Its threshold is kept as it is.", ROWS,
        "SAVED", path="read")
    seed: int = option(
        0, "The seed for random numbers. The same seed gives the same result.", RUN, "N",
        parse=parsers.whole(0, 2**63 - 1))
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
        DEFAULT_MEMORY, "How much memory to work in; beyond it, temporary files are used. By "
        "default 2G, or half of all there is if that is less.", RUN, "SIZE", parse=parsers.size)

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
