import numpy as np
import pytest

from targetscope.corpus.word2vec import word2vec
from targetscope.corpus.words import UNKNOWN, Vocabulary

pytestmark = pytest.mark.parametrize("cbow", [False, True])


def learn(texts, cbow, **changes):
    options = {"size": 8, "window": 5, "epochs": 5, "seed": 0} | changes
    return word2vec(Vocabulary(texts, 1).encode(texts), cbow=cbow, **options)[UNKNOWN + 1 :]


def topical_texts(count, length):
    """Each draws on one of two sets of 100 words."""
    random = np.random.default_rng(0)
    return [[f"{'ab'[text % 2]}{n}" for n in random.integers(100, size=length)] for text in range(count)]


@pytest.mark.parametrize("window", [1, 5, 50])
def test_words_of_one_topic_come_together_at_any_window(cbow, window):
    texts = topical_texts(200, 120)
    vectors = learn(texts, cbow, window=window)
    topics = np.array([word[0] for word in Vocabulary(texts, 1).counts])
    distances = np.linalg.norm(vectors[:, None] - vectors, axis=2) + np.diag([np.inf] * len(vectors))
    assert (topics[distances.argmin(1)] == topics).all()
    assert np.abs(vectors).max() < 10


def test_no_context_comes_from_another_text(cbow):
    lone_words = topical_texts(2000, 1)
    assert (learn(lone_words, cbow) == learn(lone_words, cbow, epochs=0)).all()


def test_the_seed_decides_the_vectors(cbow):
    texts = topical_texts(50, 20)
    assert (learn(texts, cbow) == learn(texts, cbow)).all()
    assert (learn(texts, cbow) != learn(texts, cbow, seed=1)).any()
