"""N-gram language models over a stream of numbered words."""

from typing import NamedTuple

import numpy as np

from targetscope.corpus.words import END
from targetscope.lattice.structure import Floats, Ints
from targetscope.types import Smoothing


def contexts_of(stream: Ints, length: int) -> Ints:
    """(length, words): the words before each word, nearest first. Before a text's start they are `END`."""
    contexts = np.empty((length, len(stream)), np.int64)
    inside = np.ones(len(stream), bool)
    for distance, row in enumerate(contexts, 1):
        row[:distance], row[distance:] = END, stream[:-distance]
        inside &= row != END
        row[~inside] = END
    return contexts


def _find(keys: Ints, wanted: Ints) -> Ints:
    """Where each is among the sorted keys, or -1."""
    order = np.argsort(wanted)  # Searches in order are several times faster.
    places = np.empty_like(order)
    places[order] = np.minimum(np.searchsorted(keys, wanted[order]), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)


class _Level(NamedTuple):
    """The counts of one order. A key is a number of the level's own times the vocabulary's size, plus a word:
    for a context, its shorter context's and its farthest word; for an event, its context's and the word.

    counts has an entry an event, and totals and kinds one a context. Each ends in a 0, for what is unseen.
    """

    contexts: Ints
    events: Ints
    counts: Floats
    totals: Floats
    kinds: Floats


class NgramModel:
    """`amount` is add-k's k, or the discount. `interpolation` has Witten and Bell's weights, and `backoff`
    is Katz's, with an absolute discount. These and the discounted models count an unseen unigram once.
    """

    def __init__(self, stream: Ints, size: int, order: int, smoothing: Smoothing, amount: float) -> None:
        self.size, self.order, self.smoothing, self.amount = size, order, smoothing, amount
        self._levels: list[_Level] = []
        self._unseen_weights: list[Floats] = []
        words = contexts_of(stream, order - 1)
        contexts, context = np.zeros(1, np.int64), np.zeros_like(stream)
        events, event = np.arange(size), stream
        lower = np.zeros(size)
        for farthest in (*words, None):
            counts = np.bincount(event, minlength=len(events))
            if farthest is not None:
                longer, longer_context = np.unique(context * size + farthest, return_inverse=True)
                higher, higher_event = np.unique(longer_context * size + stream, return_inverse=True)
                shortened = np.empty_like(higher)
                shortened[higher_event] = event
                if smoothing == "kneser-ney":
                    counts = np.bincount(shortened, minlength=len(events))
            self._add_level(contexts, events, counts, lower)
            if farthest is not None:
                if smoothing == "backoff":
                    lower = self._extend(len(self._levels) - 1, events // size, np.arange(len(events)), lower)
                    lower = lower[shortened]
                contexts, context, events, event = longer, longer_context, higher, higher_event

    def _add_level(self, contexts: Ints, events: Ints, counts: Ints, lower: Floats) -> None:
        """For backoff, `lower` is each event's probability under the order below."""
        if not self._levels and self.smoothing not in ("mle", "add-k"):
            counts = np.maximum(counts, 1)
        owners, slots = events // self.size, len(contexts) + 1
        kinds = np.bincount(owners, minlength=slots).astype(float)
        totals = np.bincount(owners, counts, slots).astype(float)
        self._levels.append(_Level(contexts, events, np.append(counts, 0.0), totals, kinds))
        if self.smoothing == "backoff":
            self._unseen_weights.append(1 - np.bincount(owners, lower, slots).astype(float))

    def probabilities(self, contexts: Ints, words: Ints) -> Floats:
        """Of each word after its context, as `contexts_of` gives them."""
        context, event = np.zeros_like(words), words
        probability = np.zeros(len(words))
        for depth, level in enumerate(self._levels):
            if depth:
                context = _find(level.contexts, context * self.size + contexts[depth - 1])
            if self.smoothing not in ("mle", "add-k") or depth == self.order - 1:
                event = _find(level.events, context * self.size + words) if depth else words
                probability = self._extend(depth, context, event, probability)
        return probability

    def log_probabilities(self, stream: Ints) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.probabilities(contexts_of(stream, self.order - 1), stream))

    def _extend(self, depth: int, context: Ints, event: Ints, lower: Floats) -> Floats:
        """One order's probabilities, given those of the order below."""
        level, amount = self._levels[depth], self.amount
        count, seen, kinds = level.counts[event], level.totals[context], level.kinds[context]
        if self.smoothing == "add-k":
            return (count + amount) / (seen + amount * self.size)
        total = np.maximum(seen, 1)
        if self.smoothing == "mle" or not depth:
            return count / total
        if self.smoothing == "interpolation":
            own = (count + kinds * lower) / (total + kinds)
        elif self.smoothing == "backoff":
            # Where every word has been seen, there is none to give a discount to.
            discount = amount * (kinds < self.size)
            unseen = discount * kinds * lower / np.maximum(self._unseen_weights[depth][context], 1e-300)
            own = np.where(count > 0, count - discount, unseen) / total
        else:
            own = (np.maximum(count - amount, 0) + amount * kinds * lower) / total
        return np.where(seen > 0, own, lower)
