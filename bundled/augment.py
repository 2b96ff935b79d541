"""Variations of labelled texts, for ways of writing that the corpora rarely show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

import regex

from targetscope.types import Annotation, Example, Span

_BREAKS = [
    regex.compile(pattern, regex.IGNORECASE)
    for pattern in (r"[.!?;]+ ", r",? (?:but|although|whereas|while) ", r", and ", r", ", r" and ")
]
"""Strongest first."""


def joined(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Two to four unrelated texts in a row, so that an opinion is learned to stay in its sentence."""
    remaining = random.sample(examples, len(examples))
    while remaining:
        text, targets = "", []
        for example in (remaining.pop() for _ in range(min(random.randint(2, 4), len(remaining)))):
            targets += [replace(t, start=t.start + len(text), end=t.end + len(text)) for t in example.targets]
            text += example.text + (" " if example.text[-1] in ".!?" else ". ")
        yield Example(text.rstrip(), tuple(targets))


def restyled(example: Example, random: Random) -> Example:
    """In capitals, in lower case or without punctuation; offsets stay as they are."""
    bare = regex.sub(r"[.,!?;:](?= |$)", " ", example.text)
    text = random.choice([example.text.upper(), example.text.lower(), bare, bare.lower()])
    return replace(example, text=text) if len(text) == len(example.text) else example


def swapped(examples: Sequence[Example], random: Random) -> Iterator[str]:
    """Each text with its targets replaced by others of the same kind, for a teacher to label."""
    terms: dict[str | None, list[str]] = {}
    for example in examples:
        for target in example.targets:
            terms.setdefault(target.kind, []).append(example.text[target.start : target.end])

    def swap(text: str, target: Annotation) -> str:
        return text[: target.start] + random.choice(terms[target.kind]) + text[target.end :]

    for example in examples:
        text = example.text
        for target in reversed(example.targets):
            text = swap(text, target) if random.random() < 0.7 else text
        if text != example.text:
            yield text


def with_clauses(example: Example) -> Example:
    """Where one plain break between clauses lies between two targets, say that their scopes meet there."""
    text, targets = example.text, list(example.targets)
    for index, (left, right) in enumerate(pairwise(example.targets)):
        found = (list(pattern.finditer(text, left.end, right.start)) for pattern in _BREAKS)
        breaks = next(filter(None, found), [])
        if len(breaks) != 1 or left.opinions or right.opinions:
            continue
        sides = (index, left.end, breaks[0].start()), (index + 1, breaks[0].end(), right.start)
        for owner, start, end in sides:
            if text[start:end].strip():
                targets[owner] = replace(
                    targets[owner], opinions=(*targets[owner].opinions, Span(start, end))
                )
    return replace(example, targets=tuple(targets))
