"""Words with their offsets."""

from bisect import bisect_left, bisect_right
from itertools import accumulate
from typing import NamedTuple

import regex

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


class Words(NamedTuple):
    """Word `i` is `forms[i]`, which stands at `text[starts[i]:ends[i]]`."""

    forms: list[str]
    starts: list[int]
    ends: list[int]

    def covering(self, start: int, end: int) -> range:
        """The indices of the words that overlap a span of characters."""
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


def split_words(text: str) -> Words:
    # Gaps and words alternate, so their running length gives every offset without a match object a word.
    parts = _WORD.split(text, concurrent=False)
    offsets = list(accumulate(map(len, parts)))
    return Words(parts[1::2], offsets[:-1:2], offsets[1::2])
