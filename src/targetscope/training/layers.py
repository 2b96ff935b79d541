"""The parts of the networks that have no transformer. Sequences are (B, T, width), padded at the end."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from targetscope.text.vocabulary import CHARACTERS


def present(lengths: Tensor, padded: Tensor) -> Tensor:
    """(B, T): where a row has an element."""
    return torch.arange(padded.shape[1], device=padded.device) < lengths[:, None]


def window(sequence: Tensor, reach: int) -> Tensor:
    """Each place joined with its neighbours. The padding must be zero."""
    extended, length = functional.pad(sequence, (0, 0, reach, reach)), sequence.shape[1]
    return torch.cat([extended[:, shift : shift + length] for shift in range(2 * reach + 1)], 2)


class WordVectors(nn.Module):
    """Pretrained vectors, fine-tuned for the training words, which are the first `len(counts)`."""

    def __init__(self, pretrained: Tensor, counts: Tensor) -> None:
        super().__init__()
        self.pretrained = nn.Embedding.from_pretrained(pretrained)
        self.learned = nn.Embedding.from_pretrained(
            torch.zeros_like(pretrained[: len(counts) + 1]), freeze=False
        )
        self.known = len(counts)
        # Rare words sometimes pass as unknown, or that vector would never be trained.
        self.forgetting = nn.Buffer(0.25 / (0.25 + counts) * (pretrained[: len(counts)] == 0).all(1))

    def forward(self, words: Tensor) -> Tensor:
        if self.training:
            words = words * (torch.rand(words.shape, device=words.device) >= self.forgetting[words])
        return self.pretrained(words) + self.learned(words.clamp(max=self.known))


class Recurrent(nn.Module):
    """Layers in both directions. Rows are reversed within their own length, which is faster than packing."""

    def __init__(self, cell: type[nn.LSTM | nn.GRU], inputs: int, width: int, layers: int) -> None:
        super().__init__()
        sizes = [inputs] + [width] * (layers - 1)
        self.ahead, self.back = (
            nn.ModuleList(cell(size, width // 2, batch_first=True) for size in sizes) for _ in "ab"
        )

    def forward(self, sequence: Tensor, lengths: Tensor) -> Tensor:
        rows, times = (torch.arange(size, device=sequence.device) for size in sequence.shape[:2])
        mirror = rows[:, None] * sequence.shape[1] + (lengths[:, None] - 1 - times).clamp(min=0)
        for ahead, back in zip(self.ahead, self.back, strict=True):
            backward = functional.embedding(
                mirror, back(functional.embedding(mirror, sequence.flatten(0, 1)))[0].flatten(0, 1)
            )
            sequence = torch.cat([ahead(sequence)[0], backward], 2)
        return sequence


class Spelling(nn.Module):
    """A word's vector from the two ends of a BiLSTM over its characters."""

    width = 50

    def __init__(self) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTERS, self.width)
        self.reader = Recurrent(nn.LSTM, self.width, self.width, 1)

    def forward(self, characters: Tensor, lengths: Tensor) -> Tensor:
        states, half = self.reader(self.characters(characters), lengths), self.width // 2
        rows = torch.arange(characters.shape[0], device=characters.device)
        last = states.flatten(0, 1)[rows * characters.shape[1] + lengths - 1]
        return torch.cat([last[:, :half], states[:, 0, half:]], 1)


class Convolutions(nn.Module):
    """Layers of filters three words wide."""

    def __init__(self, inputs: int, width: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(nn.Linear(3 * size, width) for size in [inputs] + [width] * (layers - 1))

    def forward(self, sequence: Tensor, lengths: Tensor) -> Tensor:
        for layer in self.layers:
            sequence = layer(window(sequence, 1)).relu() * present(lengths, sequence)[:, :, None]
        return sequence


class SelfAttention(nn.Module):
    """Section 2.2: a_k is the mean of the e_j, weighted by a softmax over U . ReLU(W [e_k; e_j] + b)."""

    def __init__(self, inputs: int, width: int = 300) -> None:
        super().__init__()
        self.own, self.other = nn.Linear(inputs, width), nn.Linear(inputs, width, bias=False)
        self.weigh = nn.Linear(width, 1, bias=False)

    def forward(self, embedded: Tensor, lengths: Tensor) -> Tensor:
        weights = self.weigh((self.own(embedded)[:, :, None] + self.other(embedded)[:, None]).relu())[..., 0]
        return weights.masked_fill(~present(lengths, embedded)[:, None], -1e9).softmax(2) @ embedded
