"""From distributions over paths to spans of words."""

from typing import NamedTuple

import numpy as np

from targetscope.lattice.inference import Posterior, log_sum_exp
from targetscope.lattice.structure import Floats, Ints, Lattice


class SpanPosteriors(NamedTuple):
    """N spans. rows, starts, ends: (N,), ends exclusive. probabilities: (N, labels, kinds)."""

    rows: Ints
    starts: Ints
    ends: Ints
    probabilities: Floats


def span_posteriors(lattice: Lattice, posterior: Posterior, floor: float) -> SpanPosteriors:
    """The exact probability of each tag on every span that is a target with probability over `floor`.

    Spans grow a word at a time, and a beginning is dropped once all its completions together are under
    the floor, so the work is about linear in the text.
    """
    scores, steps = posterior.scores, posterior.transitions
    rows, starts = np.nonzero(posterior.marginals[:, :, lattice.inside & ~lattice.continues].sum(2) > floor)
    opening = posterior.forward[rows, starts] - posterior.log_partition[rows, None]
    closed, closing_state = opening[:, lattice.single], lattice.single
    growing, growing_state = opening[:, lattice.first], lattice.first
    ends = starts + 1
    found = []
    while True:
        probabilities = np.exp(closed + _closing(lattice, posterior, rows, ends, closing_state))
        likely = probabilities.sum(1) > floor
        found.append((rows[likely], starts[likely], ends[likely], probabilities[likely]))
        remaining = np.exp(growing + posterior.backward[rows, ends - 1][:, growing_state]).sum(1)
        alive = (remaining > floor) & (ends < posterior.lengths[rows])
        if not alive.any():
            break
        rows, starts, ends, growing = rows[alive], starts[alive], ends[alive], growing[alive]
        word = scores[rows, ends]
        closed = growing + steps[growing_state, lattice.last] + word[:, lattice.last]
        growing = growing + steps[growing_state, lattice.middle] + word[:, lattice.middle]
        closing_state, growing_state, ends = lattice.last, lattice.middle, ends + 1
    rows, starts, ends, probabilities = map(np.concatenate, zip(*found, strict=True))
    shape = len(rows), len(lattice.labels), len(lattice.kinds) or 1
    return SpanPosteriors(rows, starts, ends, probabilities.reshape(shape))


def _closing(lattice: Lattice, posterior: Posterior, rows: Ints, ends: Ints, states: Ints) -> Floats:
    """(N, tags) log sum over the rest of the text, given that the target stops at `ends`."""
    rest = posterior.backward[rows, ends - 1][:, states]
    steps = posterior.transitions[states, :-1]
    if np.isfinite(steps[:, lattice.continues]).any():
        inner = ends < posterior.lengths[rows]
        following = posterior.scores[rows[inner], ends[inner]] + posterior.backward[rows[inner], ends[inner]]
        rest[inner] = log_sum_exp((following[:, None] + steps)[:, :, ~lattice.continues], 2)
    return rest


def path_spans(lattice: Lattice, path: Ints) -> list[tuple[int, int, int]]:
    """The (start, end, label) of each target on one path, which has no padding."""
    continued = np.append(lattice.continues[path[1:]], False)
    starts = np.flatnonzero(lattice.inside[path] & ~lattice.continues[path])
    ends = np.flatnonzero(lattice.inside[path] & ~continued) + 1
    return list(zip(starts.tolist(), ends.tolist(), lattice.label[path[starts]].tolist(), strict=True))
