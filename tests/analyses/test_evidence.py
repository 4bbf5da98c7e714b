import json
import math
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta

import minimaxroc
from minimaxroc.engine.cuts import Cuts
from minimaxroc.engine.evidence import walked
from minimaxroc.engine.local_ratio import Windows
from minimaxroc.engine.resampling import Sample
from minimaxroc.levels import POINTS, needed_ratio

NEEDED = [needed_ratio(points, 0.0441) for points in POINTS]


def variants(size=3000, seed=0, decimals=3):
    rng = np.random.default_rng(seed)
    label = rng.random(size) < 0.4
    score = rng.normal(2.5 * label).round(decimals)
    gene = rng.choice(["A", "B", "tiny"], size, p=[0.6, 0.39, 0.01])
    return pd.DataFrame({"gene": gene, "score": score, "label": label * 1})


def found(table, **options):
    return minimaxroc.evidence(table, **{"score": "score", "bootstrap": 200} | options)


@pytest.fixture
def table(folder):
    table = variants()
    table.to_csv("v.tsv", sep="\t", index=False)
    return table


def plain_window(scores, centre, population):
    """Tries every half-width at which a row enters, and the midpoints, where f has shrunk."""
    low, high = scores.min(), scores.max()
    entries = np.unique(abs(np.append(scores, population) - centre).round(9))
    for half in np.sort(np.append(entries, entries[1:] - 1e-7)):
        inside = (min(centre + half, high) - max(centre - half, low)) / (2 * half) if half else 1
        near, others = (abs(values - centre) <= half + 1e-9 for values in (scores, population))
        if min(near.sum() / 100, others.mean() / 0.03) >= inside - 1e-12:
            return near
    raise AssertionError


def sample_of(scores, label):
    keys = np.unique(scores)
    tp, fp = (
        np.append(0, [(own <= k).sum() for k in keys]) for own in (scores[label], scores[~label])
    )
    one = np.zeros(1, int)
    return Sample._of_counted(Cuts(np.append(-np.inf, keys), tp, fp, one, one, tp[-1:], fp[-1:]))


@pytest.mark.parametrize(("size", "decimals", "own"), [(150, 2, 0), (5000, 1, 0), (400, 2, 1)])
def test_windows_are_the_narrowest_that_hold_enough(size, decimals, own):
    table = variants(size, size, decimals)
    scores, label = table.score.to_numpy(), table.label.to_numpy() == 1
    population = np.sort(np.random.default_rng(1).normal(0, 0.7, 300).round(2)) if own else None
    sample = sample_of(scores, label)
    windows = Windows.of(sample, population)
    for centre, start, end in zip(windows.centres, windows.starts, windows.ends):
        near = plain_window(scores, centre, scores if population is None else population)
        counts = [running[end] - running[start] for running in (sample.curve.tp, sample.curve.fp)]
        assert counts == [(near & label).sum(), (near & ~label).sum()]


def test_the_walk_stops_at_the_first_failure_or_empty_window():
    ratios = np.array([[np.inf, 40, 3, 50, 1, 0.01, np.nan, 0.1, 0]])
    assert walked(ratios, np.array(NEEDED)).tolist() == [[1, 2, 2, 2, 4, 2, 2, 1, 1, 1]]


def test_thresholds_agree_with_the_rule_as_a_plain_loop():
    table, rng = variants(2000, decimals=1), np.random.default_rng(5)
    scores, label = table.score.to_numpy(), table.label.to_numpy() == 1
    centres, cuts = np.unique(scores)[::-1], []
    windows = np.array([plain_window(scores, centre, scores) for centre in centres]) * 1.0
    for _ in range(1000):
        times = np.bincount(rng.integers(2000, size=2000), minlength=2000)
        positives, negatives = (windows @ (times * own) / own.sum() for own in (label, ~label))
        passed = [(positives > 0) & (positives >= needed * negatives) for needed in NEEDED[1:5]]
        cuts.append([centres[own.argmin() - 1] if own[0] else np.inf for own in passed])
    expected = np.quantile(cuts, 0.95, axis=0, method="higher")
    assert found(table, bootstrap=1000).threshold[1:5].to_numpy() == pytest.approx(
        expected, abs=0.101
    )


