"""The Python functions: the commands' options as keywords, and their tables as DataFrames."""

# The annotations stay text, as inspect would otherwise look for names that only mypy imports.
from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, fields
from difflib import get_close_matches
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np
import pyarrow as pa

from minimaxroc.analyses import analysis_of
from minimaxroc.analyses.job import run
from minimaxroc.errors import DataError, UsageError
from minimaxroc.options.apply import ApplyOptions
from minimaxroc.options.auc import AucOptions, CompareOptions
from minimaxroc.options.evidence import EvidenceOptions
from minimaxroc.options.gas import GasOptions
from minimaxroc.options.inputs import TableOptions
from minimaxroc.options.output import DestinationOptions, OutputOptions
from minimaxroc.options.report import ReportOptions
from minimaxroc.options.roc import RocOptions
from minimaxroc.options.threshold import ThresholdOptions
from minimaxroc.results import unused_name
from minimaxroc.signatures import COLUMN_KEYWORDS, SYNONYMS, keywords_of, keywords_source
from minimaxroc.tables import SparseScores, with_plain_text

if TYPE_CHECKING:
    from pandas import DataFrame

    from minimaxroc import keywords as typed


@keywords_of(ThresholdOptions)
def threshold(data: Any = None, **options: Unpack[typed.ThresholdKeywords]) -> DataFrame:
    """The operating point of each score and group: by default, the minimax threshold."""
    return _call("threshold", ThresholdOptions, data, options)


@keywords_of(RocOptions)
def roc(data: Any = None, **options: Unpack[typed.RocKeywords]) -> DataFrame:
    """The ROC and precision-recall table, a row for each cut."""
    return _call("roc", RocOptions, data, options)


@keywords_of(AucOptions)
def auc(data: Any = None, **options: Unpack[typed.AucKeywords]) -> DataFrame:
    """The area under each score's curve, with an interval and a test."""
    return _call("auc", AucOptions, data, options)


@keywords_of(CompareOptions)
def compare(data: Any = None, **options: Unpack[typed.CompareKeywords]) -> DataFrame:
    """The difference in AUC of each pair of scores, and its test."""
    return _call("compare", CompareOptions, data, options)


@keywords_of(EvidenceOptions)
def evidence(data: Any = None, **options: Unpack[typed.EvidenceKeywords]) -> DataFrame:
    """The bands of each score that count as ACMG/AMP evidence, PP3 and BP4."""
    return _call("evidence", EvidenceOptions, data, options)


@keywords_of(GasOptions)
def gas_select(data: Any = None, **options: Unpack[typed.GasKeywords]) -> DataFrame:
    """The features that Greedy AUC Stepwise selects, with their held-out AUC."""
    return _call("gas-select", GasOptions, data, options)


@keywords_of(ApplyOptions)
def apply(
    saved: typed.Saved, data: Any = None, **options: Unpack[typed.ApplyKeywords]
) -> DataFrame:
    """The table with the calls of a saved rule or model. A DataFrame keeps its index."""
    called = _call("apply", ApplyOptions, data, {**options, "saved": saved})
    if hasattr(data, "iloc") and len(called) == len(data) and not options.get("transpose"):
        from_index = {str(name or "") for name in data.index.names} - set(data.columns)
        return called.drop(columns=from_index, errors="ignore").set_axis(data.index)
    return called


@dataclass(frozen=True, repr=False)
class Page:
    """A report. A notebook shows it in a frame, which keeps its styles to itself."""

    html: str

    def _repr_html_(self) -> str:
        size = 'style="width: 100%; height: 900px; border: 0"'
        return f'<iframe title="minimaxroc report" {size} srcdoc="{escape(self.html)}"></iframe>'


@keywords_of(ReportOptions, DestinationOptions)
def report(data: Any = None, **options: Unpack[typed.ReportKeywords]) -> Page:
    """The report as a page, which a notebook shows. `output` also saves it."""
    if options.get("format") not in (None, "html"):
        raise UsageError("In Python a report is a page; the other functions give its tables.")
    with TemporaryDirectory() as folder:
        path = Path(options.get("output") or Path(folder, "report.html"))
        if path.suffix.lower() not in (".html", ".htm"):
            raise UsageError("In Python a report is a page; give an output that ends in .html.")
        keywords = {key: value for key, value in options.items() if key != "format"}
        _parts("report", ReportOptions, data, keywords | {"output": path})
        return Page(path.read_text("utf-8"))


def _call(
    name: str, declared: type[TableOptions], data: Any, keywords: Mapping[str, Any]
) -> DataFrame:
    parts = _parts(name, declared, data, keywords)
    frame = pa.concat_tables(map(with_plain_text, parts), promote_options="permissive").to_pandas()
    if name == "gas-select" and (metadata := parts[0].schema.metadata):
        frame.attrs["model"] = metadata[b"model"].decode()
    return frame


