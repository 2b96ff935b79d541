"""One text on its way through the analyzer: its words and windows, then its targets."""

from bisect import bisect_right
from collections.abc import Container
from dataclasses import replace

from targetscope.errors import TargetscopeError
from targetscope.runtime.decoding import Found
from targetscope.runtime.folder import Manifest
from targetscope.text.language import other_language
from targetscope.text.names import Mention, MentionFinder
from targetscope.text.pieces import TextEncoder
from targetscope.text.windows import Window, begins_sentence, split_windows
from targetscope.text.words import split_words
from targetscope.types import Result, Span, Target

MAX_CHARACTERS = 2_000_000


def check_text(text: object) -> None:
    if not isinstance(text, str):
        raise TargetscopeError(f"expected text, not {type(text).__name__}")
    if len(text) > MAX_CHARACTERS:
        raise TargetscopeError(f"the text has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}")


class Document:
    """`mentions` is None when the model is to find the targets; else it has the given ones by window."""

    __slots__ = ("_targets", "mentions", "text", "warning", "windows", "words")

    def __init__(self, text: str, finder: MentionFinder | None) -> None:
        check_text(text)
        self.text = text
        self.words = split_words(text)
        self.windows = split_windows(text, self.words)
        self.mentions: dict[Window, list[tuple[Mention, tuple[int, int]]]] | None = None
        self.warning: str | None = None
        self._targets: list[Target] = []
        if finder is not None:
            self._place(finder.find(text))

    def _place(self, mentions: list[Mention]) -> None:
        self.mentions = {}
        for mention in mentions:
            covered = self.words.covering(mention.start, mention.end)
            if not covered:
                raise TargetscopeError(f"span {mention.start}:{mention.end} holds no word")
            window = self.windows[bisect_right(self.windows, covered.start, key=lambda w: w.core.start) - 1]
            span = covered.start - window.start, min(covered.stop, window.end) - window.start
            self.mentions.setdefault(window, []).append((mention, span))
        self.windows = list(self.mentions)

    def keep_to(self, language: str, encoder: TextEncoder) -> None:
        """Leave out the windows in other languages, and say so."""
        forms = self.words.forms
        others = [other_language(forms[w.start : w.end], language, encoder) for w in self.windows]
        if other := next(filter(None, others), None):
            self.windows = [window for window, found in zip(self.windows, others, strict=True) if not found]
            what = "part of the text" if self.windows else "the text"
            self.warning = f"{what} was not analysed: its language looks like {other}, not {language}"

    def add(self, window: Window, found: Found, mention: Mention | None = None) -> None:
        first, stop = window.start + found.start, window.start + found.end
        if first not in window.core:
            return
        text, words = self.text, self.words
        start, end, name = mention or (words.starts[first], words.ends[stop - 1], None)
        # A scope stays inside its target's sentence.
        while first > window.start + found.scope_start and not begins_sentence(text, words, first):
            first -= 1
        while stop < window.start + found.scope_end and not begins_sentence(text, words, stop):
            stop += 1
        scope = Span(min(start, words.starts[first]), max(end, words.ends[stop - 1]))
        self._targets.append(
            Target(
                text[start:end],
                start,
                end,
                found.polarity,
                found.confidence,
                found.probabilities,
                scope,
                found.kind,
                name,
            )
        )

    def result(self, kind: str | None, manifest: Manifest) -> Result:
        kept: list[Target] = []
        for target in sorted(self._targets, key=lambda target: (target.start, target.end)):
            # Overlapping windows can disagree about a target that straddles their cut.
            overlaps = kept and target.start < kept[-1].end
            if self.mentions is not None or not (overlaps or target.text in manifest.never):
                ordinary = target.kind == "entity" and _is_ordinary(target.text, manifest.aspect_words)
                kept.append(replace(target, kind="aspect") if ordinary else target)
        targets = tuple(target for target in kept if kind in (None, target.kind))
        return Result(self.text, targets, warning=self.warning)


def _is_ordinary(term: str, aspect_words: Container[str]) -> bool:
    """Whether it ends in an everyday aspect word, with no capital that a sentence's start cannot explain."""
    return term[1:].islower() and term.split()[-1].lower() in aspect_words
