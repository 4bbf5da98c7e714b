"""The options of `tally`."""

from dataclasses import dataclass

from minimaxroc.errors import UsageError
from minimaxroc.options.inputs import StreamOptions
from minimaxroc.settings import flag


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TallyOptions(StreamOptions):
    def check(self) -> None:
        super().check()
        if self.weight:
            raise UsageError("A tally holds whole counts, so it cannot take --weight.")
        if self.best_per:
            raise UsageError("--best-per needs every row at once, so a tally cannot take it.")
        later = self.given("total_positives", "total_negatives")
        if self.multi != "extreme":
            later += self.given("direction", "lower")
        if later or self.missing == "worst":
            raise UsageError(
                f"{flag(later[0]) if later else '--missing worst'} is not part of a tally. "
                "Give it to the command that gathers the tallies."
            )
