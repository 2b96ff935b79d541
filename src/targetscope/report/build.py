"""A report: its tables, and saving them as a page or a workbook."""

import html
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from targetscope.errors import TargetscopeError
from targetscope.files import replacing
from targetscope.formats.corpora import read_any_records
from targetscope.formats.frames import frame_records, is_frame
from targetscope.formats.names import read_names
from targetscope.formats.native import Record, to_record
from targetscope.formats.tidy import write_workbook
from targetscope.report.collect import collect
from targetscope.report.grouping import Grouper, Themes
from targetscope.report.page import render_page
from targetscope.report.tables import PERIODS, choose_period, groups_table, targets_table, trend_table
from targetscope.report.words import words_table
from targetscope.types import Result

ENDINGS = (".html", ".htm", ".xlsx")


@dataclass(frozen=True, kw_only=True, eq=False)
class Report:
    """`targets`, `groups`, `trend` and `words` are the tables; docs/reports.md has their columns."""

    title: str
    by: str | None
    period: str | None
    targets: pl.DataFrame
    groups: pl.DataFrame
    trend: pl.DataFrame
    words: pl.DataFrame
    texts: pl.DataFrame = field(repr=False)
    mentions: pl.DataFrame = field(repr=False)

    def html(self) -> str:
        return render_page(self)

    def save(self, path: str | Path) -> None:
        """Write the page (.html) or the tables (.xlsx)."""
        path = Path(path)
        check_ending(path)
        with replacing(path) as draft:
            if path.suffix.lower() == ".xlsx":
                tables = {name: getattr(self, name) for name in ("targets", "groups", "trend", "words")}
                shown = {
                    name: _spelling_out_all(t) for name, t in tables.items() if len(t) or name == "targets"
                }
                write_workbook({name: (t.columns, t.iter_rows()) for name, t in shown.items()}, draft)
            else:
                draft.write_text(self.html(), encoding="utf-8")

    def _repr_html_(self) -> str:
        page = html.escape(self.html())
        size = "width:100%;height:800px;border:0"
        return f'<iframe sandbox="allow-scripts" style="{size}" srcdoc="{page}"></iframe>'


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise TargetscopeError(f"{path}: a report's name ends in .html or .xlsx")


def _spelling_out_all(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(
        pl.col(name).fill_null("(all)") for name in ("target", "group") if name in table
    )


def build_report(
    results: str | Path | Iterable[Result] | Any,
    *,
    by: str | None = None,
    date: str | None = None,
    period: str | None = None,
    date_order: str | None = None,
    themes: Themes | str | Path | None = None,
    language: str = "en",
    title: str | None = None,
) -> Report:
    """Summarise a results file, a frame from `Analyzer.analyze_frame`, or `Result`s.

    `by` and `date` name columns of the input. `period` is day, week, month, quarter or year, and
    `date_order` dmy, mdy or ymd. `themes` maps a theme to its words. `language` picks the lemmas.
    """
    if (period or date_order) and not date:
        raise TargetscopeError("--period and --date-order need --date")
    grouper = Grouper(read_names(Path(themes)) if isinstance(themes, str | Path) else themes, language)
    texts, mentions = collect(_records(results), grouper, by=by, date=date, date_order=date_order)
    period = choose_period(texts["date"], period)
    texts = texts.with_columns(period=pl.col("date").dt.truncate(PERIODS[period]))
    placed = mentions.hstack(texts.select("text", "group", "period")[mentions["text_index"]])
    return Report(
        title=title or "What people praise and criticise",
        by=by,
        period=period if date else None,
        targets=targets_table(placed),
        groups=groups_table(placed),
        trend=trend_table(placed),
        words=words_table(placed),
        texts=texts,
        mentions=mentions,
    )


def _records(results: Any) -> Iterable[Record]:
    if isinstance(results, str | Path):
        return read_any_records(Path(results))
    return frame_records(results) if is_frame(results) else map(to_record, results)
