"""Word vectors as text: GloVe has no header line, and word2vec and fastText have one."""

from collections.abc import Callable, Container
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from targetscope.errors import TargetscopeError
from targetscope.formats.textfile import numbered_lines


def read_vectors(
    path: Path, key: Callable[[str], str], wanted: Container[str], first: int
) -> dict[str, NDArray[np.float32]]:
    """The vectors of the `first` words, which are the commonest, and of any `wanted` further down."""
    vectors: dict[str, NDArray[np.float32]] = {}
    size = 0
    for origin, line in numbered_lines(path):
        line = line.rstrip().replace("\t", " ")
        if not size:
            parts = line.split()
            if len(parts) < 2:
                raise TargetscopeError(f"{origin}: expected a word and its numbers")
            header = len(parts) == 2 and all(map(str.isdecimal, parts))
            size = int(parts[1]) if header else len(parts) - 1
            if header:
                continue
        word = line.partition(" ")[0]
        if not word or (word := key(word)) in vectors or (len(vectors) >= first and word not in wanted):
            continue
        entry, *numbers = line.rsplit(" ", size)
        try:
            vector = np.array(numbers, np.float32).reshape(size)
        except ValueError as error:
            raise TargetscopeError(f"{origin}: expected a word and {size} numbers, as text") from error
        if " " not in entry:  # Some of GloVe's entries are phrases.
            vectors[word] = vector
    if not vectors:
        raise TargetscopeError(f"{path}: holds no vectors")
    return vectors
