"""Finding the targets that a caller chose, by name or by span."""

import unicodedata
from collections.abc import Mapping
from numbers import Integral
from typing import NamedTuple

import regex

from targetscope.errors import TargetscopeError
from targetscope.types import Span, Wanted

_LONGEST_NAME = 200


class Mention(NamedTuple):
    start: int
    end: int
    name: str | None


class MentionFinder:
    """Names match whole words in any letter case and spacing; the longest name at a place wins."""

    def __init__(self, wanted: Wanted) -> None:
        if isinstance(wanted, str):
            wanted = [wanted]
        self._spans: list[Span] = []
        self._names: dict[str, str] = {}
        for item in wanted:
            if isinstance(item, str):
                aliases = wanted[item] if isinstance(wanted, Mapping) else ()
                for alias in (item, *([aliases] if isinstance(aliases, str) else aliases)):
                    if not alias.strip() or len(alias) > _LONGEST_NAME:
                        raise TargetscopeError(f"a target's name is empty or over {_LONGEST_NAME} characters")
                    self._names.setdefault(_key(alias), item)
            elif isinstance(item, Span):
                self._spans.append(item)
            elif isinstance(item, tuple | list) and [isinstance(n, Integral) for n in item] == [True, True]:
                self._spans.append(Span(int(item[0]), int(item[1])))
            else:
                raise TargetscopeError(f"a target is a name or a (start, end) pair, not {item!r}")
        self._token_counts = sorted({name.count(" ") + 1 for name in self._names}, reverse=True)

    def find(self, text: str) -> list[Mention]:
        mentions = {Mention(span.start, span.end, None) for span in self._spans}
        for start, end, _ in mentions:
            if not 0 <= start < end <= len(text):
                raise TargetscopeError(f"span {start}:{end} is outside the text of {len(text)} characters")
        tokens = list(_TOKEN.finditer(text)) if self._names else []
        keys = [_fold(token[0]) for token in tokens]
        index = 0
        while index < len(tokens):
            step = 1
            for count in self._token_counts:
                name = self._names.get(" ".join(keys[index : index + count]))
                if name is not None and index + count <= len(tokens):
                    mentions.add(Mention(tokens[index].start(), tokens[index + count - 1].end(), name))
                    step = count
                    break
            index += step
        return sorted(mentions, key=lambda mention: mention[:2])


# Finer than the model's words, so that "United" is found in "@united".
_TOKEN = regex.compile(r"\p{Han}|[\w--\p{Han}]+|\S", regex.VERSION1)


def _fold(token: str) -> str:
    return unicodedata.normalize("NFC", token).casefold().replace("’", "'")


def _key(name: str) -> str:
    return " ".join(map(_fold, _TOKEN.findall(name)))
