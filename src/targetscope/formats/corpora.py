"""Reading labelled data in whichever format it comes."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.aste import read_aste
from targetscope.formats.conll import read_conll
from targetscope.formats.native import read_native
from targetscope.formats.semeval import read_semeval
from targetscope.formats.textfile import open_text, suffix
from targetscope.types import Example


def read_examples(paths: Iterable[Path]) -> list[Example]:
    examples: list[Example] = []
    for path in paths:
        found = list(_reader(path)(path))
        if not found:
            raise TargetscopeError(f"{path}: holds no labelled texts")
        examples += found
    return examples


def _reader(path: Path) -> Callable[[Path], Iterator[Example]]:
    if suffix(path) == ".xml":
        return read_semeval
    with open_text(path) as file:
        head = file.read(65536).lstrip()
    if suffix(path) in (".jsonl", ".json") or head.startswith('{"'):
        return read_native
    return read_aste if "####[" in head else read_conll
