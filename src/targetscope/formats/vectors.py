"""Word vectors as text: GloVe has no header line, and word2vec and fastText have one."""

from collections.abc import Callable, Container, Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from targetscope.errors import TargetscopeError
from targetscope.formats.textfile import numbered_lines


def read_vectors(
    path: Path, key: Callable[[str], str], wanted: Container[str], first: int
) -> dict[str, NDArray[np.float32]]:
    """The vectors of the `first` words, which are the commonest, and of any `wanted` further down."""
    rows: dict[str, tuple[str, str]] = {}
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
        word, _, numbers = line.partition(" ")
        if not word or (word := key(word)) in rows or (len(rows) >= first and word not in wanted):
            continue
        if line.count(" ") <= size:  # Some of GloVe's entries are phrases.
            rows[word] = origin, numbers
    if not rows:
        raise TargetscopeError(f"{path}: holds no vectors")
    try:
        return dict(zip(rows, _parse([numbers for _, numbers in rows.values()], size), strict=True))
    except ValueError as error:
        origin = next(origin for origin, numbers in rows.values() if not _parses(numbers, size))
        raise TargetscopeError(f"{origin}: expected a word and {size} numbers, as text") from error


def write_vectors(words: Iterable[str], table: np.ndarray, path: Path) -> None:
    numbers = " %.7g" * table.shape[1]
    with path.open("w", encoding="utf-8") as file:
        print(*table.shape, file=file)
        for word, row in zip(words, table, strict=True):
            print(word + numbers % tuple(row.tolist()), file=file)


def _parse(lines: list[str], size: int) -> NDArray[np.float32]:
    if not all(lines):
        raise ValueError
    return np.loadtxt(lines, np.float32, comments=None).reshape(len(lines), size)


def _parses(line: str, size: int) -> bool:
    try:
        _parse([line], size)
    except ValueError:
        return False
    return True
