import math
import operator
from fractions import Fraction

import numpy as np
import pytest

from minimaxroc import threshold
from tests import reference
from tests.reference import MERITS
from tests.samples import cases, close, counts

case = cases(30)

COMPARISONS = {">=": operator.ge, ">": operator.gt, "<=": operator.le, "<": operator.lt}
GAMES = [
    {},
    {"prevalence": "0.05:0.3"},
    {"prevalence": "0.25"},
    {"prevalence": "0.1:0.5", "cost_ratio": "2:5"},
    {"prevalence": "0:0.5", "cost_ratio": "3"},
    {"payoff": "0,-1,-5,0"},
    {"prevalence": "0.2:1", "payoff": "10,-1,-2,0.5"},
]


def assert_is_cut(record, cut, sign, rows, printed=None):
    if cut is None:
        assert math.isnan(record["threshold"]) and "no cut" in record["note"]
        return
    assert counts(record) == close(cut.counts)
    assert record["threshold"] == sign * (cut.threshold if printed is None else printed)
    compare = COMPARISONS[record["rule"]]
    by_rule = reference.count(rows, None, lambda score: compare(sign * score, record["threshold"]))
    assert by_rule.counts == cut.counts


def worths(cut, game):
    prevalences, costs = (
        [Fraction(game.get(name, default).split(":")[end]) for end in (0, -1)]
        for name, default in (("prevalence", "0:1"), ("cost_ratio", "1"))
    )
    payoff = [Fraction(utility) for utility in game.get("payoff", "1,0,0,1").split(",")]
    return [reference.worth(cut, q, r, payoff) for q in prevalences for r in costs]


def test_default_columns(case):
    for sign, rows, record in case.results(threshold):
        cut = reference.minimax_cut(rows)
        assert_is_cut(record, cut, sign, rows)
        expected = {
            "sensitivity": cut.se,
            "specificity": cut.sp,
            "worst_case_accuracy": min(cut.se, cut.sp),
            "minimax_accuracy": reference.minimax_accuracy(rows),
            "ppv": MERITS["ppv"](cut),
            "npv": MERITS["npv"](cut),
            "auc": reference.auc(rows),
        }
        assert [record[name] for name in expected] == close(list(expected.values()))


@pytest.mark.parametrize("prevalence", [None, Fraction(1, 5)])
def test_no_cut_beats_the_chosen_one(case, prevalence):
    names = [name for name in MERITS if name != "minimax"]
    found = case.results(threshold, len(names), criterion=names, prevalence=prevalence and 0.2)
    for sign, rows, *records in found:
        weighed = {cut.at_prevalence(prevalence): cut for cut in reference.cuts(rows)}
        for name, record in zip(names, records):
            best = reference.best(weighed, MERITS[name])
            assert_is_cut(record, weighed.get(best), sign, rows)
            assert record["value"] == close(best and reference.value(name, best))


@pytest.mark.parametrize("floors", [{"sensitivity": "0.6"}, {"ppv": "0.5", "mcc": "0.2"}])
def test_floors(case, floors):
    names, at_least = ["minimax", "specificity", "f1"], [f"{m}={x}" for m, x in floors.items()]
    for sign, rows, *records in case.results(threshold, 3, criterion=names, at_least=at_least):
        allowed = [
            cut
            for cut in reference.cuts(rows)
            if all(reference.meets(name, cut, Fraction(x)) for name, x in floors.items())
        ]
        for name, record in zip(names, records):
            assert_is_cut(record, reference.best(allowed, MERITS[name]), sign, rows)


def test_the_game_and_its_solution(case):
    for game in GAMES[len(case.table) % 2 :: 2]:
        for sign, rows, record in case.results(threshold, mixed=True, **game):
            table = {cut: worths(cut, game) for cut in reference.cuts(rows)}
            best = reference.best(table, lambda cut, table=table: min(table[cut]))
            assert_is_cut(record, best, sign, rows)
            assert record["value"] == close(min(table[best]))
            by_move = np.transpose(list(table.values()))
            assert record["mixed_value"] == close(reference.game_value(by_move), 1e-7)


def test_the_printed_mix_and_reply_reach_the_value(case):
    for sign, rows, record in case.results(threshold, mixed=True):
        assert record["worst_case_accuracy"] <= record["minimax_accuracy"] + 1e-15
        assert record["minimax_accuracy"] <= record["mixed_value"] + 1e-15
        cuts, chance = reference.cuts(rows), record["mixed_probability"]
        reply = max(reference.worth(cut, record["nature_prevalence"]) for cut in cuts)
        assert reply == close(record["mixed_value"])
        # An infinite threshold may stand for the cut that calls nothing.
        mixes = [
            min(a.se + chance * (b.se - a.se), a.sp + chance * (b.sp - a.sp))
            for a in cuts
            for b in cuts
            if (a.threshold, b.threshold)
            == (sign * record["mixed_strict"], sign * record["mixed_loose"])
        ]
        assert max(mixes) == close(record["mixed_value"])


def test_fdr(case):
    if case.options.pop("weight", None):
        case.table["amount"] = 1
    for most in Fraction(1, 2), Fraction(1, 5):
        for sign, rows, record in case.results(threshold, fdr=most):
            assert_is_cut(record, reference.fdr_cut(rows, most), sign, rows)


def test_grey_zone(case):
    for sign, rows, *records in case.results(threshold, 2, grey_zone=0.8):
        rule_in, rule_out = reference.grey_zone(rows, Fraction(4, 5))
        assert_is_cut(records[0], rule_in, sign, rows)
        assert_is_cut(records[1], rule_out, sign, rows)
        between = rule_out and (rule_out.called - rule_in.called) / reference.total(rows)
        assert records[0]["grey_fraction"] == close(between)


def test_fixed_cuts(case):
    case.options.pop("lower", None)
    sign, limits = case.sign("a"), [0, 1, 0.3, math.inf, -math.inf]
    rules = [(rule, t) for rule in ([">=", ">"] if sign > 0 else ["<=", "<"]) for t in limits]
    at = [f"{rule}{limit}" for rule, limit in rules]
    for _, rows, *records in case.results(threshold, len(at), at=at):
        for (rule, limit), record in zip(rules, records):
            passes = COMPARISONS[rule]
            cut = reference.count(rows, None, lambda s, t=limit, p=passes: p(sign * s, t))
            assert (record["rule"], record["threshold"]) == (rule, limit)
            assert counts(record) == close(cut.counts)


def test_midpoint(case):
    for sign, rows, record in case.results(threshold, midpoint=True):
        cut = reference.minimax_cut(rows)
        assert_is_cut(record, cut, sign, rows, printed=reference.midpoint(rows, cut))
