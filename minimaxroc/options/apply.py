"""The options of `apply`."""

from dataclasses import dataclass
from typing import Any

from minimaxroc.errors import UsageError
from minimaxroc.options.declare import option
from minimaxroc.options.inputs import COLUMNS, TableOptions


# fmt: off
@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ApplyOptions(TableOptions):
    writes_vcf = True

    saved: str = option(
        None, "A rule, model or set of evidence bands, written by --save.", COLUMNS, "SAVED",
        path="read")
    score: tuple[str, ...] = option(
        (), "The rule's score column, if it has another name here.", COLUMNS, "COL",
        aliases=("-s",))
    # fmt: on

    def check(self) -> None:
        super().check()
        if not self.saved:
            raise UsageError("apply needs a saved rule or model: minimaxroc apply SAVED FILE.")
        self.only_with(self.given("labels"), "--labels", "id", "id_pattern")

    def implied(self) -> dict[str, Any]:
        return {"using": self.saved}
