from fractions import Fraction

import numpy as np
import pytest

from minimaxroc.engine import counting, curves, skimming
from minimaxroc.engine.areas import AUC
from minimaxroc.engine.criteria import CRITERIA, Best
from minimaxroc.engine.game import Game, crosses, measure_crossing, minimax_accuracy
from minimaxroc.engine.rules import best_rule, fdr_rule, fixed_rule, grey_zone_rules

ROWS, BLOCK_ROWS = 1500, 40


@pytest.fixture(params=[None, 2, 0], ids=["untied", "short ties", "ties longer than a block"])
def decimals(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["higher", "lower"])
def long_curves(request, decimals, monkeypatch):
    """A strong, a useless and a backwards score; the first has unscored rows, ranked last."""
    monkeypatch.setattr(curves, "BLOCK_ROWS", BLOCK_ROWS)
    # A tally that counts its ties is never skimmed.
    monkeypatch.setattr(counting, "repeats_much", lambda *_: False)
    random, lower = np.random.default_rng(7), request.param
    positive = random.random(ROWS) < 0.3
    scores = random.normal(size=(ROWS, 3)) + np.outer(positive, [1.5, 0, -1])
    if decimals is not None:
        scores = scores.round(decimals)
    scores[random.random(ROWS) < 0.05, 0] = np.nan
    builder = counting.TallyBuilder(3)
    builder.add(-scores if lower else scores, positive, None, None)
    tally = builder.finish()
    return curves.Curves(tally, np.full(3, lower), *(side.unscored for side in tally.sides))


def blocks_built(long_curves, rule):
    """How many blocks a skim builds, having checked that it finds what a full scan does."""
    measures, totals = (
        (measure_crossing, rule.measure),
        (long_curves.positives, long_curves.negatives),
    )
    auc, (crossings, choices) = skimming.skim(long_curves, [crosses, rule.interest], *measures)
    areas, all_crossings, all_choices = long_curves.scan(AUC.measure, *measures)
    np.testing.assert_array_equal(auc, AUC.total(areas))
    np.testing.assert_array_equal(minimax_accuracy(crossings), minimax_accuracy(all_crossings))
    found, expected = rule.total(choices, *totals), rule.total(all_choices, *totals)
    np.testing.assert_array_equal(
        [found.key, found.tp, found.fp], [expected.key, expected.tp, expected.fp]
    )
    return len(choices)


@pytest.mark.parametrize("name", CRITERIA)
@pytest.mark.parametrize("prevalence", [None, Fraction(1, 50)])
def test_every_criterion_chooses_as_in_a_full_scan(long_curves, name, prevalence):
    built = blocks_built(long_curves, best_rule(name, Best(CRITERIA[name], (), prevalence)))
    if name == "minimax":
        assert built < len(long_curves.plans)


@pytest.mark.parametrize("strict", [False, True])
def test_a_fixed_cut_counts_as_in_a_full_scan(long_curves, strict):
    block_edges = [plan.key_before for plan in long_curves.plans[1:4]]
    for key in -np.inf, -1.0, 0.0, 0.123, 9.0, np.inf, *block_edges:
        rule = fixed_rule(
            "fixed", np.full(3, key), strict=np.full(9, strict), value=lambda cuts: cuts.key
        )
        assert blocks_built(long_curves, rule) < len(long_curves.plans)


def test_games_floors_and_rates_choose_as_in_a_full_scan(long_curves):
    prevalence = Fraction(1, 10), Fraction(2, 5)
    games = Game(prevalence), Game(prevalence, payoff=tuple(map(Fraction, (5, -1, -3, 1))))
    floor = (CRITERIA["specificity"], Fraction(9, 10))
    for rule in (
        *(best_rule("minimax", Best(game.criterion)) for game in games),
        best_rule("youden", Best(CRITERIA["youden"], (floor,))),
        fdr_rule(Fraction(1, 5)),
        *grey_zone_rules(Fraction(9, 10), None),
    ):
        blocks_built(long_curves, rule)
