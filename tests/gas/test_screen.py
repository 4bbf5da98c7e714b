import numpy as np
import pytest

from minimaxroc.engine.resampling import RandomKey
from minimaxroc.gas.design import Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.kernels import Kernel
from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.objectives import OBJECTIVES
from minimaxroc.gas.ranker import CandidateRanker
from minimaxroc.gas.svm import Svm
from minimaxroc.parallel import SERIAL
from tests.gas import plain


def judge_of(kind, rows, columns, model, objective):
    x, y = plain.cohort(kind, rows, columns, rows)
    x[:, 5] = x[:, 0] + 1e-6 * x[:, 6]
    features = Features(np.ascontiguousarray(x.T), np.arange(columns + 1))
    return CandidateRanker(
        features, Samples.of(y), model, OBJECTIVES[objective], RandomKey(()), SERIAL
    )


@pytest.mark.parametrize("kind", ["normal", "log-normal", "genotype"])
@pytest.mark.parametrize(("rows", "columns"), [(25, 1400), (200, 300), (5000, 12)])
@pytest.mark.parametrize("ridge", [0, 1, 50])
def test_flattering_scores_are_never_worse_than_exact_ones(kind, rows, columns, ridge):
    ranker = judge_of(kind, rows, columns, Logistic(ridge), "auc")
    design, node, bounded_somewhere = ranker.design, ranker.root(), False
    for _ in range(4):
        base, parent = design.scaled(node.columns), node.predictors[0]
        screen = ranker.model.screen(base, parent, design.positive, rows)
        bounded, flattering = screen.optimistic_scores(design.rough)
        if len(bounded):
            exact = ranker.model.fit(base, design.scaled(bounded), design.positive, parent).scores
            assert np.where(design.positive, flattering >= exact, flattering <= exact).all()
            bounded_somewhere = True
        node = ranker.extended(node, next(ranker.improvements(node), ranker.unused(node)[0]))
    assert bounded_somewhere


@pytest.mark.parametrize("objective", ["auc", "aic", "cv-auc"])
@pytest.mark.parametrize("kind", ["normal", "genotype"])
def test_ceilings_hold_and_spare_most_candidates(kind, objective):
    ranker = judge_of(kind, 150, 400, Logistic(1), objective)
    node = ranker.extended(ranker.extended(ranker.root(), 0), 1)
    candidates = ranker.unused(node)
    merits, ceilings = ranker.exact(node, candidates)[0], ranker.ceilings(node, candidates)
    assert (ceilings >= merits - 1e-12).all()
    assert np.mean(ceilings >= merits.max()) < 0.6


@pytest.mark.parametrize("kind", ["normal", "log-normal", "genotype"])
@pytest.mark.parametrize(
    ("cost", "objective"), [(0.01, "auc"), (1, "auc"), (30, "auc"), (1, "cv-auc")]
)
def test_the_svms_ceilings_hold(kind, cost, objective):
    ranker = judge_of(kind, 70, 480, Svm(Kernel("linear"), cost), objective)
    node = ranker.root()
    for feature in 0, 1, 2:
        node = ranker.extended(node, feature)
        candidates = ranker.unused(node)[:120]
        merits, ceilings = ranker.exact(node, candidates)[0], ranker.ceilings(node, candidates)
        assert (ceilings >= merits - 1e-12).all()
    assert np.mean(ceilings < 1) > 0.5