def _parts(
    name: str, declared: type[TableOptions], data: Any, given: Mapping[str, Any]
) -> list[pa.Table]:
    for synonym, keyword in SYNONYMS.items():
        if given.get(synonym) is not None and given.get(keyword) is not None:
            raise UsageError(f"{synonym} and {keyword} are one option; give only one of them.")
    keywords = {
        SYNONYMS.get(key, key): value
        for key, value in given.items()
        if value is not None or key not in {*SYNONYMS, *SYNONYMS.values()}
    }
    output = {f.name: keywords.pop(f.name) for f in fields(OutputOptions) if f.name in keywords}
    known = [field.name for field in fields(declared)]
    if unknown := next((key for key in keywords if key not in known), None):
        close = "".join(f"; did you mean {key!r}?" for key in get_close_matches(unknown, known, 1))
        raise TypeError(
            f"{name.replace('-', '_')}() got an unexpected keyword argument {unknown!r}{close}"
        )
    if data is None:
        data = _table_of_arrays(keywords)
    elif isinstance(data, list | tuple) and not data:
        raise UsageError("The list of tables is empty.")
    elif any(_is_array(key, value) for key, value in keywords.items()):
        raise UsageError("Give a table and the names of its columns, or score=array, label=array.")
    if output.keys() & {"format", "no_output_header"} and output.get("output") is None:
        raise UsageError("format and no_output_header are for the file that output names.")
    sources = [
        os.fsdecode(s) if isinstance(s, os.PathLike) else s
        for s in (data if isinstance(data, list | tuple) else [data])
    ]
    analysis = analysis_of(name)
    with ExitStack() as cleanup:
        for key in keywords.keys() & {"saved", "using"}:
            keywords[key] = _as_files(keywords[key], cleanup)
        return run(analysis, sources, declared(**keywords), OutputOptions(**output), returning=True)


def _as_files(saved: Any, cleanup: ExitStack, name: str = "model") -> Any:
    """A result of `gas_select` is read as the file that it would have been saved to."""
    if isinstance(saved, list | tuple):
        return [_as_files(own, cleanup, f"model_{n}") for n, own in enumerate(saved, 1)]
    if not hasattr(saved, "attrs"):
        return saved
    if "model" not in saved.attrs:
        raise UsageError("This table has no model. Give gas_select's own result, or use save=.")
    path = Path(cleanup.enter_context(TemporaryDirectory()), f"{name}.json")
    path.write_text(saved.attrs["model"], "utf-8")
    return path


def _table_of_arrays(keywords: dict[str, Any]) -> dict[str, Any] | SparseScores:
    """Moves the keywords' arrays into a table, and leaves their names in their place."""
    scores = keywords.get("score")
    if scores is None or isinstance(scores, str):
        raise UsageError("Give a path or a table, or score=array and label=array.")
    table: dict[str, Any]
    if is_sparse := hasattr(scores, "tocsr"):
        if keywords.get("transpose"):
            raise UsageError(
                "For a sparse matrix with a row for each feature, give score=matrix.T."
            )
        scores = scores.reshape(-1, 1) if scores.ndim == 1 else scores
        table = dict.fromkeys(f"score_{n + 1}" for n in range(scores.shape[1]))
    elif isinstance(scores, Mapping) or hasattr(scores, "columns"):
        table = {str(name): scores[name] for name in getattr(scores, "columns", scores)}
    elif np.ndim(scores) == 2:
        table = {f"score_{n}": column for n, column in enumerate(np.asarray(scores).T, 1)}
    else:
        table = {str(getattr(scores, "name", None) or "score"): scores}
    keywords["score"] = tuple(table)
    for keyword, name in COLUMN_KEYWORDS.items():
        if (values := keywords.get(keyword)) is not None and not isinstance(values, str):
            keywords[keyword] = unused_name(name, table)
            table[keywords[keyword]] = values
    indexes = [values.index for values in table.values() if hasattr(values, "iloc")]
    if not all(index.equals(indexes[0]) for index in indexes):
        raise DataError("the Series have different indexes. Align them, or pass .to_numpy().")
    if is_sparse:
        others = {name: values for name, values in table.items() if values is not None}
        return SparseScores(scores, keywords["score"], others)
    return table


def _is_array(keyword: str, value: Any) -> bool:
    """Whether a keyword that takes one column's name holds its values instead."""
    return keyword in ("label", "weight", "count") and np.ndim(value) > 0


if __name__ == "__main__":
    Path(__file__).with_name("keywords.py").write_text(keywords_source(), "utf-8")
