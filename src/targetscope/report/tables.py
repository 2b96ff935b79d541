"""The report's tables. In `trend` and `groups`, a null target or group stands for all of them."""

from datetime import date
from typing import cast

import polars as pl

from targetscope.errors import TargetscopeError
from targetscope.report.collect import POLARITIES

PERIODS = {"day": "1d", "week": "1w", "month": "1mo", "quarter": "1q", "year": "1y"}
_DAYS = {"day": 1, "week": 7, "month": 30, "quarter": 91}
_MOST_PERIODS = 40
_Z = 1.96


def choose_period(dates: pl.Series, chosen: str | None) -> str:
    if chosen not in (None, *PERIODS):
        raise TargetscopeError(f"unknown period {chosen!r}; choose from {', '.join(PERIODS)}")
    known = dates.drop_nulls()
    if chosen or known.is_empty():
        return chosen or "day"
    days = (cast(date, known.max()) - cast(date, known.min())).days
    finest = 30 if (known.dt.day() == 1).all() else 1  # The dates name months only.
    return next((p for p, size in _DAYS.items() if size >= finest and days <= size * _MOST_PERIODS), "year")


def _counted(mentions: pl.DataFrame, *keys: str, **extra: pl.Expr) -> pl.DataFrame:
    """Counts, and the positive share of the mentions that take a side, with its 95% Wilson interval."""
    counts = mentions.group_by(*keys).agg(
        **extra,
        texts=pl.col("text_index").n_unique().cast(pl.Int64),
        mentions=pl.len().cast(pl.Int64),
        **{polarity: (pl.col("polarity") == polarity).sum().cast(pl.Int64) for polarity in POLARITIES},
    )
    sided = (pl.col("positive") + pl.col("negative")).replace(0, None)
    share = pl.col("positive") / sided
    centre = (pl.col("positive") + _Z**2 / 2) / (sided + _Z**2)
    margin = _Z * (sided * share * (1 - share) + _Z**2 / 4).sqrt() / (sided + _Z**2)
    return counts.with_columns(
        positive_share=share.round(4),
        share_low=(centre - margin).clip(0, 1).round(4),
        share_high=(centre + margin).clip(0, 1).round(4),
    )


def targets_table(mentions: pl.DataFrame) -> pl.DataFrame:
    """`praise` and `blame` are a side's count times its share: much said, and mostly one way.

    A side scores only where its share reaches a half, or its share among all mentions.
    """
    positive, negative = (len(mentions.filter(polarity=side)) for side in ("positive", "negative"))
    usual, share = round(positive / max(positive + negative, 1), 4), pl.col("positive_share")
    table = _counted(mentions, "target", kind=pl.col("kind").mode().sort().first())
    spellings = (
        mentions.group_by("target", "mention")
        .len()
        .sort("len", "mention", descending=[True, False])
        .group_by("target")
        .agg(spellings=pl.col("mention").head(8))
        .with_columns(pl.col("spellings").list.join(", "))
    )
    return (
        table.with_columns(
            praise=(pl.col("positive") * share * (share >= min(0.5, usual))).fill_null(0).round(2),
            blame=(pl.col("negative") * (1 - share) * (share <= max(0.5, usual))).fill_null(0).round(2),
        )
        .join(spellings, on="target")
        .sort("mentions", "target", descending=[True, False])
    )


def _cuts(mentions: pl.DataFrame, *key_sets: tuple[str, ...]) -> pl.DataFrame:
    parts = [_counted(mentions, *keys) for keys in key_sets]
    keys = [key for key in ("target", "group", "period") if any(key in chosen for chosen in key_sets)]
    return pl.concat(parts, how="diagonal").select(*keys, pl.exclude(keys)).sort(keys)


def groups_table(mentions: pl.DataFrame) -> pl.DataFrame:
    return _cuts(mentions.drop_nulls("group"), ("group",), ("target", "group"))


def trend_table(mentions: pl.DataFrame) -> pl.DataFrame:
    table = _cuts(mentions.drop_nulls("period"), ("period",), ("group", "period"), ("target", "period"))
    return table.unique(["target", "group", "period"], maintain_order=True)
