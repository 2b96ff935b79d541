"""The dynamic programs, batched, for any lattice.

scores: (B, T, S), a score for each word and state; minus infinity masks a state out
transitions: (S + 1, S + 1), as `Lattice.transitions` gives them
lengths: (B,), each at least 1; scores past a row's length are ignored, but must not be NaN
"""

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from targetscope.lattice.structure import Bools, Floats, Ints

_LOWEST = np.finfo(np.float64).min
_SAFE_SPREAD = 600.0  # exp() underflows near -745.


def word_mask(lengths: Ints) -> Bools:
    """(B, T): where a row has a word."""
    return np.arange(lengths.max()) < lengths[:, None]


def pad(packed: NDArray[np.floating | np.bool_], lengths: Ints) -> Floats:
    """Rows laid end to end, (words, S), to (B, T, S)."""
    present = word_mask(lengths)
    padded = np.zeros((*present.shape, packed.shape[-1]))
    padded[present] = packed
    return padded


def log_sum_exp(values: Floats, axis: int) -> Floats:
    top = np.maximum(values.max(axis, keepdims=True), _LOWEST)
    with np.errstate(divide="ignore"):
        return np.log(np.exp(values - top).sum(axis)) + top.squeeze(axis)


def _scan(scores: Floats, opening: Floats, steps: Floats) -> Floats:
    """Log sums over the ways to reach each state, without the state's own score.

    Both directions go in one pass. scores and the result: (T, 2, B, S). opening: (2, S). steps: (2, S, S).
    """
    reached = np.empty_like(scores)
    reached[0] = opening[:, None]
    weights = np.exp(steps)
    tops = np.empty((*scores.shape[:3], 1))
    with np.errstate(divide="ignore", over="ignore"):
        for before, score, top, after in zip(reached, scores, tops, reached[1:], strict=False):
            current = before + score
            current -= np.maximum.reduce(current, 2, out=top, keepdims=True, initial=_LOWEST)
            np.add(np.log(np.exp(current) @ weights), top, out=after)
        # A matrix product is many times faster than a log-sum, but loses states that trail far behind.
        behind = tops[:-1] - (reached[:-1] + scores[:-1])
    sides, rows = np.nonzero(((behind > _SAFE_SPREAD) & (behind < np.inf)).any((0, 3)))
    for time in range(len(scores) - 1 if len(rows) else 0):
        current = reached[time, sides, rows] + scores[time, sides, rows]
        reached[time + 1, sides, rows] = log_sum_exp(current[:, :, None] + steps[sides], 1)
    return reached


class Posterior:
    """The distribution over paths. `forward` includes a word's own score and `backward` does not."""

    def __init__(self, scores: Floats, transitions: Floats, lengths: Ints) -> None:
        self.scores, self.transitions, self.lengths = scores, transitions, lengths
        rows, times = np.arange(len(lengths)), np.arange(scores.shape[1])
        # Each row is reversed within its own length, which leaves the padding at the end.
        mirrored = np.maximum(lengths - 1 - times[:, None], 0)
        opening, steps, closing = transitions[-1, :-1], transitions[:-1, :-1], transitions[:-1, -1]
        both = np.stack([scores.swapaxes(0, 1), scores[rows, mirrored]], 1)
        reached = _scan(both, np.array([opening, closing]), np.array([steps, steps.T]))
        self.forward = reached[:, 0].swapaxes(0, 1) + scores
        self.log_partition = log_sum_exp(self.forward[rows, lengths - 1] + closing, 1)
        self.backward = reached[mirrored.T, 1, rows[:, None]]
        self.backward[times >= lengths[:, None]] = -np.inf

    @cached_property
    def marginals(self) -> Floats:
        """(B, T, S) probability of each state at each word; 0 past a row's length."""
        return np.exp(self.forward + self.backward - self.log_partition[:, None, None])

    def transition_counts(self) -> Floats:
        """(S + 1, S + 1) expected uses of each transition, summed over the batch."""
        rows, times = np.nonzero(np.arange(self.scores.shape[1]) < self.lengths[:, None] - 1)
        leaving = self.forward[rows, times] - self.log_partition[rows, None]
        arriving = self.scores[rows, times + 1] + self.backward[rows, times + 1]
        steps, counts = self.transitions[:-1, :-1], np.zeros_like(self.transitions)
        if (np.abs(steps) < _SAFE_SPREAD / 4).all():
            # Where any state may follow any other, one product does it without overflow.
            top = leaving.max(1, keepdims=True)
            counts[:-1, :-1] = np.exp(leaving - top).T @ np.exp(arriving + top) * np.exp(steps)
        else:
            sources, ends = np.nonzero(np.isfinite(steps))
            counts[sources, ends] = np.exp(
                leaving[:, sources] + steps[sources, ends] + arriving[:, ends]
            ).sum(0)
        counts[-1, :-1] = self.marginals[:, 0].sum(0)
        counts[:-1, -1] = self.marginals[np.arange(len(self.lengths)), self.lengths - 1].sum(0)
        return counts


def argmax(scores: Floats, transitions: Floats, lengths: Ints) -> tuple[Ints, Floats]:
    """Viterbi: the best paths, (B, T) with the edge index S past a row's length, and their scores, (B,)."""
    batch, width, size = scores.shape
    # With the rows last, NumPy's inner loops run along the batch and not along a few states.
    best, steps = scores.transpose(1, 2, 0).copy(), transitions[:-1, :-1, None]
    best[0] += transitions[-1, :-1, None]
    for before, current in pairwise(best):
        current += np.maximum.reduce(before[:, None] + steps)
    paths = np.full((width + 1, batch), size)
    for time in reversed(range(width)):
        choice = (best[time] + transitions[:-1, paths[time + 1]]).argmax(0)
        paths[time] = np.where(time < lengths, choice, size)
    return paths[:-1].T, (best[lengths - 1, :, np.arange(batch)] + transitions[:-1, -1]).max(1)
