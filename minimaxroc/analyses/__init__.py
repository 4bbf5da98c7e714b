"""A function for each command, shared by the CLI and the Python API: options in, result out."""

from collections.abc import Callable, Iterator
from typing import Any

from minimaxroc import feedback
from minimaxroc.results import Result


def analysis_of(command: str) -> Callable[[Any, Any], Result]:
    """Imported on demand, so that a run loads only what it uses."""
    analysis: Callable[[Any, Any], Result]
    match command:
        case "threshold":
            from minimaxroc.analyses.threshold.command import threshold as analysis
        case "roc":
            from minimaxroc.analyses.roc import roc as analysis
        case "auc":
            from minimaxroc.analyses.auc import auc as analysis
        case "compare":
            from minimaxroc.analyses.compare.command import compare as analysis
        case "evidence":
            from minimaxroc.analyses.evidence.command import evidence as analysis
        case "gas-select":
            from minimaxroc.analyses.gas.command import gas_select as analysis
        case "apply":
            from minimaxroc.analyses.apply import apply as analysis
        case "report":
            from minimaxroc.analyses.report.command import report as analysis
        case "tally":
            from minimaxroc.analyses.tally import tally as analysis

    def with_notices_summed(job: Any, options: Any) -> Result:
        # Until the job ends, as a result that streams is still reading while it is written.
        job.cleanup.enter_context(feedback.summed())
        result = analysis(job, options)
        if not isinstance(result.parts, Iterator):
            feedback.release()
        return result

    return with_notices_summed
