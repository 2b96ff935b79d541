"""PyABSA's two formats. Both repeat a sentence for each of its targets; here the copies are merged."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from targetscope.errors import TargetscopeError
from targetscope.formats.conll import read_sentences, tagged_example
from targetscope.formats.labels import checked_example
from targetscope.formats.textfile import numbered_lines
from targetscope.types import Annotation, Example

_UNLABELLED = ("-100", "-999")
_PLACEHOLDER = "$T$"


def read_atepc(path: Path) -> Iterator[Example]:
    """A token a line: `token B-ASP polarity`."""
    examples = []
    for sentence in read_sentences(path):
        tags = []
        for origin, columns in sentence:
            if len(columns) < 3:
                raise TargetscopeError(f"{origin}: expected a token, its tag and its polarity")
            tag, polarity = columns[-2:]
            tags.append(tag[0] if tag == "O" or polarity in _UNLABELLED else f"{tag[0]}-{polarity}")
        examples.append(tagged_example([line.columns[0] for line in sentence], tags, sentence))
    return _merged(examples)


def read_apc(path: Path) -> Iterator[Example]:
    """Three lines a target: the sentence with `$T$` in its place, the target, and its polarity."""
    lines = [(origin, line.strip()) for origin, line in numbered_lines(path) if line.strip()]
    examples = []
    for first in range(0, len(lines), 3):
        (origin, sentence), *rest = lines[first : first + 3]
        if _PLACEHOLDER not in sentence or len(rest) < 2:
            raise TargetscopeError(f"{origin}: expected a sentence with $T$, then its target and polarity")
        (_, term), (_, polarity) = rest
        start = sentence.index(_PLACEHOLDER)
        target = Annotation(start, start + len(term), polarity)
        examples.append(checked_example(sentence.replace(_PLACEHOLDER, term), [target], origin))
    return _merged(examples)


def _merged(examples: Iterable[Example]) -> Iterator[Example]:
    by_text: dict[str, Example] = {}
    for example in examples:
        first = by_text.setdefault(example.text, example)
        by_text[example.text] = replace(first, targets=first.targets + example.targets)
    for example in by_text.values():
        labelled = {(target.start, target.end) for target in example.targets if target.polarity}
        targets = [t for t in example.targets if t.polarity or (t.start, t.end) not in labelled]
        yield checked_example(example.text, targets, example.origin)
