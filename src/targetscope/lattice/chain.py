"""The plain BIO chain, with one path for each labelling."""

from collections.abc import Sequence

from targetscope.lattice.structure import Lattice, Role, State, target_states


def chain_lattice(labels: Sequence[str], kinds: Sequence[str] = ()) -> Lattice:
    states = [*target_states((Role.FIRST, Role.MIDDLE), labels, kinds), State(Role.OUTSIDE)]
    return Lattice(labels=labels, kinds=kinds, states=states, follows=_follows)


def _follows(previous: State | None, state: State | None) -> bool:
    if state is not None and state.role == Role.MIDDLE:
        return previous is not None and previous[1:] == state[1:]
    return previous is not None or state is not None
