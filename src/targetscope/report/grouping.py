"""Which mentions are of the same thing."""

from collections.abc import Mapping, Sequence

import regex
import simplemma

from targetscope.errors import TargetscopeError

Themes = Mapping[str, Sequence[str]]
_WORD = regex.compile(r"[^\s@#\-‐–]+")
_POSSESSIVE = regex.compile(r"['’]s$")


class Grouper:
    def __init__(self, themes: Themes | None, language: str) -> None:
        try:
            simplemma.lemmatize("a", lang=language)
        except ValueError as error:
            raise TargetscopeError(f"there are no lemmas for the language {language!r}") from error
        self._language = language
        self._themes: dict[str, str] = {}
        for theme, words in (themes or {}).items():
            for word in [words] if isinstance(words, str) else words:
                if (first := self._themes.setdefault(self.key(word), theme)) != theme:
                    raise TargetscopeError(f"{word!r} is under two themes, {first!r} and {theme!r}")
        for theme in themes or ():
            self._themes.setdefault(self.key(theme), theme)

    def key(self, mention: str, *, inflects: bool = True) -> str:
        """The same for "Waiters" and "waiter". A name does not inflect: "Jobs" is not "job"."""
        words = _WORD.findall(_POSSESSIVE.sub("", mention.casefold().strip()))
        if inflects:
            words = [simplemma.lemmatize(word, lang=self._language).casefold() for word in words]
        return " ".join(words) or mention

    def theme(self, mention: str) -> str | None:
        """The theme of the longest listed term in the mention; of equals, the last, which is its head."""
        words = self.key(mention).split()[-8:] if self._themes else []
        for size in range(len(words), 0, -1):
            for start in range(len(words) - size, -1, -1):
                if theme := self._themes.get(" ".join(words[start : start + size])):
                    return theme
        return None
