"""Language models by name: their perplexity, and choosing text with them."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from targetscope.corpus.ngrams import NgramModel, contexts_of
from targetscope.corpus.words import END, UNKNOWN, Texts, Vocabulary
from targetscope.errors import TargetscopeError, require_extra
from targetscope.lattice.structure import Floats, Ints
from targetscope.types import LanguageMethod

_K, _DISCOUNT = 0.01, 0.75
_SELECTING_K, _COMMON, _GROWTH = 0.5, 5, (0, 3, 6)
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
        if not 0 < amount < (np.inf if self.name == "add-k" else 1):
            raise TargetscopeError(f"--amount is above 0, and a discount is below 1, not {amount}")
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

    This is the cross-entropy difference of Moore and Lewis (2010). The best texts then join the sample, which
    teaches its model words that the sample was too small to hold, and the pool is scored again.
    """
    if method.name == "mle":
        raise TargetscopeError("mle gives most texts no probability, so it cannot rank them")
    vocabulary = Vocabulary([*sample, *pool], min(_COMMON, 1 + len(pool) // 1000))
    stream, random = vocabulary.encode(pool), np.random.default_rng(method.seed)
    ends = np.flatnonzero(stream == END)
    lengths, scores = np.diff(ends, prepend=-1), np.zeros(len(pool))
    for growth in _GROWTH:
        best = np.argsort(-scores, kind="stable")[: min(growth * len(sample), len(pool) // 10)]
        own = vocabulary.encode([*sample, *(pool[index] for index in best.tolist())])
        # The two models must be equally rough: by smoothing in proportion, or by training on as many words.
        if method.name == "add-k":
            near = replace(method, amount=_SELECTING_K).fit(own, vocabulary.size)
            far = replace(method, amount=_SELECTING_K * len(stream) / len(own)).fit(stream, vocabulary.size)
        else:
            part = stream[
                np.repeat(random.random(len(pool)) < max(len(own) / len(stream), 1 / len(pool)), lengths)
            ]
            near, far = (
                method.fit(words if len(words) else stream, vocabulary.size) for words in (own, part)
            )
        gains = (near.log_probabilities(stream) - far.log_probabilities(stream)).cumsum()[ends]
        scores = np.diff(gains, prepend=0) / (lengths + _PRIOR_WORDS)
    return scores