@pytest.mark.parametrize("size", [300, 3000])
def test_each_band_has_its_own_rows_and_is_borne_out(size, folder):
    table = variants(size)
    result = found(table, save="b.json").dropna(subset="threshold")
    graded, sizes = minimaxroc.apply("b.json", table), table.label.value_counts()
    assert len(result) >= 4
    for row in result.itertuples():
        own = graded[graded.points == row.points]
        assert (row.positives, row.negatives) == (own.label.sum(), (1 - own.label).sum())
        if row.negatives:
            assert row.likelihood_ratio == pytest.approx(
                row.positives / sizes[1] * sizes[0] / row.negatives
            )
        side, beyond = int(row.points > 0), table.query(f"score {row.rule} {row.threshold}")
        hits, others = (beyond.label == side).sum(), (beyond.label != side).sum()
        low = beta.ppf(0.05, hits, sizes[side] - hits + 1)
        assert low / beta.ppf(0.95, others + 1, sizes[1 - side] - others) >= 1124 ** (
            abs(row.points) / 8
        )
    assert set(graded.evidence[graded.points == 0]) == {"indeterminate"}


def test_perfect_separation_is_not_certainty():
    result = found(pd.DataFrame({"score": range(400), "label": [0] * 200 + [1] * 200}))
    assert result.threshold.isna().tolist() == [True, *[False] * 8, True]
    assert (
        result.note[0]
        == "too few rows at the pathogenic end to confirm a likelihood ratio of 1,124"
    )
    assert result.note[9].endswith("benign end to confirm a likelihood ratio of 1/1,124")


def test_very_strong_begins_only_after_enough_rows_with_none_of_the_other_class():
    result = found(pd.DataFrame({"score": range(40_000), "label": [0] * 20_000 + [1] * 20_000}))
    assert result.threshold[0] - result.threshold[1] == pytest.approx(3 * 1124, rel=0.05)
    assert result.threshold[8] - result.threshold[9] == pytest.approx(3 * 1124, rel=0.05)


@pytest.mark.parametrize(("prior", "strongest"), [(0.0441, 1124), (0.1, 350), (0.5, 9 ** (4 / 3))])
def test_the_levels_follow_the_prior(prior, strongest):
    assert needed_ratio(-4, prior) == pytest.approx(1 / math.sqrt(strongest))


def test_direction_threads_order_counts_and_tallies_change_nothing(cli, table):
    plain = found(table)
    turned = found(table.assign(score=-table.score), direction="lower")
    assert (
        turned.assign(threshold=-turned.threshold)
        .drop(columns="rule")
        .equals(plain.drop(columns="rule"))
    )
    assert turned.rule[4] == "<="
    assert found(table[::-1], threads=1).equals(plain)
    assert found(table.value_counts().reset_index(), count="count").equals(plain)
    cli("tally v.tsv -o v.parquet")
    assert found("v.parquet").equals(plain)


def test_a_backwards_score_is_refused(table):
    with pytest.raises(minimaxroc.DataError, match="wrong way"):
        found(table.assign(score=-table.score))


def test_copies_of_a_subject_or_heavy_weights_are_not_more_evidence():
    table = variants(300).assign(who=range(300))
    once, copies = found(table).threshold.notna().sum(), pd.concat([table] * 40)
    assert found(copies).threshold.notna().sum() > once
    assert found(copies, subject="who").threshold.notna().sum() == once
    assert 0 < found(table.assign(w=1000.0), weight="w").threshold.notna().sum() <= once


def test_infinite_scores_join_the_extreme_and_unscored_rows_get_nothing(table):
    table.loc[table.score > 4.5, "score"] = np.inf
    table.loc[:99, "score"] = np.nan
    result = found(table, missing="worst", save="b.json")
    assert np.isfinite(result.threshold[1])
    graded = minimaxroc.apply("b.json", table)
    assert set(graded.points[np.isinf(table.score)]) == {4}
    assert graded.points[:100].isna().all()
    assert result.positives.sum() == graded.label[graded.points.fillna(0) != 0].sum()


def test_a_population_sizes_the_windows_and_must_be_the_same_score(table):
    common = pd.DataFrame({"score": np.random.default_rng(0).normal(0, 0.5, 1000)})
    assert found(table, population=table[["score"]]).equals(found(table))
    assert not found(table, population=common).equals(found(table))
    with pytest.raises(minimaxroc.DataError, match="same score"):
        found(table, population=common + 100)


