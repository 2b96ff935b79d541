"""Language models by name: their perplexity, and choosing text with them."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from targetscope.corpus.ngrams import NgramModel, contexts_of
from targetscope.corpus.words import END, UNKNOWN, Texts, Vocabulary
from targetscope.errors import TargetscopeError, require_extra
from targetscope.lattice.structure import Floats, Ints
from targetscope.types import LanguageMethod

_K, _DISCOUNT = 0.01, 0.75
_PRIOR_WORDS = 10
"""A text's score is its mean over this many words more, or a lucky word or two would top the ranking."""


class LanguageModel(Protocol):
    def log_probabilities(self, stream: Ints) -> Floats: ...


@dataclass(frozen=True, kw_only=True)
class Method:
    """`order` counts the predicted word and its context. `amount` is add-k's k, or the discount."""

    name: LanguageMethod = "kneser-ney"
    order: int = 3
    amount: float | None = None
    min_count: int = 2
    epochs: int = 4
    seed: int = 0

    def fit(self, stream: Ints, size: int) -> LanguageModel:
        if self.name == "feed-forward" or self.name == "lstm":
            require_extra("train", "torch")
            from targetscope.training.language_models import NeuralModel

            reach = max(self.order - 1, 1)
            contexts = None if self.name == "lstm" else lambda words: contexts_of(words, reach).T
            return NeuralModel(stream, size, contexts, self.epochs, self.seed)
        amount = (_K if self.name == "add-k" else _DISCOUNT) if self.amount is None else self.amount
        if not 0 < amount <= 1:
            raise TargetscopeError(f"the amount of smoothing is above 0 and at most 1, not {amount}")
        return NgramModel(stream, size, self.order, self.name, amount)


@dataclass(frozen=True)
class Fit:
    """`words` counts each text's end too. `perplexity` is None when a word had no probability at all."""

    perplexity: float | None
    vocabulary: int
    words: int
    unknown_percent: float


def perplexity(method: Method, training: Texts, test: Texts) -> Fit:
    vocabulary = Vocabulary(training, method.min_count)
    stream = vocabulary.encode(test)
    mean = method.fit(vocabulary.encode(training), vocabulary.size).log_probabilities(stream).mean()
    return Fit(
        round(float(np.exp(-mean)), 2) if np.isfinite(mean) else None,
        vocabulary.size,
        len(stream),
        round(100 * float(np.mean(stream == UNKNOWN)), 2),
    )


def likeness(method: Method, sample: Texts, pool: Texts) -> Floats:
    """For each text of the pool, how much likelier its words are under the sample than under the pool.

    This is the cross-entropy difference of Moore and Lewis (2010). Both models know only the sample's words,
    and the pool's is trained on a random part as large as the sample, so that they are equally rough.
    """
    if method.name == "mle":
        raise TargetscopeError("mle gives most texts no probability, so it cannot rank them")
    vocabulary = Vocabulary(sample, method.min_count)
    own, stream = vocabulary.encode(sample), vocabulary.encode(pool)
    part = [pool[index] for index in np.random.default_rng(method.seed).permutation(len(pool))]
    if method.order > 1 or method.name == "lstm":
        part = part[: int(np.searchsorted(np.cumsum([len(text) + 1 for text in part]), len(own))) + 1]
    near, far = (method.fit(words, vocabulary.size) for words in (own, vocabulary.encode(part)))
    ends = np.flatnonzero(stream == END)
    gains = (near.log_probabilities(stream) - far.log_probabilities(stream)).cumsum()[ends]
    return np.diff(gains, prepend=0) / (np.diff(ends, prepend=-1) + _PRIOR_WORDS)
