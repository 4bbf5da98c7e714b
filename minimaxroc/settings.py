"""Values and limits that the options and the tables both know. It loads no library."""

from typing import NamedTuple

# In a score's name, stands for each class.
CLASS_MARK = "{class}"
MAX_TOTAL = 10**15
METRIC_SYNONYMS = {"recall": "sensitivity", "precision": "ppv"}
FORMATS = ("tsv", "csv", "json", "parquet", "table")


class Condition(NamedTuple):
    """One --where."""

    column: str
    operator: str
    value: str

    def __str__(self) -> str:
        return self.column + self.operator + self.value

    @property
    def names(self) -> tuple[str, str]:
        """For one that was saved: CSQ/SYMBOL, and what a table made from the VCF may call it."""
        return self.column, self.column.split("/", 1)[-1]


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
