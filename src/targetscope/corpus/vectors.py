"""Word vectors and clusters from the user's own text, and two ways to judge them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import regex
from scipy.sparse import coo_array, csr_array
from scipy.stats import spearmanr
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from targetscope.corpus.brown import brown_paths
from targetscope.corpus.ngrams import contexts_of
from targetscope.corpus.word2vec import CONTEXT_POWER, word2vec
from targetscope.corpus.words import UNKNOWN, Texts, Vocabulary
from targetscope.errors import TargetscopeError
from targetscope.files import replacing
from targetscope.formats.clusters import write_clusters
from targetscope.formats.textfile import numbered_lines
from targetscope.formats.vectors import write_vectors
from targetscope.lattice.structure import Ints
from targetscope.text.vocabulary import normal_form
from targetscope.types import VectorMethod

_PAIR = regex.compile(r'\s*"?([^\s,;"]+)"?[\s,;]+"?([^\s,;"]+)"?[\s,;]+"?(-?\d+(?:[.,]\d+)?)"?[\s,;]*')

Pairs = list[tuple[str, str, float]]


class Vectors:
    """Words, commonest first, and their vectors at unit length."""

    def __init__(self, vocabulary: Vocabulary, table: np.ndarray) -> None:
        self.words, self.table = list(vocabulary.counts), normalize(table)
        self.of = dict(zip(self.words, self.table, strict=True))


@dataclass(frozen=True, kw_only=True)
class Learner:
    """`size` is a vector's length, or the number of Brown clusters."""

    method: VectorMethod
    size: int
    window: int
    min_count: int
    epochs: int
    seed: int

    def learn(self, texts: Texts, output: Path) -> Vectors:
        """Write the vectors, or the clusters. A cluster's vector has a 1 for each branch on its path."""
        vocabulary = Vocabulary(texts, self.min_count)
        if len(vocabulary.counts) < 2:
            raise TargetscopeError(f"fewer than two words occur {self.min_count} times; lower --min-count")
        stream = vocabulary.encode(texts)
        with replacing(output) as draft:
            if self.method == "brown":
                paths = brown_paths(stream, range(UNKNOWN + 1, vocabulary.size), self.size)
                write_clusters(dict(zip(vocabulary.counts, paths, strict=True)), vocabulary.counts, draft)
                return Vectors(vocabulary, _branches(paths))
            table = self._ppmi(stream, vocabulary) if self.method == "ppmi" else self._word2vec(stream)
            write_vectors(vocabulary.counts, table[UNKNOWN + 1 :], draft)
        return Vectors(vocabulary, table[UNKNOWN + 1 :])

    def _word2vec(self, stream: Ints) -> np.ndarray:
        cbow = self.method == "cbow"
        return word2vec(
            stream, cbow=cbow, size=self.size, window=self.window, epochs=self.epochs, seed=self.seed
        )

    def _ppmi(self, stream: Ints, vocabulary: Vocabulary) -> np.ndarray:
        """Positive pointwise mutual information with the words nearby, shortened by a truncated SVD."""
        shape = (vocabulary.size,) * 2
        counts = csr_array(shape)
        for earlier in contexts_of(stream, self.window):
            known = (stream > UNKNOWN) & (earlier > UNKNOWN)
            counts += csr_array((np.ones(known.sum()), (stream[known], earlier[known])), shape)
        pairs = coo_array(counts + counts.T)
        totals = pairs.sum(1)
        smoothed = totals**CONTEXT_POWER
        pairs.data = np.log(pairs.data * smoothed.sum() / (totals[pairs.row] * smoothed[pairs.col])).clip(0)
        pairs.eliminate_zeros()
        left, strengths, _ = randomized_svd(pairs.tocsr(), self.size, n_iter=4, random_state=self.seed)
        return left * np.sqrt(strengths)


def _branches(paths: list[str]) -> np.ndarray:
    branches = sorted({path[:end] for path in set(paths) for end in range(1, len(path) + 1)})
    rows = {path: [path.startswith(branch) for branch in branches] for path in set(paths)}
    return np.array([rows[path] for path in paths], np.float32)


def neighbours(vectors: Vectors, word: str, count: int = 10) -> list[str]:
    """The nearest by cosine, and of equals the commonest. A word without a vector has none."""
    if not word or (word := normal_form(word)) not in vectors.of:
        return []
    nearness = (vectors.table @ vectors.of[word]).round(5)
    nearest = (vectors.words[index] for index in np.argsort(-nearness, kind="stable")[: count + 1])
    return [other for other in nearest if other != word][:count]


def read_pairs(path: Path) -> Pairs:
    """Two words and their similarity on each line, under any title or header."""
    pairs: Pairs = []
    for origin, line in numbered_lines(path):
        if match := _PAIR.fullmatch(line):
            pairs.append((normal_form(match[1]), normal_form(match[2]), float(match[3].replace(",", "."))))
        elif pairs and line.strip(",; \t"):
            raise TargetscopeError(f"{origin}: expected two words and a number")
    if not pairs:
        raise TargetscopeError(f"{path}: holds no lines of two words and a number")
    return pairs


def similarity(vectors: Vectors, pairs: Pairs) -> dict[str, float | None]:
    """Spearman's correlation of cosines with the given similarities, over the pairs that have vectors."""
    of = vectors.of
    known = [(float(of[a] @ of[b]), given) for a, b, given in pairs if a in of and b in of]
    columns = list(zip(*known, strict=True))
    varied = known and all(len(set(column)) > 1 for column in columns)
    correlation = round(float(spearmanr(*columns).statistic), 3) if varied else None
    return {"spearman": correlation, "pairs": len(pairs), "known": len(known)}
