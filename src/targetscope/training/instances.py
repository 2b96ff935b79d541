"""Labelled texts to training instances: a window of encoded words and the mask of its labels."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np
import torch
from numpy.typing import NDArray

from targetscope.errors import TargetscopeError
from targetscope.lattice.inference import Posterior, pad
from targetscope.lattice.masks import label_mask
from targetscope.lattice.structure import Bools, Lattice
from targetscope.runtime.batching import plan_batches
from targetscope.text.pieces import Encoded, Inputs, TextEncoder
from targetscope.text.windows import Window, split_windows
from targetscope.text.words import Words, split_tokens, split_words, trimmed
from targetscope.training.scorers import Counted
from targetscope.types import Annotation, Example, Span, Task

logger = logging.getLogger(__name__)
_PLACES_SHOWN = 5
_SAMPLE_PASSAGES = 400


@dataclass(slots=True)
class Instance:
    """mask and teacher_scores: (positions, S). A position is a word or, in the task `label`, the text."""

    forms: list[str]
    encoded: Encoded
    mask: Bools
    origin: str
    teacher_scores: NDArray[np.float16] | None = None


def make_instances(
    examples: Iterable[Example], encoder: TextEncoder, lattice: Lattice, *, warn: bool = True
) -> list[Instance]:
    instances: list[Instance] = []
    widened: list[str] = []
    dropped: list[str] = []
    for example in examples:
        words = split_words(example.text)
        edges = set(words.starts), set(words.ends)
        widened += [
            example.origin for t in example.targets if t.start not in edges[0] or t.end not in edges[1]
        ]
        targets, lost = _without_overlaps([_in_words(target, words) for target in example.targets])
        dropped += [example.origin] * lost
        for window in split_windows(example.text, words):
            forms = words.forms[window.start : window.end]
            mask = label_mask(lattice, len(forms), _in_window(targets, window), example.unmarked)
            instances.append(Instance(forms, encoder.encode(forms), mask, example.origin))
    possible = _have_a_path(instances, lattice)
    impossible = [instance.origin for instance, kept in zip(instances, possible, strict=True) if not kept]
    if warn:
        _report("spans begin or end inside a word, and were widened to whole words", widened)
        _report("spans overlap a longer one or hold no word, and were left out", dropped)
        _report("passages have labels that this recipe has no path for, and were left out", impossible)
    return [instance for instance, kept in zip(instances, possible, strict=True) if kept]


def task_words(example: Example, task: Task) -> list[str]:
    if task == "tags":
        return example.terms
    return (split_words if task == "targets" else split_tokens)(example.text).forms


def make_tagged_instances(
    examples: Iterable[Example], encoder: TextEncoder, lattice: Lattice, task: Task
) -> list[Instance]:
    """An instance a text, for the tasks `tags` and `label`."""
    masks = np.concatenate([np.eye(lattice.size, dtype=bool), np.ones((1, lattice.size), bool)])
    row_of = {label: row for row, label in enumerate([*lattice.labels, None])}
    instances = []
    for example in examples:
        spans = [(target.start, target.end) for target in example.targets]
        if task == "label" and spans and spans != [trimmed(example.text)]:
            raise TargetscopeError(f"{example.origin}: the task label needs one target, over the whole text")
        if task == "tags" and len(split_tokens(example.text, spans).forms) > len(spans):
            raise TargetscopeError(f"{example.origin}: the task tags needs a target on every word")
        if (forms := task_words(example, task)) and any(target.polarity for target in example.targets):
            mask = masks[[row_of[target.polarity] for target in example.targets]]
            instances.append(Instance(forms, encoder.encode(forms), mask, example.origin))
    return instances


def counted_batches(instances: Sequence[Instance], encoder: TextEncoder) -> Iterator[Counted]:
    for batch in plan_batches([len(instance.forms) for instance in instances], 1):
        inputs = encoder.collate([instances[index].encoded for index in batch])
        mask = np.concatenate([instances[index].mask for index in batch])
        yield {name: torch.from_numpy(array) for name, array in inputs.items()}, torch.from_numpy(mask)


def sample_inputs(instances: Sequence[Instance], encoder: TextEncoder) -> list[Inputs]:
    """Batches of a few hundred random passages."""
    chosen = np.random.default_rng(0).permutation(len(instances))[:_SAMPLE_PASSAGES]
    rows = [instances[index].encoded for index in chosen.tolist()]
    return [encoder.collate([rows[i] for i in batch]) for batch in plan_batches(list(map(len, rows)), 1)]


def _report(what: str, origins: Sequence[str]) -> None:
    if origins:
        more = ", ..." if len(origins) > _PLACES_SHOWN else ""
        logger.warning("%d %s: %s%s", len(origins), what, ", ".join(origins[:_PLACES_SHOWN]), more)


def _in_words(target: Annotation, words: Words) -> Annotation:
    covered = words.covering(target.start, target.end)
    opinions = (words.covering(span.start, span.end) for span in target.opinions)
    spans = tuple(Span(opinion.start, opinion.stop) for opinion in opinions)
    return replace(target, start=covered.start, end=covered.stop, opinions=spans)


def _without_overlaps(targets: list[Annotation]) -> tuple[list[Annotation], int]:
    """Targets that one path can hold, and how many were lost. Two polarities on a span make it unknown."""
    kept: list[Annotation] = []
    lost = 0
    ordered = sorted(targets, key=lambda target: (target.start, -target.end))
    for (start, end), group in groupby(ordered, key=lambda target: (target.start, target.end)):
        target, *twins = group
        if any(twin.polarity != target.polarity for twin in twins):
            target = replace(target, polarity=None)
        if start >= end:
            lost += 1
        elif kept and start < kept[-1].end:
            kept[-1] = max(kept[-1], target, key=lambda target: target.end - target.start)
            lost += 1
        else:
            kept.append(target)
    return kept, lost


def _in_window(targets: list[Annotation], window: Window) -> list[Annotation]:
    """Shift the targets to the window. One that the window cuts through may or may not be a target."""
    shift, length = window.start, window.end - window.start
    return [
        replace(
            target,
            start=max(target.start - shift, 0),
            end=min(target.end - shift, length),
            optional=target.optional or target.start < window.start or target.end > window.end,
            opinions=tuple(Span(span.start - shift, span.end - shift) for span in target.opinions),
        )
        for target in targets
        if target.start < window.end and window.start < target.end
    ]


def _have_a_path(instances: Sequence[Instance], lattice: Lattice) -> Bools:
    lengths = np.array([len(instance.forms) for instance in instances])
    possible = np.ones(len(instances), bool)
    for batch in plan_batches(lengths.tolist(), 1):
        mask = np.concatenate([instances[index].mask for index in batch])
        if not mask.all():
            scores = pad(np.where(mask, 0.0, -np.inf), lengths[batch])
            possible[batch] = Posterior(scores, lattice.transitions(), lengths[batch]).log_partition > -np.inf
    return possible
