"""The ROC curves of a tally, built and measured a block at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from minimaxroc.engine.arrays import range_sums, run_starts, segmented_keys, sort_rows, take_rows
from minimaxroc.engine.cuts import Cuts, accumulate, join, key_signs, untied_corners
from minimaxroc.engine.tally import ClassTally, Entries, Tally, split_points
from minimaxroc.parallel import SERIAL, Workers
from minimaxroc.results import Array

# Of each class.
BLOCK_ROWS = 1 << 16
MOST_STEPS = 4096


class _Stretch(NamedTuple):
    """One class's part in each piece of a block, and its count before that."""

    starts: Array
    ends: Array
    before: Array

    @property
    def only_range(self) -> slice:
        """For a block of a long curve, which has one piece."""
        return slice(self.starts[0], self.ends[0])


class BlockPlan(NamedTuple):
    """Where a block's scores are in the tally. It `closes` if it reaches its curves' ends."""

    segments: Array
    positives: _Stretch
    negatives: _Stretch
    key_before: float = -np.inf
    closes: bool = True


@dataclass(frozen=True)
class Curves:
    """`last_positives` and `last_negatives` are the unscored totals that rank below every score."""

    tally: Tally
    lower: Array
    last_positives: Array
    last_negatives: Array
    workers: Workers = SERIAL

    @classmethod
    def of_scored(cls, tally: Tally, lower: Array, workers: Workers) -> Curves:
        """Without the rows that have no score."""
        nothing = np.zeros_like(tally.positives.scored)
        return cls(tally, lower, nothing, nothing, workers)

    def __len__(self) -> int:
        return len(self.tally)

    @cached_property
    def positives(self) -> Array:
        return np.asarray(self.tally.positives.scored + self.last_positives)

    @cached_property
    def negatives(self) -> Array:
        return np.asarray(self.tally.negatives.scored + self.last_negatives)

    @cached_property
    def defined(self) -> Array:
        return np.asarray((self.positives > 0) & (self.negatives > 0))

    @property
    def signs(self) -> Array:
        return key_signs(self.lower)

    def select(self, segments: Array) -> Curves:
        last = self.last_positives[segments], self.last_negatives[segments]
        return Curves(self.tally.select(segments), self.lower[segments], *last, self.workers)

    def emptied(self, segments: Array) -> Curves:
        positives, negatives = (side.emptied(segments) for side in self.tally.sides)
        tally = replace(self.tally, positives=positives, negatives=negatives)
        last = self.last_positives * ~segments, self.last_negatives * ~segments
        return Curves(tally, self.lower, *last, self.workers)

    def map[Outcome](
        self, measure: Callable[[Cuts], Outcome], *, for_areas: bool = False
    ) -> Iterator[Outcome]:
        """Measures each block, in order. `for_areas`, blocks may lack cuts that no area needs."""
        return self.workers.map(lambda plan: measure(self.block(plan, for_areas)), self.plans)

    def scan(self, *measures: Callable[[Cuts], Any], for_areas: bool = False) -> list[list[Any]]:
        """Each measure's outcomes, from one pass over the blocks."""
        outcomes = self.map(lambda cuts: [m(cuts) for m in measures], for_areas=for_areas)
        return [list(column) for column in zip(*outcomes)]

    def row_counts(self) -> tuple[Array, Array]:
        """The size of each class, whatever its rows weigh."""
        if not self.tally.weighted:
            return self.positives, self.negatives

        def rows(side: ClassTally, ranked_last: Array) -> Array:
            return np.asarray(self._rows(side) + side.unscored_rows * (ranked_last > 0))

        positives, negatives = self.tally.sides
        return rows(positives, self.last_positives), rows(negatives, self.last_negatives)

    def extremes(self) -> tuple[Array, Array]:
        """Each curve's least and greatest score, of either class."""
        least, greatest = zip(*(side.extremes() for side in self.tally.sides))
        return np.fmin(*least), np.fmax(*greatest)

    def is_constant(self) -> Array:
        has_one_score = np.equal(*self.extremes())
        return np.asarray(has_one_score & (self.last_positives + self.last_negatives == 0))

    def whole(self, segment: int) -> Cuts:
        first, *rest = self.select(np.array([segment])).map(lambda cuts: cuts.part(0))
        curve = join([first, *(cuts.part(1) for cuts in rest)])
        # Only a weight that is lost in rounding can make a cut that adds nothing.
        return curve.without_repeats() if curve.weighted else curve

    @cached_property
    def plans(self) -> list[BlockPlan]:
        """Blocks are cut by rank, so that sums don't depend on how the tally is stored."""
        sides = self.tally.sides
        rows = self._rows(sides[0]) + self._rows(sides[1])
        long = rows > BLOCK_ROWS
        filled = np.cumsum(1 + np.minimum(rows, BLOCK_ROWS)) // (2 * BLOCK_ROWS)
        edges = np.flatnonzero(long | np.append(False, long[:-1]))
        edges = np.sort(np.concatenate([edges, run_starts(filled), [len(self)]]))
        plans = []
        for first, last in pairwise(edges[run_starts(edges)].tolist()):
            if long[first]:
                plans += self._plan_long_curve(first)
            else:
                part, zeros = slice(first, last), np.zeros(last - first, np.int64)
                stretches = [_Stretch(side.starts[part], side.ends[part], zeros) for side in sides]
                plans.append(BlockPlan(np.arange(first, last), stretches[0], stretches[1]))
        return plans

    def _rows(self, side: ClassTally) -> Array:
        return side.ends - side.starts if self.tally.weighted else side.scored

    def _plan_long_curve(self, segment: int) -> list[BlockPlan]:
        sides = self.tally.sides
        points = list(split_points(np.concatenate([self._pivots(side, segment) for side in sides])))
        pieces = [_ranges_between(side, segment, points) for side in sides]
        lower = self.lower[segment]
        plans, key, before = [], -np.inf, [0, 0]
        for ranges in zip(*(piece if lower else piece[::-1] for piece in pieces)):
            filled = [(side, a, b) for side, (a, b) in zip(sides, ranges) if a < b]
            if not filled:
                continue
            stretches = [_Stretch(r[:1], r[1:], np.array([n])) for r, n in zip(ranges, before)]
            plans.append(
                BlockPlan(np.array([segment]), stretches[0], stretches[1], key, closes=False)
            )
            key = max(side.scores[b - 1] if lower else -side.scores[a] for side, a, b in filled)
            before = [
                total + _amount(side, a, b, lower)
                for total, side, (a, b) in zip(before, sides, ranges)
            ]
        return [*plans[:-1], plans[-1]._replace(closes=True)]

    def _pivots(self, side: ClassTally, segment: int) -> Array:
        """The class's scores at evenly spaced ranks."""
        first, last, rows = side.starts[segment], side.ends[segment], self._rows(side)[segment]
        step = max(BLOCK_ROWS, rows // MOST_STEPS)
        ranks = np.arange(step, rows, step)
        if side.counts is None or self.tally.weighted:
            return np.array([side.scores[first + rank] for rank in ranks], np.float64)
        pivots, passed = [np.empty(0)], 0
        for start in range(first, last, BLOCK_ROWS):
            part = slice(start, min(start + BLOCK_ROWS, last))
            reached = passed + np.cumsum(side.counts[part])
            here = ranks[(ranks >= passed) & (ranks < reached[-1])]
            pivots.append(side.scores[part][reached.searchsorted(here, "right")])
            passed = reached[-1]
        return np.concatenate(pivots)

    def block(self, plan: BlockPlan, for_areas: bool = False) -> Cuts:
        lower = self.lower[plan.segments]
        # A long piece in order is quicker to merge, and weights must be added in order.
        backwards = ~lower & (len(lower) == 1 or self.tally.weighted)
        positives, negatives = parts = [
            side.read(stretch.starts, stretch.ends, backwards, fold=True)
            for side, stretch in zip(self.tally.sides, (plan.positives, plan.negatives))
        ]
        # The cut that closes a curve is a tie.
        last = self.last_positives[plan.segments] + self.last_negatives[plan.segments]
        if for_areas and len(lower) == 1 and not (plan.closes and last[0]):
            corners = _corners(positives, negatives, lower[0])
            if corners is not None:
                return self._placed(corners, plan)
        counts = None
        if positives.counts is not None or negatives.counts is not None:
            counts = [part.filled_counts() for part in parts]
        sizes = positives.sizes + negatives.sizes
        cuts = accumulate(*_merged(positives, negatives, counts, lower), sizes)
        return self._placed(cuts, plan)

    def _placed(self, cuts: Cuts, plan: BlockPlan) -> Cuts:
        """Moves freshly counted pieces to their place on their curves."""
        totals = self.positives[plan.segments], self.negatives[plan.segments]
        cuts.key[0] = plan.key_before
        for running, stretch, side in (
            (cuts.tp, plan.positives, self.tally.positives),
            (cuts.fp, plan.negatives, self.tally.negatives),
        ):
            if stretch.before[0]:
                running += stretch.before[0]
            if cuts.weighted:
                self._end_on_total(running, cuts, plan.segments, stretch, side)
        cuts = replace(cuts, segments=plan.segments, positives=totals[0], negatives=totals[1])
        return self._closed(cuts) if plan.closes else cuts

    def _end_on_total(
        self, running: Array, cuts: Cuts, segments: Array, stretch: _Stretch, side: ClassTally
    ) -> None:
        """A running sum of weights must end on the total exactly, though they round differently."""
        scored = side.scored[segments]
        at_top = stretch.ends == side.ends[segments]
        at_bottom = stretch.starts == side.starts[segments]
        is_last = np.where(self.lower[segments], at_top, at_bottom)
        final = np.where(is_last, running[cuts.lasts], np.inf)
        complete = running >= cuts.spread(np.minimum(final, scored))
        np.copyto(running, cuts.spread(scored), where=complete)

    def _closed(self, cuts: Cuts) -> Cuts:
        """Adds a last cut to each curve that has unscored rows ranked last."""
        closing = np.flatnonzero(
            (self.last_positives[cuts.segments] > 0) | (self.last_negatives[cuts.segments] > 0)
        )
        if not len(closing):
            return cuts
        at = (cuts.starts + cuts.sizes)[closing]
        added: dict[str, Any] = {
            "key": np.nan,
            "tp": cuts.positives[closing],
            "fp": cuts.negatives[closing],
        }
        if cuts.weighted:
            segments = cuts.segments[closing]
            added["tp_squares"] = _last_squares(self.tally.positives, self.last_positives, segments)
            added["fp_squares"] = _last_squares(self.tally.negatives, self.last_negatives, segments)
        columns: dict[str, Any] = {
            name: np.insert(getattr(cuts, name), at, values) for name, values in added.items()
        }
        return replace(cuts, starts=cuts.starts + at.searchsorted(cuts.starts, "right"), **columns)


def _ranges_between(side: ClassTally, segment: int, points: list[tuple[Any, bool]]) -> Array:
    """A row of start and end for each part that the points split a class's scores into."""
    inner = [side.position(segment, *point) for point in points]
    return np.column_stack([[side.starts[segment], *inner], [*inner, side.ends[segment]]])


def _corners(positives: Entries, negatives: Entries, lower: bool) -> Cuts | None:
    """A piece's corners, where they are fewer than its cuts and each row counts once."""
    parts = positives, negatives
    if len(positives.scores) >= len(negatives.scores) or any(
        part.counts is not None and (part.counts.dtype.kind == "f" or (part.counts > 1).any())
        for part in parts
    ):
        return None
    return untied_corners(*(part.scores if lower else -part.scores for part in parts))


def _merged(
    positives: Entries, negatives: Entries, counts: list[Array] | None, lower: Array
) -> tuple[Array, Array, Array | None]:
    """The keys of both classes in order, which of them are positives, and any counts."""
    parts, signs = (positives, negatives), key_signs(lower)
    # Pieces that are all alike, as a matrix's are, can be rows that are sorted apart.
    rows = 1 if np.ptp(positives.sizes) or np.ptp(negatives.sizes) else len(lower)

    def side_by_side(pair: Sequence[Array]) -> Array:
        return np.hstack([values.reshape(rows, len(values) // rows) for values in pair])

    keys = side_by_side([part.scores for part in parts])
    if rows == len(lower):
        keys *= signs[:, None]
    else:
        pieces = np.concatenate([np.repeat(np.arange(len(lower)), part.sizes) for part in parts])
        keys = segmented_keys(keys[0] * signs[pieces], pieces)[None]
    order, keys = sort_rows(keys)
    positive = (order < len(positives.scores) // rows).ravel()
    amounts = None if counts is None else take_rows(side_by_side(counts), order).ravel()
    return (keys if rows == len(lower) else keys.imag).ravel(), positive, amounts


def _amount(side: ClassTally, start: int, end: int, lower: bool) -> Any:
    if side.counts is None or start == end:
        return end - start
    # Weights are added in the order of the curve, so that blocks meet without a rounding gap.
    return np.cumsum(side.counts[start:end][:: 1 if lower else -1])[-1]


def _last_squares(side: ClassTally, ranked_last: Array, segments: Array) -> Array:
    assert side.counts is not None
    starts = side.ends[segments]
    ends = starts + side.unscored_rows[segments] * (ranked_last[segments] > 0)
    weights = side.counts[starts[0] : ends[-1]]
    return range_sums(weights**2, starts - starts[0], ends - starts[0])
