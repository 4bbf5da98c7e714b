"""Fewer points for the same curve: its corners, its convex hull, or the few that hold its shape."""

from collections.abc import Callable

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best
from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import Cuts, join
from minimaxroc.results import Array


def _turns(cuts: Cuts) -> Array:
    """Above zero where the curve bends towards the false positives; infinite at a piece's ends."""
    rise, run = cuts.tp_gain, cuts.fp_gain
    if not cuts.weighted and int(rise.max(initial=0)) * int(run.max(initial=0)) >= 1 << 63:
        rise, run = rise.astype(object), run.astype(object)
    turns = np.zeros(len(cuts))
    turns[:-1] = rise[:-1] * run[1:] - rise[1:] * run[:-1]
    if cuts.weighted:
        turns[:-1][abs(turns[:-1]) <= 1e-9 * rise[:-1] * run[1:]] = 0
    turns[cuts.starts] = turns[cuts.lasts] = np.inf
    return turns


def corners(cuts: Cuts) -> Cuts:
    return cuts.where(_turns(cuts) != 0)


def hull(cuts: Cuts) -> Cuts:
    """The upper convex hull of each piece. No piece may repeat a cut."""
    while True:
        convex = _turns(cuts) > 0
        dropped = len(cuts) - np.count_nonzero(convex)
        if not dropped:
            return cuts
        cuts = cuts.where(convex)
        # Dropping every dent at once is fast until one far point hides a long arc.
        if dropped * 8 < len(cuts) and len(cuts) > 64 * len(cuts.starts):
            return cuts.take(_hull_by_stack(cuts))


def _hull_by_stack(cuts: Cuts) -> Array:
    x, y = cuts.fp.tolist(), cuts.tp.tolist()
    kept: list[int] = []
    for start, size in zip(cuts.starts.tolist(), cuts.sizes.tolist()):
        floor = len(kept) + 1
        for c in range(start, start + size):
            while len(kept) > floor:
                a, b = kept[-2:]
                if (y[b] - y[a]) * (x[c] - x[b]) > (y[c] - y[b]) * (x[b] - x[a]):
                    break
                kept.pop()
            kept.append(c)
    return np.array(kept)


def on_grid(cuts: Cuts, cells: int) -> Array:
    """Marks both ends of each step that enters a new one of `cells` equal lengths of curve."""
    cell = np.floor((cuts.tpr + cuts.fpr) * (cells / 2))
    marked = cuts.gains(cell) > 0
    marked[:-1] |= marked[1:]
    marked[cuts.starts] = marked[cuts.lasts] = True
    return np.asarray(marked)


def outline(curves: Curves, most: int | None, shape: Callable[[Cuts], Cuts] | None = None) -> Cuts:
    """Every curve, reduced to a shape and then to `most` cuts, the minimax cut among them."""
    best = Best(CRITERIA["minimax"])

    def is_minimax(cuts: Cuts) -> Array:
        chosen = best(cuts)
        called = np.full(len(cuts.starts), np.nan)
        called[cuts.segments.searchsorted(chosen.segments)] = chosen.called
        return np.asarray(cuts.called == cuts.spread(called))

    def shaped(cuts: Cuts) -> Cuts:
        if shape is corners and most is not None:
            return cuts.where((_turns(cuts) != 0) | is_minimax(cuts))
        return cuts if shape is None else shape(cuts)

    def reduced(cuts: Cuts) -> Cuts:
        cuts = shaped(cuts)
        if most is None or shape is hull:
            return cuts
        few = cuts.each(cuts.sizes <= most)
        return cuts.where(on_grid(cuts, max(8 * most, 4096)) | is_minimax(cuts) | few)

    cuts = shaped(join(list(curves.map(reduced))).without_repeats())
    return cuts if most is None else simplified(cuts, is_minimax(cuts), most)


def simplified(cuts: Cuts, required: Array, most: int) -> Cuts:
    """At most `most` cuts of each piece: the required, its ends, then those that stray furthest."""
    kept = required | cuts.each(cuts.sizes <= most)
    kept[cuts.starts] = kept[cuts.lasts] = True
    x, y = cuts.fpr, cuts.tpr
    while True:
        room = most - np.add.reduceat(kept, cuts.starts, dtype=np.int64)
        anchors = np.flatnonzero(kept)
        span = np.cumsum(kept) - 1
        left, right = anchors[span], anchors[np.minimum(span + 1, len(anchors) - 1)]
        dx, dy = x[right] - x[left], y[right] - y[left]
        stray = ratio(abs((x - x[left]) * dy - (y - y[left]) * dx), np.hypot(dx, dy))
        stray[kept] = 0
        furthest = np.flatnonzero(
            (stray == np.fmax.reduceat(stray, anchors)[span]) & (stray > 1e-15)
        )
        furthest = furthest[np.unique(span[furthest], return_index=True)[1]]
        pieces = cuts.piece_of(furthest)
        furthest = furthest[np.lexsort((-stray[furthest], pieces))]
        first = pieces.searchsorted(pieces)
        place = np.arange(len(pieces)) - first
        # Only the worse stretches are split in a round, so that the points go where they matter.
        added = furthest[(place < room[pieces]) & (stray[furthest] * 2 >= stray[furthest[first]])]
        if not len(added):
            return cuts.where(kept)
        kept[added] = True
