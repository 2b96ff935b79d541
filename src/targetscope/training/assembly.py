"""From a recipe's `Design` and the training words to a scorer and its encoder."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch

from targetscope.formats.clusters import read_clusters
from targetscope.formats.vectors import read_vectors
from targetscope.lattice.structure import Lattice
from targetscope.text.vocabulary import UNKNOWN, WordEncoder, normal_form
from targetscope.training.classical import Bag, HiddenMarkov, Pooling
from targetscope.training.networks import Lexicon, Reader, WordScorer
from targetscope.training.recipes import Design
from targetscope.training.scorers import Scorer
from targetscope.training.templates import Templates, cluster_table

_VECTOR_SIZE = 100
_UNSEEN_WORDS = 60_000


def build_network(
    design: Design,
    lattice: Lattice,
    words: Iterable[str],
    vectors: Path | None = None,
    clusters: Path | None = None,
    unseen_words: int | None = None,
) -> tuple[Scorer, WordEncoder]:
    counts = Counter({UNKNOWN: 1}) + Counter(map(normal_form, words))
    kept = unseen_words or _UNSEEN_WORDS
    pretrained = read_vectors(vectors, normal_form, counts, kept) if vectors and design.words else {}
    paths = read_clusters(clusters, normal_form) if clusters else {}
    vocabulary = list(dict.fromkeys([*counts, *pretrained, *paths]))
    blank = np.zeros(len(next(iter(pretrained.values()))) if pretrained else _VECTOR_SIZE, np.float32)
    table = torch.from_numpy(np.stack([pretrained.get(word, blank) for word in vocabulary]))
    if pretrained:
        # Published vectors differ tenfold in scale; this is about GloVe's.
        table *= 0.5 / np.std(list(pretrained.values()))
    lexicon = Lexicon(
        table, torch.tensor(list(counts.values())), cluster_table(vocabulary, paths) if paths else None
    )
    return _scorer(design, lattice, lexicon), WordEncoder.of(vocabulary)


def _scorer(design: Design, lattice: Lattice, lexicon: Lexicon) -> Scorer:
    if design.head == "emissions":
        return HiddenMarkov(lattice, lexicon.counts)
    if design.pooling == "sum":
        return Bag(Templates(design, lattice.size, lexicon.clusters), lattice)
    if design.pooling:
        return Pooling(Reader(design, lexicon), lattice)
    return WordScorer(design, lattice, lexicon)
