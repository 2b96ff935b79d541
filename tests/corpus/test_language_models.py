import random
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk import lm

from targetscope.corpus.modelling import Method, likeness, perplexity
from targetscope.corpus.ngrams import NgramModel, contexts_of
from targetscope.corpus.words import END, Vocabulary

texts = st.lists(st.lists(st.sampled_from("abcd"), max_size=8), min_size=1, max_size=12)


@pytest.mark.parametrize("smoothing", ["add-k", "backoff", "interpolation", "absolute", "kneser-ney"])
@given(texts=texts, order=st.integers(1, 4), min_count=st.integers(1, 3), amount=st.sampled_from([0.1, 0.75]))
def test_every_context_gives_a_distribution(smoothing, texts, order, min_count, amount):
    vocabulary = Vocabulary(texts, min_count)
    model = NgramModel(vocabulary.encode(texts), vocabulary.size, order, smoothing, amount)
    grams = np.array(list(product(range(vocabulary.size), repeat=order)))
    table = model.probabilities(grams[:, :-1].T, grams[:, -1]).reshape(-1, vocabulary.size)
    assert (table > 0).all()
    assert table.sum(1) == pytest.approx(1)


PEERS = {
    "mle": lambda order, words: lm.MLE(order, words),
    "add-k": lambda order, words: lm.Lidstone(0.4, order, words),
    "interpolation": lambda order, words: lm.WittenBellInterpolated(order, vocabulary=words),
    "absolute": lambda order, words: lm.AbsoluteDiscountingInterpolated(order, 0.4, vocabulary=words),
    "kneser-ney": lambda order, words: lm.KneserNeyInterpolated(order, 0.4, vocabulary=words),
}


@pytest.mark.parametrize(("smoothing", "order"), list(product(PEERS, [2, 3, 4])))
def test_probabilities_are_nltks(smoothing, order):
    chooser = random.Random(order)
    training, test = ([chooser.choices("abcdef", k=chooser.randrange(9)) for _ in range(40)] for _ in "ab")
    training.append(["rare"])
    vocabulary = Vocabulary(training, 2)

    def grams(text):
        padded = ["<s>"] * (order - 1) + [w if w in vocabulary.counts else "<UNK>" for w in text] + ["</s>"]
        return [tuple(padded[end - order : end]) for end in range(order, len(padded) + 1)]

    peer = PEERS[smoothing](order, lm.Vocabulary([*vocabulary.counts, "</s>"]))
    peer.counts.update([gram[cut:] for gram in grams(text) for cut in range(order)] for text in training)
    expected = [peer.unmasked_score(gram[-1], gram[:-1]) for text in test for gram in grams(text)]
    model = NgramModel(vocabulary.encode(training), vocabulary.size, order, smoothing, 0.4)
    assert np.exp(model.log_probabilities(vocabulary.encode(test))) == pytest.approx(expected)


def test_a_context_stops_at_the_start_of_its_text():
    assert contexts_of(np.array([5, END, 6, 7, END]), 2).T.tolist() == [
        [0, 0],
        [5, 0],
        [0, 0],
        [6, 0],
        [7, 6],
    ]


@pytest.mark.parametrize("name", ["feed-forward", "lstm"])
def test_neural_models_learn_what_can_be_known_and_no_more(name):
    chooser = random.Random(0)
    texts = [[word := chooser.choice("abcd"), "then", word.upper()] for _ in range(1500)]
    # One choice of four in each four predictions.
    best = 4 ** (1 / 4)
    assert (
        best - 0.01
        < perplexity(Method(name=name, epochs=8), texts[300:], texts[:300]).perplexity
        < best + 0.1
    )


@pytest.mark.parametrize(("name", "order"), [("add-k", 1), ("kneser-ney", 2)])
def test_texts_like_the_sample_rank_first(name, order):
    chooser = random.Random(0)
    food, gear = ([chooser.choices(words, k=12) for _ in range(60)] for words in ("abcdxyz", "efghxyz"))
    scores = likeness(Method(name=name, order=order), food[:20], gear + food[20:])
    assert scores[60:].min() > scores[:60].max()
