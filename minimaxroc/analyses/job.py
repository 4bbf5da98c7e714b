"""Running an analysis: its threads, temporary files and outputs, for the CLI and the API."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import pyarrow as pa

from minimaxroc import feedback
from minimaxroc.errors import DataError, UsageError
from minimaxroc.options.inputs import TableOptions
from minimaxroc.options.output import OutputOptions
from minimaxroc.parallel import Workers, thread_workers
from minimaxroc.results import Result
from minimaxroc.tables import (
    STANDARD_INPUT,
    STANDARD_OUTPUT,
    TYPED_FORMATS,
    Destination,
    Destinations,
    OutputSpec,
    encoding_of,
    names_vcf,
    with_fields,
    write_table,
)


@dataclass(frozen=True)
class Job:
    """One run of a command. `cleanup` closes once the result, in this `format`, is written.

    A `typed` result goes where numbers and text differ: to JSON, Parquet or a DataFrame. The result
    `may_be_vcf` if no option or suffix asks for a table. `command` is the command line, if any.
    """

    sources: Sequence[Any]
    workers: Workers
    cleanup: ExitStack
    destination: Destination | None = None
    format: str | None = None
    typed: bool = False
    may_be_vcf: bool = False
    command: str = ""
    returning: bool = False


def run[AnyOptions: TableOptions](
    analysis: Callable[[Job, AnyOptions], Result],
    sources: Sequence[Any],
    options: AnyOptions,
    output: OutputOptions,
    *,
    returning: bool = False,
    command: str = "",
) -> list[pa.Table]:
    """Writes the result; or, when `returning`, gives it back and writes only what was named."""
    paths = [path for path in (*sources, *options.paths("read")) if isinstance(path, str)]
    if paths.count(STANDARD_INPUT) > 1:
        raise UsageError("Standard input can be read only once; name the other file.")
    main = STANDARD_OUTPUT if output.output is None and not returning else output.output
    with ExitStack() as cleanup:
        cleanup.callback(feedback.quiet.reset, feedback.quiet.set(output.quiet))
        destinations = cleanup.enter_context(Destinations(paths))
        for path in [*options.paths("written"), *([] if main is None else [main])]:
            destinations.reserve(path)
        workers = cleanup.enter_context(thread_workers(options.threads))
        written = OutputSpec(output.format, output.fields, output.no_output_header)
        destination = None if main is None else destinations[main]
        format = None
        is_plain = destination is not None and options.writes_vcf and written == OutputSpec()
        if is_plain and names_vcf(str(main)):
            format = "vcf"
        elif destination is not None and options.writes_table:
            format = encoding_of(destination, written).format
        may_be_vcf = format == "vcf" or (main == STANDARD_OUTPUT and is_plain)
        typed = returning or format in TYPED_FORMATS
        result = analysis(
            Job(
                sources,
                workers,
                cleanup,
                destination,
                format,
                typed,
                may_be_vcf,
                command,
                returning,
            ),
            options,
        )
        parts = list(result.parts) if returning and result.parts is not None else result.parts
        for path, content in result.files.items():
            if isinstance(content, bytes):
                destinations[path].write(content)
            else:
                write_table([content], destinations[path], OutputSpec(), workers)
        if destination is not None and parts is not None and format != "vcf":
            if destination.isatty():
                # A bar would be drawn over the rows.
                cleanup.callback(
                    feedback.progress_display.reset, feedback.progress_display.set(None)
                )
            written = replace(written, format=result.format or output.format)
            write_table(_with_progress(parts), destination, written, workers)
        if destination is not None:
            destination.flush()
        if result.failure and not returning:
            raise DataError(result.failure)
    return [with_fields(part, output.fields) for part in parts or ()] if returning else []


def _with_progress(parts: Iterable[pa.Table]) -> Iterator[pa.Table]:
    with feedback.progress("Writing rows") as advance:
        for part in parts:
            yield part
            advance(len(part))
