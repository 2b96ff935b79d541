"""Texts as lists of words, and as the numbered words that language models read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, repeat

import numpy as np

from targetscope.lattice.structure import Ints
from targetscope.text.pieces import CACHED_WORDS
from targetscope.text.vocabulary import normal_form
from targetscope.text.words import split_words

END, UNKNOWN = 0, 1
Texts = Sequence[Sequence[str]]
_folded = lru_cache(CACHED_WORDS)(normal_form)


def folded_words(texts: Iterable[str]) -> list[list[str]]:
    """Each text's words as the recipes look them up: lower case, with digits, links and handles folded."""
    return [list(map(_folded, split_words(text).forms)) for text in texts]


class Vocabulary:
    """Words seen `min_count` times, numbered from the commonest after `END` and `UNKNOWN`."""

    def __init__(self, texts: Texts, min_count: int) -> None:
        self.counts = {w: n for w, n in Counter(chain.from_iterable(texts)).most_common() if n >= min_count}
        self.size = len(self.counts) + 2
        self._numbers = dict(zip(self.counts, range(2, self.size), strict=True))

    def encode(self, texts: Texts) -> Ints:
        """All the texts in one stream, with `END` after each."""
        words = np.fromiter(map(self._numbers.get, chain.from_iterable(texts), repeat(UNKNOWN)), np.int64)
        return np.insert(words, np.cumsum([len(text) for text in texts], dtype=np.int64), END)
