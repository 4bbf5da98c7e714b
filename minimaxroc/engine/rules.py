"""Ways of choosing one cut of each curve, on blocks of a tally and on whole resampled curves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from minimaxroc.engine.arrays import ratio
from minimaxroc.engine.criteria import CRITERIA, Best, Confusion, Loosest, target_decoy_fdr
from minimaxroc.engine.cuts import Cuts, join, single_cuts
from minimaxroc.results import Array

Chooser = Callable[[Cuts], Cuts]

COMPARISONS = (">=", ">", "<=", "<")


def comparison_codes(lower: Array, strict: Array) -> Array:
    """Places in COMPARISONS."""
    return np.asarray(2 * lower + strict, np.int8)


@dataclass(frozen=True)
class Rule:
    """`settle` makes one choice from those of the `choosers`. Choices have a cut for each curve."""

    name: str
    choosers: tuple[Chooser, ...]
    value: Callable[[Cuts], Array]
    settle: Callable[..., Cuts] = lambda only: only
    unmet: str = "no cut meets --at-least"

    def choose(self, whole_curves: Cuts) -> Cuts:
        totals = whole_curves.positives, whole_curves.negatives
        if len(blocks := whole_curves.blocks()) > 1:
            return self.total(list(map(self.measure, blocks)), *totals)
        return self.settle(*(chooser(whole_curves).one_each(*totals) for chooser in self.choosers))

    def measure(self, cuts: Cuts) -> list[Cuts]:
        return [chooser(cuts) for chooser in self.choosers]

    def interest(self, first: Cuts, last: Cuts) -> Array:
        """Which blocks, given their first and last cuts, could hold this rule's choice."""
        wanted = np.zeros(len(first), bool)
        for chooser in self.choosers:
            wanted |= chooser.interest(first, last) if isinstance(chooser, Best | Loosest) else True
        return wanted

    def total(self, measured: Sequence[list[Cuts]], positives: Array, negatives: Array) -> Cuts:
        finalists = map(join, zip(*measured))
        choices = (chooser(cuts) for chooser, cuts in zip(self.choosers, finalists))
        return self.settle(*(cuts.one_each(positives, negatives) for cuts in choices))


def best_rule(name: str, best: Best) -> Rule:
    return Rule(name, (best,), best.value)


def fixed_rule(name: str, keys: Array, *, strict: Array, value: Callable[[Cuts], Array]) -> Rule:
    """`keys` has the threshold of each segment, and `strict` whether it leaves out its equals."""

    def passes(cuts: Cuts) -> Array:
        limit = cuts.spread(keys[cuts.segments])
        is_equal = (cuts.key == limit) & ~cuts.spread(strict[cuts.segments])
        return np.asarray((cuts.key < limit) | is_equal | ((cuts.called == 0) & ~np.isnan(limit)))

    return Rule(name, (Loosest(passes, fails_for_good=True),), value, unmet="no cut is saved")


def fdr_rule(most: Fraction) -> Rule:
    def passes(cuts: Cuts) -> Array:
        rates = target_decoy_fdr(cuts)
        passing = rates <= float(most)
        for index in np.flatnonzero(rates == float(most)):
            tp, fp = cuts.tp[index].item(), cuts.fp[index].item()
            passing[index] = Fraction(fp + 1) <= most * Fraction(tp)
        return passing

    return Rule("fdr", (Loosest(passes),), target_decoy_fdr, unmet="no cut meets --fdr")


def grey_zone_rules(level: Fraction, prevalence: Fraction | None) -> list[Rule]:
    sensitivity, specificity = CRITERIA["sensitivity"], CRITERIA["specificity"]
    ruling_in = Best(sensitivity, ((specificity, level),), prevalence)
    ruling_out = Best(specificity, ((sensitivity, level),), prevalence)

    def rule(name: str, side: int) -> Rule:
        def settle(*choices: Cuts) -> Cuts:
            rule_in, rule_out, minimax = choices
            own = choices[side]
            overlap = ~np.isnan(rule_out.key) & (rule_in.called >= rule_out.called)
            key = np.where(overlap, minimax.key, own.key)
            tp, fp = np.where(overlap, [minimax.tp, minimax.fp], [own.tp, own.fp])
            return single_cuts(key, tp, fp, own.positives, own.negatives)

        choosers = (ruling_in, ruling_out, Best(CRITERIA["minimax"]))
        return Rule(name, choosers, choosers[side].value, settle, "no cut reaches --grey-zone")

    return [rule("rule-in", 0), rule("rule-out", 1)]


def grey_fraction(rule_in: Cuts, rule_out: Cuts, prevalence: Fraction | None) -> Array:
    strict, loose = Confusion(rule_in, prevalence), Confusion(rule_out, prevalence)
    between = (loose.tp - strict.tp) + (loose.fp - strict.fp)
    return np.where(
        np.isnan(rule_out.key), np.nan, ratio(between, loose.positives + loose.negatives)
    )


def following(chosen: Cuts) -> Rule:
    """The next cut that calls more rows than the chosen one."""

    def first_beyond(cuts: Cuts) -> Cuts:
        return cuts.where(cuts.called > cuts.spread(chosen.called[cuts.segments])).first_of_each()

    return Rule("following", (first_beyond,), lambda cuts: cuts.key)
