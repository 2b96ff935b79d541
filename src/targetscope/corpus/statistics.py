"""What a corpus holds, and how much of it another has seen."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

import simplemma
import Stemmer

from targetscope.errors import TargetscopeError
from targetscope.text.words import split_words
from targetscope.types import Example


class Counted:
    """A file's texts and words. Where every word is tagged, the words are the corpus's own."""

    def __init__(self, examples: Sequence[Example], *, tagged: bool) -> None:
        words = [e.terms if tagged else split_words(e.text).forms for e in examples]
        self.words = Counter(chain.from_iterable(words))
        self.texts = Counter("".join(forms).casefold() for forms in words)
        self.labels = Counter(t.polarity for example in examples for t in example.targets if t.polarity)

    def describe(self, language: str) -> dict[str, Any]:
        tokens, lowered = self.words.total(), list({word.lower() for word in self.words})
        try:
            types = {
                "raw": len(self.words),
                "stemmed": len(set(Stemmer.Stemmer(language).stemWords(lowered))),
                "lemmatised": len({simplemma.lemmatize(word, language).lower() for word in self.words}),
            }
        except (KeyError, ValueError) as error:
            raise TargetscopeError(
                f"no stemmer and lemmas for {language!r}; give a code such as en"
            ) from error
        return {
            "texts": self.texts.total(),
            "repeated_texts": self.texts.total() - len(self.texts),
            "tokens": tokens,
            "types": types,
            "type_token_ratio": {name: round(count / max(tokens, 1), 4) for name, count in types.items()},
            "labels": dict(self.labels.most_common()),
        }

    def overlap(self, training: Counted) -> dict[str, float]:
        """Texts are the same whatever their case and spacing."""
        seen = [count for word, count in self.words.items() if word in training.words]
        return {
            "texts": sum(count for text, count in self.texts.items() if text in training.texts),
            "tokens_percent": round(100 * sum(seen) / max(self.words.total(), 1), 2),
            "types_percent": round(100 * len(seen) / max(len(self.words), 1), 2),
        }
