from collections import Counter
from itertools import combinations, pairwise
from math import log

import numpy as np
import pytest

from targetscope.corpus.brown import brown_paths


def quality(clusters, stream):
    home = {word: cluster for cluster in clusters for word in cluster}
    sizes = Counter(home[word] for word in stream if word in home)
    pairs = Counter((home[a], home[b]) for a, b in pairwise(stream) if a in home and b in home)
    return sum(n * log(n / sizes[a] / sizes[b]) for (a, b), n in pairs.items())


def best_merge(clusters, stream):
    merges = (clusters - {a, b} | {a | b} for a, b in combinations(clusters, 2))
    return max(merges, key=lambda merged: quality(merged, stream))


@pytest.mark.parametrize("seed", range(4))
def test_the_tree_is_that_of_trying_every_merge(seed):
    random = np.random.default_rng(seed)
    following, stream = random.dirichlet([0.5] * 12, 12), [0]
    for _ in range(600):
        stream.append(int(random.choice(12, p=following[stream[-1]])))
    words, clusters = range(2, 12), set()
    for word in words:
        clusters.add(frozenset([word]))
        clusters = best_merge(clusters, stream) if len(clusters) > 4 else clusters
    nodes = set(clusters)
    while len(clusters) > 1:
        nodes |= (clusters := best_merge(clusters, stream))
    paths = dict(zip(words, brown_paths(np.array(stream), words, 4), strict=True))
    prefixes = {path[:end] for path in paths.values() for end in range(len(path) + 1)}
    assert {frozenset(w for w in words if paths[w].startswith(prefix)) for prefix in prefixes} == nodes
