"""Brown clusters as text: a word's path of bits, the word and its count on each line."""

from collections.abc import Callable, Mapping
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.textfile import numbered_lines


def read_clusters(path: Path, key: Callable[[str], str]) -> dict[str, str]:
    paths: dict[str, str] = {}
    for origin, line in numbered_lines(path):
        if parts := line.split():
            if len(parts) < 2 or parts[0].strip("01"):
                raise TargetscopeError(
                    f"{origin}: expected a cluster's bits and a word, such as '0110 Monday'"
                )
            paths.setdefault(key(parts[1]), parts[0])
    if not paths:
        raise TargetscopeError(f"{path}: holds no clusters")
    return paths


def write_clusters(paths: Mapping[str, str], counts: Mapping[str, int], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for word in sorted(paths, key=lambda word: (paths[word], -counts[word])):
            file.write(f"{paths[word]}\t{word}\t{counts[word]}\n")
