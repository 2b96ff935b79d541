"""The sentiment scope lattice of Li and Lu (2019), written with one state a word."""

from collections.abc import Sequence

from targetscope.lattice.structure import Lattice, Role, State, target_states

_OPENING = (Role.BEFORE, Role.FIRST, Role.SINGLE)


def scope_lattice(labels: Sequence[str], kinds: Sequence[str] = (), *, no_target: bool = True) -> Lattice:
    """Every word lies in the scope of one target. `no_target` adds a path that the paper lacks."""
    states = target_states((Role.FIRST, Role.MIDDLE, Role.LAST, Role.SINGLE), labels, kinds)
    states += [State(role, label) for role in (Role.BEFORE, Role.AFTER) for label in range(len(labels))]
    if no_target:
        states.append(State(Role.OUTSIDE))
    return Lattice(labels=labels, kinds=kinds, states=states, follows=_follows)


def _follows(previous: State | None, state: State | None) -> bool:
    if previous is None:
        return state is not None and state.role in (*_OPENING, Role.OUTSIDE)
    if previous.role == Role.OUTSIDE:
        return state is None or state.role == Role.OUTSIDE
    if previous.role == Role.BEFORE:
        return state is not None and state.role in _OPENING and state.label == previous.label
    if previous.role in (Role.FIRST, Role.MIDDLE):
        return state is not None and state.role in (Role.MIDDLE, Role.LAST) and state[1:] == previous[1:]
    return state is None or state.role in _OPENING or state == State(Role.AFTER, previous.label)
