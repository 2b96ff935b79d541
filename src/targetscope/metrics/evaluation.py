"""Everything that `evaluate` reports about one system, and the comparison of two."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from targetscope.metrics.calibration import expected_calibration_error
from targetscope.metrics.scores import MEASURES, Labelled, Score, Targets, judgeable, outcomes, score
from targetscope.types import Example, Target, Task

NONE = "(none)"
LENGTHS = ("1", "2", "3", "4+")
_ERRORS_SHOWN = 10
_RESAMPLES = 2000


@dataclass(frozen=True)
class Mistake:
    text: str
    gold: str
    predicted: str
    count: int


@dataclass(frozen=True)
class Evaluation:
    """`confusion` goes from gold polarity to predicted; `NONE` stands for no target on that exact span."""

    texts: int
    scores: dict[str, Score]
    by_length: dict[str, Score]
    confusion: dict[str, dict[str, int]]
    commonest_errors: list[Mistake]
    calibration_error: float | None

    def as_json(self, task: Task = "targets") -> dict[str, Any]:
        parts = msgspec.to_builtins(self)
        if task != "targets":
            kept = ["texts", "confusion", "calibration_error", *["commonest_errors"] * (task == "tags")]
            return {"accuracy": self.scores["sentiment"].recall} | {name: parts[name] for name in kept}
        return {**parts.pop("scores"), **parts}


def evaluate(examples: Sequence[Example], predictions: Sequence[Targets]) -> Evaluation:
    gold, predicted = judgeable(examples, predictions)

    def of_length(rows: Sequence[Targets], length: str) -> list[list[Labelled]]:
        return [
            [t for t in targets if LENGTHS[min(len(example.text[t.start : t.end].split()), 4) - 1] == length]
            for example, targets in zip(examples, rows, strict=True)
        ]

    confusion: dict[str, Counter[str]] = {}
    mistakes: Counter[tuple[str, str, str]] = Counter()
    for example, expected, given in zip(examples, gold, predicted, strict=True):
        answers = {(t.start, t.end): t.polarity or NONE for t in given}
        truths = [(t.start, t.end, t.polarity or NONE) for t in expected]
        truths += [(*span, NONE) for span in sorted(answers.keys() - {truth[:2] for truth in truths})]
        for start, end, truth in truths:
            answer = answers.get((start, end), NONE)
            confusion.setdefault(truth, Counter())[answer] += 1
            if answer != truth:
                mistakes[example.text[start:end].lower(), truth, answer] += 1
    confident = all(isinstance(target, Target) for targets in predicted for target in targets)
    return Evaluation(
        texts=len(examples),
        scores={name: score(measure, gold, predicted) for name, measure in MEASURES.items()},
        by_length={
            n: score(MEASURES["sentiment"], of_length(gold, n), of_length(predicted, n)) for n in LENGTHS
        },
        confusion={truth: dict(sorted(row.items())) for truth, row in sorted(confusion.items())},
        commonest_errors=[Mistake(*key, count) for key, count in mistakes.most_common(_ERRORS_SHOWN)],
        calibration_error=round(expected_calibration_error(*outcomes(gold, predicted)), 4)
        if confident
        else None,
    )


def paired_bootstrap(
    examples: Sequence[Example],
    first: Sequence[Targets],
    second: Sequence[Targets],
    measure: str = "sentiment",
) -> float:
    """The one-sided p-value that `first` has the higher F1: how often it does not, over resampled texts."""
    counts = np.array(
        [
            list(map(MEASURES[measure], *judgeable(examples, system), strict=True))
            for system in (first, second)
        ],
        float,
    )
    random, size = np.random.default_rng(0), len(examples)
    not_better = 0
    for _ in range(_RESAMPLES):
        right, given, expected = (np.bincount(random.integers(size, size=size), minlength=size) @ counts).T
        f1 = right / np.maximum(given + expected, 1)
        not_better += int(f1[0] <= f1[1])
    return (not_better + 1) / (_RESAMPLES + 1)
