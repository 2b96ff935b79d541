"""Sparse features: templates filled in at each word, and the linear scorer over them."""

from collections.abc import Iterable, Mapping, Sequence
from zlib import crc32

import torch
from torch import Tensor, nn

from targetscope.text.vocabulary import TRAIT_VALUES
from targetscope.training.layers import present, window
from targetscope.training.recipes import Design
from targetscope.training.scorers import Counted, Counting

_BUCKETS = 2**21 - 9  # A prime, so that both words of a pair sway its bucket.
_PRIME = 1_000_003
_CLUSTER_BITS = (4, 6, 10, 20)


def cluster_table(vocabulary: Sequence[str], paths: Mapping[str, str]) -> Tensor:
    """(words, prefixes): each word's Brown cluster, cut at several depths."""
    return torch.tensor(
        [
            [crc32(paths.get(word, "?")[:bits].encode()) % TRAIT_VALUES for bits in _CLUSTER_BITS]
            for word in vocabulary
        ]
    )


class Templates(Counting):
    """The sum of a learned row for each feature at a word: (B, T, width).

    A word's features are its affixes, the traits of the words within `design.reach`, and the two word pairs
    that it is part of. With a reach of 0 they are the word and the pair that it ends, each once a text.
    Only features that training sees have rows; `count` finds them.
    """

    def __init__(self, design: Design, width: int, clusters: Tensor | None) -> None:
        super().__init__()
        self.reach, self.width = design.reach, width
        self.clusters = None if clusters is None else nn.Buffer(clusters)
        self.row_of = nn.Buffer(torch.zeros(_BUCKETS, dtype=torch.int32))
        self.rows = nn.Embedding(1, width)
        self.forgetting = design.feature_dropout

    def count(self, batches: Iterable[Counted]) -> None:
        seen = torch.cat([self._features(inputs).flatten() for inputs, _ in batches]).bincount(
            minlength=_BUCKETS
        )
        kept = seen > (1 if self.reach else 0)
        kept[0] = False
        self.row_of.copy_(kept.cumsum(0) * kept)
        self.rows = nn.Embedding.from_pretrained(
            torch.zeros(int(kept.sum()) + 1, self.width), freeze=False, padding_idx=0
        )

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        # ONNX Runtime sums fastest over the first axis, and gathers single numbers fastest this way.
        features = self._features(inputs).permute(2, 0, 1)
        rows = self.row_of.gather(0, features.flatten()).view_as(features)
        if not self.training:
            return self.rows(rows).sum(0)
        kept = torch.rand(rows.shape, device=rows.device) >= self.forgetting
        return self.rows(rows * kept).sum(0) / (1 - self.forgetting)

    def _features(self, inputs: dict[str, Tensor]) -> Tensor:
        """(B, T, templates) buckets; 0 is no feature."""
        layout = inputs["layout"]
        real = present(inputs["lengths"], layout)[:, :, None]
        traits = inputs["traits"] if self.reach else inputs["traits"][:, :1]
        if self.clusters is not None:
            traits = torch.cat([traits, self.clusters[inputs["words"]]], 1)
        traits = traits[layout] * real
        forms = window(traits[:, :, :1], 1)
        pairs = forms[:, :, :2] * _PRIME + forms[:, :, 1:]
        parts = [window(traits, self.reach), pairs, inputs["affixes"][layout]]
        values = torch.cat(parts if self.reach else [traits, pairs[:, :, :1]], 2)
        templates = torch.arange(values.shape[2], device=layout.device)
        buckets = (values + templates * _PRIME) % _BUCKETS * real
        if self.reach:
            return buckets
        ordered = buckets.flatten(1).sort(1)[0]
        repeated = ordered == nn.functional.pad(ordered, (1, 0))[:, :-1]
        return (ordered * ~repeated)[:, :, None]
