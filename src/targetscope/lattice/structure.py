"""A lattice as data: its states, and which may follow which."""

from collections.abc import Callable, Sequence
from enum import IntEnum
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


class Role(IntEnum):
    """What a word does in a path."""

    FIRST = 0
    MIDDLE = 1
    LAST = 2
    SINGLE = 3
    BEFORE = 4
    AFTER = 5
    OUTSIDE = 6


class State(NamedTuple):
    """`label` and `kind` index the lattice's labels and kinds, and are -1 where the role has none."""

    role: Role
    label: int = -1
    kind: int = -1


class Lattice:
    """A chain with one state a word. A tag is a (label, kind) pair, numbered label * kinds + kind.

    role, label, kind: (S,), the parts of each state
    allowed: (S + 1, S + 1), from row to column; index S is the edge of the text, its start and its end
    single, first, middle, last: (tags,), the state that plays that part in a target with each tag
    """

    def __init__(
        self,
        *,
        labels: Sequence[str],
        kinds: Sequence[str],
        states: Sequence[State],
        follows: Callable[[State | None, State | None], bool],
    ) -> None:
        self.labels, self.kinds, self.size = tuple(labels), tuple(kinds), len(states)
        self.role, self.label, self.kind = np.array(states, np.int64).T
        self.allowed = np.array([[follows(a, b) for b in (*states, None)] for a in (*states, None)])
        self.inside = self.role <= Role.SINGLE
        self.continues = (self.role == Role.MIDDLE) | (self.role == Role.LAST)
        self.first, self.middle = (self._playing(role, Role.SINGLE) for role in (Role.FIRST, Role.MIDDLE))
        # A BIO chain has no closing states: its targets end wherever no continuation follows.
        self.last = self._playing(Role.LAST, Role.MIDDLE, Role.SINGLE)
        self.single = self._playing(Role.SINGLE, Role.FIRST)

    def _playing(self, *roles: Role) -> Ints:
        return next(np.flatnonzero(self.role == role) for role in roles if role in self.role)

    def transitions(self, learned: Floats | None = None) -> Floats:
        """(S + 1, S + 1) transition scores, minus infinity where a step is not allowed."""
        return np.where(self.allowed, 0.0 if learned is None else learned, -np.inf)


def target_states(roles: Sequence[Role], labels: Sequence[str], kinds: Sequence[str]) -> list[State]:
    return [State(*parts) for parts in product(roles, range(len(labels)), range(len(kinds) or 1))]
