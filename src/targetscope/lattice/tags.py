"""One tag a position, in any order: a tagger's lattice and, with one position, a classifier's."""

from collections.abc import Sequence

from targetscope.lattice.structure import Lattice, Role, target_states


def tag_lattice(labels: Sequence[str]) -> Lattice:
    states = target_states((Role.SINGLE,), labels, ())
    return Lattice(labels=labels, kinds=(), states=states, follows=lambda a, b: (a, b) != (None, None))
