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


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")