@pytest.mark.parametrize("subjects", ["", "--subject who"])
def test_a_small_group_says_so_and_takes_the_pooled_bands(cli, table, subjects):
    table.assign(who=table.index // 2).to_csv("v.tsv", sep="\t", index=False)
    line = f"evidence v.tsv -s score --bootstrap 100 {subjects}"
    rows = cli(f"{line} --by gene --save g.json").rows
    assert {(r["threshold"], r["note"]) for r in rows[20:]} == {
        (None, "too few rows: a window needs 100")
    }
    assert cli(f"{line} --save p.json").status == 0
    grouped, pooled = (minimaxroc.apply(name, table).points for name in ("g.json", "p.json"))
    assert (grouped == pooled)[table.gene == "tiny"].all()
    assert (grouped != pooled)[table.gene == "B"].any()
    again = cli(f"evidence v.tsv --using g.json {subjects}").rows
    assert [r["likelihood_ratio"] for r in again[:20]] == [r["likelihood_ratio"] for r in rows[:20]]
    assert "pooled bands" in again[24]["note"]


def test_saved_bands_show_where_they_fall_short(cli, table):
    found(table, save="b.json")
    table.loc[table.gene == "B", "label"] = np.arange((table.gene == "B").sum()) % 2
    result = minimaxroc.evidence(table, using="b.json", by="gene").set_index(["gene", "points"])
    assert result.note["B", 4] == "falls short of a likelihood ratio of 33.5 here"
    assert result.threshold["A", 4] == result.threshold["B", 4]
    assert "short" not in result.note["A", 4]


def test_the_report_gives_each_classs_share_with_evidence(cli, table):
    found(table, save="b.json")
    graded = minimaxroc.apply("b.json", table)
    share = f"{(graded.points[graded.label == 1] != 0).mean():.1%} get any evidence"
    assert share in cli("report v.tsv --using b.json").out
    assert cli("report v.tsv --using b.json --by gene -o b.html").status == 0
    page = Path("b.html").read_text("utf-8")
    assert page.count("Local likelihood ratio against") == 2
    assert "minimaxroc report v.tsv --using b.json --by gene<" in page
    in_legends = re.findall(r"</svg>(?:PP3|BP4) [^:]+: [≥≤] ([^<]+)", page)
    assert in_legends and max(map(len, in_legends)) < 9
    (shares,) = json.loads(cli("report v.tsv --using b.json --format json").out)["with_evidence"]
    assert shares["PP3"] == [((graded.points > 0) & (graded.label == k)).sum() for k in (1, 0)]
    cli("report v.tsv --using b.json --prevalence 0.1").assert_fails(2, "--prevalence")


def test_a_vcf_comes_back_with_points(cli):
    cli("evidence annotated.vcf --labels clinvar.vcf -s REVEL --save b.json --plot b.svg")
    assert "PP3 supporting: ≥ 0.674<" in Path("b.svg").read_text("utf-8")
    assert cli("apply b.json annotated.vcf -o graded.vcf").status == 0
    written = cli("apply b.json graded.vcf --format tsv ").rows
    assert all(
        row["INFO/MINIMAXROC_POINTS"] == row["points"]
        for row in written
        if row["points"] is not None
    )
    assert {0, 1} <= {row["points"] for row in written}


def test_what_cannot_be_done_is_refused(cli, table):
    found(table, save="b.json")
    cli("threshold v.tsv --using b.json").assert_fails(2, "no one cut")
    cli("evidence scores.tsv --using rule.json").assert_fails(2, "no bands")
    cli("evidence v.tsv --where gene=tiny --save x.json").assert_fails(1, "too few rows")
    cli("evidence v.tsv --prior 0.95").assert_fails(2, "under 0.9")
    saved = json.loads(Path("b.json").read_text())
    saved["bands"][0]["threshold"] = -9
    Path("b.json").write_text(json.dumps(saved))
    cli("apply b.json v.tsv").assert_fails(1, "not in order")


def test_stored_bands_open(cli):
    stored = Path(__file__).parent.parent / "stored/bands_v2.json"
    graded = minimaxroc.apply(stored, pd.DataFrame({"score": [13.5, 13.4, 4.2, 4.1]}))
    assert graded.points.tolist() == [1, 0, 0, -1]
