"""The scorers that the tasks `tags` and `label` add: a hidden Markov model, and pooling over a whole text."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn

from targetscope.lattice.structure import Lattice
from targetscope.training.layers import present
from targetscope.training.networks import Reader
from targetscope.training.scorers import Counted, Counting, Scorer
from targetscope.training.templates import Templates

_CLASSES = 4096
_SMOOTHING = 0.01
_SHAPE, _SUFFIX = 1, 4


def _log_shares(counts: Tensor, possible: Tensor, dim: int) -> Tensor:
    """Add-k. An outcome that can never occur takes no share, so the rest sum to one."""
    smoothed = (counts + _SMOOTHING) * possible
    return (smoothed.clamp(min=1e-30) / smoothed.sum(dim, keepdim=True)).log()


class HiddenMarkov(Scorer, Counting):
    """A tag emits a word and, apart, its shape. A word seen less than twice counts as its last two letters.

    Scores and transitions are log probabilities, so the log partition is the sentence's.
    """

    def __init__(self, lattice: Lattice, counts: Tensor) -> None:
        super().__init__(lattice, transitions=True)
        self.allowed = torch.from_numpy(lattice.allowed)
        self.common = nn.Buffer(counts > 1)
        self.words = nn.Buffer(torch.zeros(len(counts) + _CLASSES, lattice.size))
        self.shapes = nn.Buffer(torch.zeros(_CLASSES, lattice.size))

    def _outcomes(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        at = inputs["layout"].flatten()[inputs["places"]]
        words, traits = inputs["words"][at], inputs["traits"][at] % _CLASSES
        return torch.where(self.common[words], words, len(self.common) + traits[:, _SUFFIX]), traits[
            :, _SHAPE
        ]

    def count(self, batches: Iterable[Counted]) -> None:
        assert self.transitions is not None
        steps = torch.zeros(self.allowed.shape)
        for inputs, mask in batches:
            tags = mask.float() * (mask.sum(1, keepdim=True) == 1)
            for table, outcomes in zip((self.words, self.shapes), self._outcomes(inputs), strict=True):
                table.index_add_(0, outcomes, tags)
            edge = torch.eye(len(steps))[-1:]
            for sentence in nn.functional.pad(tags, (0, 1)).split(inputs["lengths"].tolist()):
                steps += torch.cat([edge, sentence]).T @ torch.cat([sentence, edge])
        possible = torch.cat([self.common, torch.ones(_CLASSES, dtype=torch.bool)])[:, None]
        self.words.copy_(_log_shares(self.words, possible, 0))
        self.shapes.copy_(_log_shares(self.shapes, possible[-1], 0))
        self.transitions.data = _log_shares(steps, self.allowed, 1)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        words, shapes = self._outcomes(inputs)
        return self.words[words] + self.shapes[shapes]


class Bag(Scorer):
    """One row of scores for each text: a weight for each feature that it holds."""

    def __init__(self, features: Templates, lattice: Lattice) -> None:
        super().__init__(lattice, transitions=False)
        self.features, self.bias = features, nn.Parameter(torch.zeros(lattice.size))

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        return self.features(inputs).sum(1) + self.bias


class Pooling(Scorer):
    """One row of scores for each text, from its words' mean, maximum or attention-weighted mean."""

    def __init__(self, reader: Reader, lattice: Lattice) -> None:
        super().__init__(lattice, transitions=False)
        self.reader, self.pooling = reader, reader.design.pooling
        self.attention = nn.Linear(reader.width, 1, bias=False) if self.pooling == "attention" else None
        self.dropout = nn.Dropout(0.5 if reader.design.context else 0.0)
        self.output = nn.Linear(reader.width, lattice.size)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        states, _ = self.reader(inputs)
        padding = ~present(inputs["lengths"], states)[:, :, None]
        if self.pooling == "max":
            pooled = states.masked_fill(padding, -1e9).amax(1)
        else:
            weights = self.attention(states) if self.attention else torch.zeros_like(states[:, :, :1])
            pooled = (weights.masked_fill(padding, -1e9).softmax(1) * states).sum(1)
        return self.output(self.dropout(pooled))
