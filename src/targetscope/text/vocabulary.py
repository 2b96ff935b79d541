"""Words to the inputs of the recipes that have no transformer: an id, a spelling and hashed traits."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np
import regex
from tokenizers import Tokenizer, models

from targetscope.text.pieces import CACHED_WORDS, Encoded, Inputs

UNKNOWN = "<unknown>"
CHARACTERS = 2048
TRAITS, AFFIXES = 5, 5
TRAIT_VALUES = 2**20
_SPELLING = 1 + TRAITS + AFFIXES
_LONGEST_SPELLING = 20
_DIGIT = regex.compile(r"\d")
_SHAPE = regex.compile(r"(\p{Lu}+)|(\p{Ll}+)|(\d+)")


def normal_form(word: str) -> str:
    if word.startswith(("http://", "https://", "www.")):
        return "<url>"
    return "<user>" if word[0] == "@" and word[1:] else _DIGIT.sub("0", word.lower())


def describe(word: str, form: str) -> tuple[str, ...]:
    """A word's traits and then its affixes. Saved models depend on their order."""
    shape = _SHAPE.sub(lambda run: "Aa0"[(run.lastindex or 0) - 1] * min(2, len(run[0])), word)
    return form, shape, form[:3], form[-3:], form[-2:], word, word[:1], form[:2], form[-1:], form[-4:]


class WordEncoder:
    """The tokenizer only stores the vocabulary, in which `UNKNOWN` is word 0."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer = tokenizer
        self._encode_word = lru_cache(CACHED_WORDS)(self._encode_afresh)

    @classmethod
    def of(cls, vocabulary: Sequence[str]) -> WordEncoder:
        return cls(Tokenizer(models.WordLevel({word: n for n, word in enumerate(vocabulary)}, UNKNOWN)))

    def encode(self, forms: Sequence[str]) -> Encoded:
        return [self._encode_word(form[:64]) for form in forms]

    def collate(self, rows: Sequence[Encoded]) -> Inputs:
        """For B rows of at most T words, with U distinct words of at most C characters:

        words: (U,), traits: (U, TRAITS), affixes: (U, AFFIXES), characters: (U, C), word_lengths: (U,)
        layout: (B, T), which distinct word stands at each place
        lengths: (B,), places: (words,), each word's index in the flattened layout
        """
        distinct: dict[tuple[int, ...], int] = {}
        numbered = [[distinct.setdefault(word, len(distinct)) for word in row] for row in rows]
        layout, lengths = _padded(numbered)
        table, sizes = _padded(list(distinct))
        return {
            "words": table[:, 0].copy(),
            "traits": table[:, 1 : 1 + TRAITS].copy(),
            "affixes": table[:, 1 + TRAITS : _SPELLING].copy(),
            "characters": table[:, _SPELLING:].copy(),
            "word_lengths": sizes - _SPELLING,
            "layout": layout,
            "lengths": lengths,
            "places": np.flatnonzero(np.arange(layout.shape[1]) < lengths[:, None]),
        }

    def _encode_afresh(self, word: str) -> tuple[int, ...]:
        word = word.encode(errors="replace").decode()
        form = normal_form(word)
        traits = (crc32(trait.encode()) % TRAIT_VALUES for trait in describe(word, form))
        spelling = (ord(character) % CHARACTERS for character in word[:_LONGEST_SPELLING])
        return self.tokenizer.token_to_id(form) or 0, *traits, *spelling


def _padded(rows: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
    lengths = np.array(list(map(len, rows)), np.int64)
    table = np.zeros((len(rows), lengths.max()), np.int64)
    table[np.arange(table.shape[1]) < lengths[:, None]] = np.fromiter(chain.from_iterable(rows), np.int64)
    return table, lengths
