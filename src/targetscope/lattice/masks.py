"""Labels, whole or partial, as masks over (word, state). Offsets here count words."""

from collections.abc import Collection, Sequence

import numpy as np

from targetscope.lattice.structure import Bools, Lattice, Role
from targetscope.types import ANY, Annotation


def label_mask(
    lattice: Lattice, length: int, targets: Sequence[Annotation], unmarked: Collection[str] = ()
) -> Bools:
    """(length, S): the states that agree with the targets, which are in order and do not overlap.

    Away from the targets, a path may hold only targets with a polarity or kind in `unmarked`.
    """
    mask = np.empty((length, lattice.size), bool)
    mask[:] = ~lattice.inside | _named(lattice.label, lattice.labels, unmarked)
    mask |= _named(lattice.kind, lattice.kinds, unmarked)
    for target in targets:
        if target.optional:
            mask[target.start : target.end] |= _agreeing(lattice, target)
        elif target.rough:
            mask[max(target.start - 1, 0) : target.end - 1] |= _agreeing(lattice, target) & _only(
                lattice, lattice.first, lattice.middle
            )
            mask[target.end : target.end + 1] |= _agreeing(lattice, target) & _only(lattice, lattice.last)
    for target in targets:
        if target.rough and not target.optional:
            mask[target.end - 1] = _agreeing(lattice, target)
    for target in targets:
        if not (target.rough or target.optional):
            _fix_span(lattice, mask, target)
    _confine_opinions(lattice, mask, targets)
    return mask


def _named(indices: np.ndarray, names: Sequence[str], wanted: Collection[str]) -> Bools:
    named = np.array([name in wanted or ANY in wanted for name in names] + [False])
    return np.asarray(named[indices if names else -1])


def _only(lattice: Lattice, *states: np.ndarray) -> Bools:
    chosen = np.zeros(lattice.size, bool)
    chosen[np.concatenate(states)] = True
    return chosen


def _agreeing(lattice: Lattice, target: Annotation) -> Bools:
    states = lattice.inside
    if target.polarity is not None:
        states = states & (lattice.label == lattice.labels.index(target.polarity))
    if target.kind in lattice.kinds:
        states = states & (lattice.kind == lattice.kinds.index(target.kind))
    return states


def _fix_span(lattice: Lattice, mask: Bools, target: Annotation) -> None:
    span = mask[target.start : target.end]
    if len(span) == 1:
        span[0] = _only(lattice, lattice.single)
    else:
        span[:] = _only(lattice, lattice.middle)
        span[0], span[-1] = _only(lattice, lattice.first), _only(lattice, lattice.last)
    span &= _agreeing(lattice, target)
    mask[target.end : target.end + 1] &= ~lattice.continues


def _confine_opinions(lattice: Lattice, mask: Bools, targets: Sequence[Annotation]) -> None:
    """Stretch each scope over its opinion words. Scopes are unbroken, so words past a neighbour are left."""
    if Role.BEFORE not in lattice.role:
        return
    claimed = 0
    for index, target in enumerate(targets):
        limit = targets[index + 1].start if index + 1 < len(targets) else len(mask)
        if not target.optional:
            start = min([o.start for o in target.opinions if o.start >= claimed] + [target.start])
            end = max([o.end for o in target.opinions if o.end <= limit] + [target.end])
            # A rough target may itself reach one word further.
            own = _agreeing(lattice, target) & target.rough
            mask[start : target.start] &= (lattice.role == Role.BEFORE) | own
            mask[target.end : end] &= (lattice.role == Role.AFTER) | own
            claimed = end
        claimed = max(claimed, target.end)
