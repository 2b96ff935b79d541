"""Scorers: networks from a batch's inputs to (words, S) state scores."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from targetscope.lattice.structure import Lattice, Role
from targetscope.training.encoders import Encoder

Counted = tuple[dict[str, Tensor], Tensor]
"""A batch's inputs and its (words, S) mask of labels."""


class Counting(nn.Module):
    """A layer that takes counts from the training data before any step."""

    def count(self, batches: Iterable[Counted]) -> None:
        raise NotImplementedError


class Scorer(nn.Module):
    """`transitions` is (S + 1, S + 1), or None where a recipe learns none."""

    transitions: nn.Parameter | None

    def __init__(self, lattice: Lattice, *, transitions: bool) -> None:
        super().__init__()
        self.transitions = nn.Parameter(torch.zeros(lattice.allowed.shape)) if transitions else None


def state_features(lattice: Lattice) -> tuple[list[str], Tensor]:
    """Named parts that states share, and the (parts, S) matrix that sums them into state scores."""
    sides = {"before": lattice.role == Role.BEFORE, "in": lattice.inside, "after": lattice.role == Role.AFTER}
    parts = {f"role:{role.name}": lattice.role == role for role in Role}
    parts |= {"inside": lattice.inside}
    parts |= {f"kind:{kind}": lattice.kind == index for index, kind in enumerate(lattice.kinds)}
    for index, label in enumerate(lattice.labels):
        parts[f"label:{label}"] = lattice.label == index
        parts |= {f"{side}:{label}": (lattice.label == index) & states for side, states in sides.items()}
    return list(parts), torch.tensor(np.array(list(parts.values())), dtype=torch.float32)


class TransformerScorer(Scorer):
    """A linear layer over a pretrained encoder. Its rows have names, so a new label set keeps what it can."""

    sums: Tensor

    def __init__(self, encoder: Encoder, lattice: Lattice) -> None:
        super().__init__(lattice, transitions=False)
        self.encoder = encoder
        self.features, sums = state_features(lattice)
        self.register_buffer("sums", sums, persistent=False)
        self.head = nn.Linear(encoder.config.hidden_size, len(self.features))
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        hidden = self.encoder(inputs)
        with torch.autocast(hidden.device.type, enabled=False):
            return self.head(hidden.float()) @ self.sums

    def relabelled(self, lattice: Lattice) -> TransformerScorer:
        scorer = TransformerScorer(self.encoder, lattice)
        for row, feature in enumerate(scorer.features):
            if feature in self.features:
                scorer.head.weight.data[row] = self.head.weight.data[self.features.index(feature)]
                scorer.head.bias.data[row] = self.head.bias.data[self.features.index(feature)]
        return scorer
