"""Words to the inputs of a transformer. Training and analysis both go through here."""

import html
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Protocol

import numpy as np
import regex
from numpy.typing import NDArray
from tokenizers import Tokenizer

SHAPES = 5
MAX_WORD_PIECES = 5
"""With the longest window, this keeps every input inside an encoder's 512 positions."""
_MAX_WORD_CHARACTERS = 64
CACHED_WORDS = 50_000
_HANDLE_JOINT = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|_")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")

Inputs = dict[str, NDArray[np.int64]]
Encoded = list[tuple[int, ...]]
"""A tuple of ids for each word."""


class TextEncoder(Protocol):
    """Turns words into a network's inputs. `tokenizer` is what a model folder stores of it."""

    tokenizer: Tokenizer

    def encode(self, forms: Sequence[str]) -> Encoded: ...

    def collate(self, rows: Sequence[Encoded]) -> Inputs: ...


def word_shape(word: str) -> int:
    """Letter case, which an uncased encoder would lose: none, lower, capitalised, upper or mixed."""
    word = word.lstrip("@#")
    if word.islower():
        return 1
    if word.istitle():
        return 2
    if word.isupper():
        return 3
    return 4 if word.lower() != word else 0


class PieceEncoder:
    """Cuts each word into subword pieces on its own, so that a word is tokenised only once."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        self.tokenizer = tokenizer
        self._unknown = tokenizer.token_to_id(getattr(tokenizer.model, "unk_token", None) or "<unk>") or 0
        probe = tokenizer.encode("a")
        special = probe.special_tokens_mask
        self._opening = tuple(piece * SHAPES for piece in probe.ids[: special.index(0)])
        self._closing = tuple(piece * SHAPES for piece in probe.ids[len(special) - special[::-1].index(0) :])
        self.encode_word = lru_cache(CACHED_WORDS)(self._encode_word)

    def encode(self, forms: Sequence[str]) -> Encoded:
        return [self.encode_word(form[:_MAX_WORD_CHARACTERS]) for form in forms]

    def collate(self, rows: Sequence[Encoded]) -> Inputs:
        """Lay the rows end to end, without padding. For P pieces, W words and rows of at most L pieces:

        pieces, shapes, positions: (P,)
        slots: (rows, L), the index of the piece at each place of a padded layout
        present: (rows, L), 1 where that place holds a piece
        places: (P,), each piece's index in the flattened padded layout
        heads: (W,), the index of each word's first piece
        """
        groups = list(chain.from_iterable((self._opening, *row, self._closing) for row in rows))
        sizes = np.fromiter(map(len, groups), np.int64, len(groups))
        ends = sizes.cumsum()
        pieces, shapes = np.divmod(np.fromiter(chain.from_iterable(groups), np.int64, ends[-1]), SHAPES)
        group_counts = np.array([len(row) + 2 for row in rows])
        closings = group_counts.cumsum() - 1
        openings = closings + 1 - group_counts
        is_word = np.ones(len(groups), bool)
        is_word[openings] = is_word[closings] = False
        starts = ends - sizes
        lengths = ends[closings] - starts[openings]
        columns = np.arange(lengths.max())
        present = columns < lengths[:, None]
        places = np.flatnonzero(present)
        return {
            "pieces": pieces,
            "shapes": shapes,
            "positions": places % len(columns),
            "slots": starts[openings][:, None] + columns * present,
            "present": present.astype(np.int64),
            "places": places,
            "heads": starts[is_word],
        }

    def _encode_word(self, word: str) -> tuple[int, ...]:
        """Each id holds a piece and the word's shape: piece * SHAPES + shape."""
        spelling = unicodedata.normalize("NFC", html.unescape(word)).translate(_PLAIN_QUOTES)
        spelling = spelling.encode(errors="replace").decode()  # The tokenizer refuses lone surrogates.
        if spelling.startswith(("http://", "https://", "www.")):
            spelling = "http"
        elif spelling.startswith(("@", "#")):
            spelling = _HANDLE_JOINT.sub(" ", spelling)
        pieces = self._pieces(spelling)
        if pieces == [self._unknown]:
            # An emoji's name ("pouting face") tells the encoder what its vocabulary cannot.
            pieces = self._pieces(unicodedata.name(word[0], "").lower())
        shape = word_shape(word)
        return tuple(piece * SHAPES + shape for piece in pieces[:MAX_WORD_PIECES] or [self._unknown])

    def _pieces(self, spelling: str) -> list[int]:
        return self.tokenizer.encode(" " + spelling, add_special_tokens=False).ids
