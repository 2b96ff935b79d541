"""The words that go with each target's praise and blame."""

import polars as pl

_WORD = r"(?:(?:not|no|never|\w+n't) )?[@#]?\p{L}[\p{L}\p{M}']*"
_EMPTY_WORDS = """a about after all also am amp an and any are as at be because been being but by can could
did do does for from get got had has have he her here him his how i i'd i'll i'm i've if in into is it it's
its just me my now of on one or our out really she so some than that that's the their them then there these
they this to too u up ur us very was we were what when which while who why will with would you you're
your"""
_WORDS_A_SIDE = 8
_LEAST_MENTIONS = 2


def words_table(mentions: pl.DataFrame) -> pl.DataFrame:
    """`pmi` is log2 of how much likelier a word is in these scopes than in any. Count times PMI ranks."""

    def between(start: str, end: str) -> pl.Expr:
        return pl.col("text").str.slice(pl.col(start), (pl.col(end) - pl.col(start)).clip(0))

    around = pl.concat_str(between("scope_start", "start"), between("end", "scope_end"), separator=" | ")
    plain = around.str.to_lowercase().str.replace_all("’", "'").str.replace_all(r"https?://\S+", " ")
    found = (
        mentions.lazy()
        .select("target", "polarity", word=plain.str.extract_all(_WORD).list.unique())
        .explode("word")
        .filter(~pl.col("word").is_in(_EMPTY_WORDS.split()), ~pl.col("word").str.starts_with("@"))
        .group_by("target", "polarity", "word")
        .agg(mentions=pl.len().cast(pl.Int64))
    )
    count = pl.col("mentions")
    rate = count / count.sum().over("target", "polarity")
    rate_with_target = count.sum().over("target", "word") / count.sum().over("target")
    return (
        found.with_columns(pmi=(rate / (count.sum().over("word") / count.sum())).log(2).round(3))
        # A word that goes with the target whatever is felt about it tells nothing of either side.
        .filter(rate >= rate_with_target, pl.col("pmi") > 0, count >= _LEAST_MENTIONS)
        .filter(pl.col("polarity") != "neutral")
        .sort("target", "polarity", -count * pl.col("pmi"), "word")
        .group_by("target", "polarity", maintain_order=True)
        .head(_WORDS_A_SIDE)
        .collect()
    )
