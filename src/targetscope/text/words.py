"""Words with their offsets."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import NamedTuple

import regex

from targetscope.errors import TargetscopeError

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = regex.compile(
    rf"""(
      (?:https?://|www\.)\S+
    | (?:Mrs?|Ms|Dr|St|Prof|vs)\.
    | (?:\p{{L}}\.){{2,}}+(?!\w)
    | \d++(?:[.,:]\d++)++(?!\w)
    | [{_UNSPACED}]
    | [@\#]?[\w--[{_UNSPACED}]]++(?:(?<=[nN])['’][tT]\b)?
    | (?<=\w)['’](?i:s|m|d|re|ve|ll)\b
    | &\#?\w{{2,6}};
    | \.{{2,}} | !+ | \?+
    | [^\s\p{{Cf}}][\p{{M}}\p{{Emoji_Modifier}}]*
    )""",
    regex.VERBOSE | regex.VERSION1,
)
_TOKEN = regex.compile(
    _WORD.pattern.replace("(", r"(\p{L}{2,6}(?=[nN]['’][tT]\b) |", 1), regex.VERBOSE | regex.VERSION1
)


class Words(NamedTuple):
    """Word `i` is `forms[i]`, which stands at `text[starts[i]:ends[i]]`."""

    forms: list[str]
    starts: list[int]
    ends: list[int]

    def covering(self, start: int, end: int) -> range:
        """The indices of the words that overlap a span of characters."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


def split_words(text: str) -> Words:
    return _split(_WORD, text, 0)


def _split(word: regex.Pattern[str], text: str, offset: int) -> Words:
    # Gaps and words alternate, so their running length gives every offset without a match object a word.
    parts = word.split(text, concurrent=False)
    offsets = list(accumulate(map(len, parts), initial=offset))
    return Words(parts[1::2], offsets[1:-1:2], offsets[2::2])


def split_tokens(text: str, fixed: Iterable[tuple[int, int]] = ()) -> Words:
    """Words as treebanks have them, with "n't" apart. Each `fixed` span, in order, is one word."""
    tokens, position = Words([], [], []), 0
    for start, end in fixed:
        if start < position:
            raise TargetscopeError(f"span {start}:{end} overlaps another, and a word has one tag")
        if text[position:start].strip():
            gap = _split(_TOKEN, text[position:start], position)
            for column, more in zip(tokens, gap, strict=True):
                column += more  # type: ignore[operator]
        tokens.forms.append(text[start:end])
        tokens.starts.append(start)
        tokens.ends.append(position := end)
    rest = _split(_TOKEN, text[position:], position)
    return Words(tokens.forms + rest.forms, tokens.starts + rest.starts, tokens.ends + rest.ends)


def trimmed(text: str) -> tuple[int, int]:
    """The span of a text without the white space around it."""
    return len(text) - len(text.lstrip()), len(text.rstrip())
