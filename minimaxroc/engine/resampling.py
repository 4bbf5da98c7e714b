"""Bootstrap replicates and cross-validation folds of a curve, as new counts on the same cuts."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from minimaxroc.engine.curves import Curves
from minimaxroc.engine.cuts import Cuts, repeated
from minimaxroc.engine.inference import unseen_share
from minimaxroc.engine.subjects import SubjectClasses
from minimaxroc.errors import DataError
from minimaxroc.parallel import Workers
from minimaxroc.results import Array

BATCH_CELLS = 1 << 17
MOST_FOLD_ROWS = 10**9


@dataclass(frozen=True)
class RandomKey:
    """Random numbers keyed by what they are for, so that no other work can shift them."""

    key: tuple[object, ...]

    def branch(self, *parts: object) -> RandomKey:
        return RandomKey((*self.key, *parts))

    def generator(self) -> np.random.Generator:
        import hashlib

        digest = hashlib.blake2b(repr(self.key).encode(), digest_size=16).digest()
        return np.random.default_rng(int.from_bytes(digest))


@dataclass(frozen=True)
class Units:
    """One class's rows. A unit is `counts` identical rows, each of some weight."""

    counts: Array
    weights: Array | None = None

    @cached_property
    def rows(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def effective_rows(self) -> float:
        """Kish's effective size."""
        if self.weights is None or not self.rows:
            return self.rows
        return float((self.counts @ self.weights) ** 2 / (self.counts @ self.weights**2))

    @cached_property
    def _unit_of_row(self) -> Array | None:
        """None where units hold so many rows that drawing their counts directly is faster."""
        few = self.rows <= 16 * len(self.counts)
        return np.repeat(np.arange(len(self.counts)), self.counts) if few else None

    def weighed(self, counts: Array) -> Array:
        return counts if self.weights is None else counts * self.weights

    def draw(self, random: np.random.Generator, replicates: int) -> Array:
        """How much of each unit is in each replicate."""
        units = len(self.counts)
        if not units:
            return self.weighed(np.zeros((replicates, 0), np.int64))
        if self._unit_of_row is None:
            return self.weighed(random.multinomial(self.rows, self.counts / self.rows, replicates))
        drawn = random.integers(self.rows, size=(replicates, self.rows))
        if units < self.rows:
            drawn = self._unit_of_row.take(drawn)
        if replicates > 1:
            drawn += np.arange(replicates)[:, None] * units
        counts = np.bincount(drawn.ravel(), minlength=replicates * units)
        return self.weighed(counts.reshape(replicates, units))

    def folds(self, random: np.random.Generator, count: int) -> Iterator[Array]:
        """How many rows of each unit are in each of `count` equal folds."""
        if self._unit_of_row is not None:
            shuffled = random.permutation(self._unit_of_row)
            for fold in range(count):
                yield np.bincount(shuffled[fold::count], minlength=len(self.counts))
            return
        if self.rows >= MOST_FOLD_ROWS:
            raise DataError(f"--cv has a limit of {MOST_FOLD_ROWS:,} rows in a class.")
        left = self.counts.copy()
        for fold in range(count):
            taken = random.multivariate_hypergeometric(left, len(range(fold, self.rows, count)))
            left -= taken
            yield taken


@dataclass(frozen=True)
class Ranking:
    """Where a class's units fall on a curve: in `order`, each cut calls the first `reached`.

    Where the units are subjects, `order` has the subject of each row, and `amounts` its amount.
    """

    reached: Array
    order: Array | None = None
    amounts: Array | None = None

    def running(self, amounts: Array) -> Array:
        ordered = amounts if self.order is None else amounts.take(self.order, axis=1)
        ordered = ordered if self.amounts is None else ordered * self.amounts
        sums = np.empty((len(ordered), ordered.shape[1] + 1), ordered.dtype)
        sums[:, 0] = 0
        np.cumsum(ordered, axis=1, out=sums[:, 1:])
        return sums.take(self.reached, axis=1)


@dataclass(frozen=True)
class Sample:
    """A curve and its rows; in each pair the positives come first.

    `units` are the strata that are drawn apart: the two classes; or, with each class's effective
    number of `subjects`, those subjects that have only positives, both classes and only negatives.
    """

    curve: Cuts
    units: tuple[Units, ...]
    rankings: tuple[Ranking, ...]
    subjects: tuple[float, float] | None = None

    @property
    def sizes(self) -> tuple[float, float]:
        return self.subjects or (self.units[0].effective_rows, self.units[1].effective_rows)

    def folds(self, random_key: RandomKey, count: int) -> Iterator[tuple[Array, ...]]:
        """For each fold, how much of each unit of each stratum it holds."""
        strata, dealt = [], 0
        for number, units in enumerate(self.units):
            folds = units.folds(random_key.branch(number).generator(), count)
            if self.subjects:
                # Dealing goes on where the last stratum stopped, to spread a class over folds.
                folds = iter(np.roll(list(folds), dealt, axis=0))
                dealt += units.rows
            strata.append(folds)
        return zip(*strata)

    @classmethod
    def of_sizes(cls, curve: Cuts, positives: float, negatives: float) -> Sample:
        """A curve that has no rows of its own to draw, but rests on classes of these sizes."""
        return cls(curve, (), (), (positives, negatives))

    @classmethod
    def of_tally(cls, curves: Curves, segment: int) -> Sample:
        curve = curves.whole(segment)
        if curves.tally.weighted:
            return cls._of_weighted(curves, segment, curve)
        return cls._of_counted(curve)

    @classmethod
    def _of_counted(cls, curve: Cuts) -> Sample:
        (a, c), (b, d) = (_counted_units(running) for running in (curve.tp, curve.fp))
        return cls(curve, (a, b), (c, d))

    @classmethod
    def _of_weighted(cls, curves: Curves, segment: int, curve: Cuts) -> Sample:
        units, rankings = [], []
        for side, last in (
            (curves.tally.positives, curves.last_positives),
            (curves.tally.negatives, curves.last_negatives),
        ):
            assert side.counts is not None
            unscored = side.unscored_rows[segment] if last[segment] else 0
            rows = slice(side.starts[segment], side.ends[segment] + unscored)
            keys, weights = side.scores[rows] * curves.signs[segment], side.counts[rows]
            # Tied rows are put in order too, so that the draws don't depend on the file's order.
            order = np.lexsort((weights, keys))
            units.append(Units(np.ones(len(weights), np.int64), weights[order]))
            rankings.append(ranking_of(keys[order], curve))
        return cls(curve, (units[0], units[1]), (rankings[0], rankings[1]))

    def running(self, amounts: Sequence[Array]) -> tuple[Array, Array]:
        """Each replicate's true and false positives at each cut."""
        amounts = [np.hstack(amounts)] * 2 if self.subjects else amounts
        tp, fp = (ranking.running(drawn) for ranking, drawn in zip(self.rankings, amounts))
        return tp, fp

    def recount(self, amounts: Sequence[Array]) -> Cuts:
        return repeated(self.curve, *self.running(amounts))

    @property
    def is_counted(self) -> bool:
        """Whether its rows are independent, and weigh alike."""
        return not (self.subjects or self.curve.weighted)

    def only_at(self, cuts: Array) -> Sample:
        """Given the first and last cuts too. Counted rows between two cuts become one unit."""
        curve = self.curve.where(np.isin(np.arange(len(self.curve)), cuts))
        if self.is_counted:
            return self._of_counted(curve)
        a, b = (replace(ranking, reached=ranking.reached[cuts]) for ranking in self.rankings)
        return replace(self, curve=curve, rankings=(a, b))

    @cached_property
    def strata_ends(self) -> Array:
        return np.cumsum([len(units.counts) for units in self.units])

    def unstratified(self) -> Sample:
        """To draw from. `strata_ends` parts what is drawn again."""
        weights = [units.weights for units in self.units if units.weights is not None]
        counts = np.concatenate([units.counts for units in self.units])
        return replace(self, units=(Units(counts, np.concatenate(weights) if weights else None),))

    def with_unseen_rows(self, confidence: float) -> Cuts:
        """Five curves: this one; an unseen share of its positives ranked first, and ranked last;
        and the same of its negatives. A new step at each end holds those rows."""
        key = np.concatenate([[-np.inf], self.curve.key, [np.nan]])
        steps, seen = np.arange(len(key)), (self.curve.tp, self.curve.fp)
        tp, fp = sides = [np.tile(np.pad(counts * 1.0, 1, "edge"), (5, 1)) for counts in seen]
        for counts, size, rows in zip(sides, self.sizes, [(1, 2), (3, 4)]):
            total, share = counts[0, -1], unseen_share(size, confidence)
            for row, arrived in zip(rows, [steps > 0, steps == steps[-1]]):
                counts[row] += share * (total * arrived - counts[row])
        return repeated(replace(self.curve, key=key), tp, fp)

    def for_areas(self) -> Sample:
        """Without the cuts inside runs of negatives, on which no area depends."""
        flat = self.curve.tp_gain == 0
        needed = np.ones(len(flat), bool)
        needed[1:-1] = ~(flat[1:-1] & flat[2:])
        a, b = (replace(ranking, reached=ranking.reached[needed]) for ranking in self.rankings)
        return replace(self, curve=self.curve.where(needed), rankings=(a, b))


def _counted_units(running: Array) -> tuple[Units, Ranking]:
    """A unit for each cut that adds to a class."""
    adds = np.append(False, running[1:] > running[:-1])
    if np.count_nonzero(adds) == running[-1]:
        return Units(np.broadcast_to(np.int64(1), running[-1])), Ranking(running)
    return Units(np.diff(running[adds], prepend=0)), Ranking(np.cumsum(adds))


def ranking_of(keys: Array, curve: Cuts) -> Ranking:
    order = keys.argsort()
    reached = keys[order].searchsorted(curve.key, "right")
    reached[0] = 0
    return Ranking(reached, order)


def subject_sample(curve: Cuts, keys: Array, classes: SubjectClasses) -> Sample:
    """For the rows of one score in one group."""
    subjects, (positives, negatives) = classes.subjects, classes.held
    kinds = np.where(classes.copies > 0, (negatives > 0) * 1 + (positives == 0), 3)
    places = np.argsort(np.argsort(kinds, kind="stable"))
    copies = classes.copies.astype(np.int64)
    strata = tuple(Units(copies[kinds == kind]) for kind in range(3) if (kinds == kind).any())
    owners = subjects.owners
    amounts = np.where(subjects.unlisted[owners], 1, classes.amounts)

    def ranking(members: Array) -> Ranking:
        rows = np.flatnonzero(members & (classes.amounts > 0))
        found = ranking_of(keys[rows], curve)
        rows = rows[found.order]
        return Ranking(found.reached, places[owners[rows]], amounts[rows])

    sizes = classes.sizes[0].item(), classes.sizes[1].item()
    return Sample(curve, strata, (ranking(classes.positive), ranking(~classes.positive)), sizes)


def bootstrap[Outcome](
    sample: Sample,
    statistic: Callable[[list[Array]], Outcome],
    replicates: int,
    random_key: RandomKey,
    workers: Workers,
) -> list[Outcome]:
    """The statistic of each batch of stratified replicates, given each stratum's drawn amounts."""
    units = sample.units
    cells = sum(min(side.rows, 16 * len(side.counts)) for side in units)
    cells += sum(len(side.amounts) for side in sample.rankings if side.amounts is not None)
    size = max(1, BATCH_CELLS // cells)
    # Several batches to a task, so that a long curve doesn't pay for a generator each replicate.
    task = size * 8

    def run(first: int) -> list[Outcome]:
        random, last = random_key.branch(first).generator(), min(first + task, replicates)
        return [
            statistic([side.draw(random, min(size, last - start)) for side in units])
            for start in range(first, last, size)
        ]

    tasks = workers.map(run, list(range(0, replicates, task)))
    return [outcome for outcomes in tasks for outcome in outcomes]
