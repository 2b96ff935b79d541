"""Noticing passages in a language that a model does not read."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import regex

from targetscope.text.pieces import TextEncoder

# Common in English and rare elsewhere, which rules out "a", "is", "was", "of", "to" and "in".
_ENGLISH = frozenset(
    """the and with this that it it's for you your my not but very have has had are were they there their at
    be been would will can can't don't didn't isn't wasn't from what when just really too our she his out up
    good great bad love nice thanks thank about get got all how why than only more much well like""".split()  # noqa: SIM905
)
_PLAIN_WORD = regex.compile(r"\p{L}[\p{L}\p{M}'’]*")
_NOT_LATIN = regex.compile(r"[\p{L}--\p{Latin}]", regex.VERSION1)
_LEAST_ENGLISH_SHARE = 0.12
_LEAST_LATIN_WORDS = 3
_MOST_OWN_PROBABILITY = 0.006


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def known_languages() -> list[str]:
    return _identifier().labels


def other_language(forms: Sequence[str], language: str, encoder: TextEncoder) -> str | None:
    """The code of the passage's language, if that is clearly not `language`."""
    # The identifier takes half a second and 100 MB to load, so plain English never reaches it.
    if language == "en" and len(_ENGLISH.intersection(map(str.lower, forms))) > _LEAST_ENGLISH_SHARE * len(
        forms
    ):
        return None
    words = [form.lower() for form in forms if _PLAIN_WORD.fullmatch(form)]
    passage = " ".join(words)
    if len(words) < _LEAST_LATIN_WORDS and len(_NOT_LATIN.findall(passage)) < max(2, len(passage) / 2):
        return None
    if language == "en" and _looks_english(words, encoder):
        return None
    ranking = _identifier().rank(passage)
    return ranking[0][0] if dict(ranking).get(language, 1.0) < _MOST_OWN_PROBABILITY else None


def _looks_english(words: Sequence[str], encoder: TextEncoder) -> bool:
    familiar = sum(word.isascii() and len(encoder.encode([word])[0]) == 1 for word in words)
    common = sum(word in _ENGLISH for word in words)
    return common >= 2 * _LEAST_ENGLISH_SHARE * len(words) or familiar + 2 * common >= 0.9 * len(words)
