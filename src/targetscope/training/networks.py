"""The scorers of Li and Lu (2019) and of its baselines, put together as a recipe's `Design` says."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from targetscope.lattice.structure import Lattice, Role
from targetscope.training.layers import (
    Convolutions,
    Recurrent,
    SelfAttention,
    Spelling,
    WordVectors,
    present,
    window,
)
from targetscope.training.recipes import Design
from targetscope.training.scorers import Scorer, state_features
from targetscope.training.templates import Templates

_WINDOW_UNITS, _SPARSE_UNITS = 200, 30


class Lexicon(NamedTuple):
    """vectors and clusters have a row a word; counts has one for each training word, and those come first."""

    vectors: Tensor
    counts: Tensor
    clusters: Tensor | None


class Reader(nn.Module):
    """Gives each word its state in context, h, and its implicit structure, a, as the paper names them."""

    def __init__(self, design: Design, lexicon: Lexicon) -> None:
        super().__init__()
        self.design = design
        self.words = WordVectors(lexicon.vectors, lexicon.counts) if design.words else None
        self.dropout = nn.Dropout(design.dropout)
        self.spelling = Spelling() if design.characters else None
        self.sparse = (
            Templates(design, _SPARSE_UNITS, lexicon.clusters) if design.sparse and design.context else None
        )
        size = lexicon.vectors.shape[1] * design.words + Spelling.width * design.characters
        self.width = {"window": _WINDOW_UNITS, None: size}.get(design.context, design.width)
        if design.context == "window":
            self.context: nn.Module = nn.Linear(5 * size, self.width)
        elif design.context == "convolution":
            self.context = Convolutions(size, self.width, design.layers)
        elif design.context:
            self.context = Recurrent(
                nn.LSTM if design.context == "lstm" else nn.GRU, size, self.width, design.layers
            )
        self.width += _SPARSE_UNITS if self.sparse else 0
        self.implicit_width = size if design.implicit else 0
        if design.implicit in ("attention", "mlp"):
            self.implicit = (
                SelfAttention(size) if design.implicit == "attention" else nn.Linear(3 * size, size)
            )

    def forward(self, inputs: dict[str, Tensor]) -> tuple[Tensor, Tensor | None]:
        layout, lengths = inputs["layout"], inputs["lengths"]
        real = present(lengths, layout)[:, :, None]
        parts = [self.dropout(self.words(inputs["words"][layout]))] if self.words else []
        if self.spelling:
            parts.append(self.spelling(inputs["characters"], inputs["word_lengths"])[layout])
        embedded = torch.cat(parts, 2) * real
        states = self._in_context(embedded, lengths)
        if self.sparse:
            states = torch.cat([states, self.sparse(inputs)], 2)
        return states, self._implicit(embedded, lengths)

    def _in_context(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        if self.design.context == "window":
            return self.context(window(embedded, 2)).tanh()
        return self.context(embedded, lengths) if self.design.context else embedded

    def _implicit(self, embedded: Tensor, lengths: Tensor) -> Tensor | None:
        if self.design.implicit == "attention":
            return self.implicit(embedded, lengths)
        if self.design.implicit == "mlp":
            return self.implicit(window(embedded, 1)).relu()
        return embedded if self.design.implicit else None


def _sums(*rows: np.ndarray) -> Tensor:
    """The (outputs, S) matrix that adds a layer's outputs into the scores of the states that use them."""
    return nn.Buffer(torch.tensor(np.concatenate(rows), dtype=torch.float32), persistent=False)


class WordScorer(Scorer):
    """`target`, `sentiment` and `ends` are the paper's f_t, f_s and g_s.

    Sparse features feed a hidden layer where there is one, and else score the states directly, as `linear`.
    """

    def __init__(self, design: Design, lattice: Lattice, lexicon: Lexicon) -> None:
        super().__init__(lattice, transitions=design.head != "pipeline")
        self.design = design
        self.reader = Reader(design, lexicon)
        self.second_reader = Reader(design, lexicon) if design.head == "pipeline" else None
        width, extra = self.reader.width, self.reader.implicit_width
        labelled = lattice.label == np.arange(len(lattice.labels))[:, None]
        roles = lattice.role == np.unique(lattice.role)[:, None]
        opens, closes = (np.isin(lattice.role, [end, Role.SINGLE]) for end in (Role.FIRST, Role.LAST))
        kinds = lattice.kind == np.arange(len(lattice.kinds))[:, None]
        if design.head == "edges":
            self.to_target = _sums(
                roles[: Role.SINGLE + 1] if design.subtags else lattice.inside[None], kinds
            )
            self.to_sentiment = _sums(labelled * (~lattice.inside | closes))
            self.to_ends = _sums(labelled * (opens.astype(int) + closes))
            self.ends = nn.Linear(extra, len(labelled)) if extra else None
        elif design.head in ("factored", "pipeline"):
            self.to_target = _sums(roles, kinds)
            self.to_sentiment = _sums(labelled * opens if self.second_reader else labelled)
        elif design.head == "collapsed":
            self.to_target, width = _sums(np.eye(lattice.size)), width + extra
        else:
            names, sums = state_features(lattice)
            self.to_target = _sums(sums.numpy()[[not name.startswith("role:") for name in names]])
        self.target = nn.Linear(width, len(self.to_target)) if width else None
        self.sentiment = nn.Linear(width, len(labelled)) if hasattr(self, "to_sentiment") else None
        for name, parameter in self.named_parameters():
            if (
                parameter.requires_grad
                and parameter.dim() == 2
                and parameter.any()
                and "characters" not in name
            ):
                nn.init.xavier_uniform_(parameter)
        is_linear = design.sparse and not design.context
        self.linear = Templates(design, len(self.to_target), lexicon.clusters) if is_linear else None

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        parts = [self.linear(inputs) @ self.to_target] if self.linear else []
        if self.target:
            parts.append(self._dense(self.target, inputs))
        return reduce(torch.add, parts).flatten(0, 1)[inputs["places"]]

    def _dense(self, target: nn.Linear, inputs: dict[str, Tensor]) -> Tensor:
        states, implicit = self.reader(inputs)
        if self.design.head == "collapsed" and implicit is not None:
            states = torch.cat([states, implicit], 2)
        scores = target(states) @ self.to_target
        if self.sentiment:
            scores = scores + self._sentiment(self.sentiment, inputs, states) @ self.to_sentiment
        if self.design.head == "edges" and self.ends:
            scores = scores + self.ends(implicit) @ self.to_ends
        return scores

    def _sentiment(self, layer: nn.Linear, inputs: dict[str, Tensor], states: Tensor) -> Tensor:
        if self.second_reader:
            # Normalised so that polarity cannot sway the choice of spans: in the sum over paths while
            # training, and in the best path afterwards.
            scores = layer(self.second_reader(inputs)[0])
            return scores.log_softmax(2) if self.training else scores - scores.amax(2, keepdim=True)
        if self.design.head == "edges":
            # f_s sits on the edge to the next word, which the last word lacks.
            return layer(states) * present(inputs["lengths"] - 1, states)[:, :, None]
        return layer(states)
