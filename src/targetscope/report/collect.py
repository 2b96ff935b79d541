"""Results as two frames, of texts and of mentions, which every table is counted from."""

import logging
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from targetscope.errors import TargetscopeError
from targetscope.formats.headers import find_column, require_column
from targetscope.formats.native import Record
from targetscope.report.dates import parse_dates, without_clock
from targetscope.report.grouping import Grouper

logger = logging.getLogger(__name__)
POLARITIES = ("positive", "neutral", "negative")
BLANK = "(blank)"
_MENTION = {
    "text_index": pl.Int64,
    "mention": pl.String,
    "name": pl.String,
    "kind": pl.String,
    "label": pl.String,
    **dict.fromkeys(("start", "end", "scope_start", "scope_end"), pl.Int64),
}


class Collected(NamedTuple):
    """texts: row, text, skipped, group, date. mentions: the columns of `_MENTION`, target and polarity."""

    texts: pl.DataFrame
    mentions: pl.DataFrame


def collect(
    records: Iterable[Record], grouper: Grouper, *, by: str | None, date: str | None, date_order: str | None
) -> Collected:
    texts, mentions, fields = [], [], []
    for index, record in enumerate(records):
        text = record.text
        texts.append((record.row or index + 1, text, bool(record.error or record.warning)))
        fields.append(record.fields or {})
        for t in record.targets:
            if not t.optional:
                scope = (t.scope.start, t.scope.end) if t.scope else (0, len(text))
                mentions.append(
                    (index, text[t.start : t.end], t.name, t.kind, t.polarity, t.start, t.end, *scope)
                )
    if not texts:
        raise TargetscopeError("there are no results to report")
    frame = pl.DataFrame(texts, {"row": pl.Int64, "text": pl.String, "skipped": pl.Boolean}, orient="row")
    frame = frame.with_columns(
        group=_groups(_column(fields, by)) if by else pl.lit(None, pl.String),
        date=_dates(_column(fields, date), date_order, date) if date else pl.lit(None, pl.Date),
    )
    return Collected(
        frame, _with_targets(_with_polarity(pl.DataFrame(mentions, _MENTION, orient="row")), grouper)
    )


def _column(fields: list[dict[str, Any]], name: str) -> list[Any]:
    names = list({key: None for row in fields for key in row})
    column = find_column(names, name, f"input_{name}") or require_column(names, name, "the results")
    return [row.get(column) for row in fields]


def _groups(values: list[Any]) -> pl.Series:
    """Values that differ only in case or spacing are one group, under its commonest spelling."""
    spellings = [" ".join(str("" if value is None else value).split()) or BLANK for value in values]
    commonest = {spelling.casefold(): spelling for spelling, _ in reversed(Counter(spellings).most_common())}
    return pl.Series([commonest[spelling.casefold()] for spelling in spellings], dtype=pl.String)


def _dates(values: list[Any], order: str | None, column: str) -> pl.Series:
    spellings = ["" if value is None else without_clock(value) for value in values]
    dates = parse_dates(spellings, order, column)
    unread = [spelling for spelling in spellings if spelling and not dates[spelling]]
    if 2 * len(unread) >= sum(map(bool, spellings)):
        example = f", such as {unread[0]!r}" if unread else ""
        raise TargetscopeError(f"column {column!r} is empty or holds values that are not dates{example}")
    if unread:
        logger.warning(
            "%d dates, such as %r, were not understood and are not in the trend", len(unread), unread[0]
        )
    return pl.Series([dates[spelling] for spelling in spellings], dtype=pl.Date)


def _with_polarity(mentions: pl.DataFrame) -> pl.DataFrame:
    """A finer label such as "very negative" counts under the polarity that it names."""
    named = pl.col("label").str.to_lowercase().str.extract(f"({'|'.join(POLARITIES)})")
    mentions = mentions.with_columns(polarity=named)
    if len(mentions) and mentions["polarity"].is_null().all():
        labels = ", ".join(map(str, mentions["label"].unique().sort().head(10)))
        raise TargetscopeError(f"a report needs labels that say positive or negative; these are {labels}")
    return mentions.with_columns(pl.col("polarity").fill_null("neutral"))


def _with_targets(mentions: pl.DataFrame, grouper: Grouper) -> pl.DataFrame:
    """A mention's target is its theme, or the name asked for, or the commonest spelling of its lemma."""
    spellings = (
        mentions.with_columns(spelling=pl.coalesce("name", "mention"))
        .group_by("spelling")
        .agg(
            pl.len(),
            entity=((pl.col("kind") == "entity") | pl.col("name").is_not_null()).fill_null(False).sum(),
        )
        .sort("len", "spelling", descending=[True, True])
    )
    as_name: Counter[str] = Counter()
    for spelling, count, entity in spellings.iter_rows():
        as_name[grouper.key(spelling, inflects=False)] += 2 * entity - count
    shown: dict[str, str] = {}
    targets = {}
    for spelling in spellings["spelling"]:
        key = grouper.key(spelling, inflects=as_name[grouper.key(spelling, inflects=False)] <= 0)
        targets[spelling] = grouper.theme(spelling) or shown.setdefault(key, " ".join(spelling.split()))
    target = pl.coalesce("name", "mention").replace_strict(targets, return_dtype=pl.String)
    return mentions.with_columns(target=target.cast(pl.String))
