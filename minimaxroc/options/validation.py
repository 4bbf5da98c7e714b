"""The options of the commands that judge saved files, and risks."""

from typing import Any

from minimaxroc.options.declare import option
from minimaxroc.options.inputs import COLUMNS, ROWS


def several_using_option() -> Any:
    text = "Test a saved rule or model on this table. Repeatable; a model may stand beside -s."
    return option((), text, ROWS, "SAVED", path="read")


def risk_option() -> Any:
    text = "The score is a predicted probability. Adds its calibration, or its net benefit."
    return option(False, text, COLUMNS)
