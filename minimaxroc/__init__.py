"""Minimax thresholds, ROC tables and Greedy AUC Stepwise feature selection."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from minimaxroc.errors import DataError, MinimaxrocError, UsageError

if TYPE_CHECKING:
    from minimaxroc.api import apply, auc, compare, evidence, gas_select, report, roc, threshold
    from minimaxroc.gas.estimator import GasClassifier

__version__ = "0.2.0"
__all__ = [
    "DataError",
    "GasClassifier",
    "MinimaxrocError",
    "UsageError",
    "apply",
    "auc",
    "compare",
    "evidence",
    "gas_select",
    "report",
    "roc",
    "threshold",
]


def _load(name: str) -> Any:
    # Loaded on first use, so that the command line pays only for what it runs.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "gas.estimator" if name == "GasClassifier" else "api"
    return getattr(import_module(f"{__name__}.{module}"), name)


if not TYPE_CHECKING:
    # A type checker that saw this would accept any misspelt name.
    __getattr__ = _load


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
