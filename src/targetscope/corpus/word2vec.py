"""Skip-gram and CBOW with negative sampling (Mikolov et al. 2013).

Words are cut into rows that share their negative samples, so that a step is a few matrix products.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from targetscope.corpus.words import END, UNKNOWN
from targetscope.lattice.structure import Ints

Table = NDArray[np.float32]
CONTEXT_POWER = 0.75
"""Counts are raised to this, which gives rare words more weight as contexts."""
_COMMON_SHARE = 1e-3
"""A word with much more than this share of the text is often skipped."""
_RATE = 0.025
_NEGATIVES_A_PAIR = 5
_STEP_WORDS = 1024
_LONGEST_MOVE = 0.75
"""A word's updates in one step all start from the same vector, so their sum could overshoot."""


def word2vec(stream: Ints, *, cbow: bool, size: int, window: int, epochs: int, seed: int) -> Table:
    """A vector for each word number of `stream`, which is as `Vocabulary.encode` gives it."""
    random = np.random.default_rng(seed)
    counts = np.bincount(stream[stream > UNKNOWN])
    vectors = (random.random((len(counts), size), np.float32) * 2 - 1) / size
    contexts = np.zeros_like(vectors)
    noise = np.cumsum(counts**CONTEXT_POWER)
    gradients = _cbow if cbow else _skip_gram
    for epoch in range(epochs):
        for done, words, near in _steps(stream, counts, window, random):
            draws = random.random(words[:, ::2].shape) * noise[-1]
            predicted = np.hstack([words, noise.searchsorted(draws, "right")])
            to_vectors, to_contexts = gradients(vectors[words], contexts[predicted], near)
            rate = _RATE * (1 - (epoch + done) / epochs)
            _update(vectors, words, to_vectors, rate)
            _update(contexts, predicted, to_contexts, rate)
    return vectors


def _steps(
    stream: Ints, counts: Ints, window: int, random: np.random.Generator
) -> Iterator[tuple[float, Ints, Table]]:
    """The share of an epoch done, (rows, length) words, and (rows, length, length) weights of nearness."""
    rarity = _COMMON_SHARE * counts.sum() / counts.clip(1)
    kept = (stream > UNKNOWN) & (random.random(len(stream)) < (np.sqrt(rarity) + rarity)[stream])
    length = max(32, 4 * window)
    words, texts = (
        np.pad(column[kept], (0, -len(column[kept]) % length)).reshape(-1, length)
        for column in (stream, np.cumsum(stream == END) + 1)
    )
    distance = np.abs(np.subtract.outer(range(length), range(length)))
    # A window of random reach, on average.
    nearness = ((window + 1 - distance).clip(0) * (distance > 0) / window).astype(np.float32)
    # With few distinct words, a long step would move each one many times from the same place.
    rows_a_step = max(1, min(_STEP_WORDS, len(counts)) // length)
    order = random.permutation(len(words))
    for first in range(0, len(order), rows_a_step):
        rows = order[first : first + rows_a_step]
        text = texts[rows, :, None]
        yield first / len(order), words[rows], nearness * ((text == text.mT) & (text > 0))


def _skip_gram(vectors: Table, contexts: Table, near: Table) -> tuple[Table, Table]:
    errors = _errors(vectors @ contexts.mT, near)
    return errors @ contexts, errors.mT @ vectors


def _cbow(vectors: Table, contexts: Table, near: Table) -> tuple[Table, Table]:
    around = near.sum(2, keepdims=True)
    means = near @ vectors / around.clip(1e-6)
    errors = _errors(means @ contexts.mT, np.eye(near.shape[1], dtype=np.float32) * (around > 0))
    return near.mT @ (errors @ contexts), errors.mT @ means


def _errors(scores: Table, pairs: Table) -> Table:
    """The log likelihood's gradient. Scores are for a row's words, weighted by `pairs`, and then noise."""
    length = pairs.shape[2]
    errors = -0.5 - 0.5 * np.tanh(scores / 2)
    errors[..., :length] = (1 + errors[..., :length]) * pairs
    errors[..., length:] *= pairs.sum(2, keepdims=True) * (_NEGATIVES_A_PAIR / (scores.shape[2] - length))
    return errors


def _update(table: Table, words: Ints, gradient: Table, rate: float) -> None:
    distinct, uses = np.unique(words, return_counts=True)
    rates = np.full(words.size, rate, np.float32)
    sums = csr_array((rates, words.argsort(None), np.r_[0, uses.cumsum()]))
    moves = sums @ gradient.reshape(words.size, -1)
    table[distinct] += moves / np.sqrt(np.vecdot(moves, moves) / _LONGEST_MOVE**2).clip(1)[:, None]
