"""`targetscope report`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from targetscope.cli import options
from targetscope.cli.console import say


def report(
    results: Annotated[Path, Argument(help="What `analyze` wrote.")],
    output: Annotated[
        list[Path], Option("--output", "-o", help="A page (.html) or a workbook (.xlsx); may be repeated.")
    ],
    by: Annotated[str | None, Option(help="A column whose groups are compared.")] = None,
    date: Annotated[str | None, Option(help="A column of dates, for the trend.")] = None,
    period: Annotated[
        str | None, Option(help="day, week, month, quarter or year. [default: by the dates' range]")
    ] = None,
    date_order: Annotated[str | None, Option(help="dmy, mdy or ymd, where the dates do not show it.")] = None,
    themes: Annotated[Path | None, Option(help="A file with `theme: word, word` on each line.")] = None,
    language: Annotated[str, Option(help="The texts' language, for grouping by lemma.")] = "en",
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Summarise results: what is praised and criticised, by whom and when."""
    from targetscope.files import check_destination
    from targetscope.report.build import build_report, check_ending

    for path in output:
        check_ending(path)
        check_destination(path, inputs=[results], overwrite=overwrite)
    built = build_report(
        results,
        by=by,
        date=date,
        period=period,
        date_order=date_order,
        themes=themes,
        language=language,
        title=title,
    )
    for path in output:
        built.save(path)
        say(f"Wrote {path}")
