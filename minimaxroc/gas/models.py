"""The table of models: how each is built from the options, and described in a saved file."""

from collections.abc import Callable
from typing import NamedTuple

from minimaxroc.gas.logistic import Logistic
from minimaxroc.gas.model import Model
from minimaxroc.options.gas import SearchOptions


class ModelKind(NamedTuple):
    """A model is saved as its predictor is, in `scoring.saved_predictor`."""

    build: Callable[[SearchOptions], Model]
    describe: Callable[[SearchOptions], str]


def _svm(options: SearchOptions) -> Model:
    from minimaxroc.gas.kernels import Kernel
    from minimaxroc.gas.svm import Svm

    return Svm(Kernel(options.kernel or "linear", options.gamma, options.degree), options.cost)


def _sklearn(options: SearchOptions) -> Model:
    from minimaxroc.gas.sklearn_model import SklearnModel

    return SklearnModel(options.model, options.seed)


MODELS = {
    "logistic": ModelKind(
        lambda options: Logistic(options.penalty),
        lambda options: f"logistic regression (ridge {options.penalty:g})",
    ),
    "svm": ModelKind(
        _svm,
        lambda o: f"a support vector machine ({o.kernel or 'linear'} kernel, cost {o.cost:g})",
    ),
}


def kind_of(options: SearchOptions) -> ModelKind:
    if isinstance(options.model, str):
        return MODELS[options.model]
    return ModelKind(_sklearn, lambda options: type(options.model).__name__)
