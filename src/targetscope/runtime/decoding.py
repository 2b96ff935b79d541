"""From state scores to the targets of each window. Offsets here count words within the window."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from targetscope.lattice.inference import Posterior, argmax
from targetscope.lattice.masks import label_mask
from targetscope.lattice.spans import SpanPosteriors, path_spans, span_posteriors
from targetscope.lattice.structure import Floats, Ints, Role
from targetscope.metrics.calibration import calibrate
from targetscope.runtime.folder import Manifest
from targetscope.types import ANY, Annotation

_FLOOR = 0.01
"""Spans less likely than this are never reported."""
DIGITS = 4


class Found(NamedTuple):
    start: int
    end: int
    polarity: str
    confidence: float
    probabilities: dict[str, float]
    kind: str | None
    scope_start: int = 0
    scope_end: int = 0


class Decoder:
    def __init__(self, manifest: Manifest, threshold: float | None) -> None:
        self.lattice = manifest.build_lattice()
        self.transitions = manifest.transition_scores(self.lattice)
        self._calibration = manifest.calibration
        self._viterbi = manifest.decoding == "viterbi" and threshold is None
        self.threshold = manifest.threshold if threshold is None else threshold
        self._given_bias = np.array([manifest.given_bias.get(name, 0.0) for name in manifest.labels])
        self._side = (self.lattice.role == Role.AFTER).astype(float) - (self.lattice.role == Role.BEFORE)

    def decode(self, scores: Floats, lengths: Ints) -> list[list[Found]]:
        """Each row's targets, in order."""
        if self._viterbi:
            paths, _ = argmax(scores, self.transitions, lengths)
            spans = [path_spans(self.lattice, path[:n]) for path, n in zip(paths, lengths, strict=True)]
        posterior = Posterior(scores, self.transitions, lengths)
        if self._viterbi:
            return self._with_scopes(self._read_spans(posterior, spans), posterior)
        candidates = span_posteriors(self.lattice, posterior, _FLOOR)
        return self._with_scopes(self._choose(candidates, len(lengths), self.threshold), posterior)

    def decode_given(self, scores: Floats, lengths: Ints, spans: Sequence[tuple[int, int]]) -> list[Found]:
        """The sentiment toward one given span in each row, over the paths on which it is a target."""
        scores = scores.copy()
        for row, (start, end) in enumerate(spans):
            given = [Annotation(start, end, None)]
            scores[row, ~label_mask(self.lattice, scores.shape[1], given, [ANY])] = -np.inf
        posterior = Posterior(scores, self.transitions, lengths)
        candidates = span_posteriors(self.lattice, posterior, _FLOOR)
        # The bias holds as far as a span is of the first kind, an aspect. Each span keeps its total.
        if self._given_bias.any():
            tags, totals = candidates.probabilities, candidates.probabilities.sum((1, 2), keepdims=True)
            tags *= np.exp(self._given_bias[:, None] * tags[:, :, :1].sum(1, keepdims=True) / totals)
            tags *= totals / tags.sum((1, 2), keepdims=True)
        rows = self._with_scopes(self._choose(candidates, len(lengths), 0.0, given=spans), posterior)
        return [next(f for f in row if f[:2] == span) for row, span in zip(rows, spans, strict=True)]

    def _choose(
        self,
        candidates: SpanPosteriors,
        row_count: int,
        threshold: float,
        given: Sequence[tuple[int, int]] | None = None,
    ) -> list[list[Found]]:
        """Take spans from the most confident down, passing over those that overlap a better one."""
        by_label = candidates.probabilities.sum(2)
        joint = by_label.max(1)
        if given is None:
            confidence = calibrate(joint, *self._calibration)
            order = np.argsort(-joint, kind="stable")[: np.count_nonzero(confidence >= threshold)]
        else:
            # Likely neighbours are kept too: they bound the given target's scope.
            confidence, order = joint, np.flatnonzero(by_label.sum(1) > 0.5)
        rows: list[list[Found]] = [[] for _ in range(row_count)]
        for row, found in self._describe(candidates, order, by_label.argmax(1), confidence):
            if all(found.end <= other.start or other.end <= found.start for other in rows[row]):
                rows[row].append(found)
        return rows

    def _read_spans(self, posterior: Posterior, spans: list[list[tuple[int, int, int]]]) -> list[list[Found]]:
        """Describe the spans of the best paths, which keep the path's label however unlikely they are."""
        candidates = span_posteriors(self.lattice, posterior, 1e-6)
        wanted = {(row, start, end): label for row, found in enumerate(spans) for start, end, label in found}
        keys = zip(*(column.tolist() for column in candidates[:3]), strict=True)
        labels = np.array([wanted.get(key, -1) for key in keys], np.int64)
        joint = candidates.probabilities.sum(2)[np.arange(len(labels)), labels]
        rows: list[list[Found]] = [[] for _ in spans]
        chosen = np.flatnonzero(labels >= 0)
        for row, found in self._describe(candidates, chosen, labels, calibrate(joint, *self._calibration)):
            rows[row].append(found)
        return rows

    def _describe(
        self, candidates: SpanPosteriors, chosen: Ints, labels: Ints, confidence: Floats
    ) -> list[tuple[int, Found]]:
        names, kinds = self.lattice.labels, self.lattice.kinds or (None,)
        tags = candidates.probabilities[chosen]
        columns = (
            *(column[chosen] for column in candidates[:3]),
            labels[chosen],
            confidence[chosen].round(DIGITS),
            (tags.sum(2) / tags.sum((1, 2))[:, None]).round(DIGITS),
            tags.sum(1).argmax(1),
        )
        return [
            (row, Found(start, end, names[label], sure, dict(zip(names, shares, strict=True)), kinds[kind]))
            for row, start, end, label, sure, shares, kind in zip(*(c.tolist() for c in columns), strict=True)
        ]

    def _with_scopes(self, rows: list[list[Found]], posterior: Posterior) -> list[list[Found]]:
        """Split each gap between targets where "after" gives way to "before", or in a chain halfway."""
        leaning = posterior.marginals @ self._side if self._side.any() else None
        for row, (targets, length) in enumerate(zip(rows, posterior.lengths.tolist(), strict=True)):
            targets.sort(key=lambda found: found.start)
            cuts = [0]
            for left, right in pairwise(targets):
                if leaning is None or left.end == right.start:
                    cuts.append((left.end + right.start) // 2)
                else:
                    gains = leaning[row, left.end : right.start].cumsum()
                    best = int(gains.argmax())
                    cuts.append(left.end + best + 1 if gains[best] > 0 else left.end)
            cuts.append(length)
            rows[row] = [Found(*found[:6], cuts[i], cuts[i + 1]) for i, found in enumerate(targets)]
        return rows
