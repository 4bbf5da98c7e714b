import numpy as np
import pytest

from minimaxroc.engine.resampling import Stream
from minimaxroc.gas.design import Features
from minimaxroc.gas.folds import Samples
from minimaxroc.gas.judge import Judge
from minimaxroc.gas.kernels import Kernel
from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.objectives import OBJECTIVES
from minimaxroc.gas.svm import Svm
from minimaxroc.parallel import SERIAL
from tests.gas import plain


def judge_of(kind, rows, columns, model, objective):
    x, y = plain.cohort(kind, rows, columns, rows)
    x[:, 5] = x[:, 0] + 1e-6 * x[:, 6]
    features = Features(np.ascontiguousarray(x.T), np.arange(columns + 1))
    return Judge(features, Samples.of(y), model, OBJECTIVES[objective], Stream(()), SERIAL)


@pytest.mark.parametrize("kind", ["normal", "log-normal", "genotype"])
@pytest.mark.parametrize(("rows", "columns"), [(25, 1400), (200, 300), (5000, 12)])
@pytest.mark.parametrize("ridge", [0, 1, 50])
def test_flattering_scores_are_never_worse_than_exact_ones(kind, rows, columns, ridge):
    judge = judge_of(kind, rows, columns, Logistic(ridge), "auc")
    design, node, bounded_somewhere = judge.design, judge.root(), False
    for _ in range(4):
        base, parent = design.scaled(node.columns), node.predictors[0]
        screen = judge.model.screen(base, parent, design.positive, rows)
        bounded, flattering = screen.flattering_scores(design.rough)
        if len(bounded):
            exact = judge.model.fit(base, design.scaled(bounded), design.positive, parent).scores
            assert np.where(design.positive, flattering >= exact, flattering <= exact).all()
            bounded_somewhere = True
        node = judge.extended(node, next(judge.improvements(node), judge.unused(node)[0]))
    assert bounded_somewhere


@pytest.mark.parametrize("objective", ["auc", "aic", "cv-auc"])
@pytest.mark.parametrize("kind", ["normal", "genotype"])
def test_ceilings_hold_and_spare_most_candidates(kind, objective):
    judge = judge_of(kind, 150, 400, Logistic(1), objective)
    node = judge.extended(judge.extended(judge.root(), 0), 1)
    candidates = judge.unused(node)
    merits, ceilings = judge.exact(node, candidates)[0], judge.ceilings(node, candidates)
    assert (ceilings >= merits - 1e-12).all()
    assert np.mean(ceilings >= merits.max()) < 0.6


@pytest.mark.parametrize("kind", ["normal", "log-normal", "genotype"])
@pytest.mark.parametrize(
    ("cost", "objective"), [(0.01, "auc"), (1, "auc"), (30, "auc"), (1, "cv-auc")]
)
def test_the_svms_ceilings_hold(kind, cost, objective):
    judge = judge_of(kind, 70, 480, Svm(Kernel("linear"), cost), objective)
    node = judge.root()
    for feature in 0, 1, 2:
        node = judge.extended(node, feature)
        candidates = judge.unused(node)[:120]
        merits, ceilings = judge.exact(node, candidates)[0], judge.ceilings(node, candidates)
        assert (ceilings >= merits - 1e-12).all()
    assert np.mean(ceilings < 1) > 0.5
