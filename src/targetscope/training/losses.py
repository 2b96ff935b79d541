"""Each loss is a free score minus a masked score, so its gradient is a difference of expected counts."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from targetscope.lattice.inference import Posterior, argmax, word_mask
from targetscope.lattice.structure import Bools, Floats, Ints

WRONG_WORD_COST = 0.2


class Counts(NamedTuple):
    """A score summed over the batch, with its gradients: (B, T, S) and, if wanted, (S + 1, S + 1)."""

    value: float
    states: Floats
    transitions: Floats | float

    def minus(self, other: Counts) -> Counts:
        return Counts(
            self.value - other.value, self.states - other.states, self.transitions - other.transitions
        )


class Batch(NamedTuple):
    scores: Floats
    transitions: Floats
    lengths: Ints
    mask: Bools
    learns_transitions: bool
    cost: float = WRONG_WORD_COST


def _expected(batch: Batch, scores: Floats) -> Counts:
    posterior = Posterior(scores, batch.transitions, batch.lengths)
    steps = posterior.transition_counts() if batch.learns_transitions else 0.0
    return Counts(float(posterior.log_partition.sum()), posterior.marginals, steps)


def _best(batch: Batch, scores: Floats) -> Counts:
    paths, values = argmax(scores, batch.transitions, batch.lengths)
    edge = scores.shape[2]
    bounded = np.pad(paths, ((0, 0), (1, 1)), constant_values=edge)
    taken = word_mask(batch.lengths + 1)
    steps = np.zeros_like(batch.transitions)
    np.add.at(steps, (bounded[:, :-1][taken], bounded[:, 1:][taken]), 1)
    return Counts(float(values.sum()), np.eye(edge + 1, edge)[paths], steps)


def _masked(scores: Floats, mask: Bools) -> Floats:
    return np.where(mask, scores, -np.inf)


def log_loss(batch: Batch) -> Counts:
    return _expected(batch, batch.scores).minus(_expected(batch, _masked(batch.scores, batch.mask)))


def perceptron_loss(batch: Batch) -> Counts:
    return _best(batch, batch.scores).minus(_best(batch, _masked(batch.scores, batch.mask)))


def hinge_loss(batch: Batch) -> Counts:
    augmented = batch.scores + batch.cost * ~batch.mask
    return _best(batch, augmented).minus(_best(batch, _masked(batch.scores, batch.mask)))


def distillation_loss(batch: Batch, teacher_scores: Floats) -> Counts:
    """The KL divergence from the teacher's distribution over the paths that the labels allow."""
    taught = _expected(batch, _masked(teacher_scores, batch.mask))
    value = taught.value + float((taught.states * (batch.scores - teacher_scores)).sum())
    return _expected(batch, batch.scores).minus(taught._replace(value=value))


LOSSES: dict[str, Callable[[Batch], Counts]] = {
    "log": log_loss,
    "hinge": hinge_loss,
    "perceptron": perceptron_loss,
}
