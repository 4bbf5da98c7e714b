"""`threshold --across`: the cut that is best for the worst group, and what sharing it costs."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pyarrow as pa

from minimaxroc.analyses.inputs.study import BYTES_A_CUT, HANDFUL, Study
from minimaxroc.analyses.threshold.columns import by_segment, cut_columns, rule_table
from minimaxroc.analyses.threshold.extras import (
    guaranteed_accuracy,
    intervals_at,
    no_guarantee,
    row_sizes,
)
from minimaxroc.analyses.threshold.rules import (
    Fixed,
    fixed_cuts,
    guarantee_alpha,
    searches,
    too_few_to_guarantee,
)
from minimaxroc.engine.across import GroupCurves, rates
from minimaxroc.engine.arrays import run_starts
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion, midpoint
from minimaxroc.engine.cut_uncertainty import cut_interval
from minimaxroc.engine.cuts import Cuts, join, single_cuts
from minimaxroc.engine.game import Game, measure_crossing, minimax_accuracy
from minimaxroc.engine.guarantees import rows_to_get_right
from minimaxroc.engine.resampling import BATCH_CELLS, Sample
from minimaxroc.engine.rules import Rule, best_rule
from minimaxroc.engine.skimming import skim
from minimaxroc.errors import DataError
from minimaxroc.feedback import counted, listed, progress
from minimaxroc.options.threshold import RATES, ThresholdOptions
from minimaxroc.results import Array

if TYPE_CHECKING:
    from minimaxroc.views.findings import Sharing

MINIMAX = best_rule("minimax", Best(CRITERIA["minimax"]))


class _Choice(NamedTuple):
    """A rule's cut for one pool of groups, and each group's counts at it."""

    key: float
    strict: bool
    cuts: Cuts
    unmet: str = ""
    limits: tuple[float, float] = (np.nan, np.nan)
    held_out: tuple[float, float] = (np.nan, np.nan)


class SharedCuts:
    """A pool is the groups of one score, within any --by group: one segment of `pooled`."""

    def __init__(self, study: Study, options: ThresholdOptions) -> None:
        self.study, self.options = study, options
        self.pooled, self._pools = study.coarser(len(study.groups) - 1)
        self._starts = run_starts(self._pools)
        self._is_present = study.curves.positives + study.curves.negatives > 0
        curves = self.pooled.curves
        self.auc, (measured,) = skim(curves, [MINIMAX.interest], MINIMAX.measure)
        self._pooled_cuts = MINIMAX.total(measured, curves.positives, curves.negatives)
        self._rules: list[Rule | Fixed] = [*searches(options, Game()), *fixed_cuts(study, options)]
        with progress("Sharing cuts", len(curves)) as advance:
            found = []
            for pool in range(len(curves)):
                found.append(self._solve(pool))
                advance(1)
        crossings, at_pooled, own, choices = zip(*found)
        self._crossing, self._at_pooled, self._own = (
            np.array(crossings),
            _joined(at_pooled),
            _joined(own),
        )
        self._choices = list(zip(*choices))

    def _members(self, pool: int) -> Array:
        return np.arange(*self._pools.searchsorted([pool, pool + 1]))

    def _lowest(self, per_group: Array) -> Array:
        return np.asarray(np.fmin.reduceat(per_group, self._starts, axis=-1))

    def _solve(self, pool: int) -> tuple[float, Cuts, Cuts, list[_Choice]]:
        members, options = self._members(pool), self.options
        curves = self.study.curves.select(members)
        entries = sum(int(np.sum(side.ends - side.starts)) for side in curves.tally.sides)
        if entries * BYTES_A_CUT // 2 > self.study.source.budget.memory:
            raise DataError("--across holds the curves of its groups, and these exceed --memory.")
        blocks, own = curves.scan(lambda cuts: cuts.part(0), MINIMAX.measure)
        groups = GroupCurves(join(blocks), None, curves.workers)
        lowest = groups.lowest()
        crossing = minimax_accuracy([measure_crossing(lowest)])[0] if len(lowest) else np.nan
        allowed = replace(groups, needed=self._needed(groups.cuts)) if options.guarantee else groups
        choices = [
            _Choice(
                rule.thresholds[members[0]] * curves.signs[0],
                rule.strict[members[0]],
                groups.at(rule.keys[members], strict=rule.strict[members]),
            )
            if isinstance(rule, Fixed)
            else self._search(pool, allowed, rule)
            for rule in self._rules
        ]
        at_pooled = groups.at(
            self._pooled_cuts.key[pool], strict=self._pooled_cuts.called[pool] == 0
        )
        return crossing, at_pooled, MINIMAX.total(own, curves.positives, curves.negatives), choices

    def _needed(self, cuts: Cuts) -> tuple[Array, Array]:
        sizes, needed = (cuts.positives, cuts.negatives), np.zeros((2, len(cuts.starts)))
        alpha = guarantee_alpha(self.options, max(int(np.count_nonzero(np.add(*sizes))), 1))
        for metric, least in self.options.at_least:
            side = RATES.index(metric)
            needed[side] = np.maximum(
                needed[side], rows_to_get_right(sizes[side], least, alpha) * (sizes[side] > 0)
            )
        return needed[0], needed[1]

    def _search(self, pool: int, groups: GroupCurves, rule: Rule) -> _Choice:
        options, chosen = self.options, groups.choose(rule)
        key, strict = float(chosen.key[0]), bool(chosen.called[0] == 0)
        cuts = groups.at(key, strict=strict)
        if np.isnan(key):
            sizes = np.array([cuts.positives, cuts.negatives])
            lacking = too_few_to_guarantee(options, max(int(sizes.any(axis=0).sum()), 1), sizes)
            return _Choice(key, strict, cuts, max(lacking) or f"{rule.unmet} in every group")
        if rule.name == "minimax" and not rule.value(chosen)[0] > 0:
            return _Choice(np.nan, strict, cuts, self._at_fault(pool, groups))
        choice = _Choice(self._placed(groups, key), strict, cuts)
        if options.bootstrap and self._can_resample(pool):
            choice = choice._replace(limits=self._interval(pool, groups, rule, cuts))
        if options.cv:
            keys = groups.keys_without_each(rule)
            if options.midpoint:
                keys = np.array(
                    [self._placed(groups, own, group) for group, own in enumerate(keys)]
                )
            se, sp = np.fmin.reduce(rates(groups.at(keys, strict=keys == -np.inf)), axis=1)
            is_known = ~np.isnan(keys) | (cuts.positives + cuts.negatives == 0)
            choice = choice._replace(held_out=(se, sp) if is_known.all() else (np.nan, np.nan))
        return choice

    def _placed(self, groups: GroupCurves, key: float, left_out: int | None = None) -> float:
        if not self.options.midpoint:
            return key
        return float(midpoint(np.array(key), np.array(groups.following(key, left_out))))

    def _at_fault(self, pool: int, groups: GroupCurves) -> str:
        """The groups that find no positive until another has lost its last negative, and those."""
        curve = groups.lowest()
        ends = (
            curve.key[curve.fp < 1].max(initial=-np.inf),
            curve.key[curve.tp > 0].min(initial=np.inf),
        )
        failing = [
            rates(groups.at(key, strict=key == -np.inf))[side] == 0 for side, key in enumerate(ends)
        ]
        names = [self._names[member] for member in self._members(pool)[np.any(failing, axis=0)]]
        return f"every cut gets a whole class wrong in one of {listed(names, 6)}; see --min-class"

    @cached_property
    def _names(self) -> Array:
        """Each segment's value in the --across column."""
        values = [value or "NA" for value in [*self.study.groups.values()][-1]]
        return self.study.segments.from_groups(np.array(values, object))

    def _can_resample(self, pool: int) -> bool:
        study, members = self.study, self._members(pool)
        is_unknown = study.repeated & (study.subjects is None)
        return not (is_unknown | (study.curves.defined & ~study.testable))[members].any()

    def _interval(
        self, pool: int, groups: GroupCurves, rule: Rule, at_cut: Cuts
    ) -> tuple[float, float]:
        """Each group's classes are resampled apart, and the shared cut is chosen again."""
        study, members = self.study, self._members(pool)
        present = self._is_present[members]
        samples = [study.sample(member) for member in members[present].tolist()]
        layout = join([replace(s.curve, segments=np.array([n])) for n, s in enumerate(samples)])
        needed = groups.needed and (groups.needed[0][present], groups.needed[1][present])
        size, random_key = (
            max(1, 8 * BATCH_CELLS // len(layout)),
            self.pooled.random_key("bootstrap", pool),
        )

        def replicates(first: int) -> list[tuple[float, float]]:
            random, count = (
                random_key.branch(first).generator(),
                min(size, self.options.bootstrap - first),
            )
            drawn = [s.recount([units.draw(random, count) for units in s.units]) for s in samples]
            tp, fp = (
                np.hstack([getattr(own, side).reshape(count, -1) for own in drawn])
                for side in ("tp", "fp")
            )
            found = []
            for a, b in zip(tp, fp):
                cuts = replace(
                    layout, tp=a, fp=b, positives=a[layout.lasts], negatives=b[layout.lasts]
                )
                key = GroupCurves(cuts, needed).choose(rule).key[0]
                found.append((key, groups.following(key)))
            return found

        batches = study.curves.workers.map(replicates, list(range(0, self.options.bootstrap, size)))
        keys = np.array([pair for batch in batches for pair in batch]).T
        weakest = np.nanargmin(rates(at_cut)[:, present], axis=1)
        sizes = (samples[group].sizes[side] for side, group in enumerate(weakest))
        return cut_interval(
            Sample.of_sizes(replace(groups, needed=None).lowest(), *sizes),
            rule,
            keys,
            self.options.confidence,
        )

    @cached_property
    def _confidence(self) -> float:
        """For each group's two rates, so that all of a pool's intervals hold together."""
        most = int(np.add.reduceat(self._is_present, self._starts, dtype=np.int64).max())
        return 1 - (1 - self.options.confidence) / (2 * most)

    def _intervals(self, cuts: Cuts) -> Array:
        """Rates by ends by segments."""
        found = intervals_at(self.study, cuts, row_sizes(self.study), None, self._confidence)
        return np.array([found[name] for name in RATES])

    @cached_property
    def table(self) -> pa.Table:
        return by_segment([self._rule_table(*pair) for pair in zip(self._rules, self._choices)])

    def _rule_table(self, rule: Rule | Fixed, choices: tuple[_Choice, ...]) -> pa.Table:
        study, options, starts = self.study, self.options, self._starts
        names = ("key", "strict", "unmet", "limits", "held_out")
        keys, strict, unmet, limits, held_out = (
            np.array([getattr(c, n) for c in choices]) for n in names
        )
        cuts = _joined([choice.cuts for choice in choices])
        by_group = rates(cuts)
        (se, sp), one = self._lowest(by_group), np.ones(len(keys))
        totals = (
            np.add.reduceat(own, starts)
            for own in (cuts.tp, cuts.fp, cuts.positives, cuts.negatives)
        )
        pooled = single_cuts(keys, *totals)
        value = (MINIMAX if isinstance(rule, Fixed) else rule).value(
            single_cuts(keys, se, 1 - sp, one, one)
        )
        value = np.minimum(se, sp) if isinstance(rule, Fixed) or rule.name == "minimax" else value
        merits = (se, sp, self._crossing, value)
        columns: dict[str, Any] = cut_columns(
            self.pooled, rule.name, keys, strict, merits, pooled, Confusion(pooled)
        )
        columns |= {"auc": self.auc, "missing": self.pooled.missing}
        for name, own in zip(RATES, by_group):
            columns[f"{name}_group"] = self._names[np.lexsort((own, self._pools))[starts]]
        own_cuts = np.where(study.curves.defined, np.fmin(*rates(self._own)), np.nan)
        alpha = (1 - options.confidence) / max(int(self._is_present.sum()), 1)
        guarantees = np.where(self._is_present, guaranteed_accuracy(study, cuts, alpha), 1)
        columns |= {
            "pooled_cut_accuracy": self._lowest(np.fmin(*rates(self._at_pooled))),
            "own_cuts_accuracy": self._lowest(own_cuts),
            "guaranteed_accuracy": np.minimum.reduceat(guarantees, starts),
        }
        if options.has_intervals:
            for name, ends, own in zip(RATES, self._intervals(cuts), by_group):
                lows, highs = np.minimum.reduceat(np.where(np.isnan(own), 1, ends), starts, axis=1)
                columns[f"{name}_low"], columns[f"{name}_high"] = lows, highs
        if options.bootstrap:
            ends = np.sort(limits * self.pooled.curves.signs[:, None] + 0.0)
            columns["threshold_low"], columns["threshold_high"] = ends.T
        if options.cv:
            columns["cv_sensitivity"], columns["cv_specificity"] = held_out.T
        remarks = list(self._remarks(rule, held_out))
        return rule_table(self.pooled, ~np.isnan(keys), columns, unmet.astype(object), remarks)

    def _remarks(self, rule: Rule | Fixed, held_out: Array) -> Iterator[tuple[Array, Any]]:
        study, options, everywhere = self.study, self.options, np.ones(len(self._starts), bool)
        sizes = np.array(study.curves.row_counts())
        small = np.add.reduceat(
            ((sizes > 0) & (sizes < HANDFUL)).any(axis=0), self._starts, dtype=np.int64
        )
        texts = [
            f"a class has under {HANDFUL} rows in {counted(n, 'group')}" for n in small.tolist()
        ]
        yield small > 0, np.array(texts, object)
        present = np.add.reduceat(self._is_present, self._starts, dtype=np.int64)
        yield present == 1, "--across has only one group"
        for where, text in [
            *no_guarantee(study),
            (study.curves.defined & ~study.testable, f"in a group, {study.why_untestable}"),
        ]:
            yield np.logical_or.reduceat(where, self._starts), text
        if isinstance(rule, Fixed):
            yield everywhere & bool(options.bootstrap or options.cv), "a fixed cut is not resampled"
            yield (
                everywhere & (len(set(rule.thresholds)) > 1),
                "each group is judged at its own saved cut",
            )
        elif options.cv:
            yield np.isnan(held_out[:, 0]), "without some group there is no such cut"

    def sharing(self, pool: int) -> Sharing:
        """For the first rule."""
        from minimaxroc.views.findings import GroupRates, Sharing

        members = self._members(pool)
        members = members[self._is_present[members]]
        cuts = _joined([choice.cuts for choice in self._choices[0]])
        shared, own = (
            GroupRates(rates(c)[:, members], *self._intervals(c)[..., members].swapaxes(0, 1))
            for c in (cuts, self._own)
        )
        own = GroupRates(
            *(np.where(self.study.curves.defined[members], values, np.nan) for values in own)
        )
        counts = (cuts.tp, cuts.fp, cuts.positives, cuts.negatives)
        pooled = rates(
            single_cuts(np.zeros(1), *(own[members].sum(keepdims=True) for own in counts))
        )[:, 0]
        column, names = [*self.study.groups][-1], list(self._names[members])
        return Sharing(column, names, shared, own, pooled, self._confidence)


def _joined(parts: Any) -> Cuts:
    """A cut for each segment, from those of each pool."""
    names = ("key", "tp", "fp", "positives", "negatives")
    return single_cuts(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))
