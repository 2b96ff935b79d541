"""Sentences, and the windows of words that a model reads at once."""

from itertools import pairwise
from typing import NamedTuple

import regex

from targetscope.text.words import Words

PACKED_WORDS = 40
"""Neighbouring sentences share a window up to this length, as an opinion often follows its target's."""
CORE_WORDS = 64
CONTEXT_WORDS = 12
MAX_WINDOW_WORDS = CORE_WORDS + 2 * CONTEXT_WORDS

_STOPS = frozenset(".!?…。！？")
_INNER_STOP = regex.compile(rf"[{''.join(sorted(_STOPS))}\n]\s*\S")
_LONGEST_SENTENCE = 500
_CLOSERS = frozenset("\"'’”)]»")


class Window(NamedTuple):
    """Word indices. The model reads `start:end` and answers for the targets that begin in `core`."""

    start: int
    end: int
    core: range


def begins_sentence(text: str, words: Words, index: int) -> bool:
    """Whether a sentence ends between word `index` and the one before it."""
    gap = text[words.ends[index - 1] : words.starts[index]]
    previous = words.forms[index - 1]
    if not gap:
        return previous in "。！？"
    if previous in _CLOSERS and index > 1:
        previous = words.forms[index - 2]
    # A lone line break before lower case is taken for wrapped text.
    return previous[0] in _STOPS or ("\n" in gap and not words.forms[index][0].islower())


def split_sentences(text: str, words: Words, *, whole: bool, given: bool) -> list[Window]:
    """Windows for a tagger, which do not overlap. Words that were `given` are taken for one sentence."""
    count = len(words.forms)
    bounds = [0, count]
    if not (whole or given) and _INNER_STOP.search(text):
        bounds[1:1] = (index for index in range(1, count) if begins_sentence(text, words, index))
    step = max(count, 1) if whole else _LONGEST_SENTENCE
    cuts = [cut for start, end in pairwise(bounds) for cut in range(start, end, step)]
    return [Window(start, end, range(start, end)) for start, end in pairwise([*cuts, count])]


def split_windows(text: str, words: Words) -> list[Window]:
    """Windows whose cores hold each word once. Only an overlong sentence is cut, with overlap."""
    count = len(words.forms)
    if count <= PACKED_WORDS:
        return [Window(0, count, range(count))] if count else []
    bounds = [0, *(index for index in range(1, count) if begins_sentence(text, words, index)), count]
    windows: list[Window] = []
    for start, end in pairwise(bounds):
        if windows and end - windows[-1].start <= PACKED_WORDS:
            last = windows.pop()
            windows.append(Window(last.start, end, range(last.core.start, end)))
        elif end - start <= MAX_WINDOW_WORDS:
            windows.append(Window(start, end, range(start, end)))
        else:
            for cut in range(start, end, CORE_WORDS):
                core = range(cut, min(cut + CORE_WORDS, end))
                windows.append(
                    Window(max(start, cut - CONTEXT_WORDS), min(end, core.stop + CONTEXT_WORDS), core)
                )
    return windows
