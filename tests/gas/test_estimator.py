import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import minimaxroc
from minimaxroc import GasClassifier
from tests.gas import plain

# As for scikit-learn's own threshold classifiers.
EXCUSED = {"check_classifiers_train": "predict cuts at the threshold, not at a risk of one half"}


@parametrize_with_checks([GasClassifier(3, threads=1)], expected_failed_checks=lambda _: EXCUSED)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_selects_what_gas_select_does():
    table = plain.frame(*plain.cohort("normal", 80, 12, 0))
    fitted = GasClassifier(3).fit(table.drop(columns="label"), table["label"])
    wanted = minimaxroc.gas_select(table, k=3, cv=0)
    assert list(fitted.feature_names_in_[fitted.selected_]) == list(wanted["feature"])
    assert set(fitted.get_feature_names_out()) == set(wanted["feature"])
    assert list(fitted.train_auc_) == list(wanted["train_auc"])


def test_scikit_learns_logistic_regression_agrees_with_ours():
    x, y = plain.cohort("normal", 80, 6, 1)
    theirs = GasClassifier(2, model=LogisticRegression(tol=1e-10)).fit(x[:, :-1], y)
    ours = GasClassifier(2).fit(x[:, :-1], y)
    assert theirs.decision_function(x[:, :-1]) == pytest.approx(
        ours.decision_function(x[:, :-1]), abs=1e-5
    )


@pytest.mark.parametrize("model", [GaussianNB(), DecisionTreeClassifier(min_samples_leaf=5)])
def test_any_classifier_can_be_the_model(model):
    x, y = plain.cohort("normal", 80, 5, 2)
    x[:, 2] = x[:, 2] * (1 + 9 * y) - 6 * y
    assert list(GasClassifier(1, model=model).fit(x, y).selected_) == [2]


def test_works_as_a_step_of_a_pipeline():
    x, y = plain.cohort("normal", 100, 12, 3)
    x[:, 0] += 2 * y
    pipeline = make_pipeline(GasClassifier(2), GaussianNB())
    assert cross_val_score(pipeline, x, y, cv=3, scoring="roc_auc").mean() > 0.85


def test_a_feature_may_be_constant_in_an_inner_fold():
    x, y = plain.cohort("normal", 40, 5, 4)
    x[:, 4] = 0
    x[0, 4] = 1
    fitted = GasClassifier(2, model=LinearDiscriminantAnalysis(), objective="cv-auc").fit(x, y)
    assert fitted.selected_[0] != 4
