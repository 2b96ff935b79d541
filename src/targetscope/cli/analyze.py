"""`targetscope analyze`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from targetscope.cli import options
from targetscope.errors import SOME_ROWS_FAILED, TargetscopeError


def analyze(
    file: Annotated[
        Path | None, Argument(help="CSV, TSV, Excel, JSON, JSON Lines, Parquet or text; - is standard input.")
    ] = None,
    text: Annotated[str | None, Option(help="One text, in place of a file.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="[default: standard output]")] = None,
    to: options.To = None,
    text_column: options.TextColumn = None,
    target: Annotated[
        list[str] | None, Option(help="Give the sentiment toward this name; may be repeated.")
    ] = None,
    targets: Annotated[Path | None, Option(help="A file of such names: `name: alias, alias` a line.")] = None,
    model: options.Model = None,
    threshold: options.Threshold = None,
    kind: options.Kind = None,
    resume: Annotated[bool, Option("--resume", help="Finish a job that was interrupted.")] = False,
    overwrite: options.Overwrite = False,
    format: Annotated[str | None, Option(help="The input's format. [default: by the file's ending]")] = None,
    encoding: Annotated[str | None, Option(help="For input not in UTF-8, UTF-16 or Windows-1252.")] = None,
    sheet: Annotated[str | None, Option(help="The sheet of a workbook that has several.")] = None,
    no_header: Annotated[bool, Option("--no-header", help="The table's first row is data.")] = False,
    threads: options.Threads = None,
    device: options.Device = "cpu",
) -> None:
    """Find the targets of texts and the sentiment toward each."""
    from targetscope.cli.job import Job
    from targetscope.formats.names import read_names
    from targetscope.formats.tables import TableOptions
    from targetscope.runtime.analyzer import load

    source = file if text is None else text
    if source is None or (file is not None and text is not None):
        raise TargetscopeError("give either a file (- for standard input) or --text")
    if output is None and (resume or to):
        raise TargetscopeError("--resume and --to need an output file: -o FILE")
    names: dict[str, list[str]] = {name: [] for name in target or ()}
    names |= read_names(targets) if targets else {}
    job = Job(
        analyzer=load(model, threshold=threshold, kind=kind, threads=threads, device=device),
        source=source,
        table=TableOptions(
            text_column=text_column, format=format, encoding=encoding, sheet=sheet, header=not no_header
        ),
        names=names or None,
    )
    if output is None or output == Path("-"):
        job.run_to_stdout()
    else:
        job.run_to_file(output, to, resume=resume, overwrite=overwrite)
    if job.tally["errors"]:
        raise Exit(SOME_ROWS_FAILED)
