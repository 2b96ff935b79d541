"""The report as one HTML file. Users' text travels as data, and the script sets it only as text."""

import base64
import gzip
import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import jinja2
import msgspec
import polars as pl

from targetscope.report.collect import POLARITIES

if TYPE_CHECKING:
    from targetscope.report.build import Report

_ASSETS = Path(__file__).parent / "assets"
_CHARTED_TARGETS = 300
_CHARTED_GROUPS = 24


def render_page(report: Report) -> str:
    script = "\n".join((_ASSETS / name).read_text("utf-8") for name in ("charts.js", "texts.js", "report.js"))
    template = jinja2.Template((_ASSETS / "report.html").read_text("utf-8"), autoescape=True)
    return template.render(
        report=report,
        texts=len(report.texts),
        skipped=report.texts["skipped"].sum(),
        undated=report.texts["date"].null_count() if report.period else 0,
        first_day=report.texts["date"].min(),
        last_day=report.texts["date"].max(),
        counts={polarity: report.targets[polarity].sum() for polarity in POLARITIES},
        style=(_ASSETS / "report.css").read_text("utf-8"),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        summary=_packed(_summary(report)),
        details=_packed(_details(report)),
    )


def _packed(data: dict[str, Any]) -> str:
    return base64.b64encode(gzip.compress(msgspec.json.encode(data), 3, mtime=0)).decode()


def _summary(report: Report) -> dict[str, Any]:
    """What the charts show: every count is made here, and the page only draws."""
    ranked = [
        report.targets.top_k(_CHARTED_TARGETS // 3, by=[score, "target"]) for score in ("praise", "blame")
    ]
    charted = pl.concat([report.targets.head(_CHARTED_TARGETS), *ranked])["target"].unique().to_list()
    sizes = (
        report.texts.drop_nulls("group")
        .group_by("group")
        .len()
        .sort("len", "group", descending=[True, False])
    )
    groups = sizes["group"].head(_CHARTED_GROUPS).to_list()

    def rows(table: pl.DataFrame) -> list[dict[str, Any]]:
        for column, kept in (("target", charted), ("group", groups)):
            if column in table:
                table = table.filter(pl.col(column).is_null() | pl.col(column).is_in(kept))
        return table.to_dicts()

    return {
        "period": report.period,
        "groupNames": groups,
        "groupCount": len(sizes),
        **{name: rows(getattr(report, name)) for name in ("targets", "groups", "trend", "words")},
    }


def _details(report: Report) -> dict[str, Any]:
    """The texts, and of the input's other columns only the two that the report is cut by."""
    texts = report.texts.select("row", "text", "group", pl.col("date", "period").cast(pl.String))
    columns = "text_index", "target", "polarity", "start", "end", "scope_start", "scope_end"
    mentions = report.mentions.select(columns).sort("text_index", "start")
    return {"texts": texts.to_dict(as_series=False), "mentions": mentions.to_dict(as_series=False)}
