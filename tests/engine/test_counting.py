import numpy as np
import pytest

from minimaxroc.engine.counting import Budget, TallyBuilder, pool_groups
from minimaxroc.engine.curves import Curves
from minimaxroc.parallel import thread_workers
from tests.samples import shrink_blocks

WIDTH, GROUPS = 2, 4


def listed(side, segment):
    """A segment's scores, one for each row."""
    part = slice(side.starts[segment], side.ends[segment])
    return np.repeat(side.scores[part], 1 if side.counts is None else side.counts[part]).tolist()


@pytest.mark.parametrize("seed", range(60))
def test_any_batches_and_budget_give_each_segments_sorted_scores(seed, monkeypatch):
    shrink_blocks(monkeypatch)
    random = np.random.default_rng(seed)
    size = 300
    scores = (random.normal(size=(size, WIDTH)) * random.choice([0.3, 3, 1e6], WIDTH)).round()
    for special in np.nan, np.inf, -np.inf:
        scores[random.random(scores.shape) < random.choice([0, 0.1])] = special
    positive = random.random(size) < random.choice([0.02, 0.5])
    # Groups turn up late, and sort anywhere among those met before.
    groups = random.integers(1 + np.arange(size) * GROUPS // size)
    counts = random.integers(1, 4, size) if seed % 2 else None
    names, met = random.permutation(GROUPS), 1

    with thread_workers(1 + seed % 3 // 2) as workers:
        budget = Budget(random.choice([1500, 10_000, 1 << 30]), workers=workers)
        builder = TallyBuilder(WIDTH, lambda: np.argsort(names[:met]), budget=budget)
        for rows in np.split(np.arange(size), np.sort(random.integers(size, size=40))):
            met = max(met, groups[rows].max(initial=0) + 1)
            builder.add(
                scores[rows],
                positive[rows],
                groups[rows],
                counts if counts is None else counts[rows],
            )
        tally = builder.finish()
        pooled = pool_groups(tally, np.arange(len(tally)) // met, budget)

    def expected(rows, score):
        values = np.repeat(scores[rows, score], 1 if counts is None else counts[rows])
        return sorted(values[~np.isnan(values)].tolist()), np.isnan(values).sum()

    for name, members in ("positives", positive), ("negatives", ~positive):
        side = getattr(tally, name)
        for segment in range(len(tally)):
            score, place = divmod(segment, met)
            values, unscored = expected(members & (groups == np.argsort(names[:met])[place]), score)
            assert listed(side, segment) == values
            assert (side.scored[segment], side.unscored[segment]) == (len(values), unscored)
        for score in range(WIDTH):
            assert listed(getattr(pooled, name), score) == expected(members, score)[0]

    nothing = np.zeros(WIDTH, np.int64)
    curve = Curves(pooled, np.ones(WIDTH, bool), nothing, nothing).whole(0)
    values = expected(positive, 0)[0]
    assert curve.tp[1:].tolist() == np.searchsorted(values, curve.key[1:], "right").tolist()


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("memory", [1000, 1 << 30])
def test_threads_that_share_a_column_sort_it_whole(threads, memory, monkeypatch):
    shrink_blocks(monkeypatch)
    random = np.random.default_rng(threads)
    scores = random.choice([*random.normal(size=400), *[np.nan, np.inf, -np.inf, 0] * 20], 600)
    positive = random.random(600) < 0.2
    with thread_workers(threads) as workers:
        builder = TallyBuilder(1, budget=Budget(memory, workers=workers))
        for rows in np.split(np.arange(600), 12):
            builder.add(scores[rows, None], positive[rows], None, None)
        tally = builder.finish()
    for side, values in zip(tally.sides, (scores[positive], scores[~positive])):
        assert listed(side, 0) == sorted(values[~np.isnan(values)].tolist())
        assert side.unscored[0] == np.isnan(values).sum()


@pytest.mark.parametrize("seed", range(24))
def test_batches_of_one_group_each_need_no_group_for_each_row(seed, monkeypatch):
    shrink_blocks(monkeypatch)
    random = np.random.default_rng(seed)
    width, order = 1 + seed % 2, random.permutation(GROUPS)
    scores = random.normal(size=(GROUPS, 90, width)).round(random.choice([0, 6]))
    positive = random.random((GROUPS, 90)) < random.choice([0.01, 0.5])
    budget = Budget(random.choice([1500, 10_000, 1 << 30]))
    builder = TallyBuilder(width, lambda: order, budget=budget)
    for group in order.tolist():
        for rows in np.split(np.arange(90), 9):
            builder.add(scores[group, rows], positive[group, rows], group, None)
    for side, members in zip(builder.finish().sides, (positive, ~positive)):
        for segment in range(width * GROUPS):
            score, group = segment // GROUPS, order[segment % GROUPS]
            assert listed(side, segment) == sorted(scores[group, members[group], score])
