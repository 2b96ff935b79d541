"""Precision, recall and F1 over targets. Every match is one to one."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from targetscope.types import ANY, Annotation, Example, Target

Labelled = Annotation | Target
Targets = Sequence[Labelled]


class Counts(NamedTuple):
    right: int
    predicted: int
    gold: int


@dataclass(frozen=True)
class Score:
    """In percent."""

    precision: float
    recall: float
    f1: float


Measure = Callable[[Targets, Targets], Counts]
"""Counts for one text, from its gold and its predicted targets."""


def _exact(key: Callable[[Labelled], Hashable], keep: Callable[[Labelled], bool] = lambda _: True) -> Measure:
    def measure(gold: Targets, predicted: Targets) -> Counts:
        # Gold is a set because corpora repeat a span for each of its categories or polarities.
        expected = {(t.start, t.end, key(t)) for t in gold if keep(t)}
        given = Counter((t.start, t.end, key(t)) for t in predicted if keep(t))
        return Counts(len(expected & given.keys()), given.total(), len(expected))

    return measure


def _partial(gold: Targets, predicted: Targets) -> Counts:
    """The largest pairing of overlapping spans: each span, by its end, takes the free one that ends first."""
    free = sorted({(target.end, target.start) for target in gold})
    total = len(free)
    for target in sorted(predicted, key=lambda target: target.end):
        if match := next((span for span in free if span[1] < target.end and target.start < span[0]), None):
            free.remove(match)
    return Counts(total - len(free), len(predicted), total)


def _opinionated(target: Labelled) -> bool:
    return target.polarity != "neutral"


MEASURES: dict[str, Measure] = {
    "target": _exact(lambda _: None),
    "sentiment": _exact(lambda target: target.polarity),
    "subjectivity": _exact(_opinionated),
    "non_neutral": _exact(lambda target: target.polarity, _opinionated),
    "non_neutral_lenient": _exact(lambda _: None, _opinionated),
    "partial_target": _partial,
}


def score(measure: Measure, gold: Sequence[Targets], predicted: Sequence[Targets]) -> Score:
    """Micro-averaged over texts."""
    counts = [measure(*pair) for pair in zip(gold, predicted, strict=True)]
    right, given, expected = map(sum, zip((0, 0, 0), *counts, strict=True))
    return Score(
        precision=round(100 * right / max(given, 1), 2),
        recall=round(100 * right / max(expected, 1), 2),
        f1=round(200 * right / max(given + expected, 1), 2),
    )


def outcomes(gold: Sequence[Targets], predicted: Sequence[Targets]) -> tuple[list[float], list[bool]]:
    """Each prediction's confidence, and whether its span and polarity are right."""
    confidence, correct = [], []
    for expected, given in zip(gold, predicted, strict=True):
        keys = {(target.start, target.end, target.polarity) for target in expected}
        for target in given:
            if isinstance(target, Target):
                confidence.append(target.confidence)
                correct.append((target.start, target.end, target.polarity) in keys)
    return confidence, correct


def judgeable(
    examples: Sequence[Example], predictions: Iterable[Targets]
) -> tuple[list[Targets], list[Targets]]:
    """Gold and predicted targets for each text, less those on which a partial labelling is silent."""
    pairs = [_judgeable(*pair) for pair in zip(examples, predictions, strict=True)]
    return [gold for gold, _ in pairs], [predicted for _, predicted in pairs]


def _judgeable(example: Example, predicted: Targets) -> tuple[Targets, Targets]:
    vague = [t for t in example.targets if t.polarity is None or t.rough or t.optional]
    gold = [target for target in example.targets if target not in vague]

    def overlaps(target: Labelled, others: Targets) -> bool:
        return any(target.start < other.end and other.start < target.end for other in others)

    def may_be_unmarked(target: Labelled) -> bool:
        return not {ANY, target.polarity, target.kind}.isdisjoint(example.unmarked)

    return gold, [t for t in predicted if overlaps(t, gold) or not (overlaps(t, vague) or may_be_unmarked(t))]
