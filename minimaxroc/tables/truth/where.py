"""The rows that --where leaves out, and why."""

import shlex
from collections.abc import Container, Sequence

import numpy as np

from minimaxroc.feedback import listed, notify
from minimaxroc.results import Array
from minimaxroc.settings import Condition
from minimaxroc.tables.core.conditions import rows_matching
from minimaxroc.tables.core.table import Chunk, Conditions

FILTERED = "not meeting --where"


def failing_rows(
    chunk: Chunk, conditions: Conditions, occurring: set[Condition]
) -> dict[str, Array]:
    """By reason. Those that fail only for lack of a number are counted apart."""
    if not conditions:
        return {}
    chosen = chunk.choose_parts(conditions, occurring)
    meets, lacking = rows_matching(chunk, chosen.conditions, occurring)
    could = np.any([meets, *lacking.values()], axis=0) & chosen.meets
    reasons = {FILTERED: ~could}
    for name, rows in (lacking | chosen.lacking).items():
        alternative = shlex.quote(f"{name}=NA")
        reasons[f"with no {name} for --where (to keep them, add --where {alternative})"] = (
            rows & could
        )
    return reasons


def notify_unmet(conditions: Sequence[Condition], occurring: Container[Condition]) -> None:
    """Beside alternatives that do occur, a mistyped one would go unseen."""
    if unmet := [str(c) for c in conditions if c.operator == "=" and c not in occurring]:
        notify(f"no row meets --where {listed(unmet)}.")
