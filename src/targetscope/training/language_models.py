"""Feed-forward and LSTM language models over a stream of numbered words, in which 0 ends a text."""

import logging
from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor, nn

from targetscope.lattice.structure import Floats, Ints
from targetscope.training.loop import plan_epoch, rate_schedule

logger = logging.getLogger(__name__)
_WIDTH, _BATCH_WORDS, _LONGEST, _RATE = 128, 600, 60, 0.008


class NeuralModel(nn.Module):
    """`contexts` gives the (words, n) contexts of a stream for a feed-forward model, and is None for an LSTM.

    The output is an adaptive softmax, which sums to one and spends little on rare words.
    """

    def __init__(
        self, stream: Ints, size: int, contexts: Callable[[Ints], Ints] | None, epochs: int, seed: int
    ) -> None:
        super().__init__()
        torch.manual_seed(seed)
        self.contexts = contexts
        self.words, self.dropout = nn.Embedding(size, _WIDTH), nn.Dropout(0.3)
        nn.init.normal_(self.words.weight, std=0.1)
        self.reader = (
            nn.Linear(contexts(stream[:1]).shape[1] * _WIDTH, _WIDTH)
            if contexts
            else nn.LSTM(_WIDTH, _WIDTH, batch_first=True)
        )
        cutoffs = [cutoff for cutoff in (300, 2000) if cutoff < size] or [size - 1]
        self.output = nn.AdaptiveLogSoftmaxWithLoss(_WIDTH, size, cutoffs, div_value=2, head_bias=True)
        self._fit(stream, epochs, np.random.default_rng(seed))

    def log_probabilities(self, stream: Ints) -> Floats:
        found = np.empty(len(stream))
        with torch.no_grad():
            for places, values in self.eval()._passes(stream, np.random.default_rng(0)):
                found[places] = values.numpy()
        return found

    def _fit(self, stream: Ints, epochs: int, random: np.random.Generator) -> None:
        optimizer = torch.optim.AdamW(self.parameters(), _RATE, weight_decay=0.1, fused=True)
        seen = 0
        for epoch in range(1, epochs + 1):
            total = 0.0
            for places, values in self._passes(stream, random):
                optimizer.param_groups[0]["lr"] = _RATE * rate_schedule(seen, epochs * len(stream))
                seen += len(places)
                (-values.mean()).backward()
                optimizer.step()
                optimizer.zero_grad()
                total -= values.sum().item()
            logger.info(
                "Epoch %d of %d: training perplexity %.1f", epoch, epochs, np.exp(total / len(stream))
            )

    def _passes(self, stream: Ints, random: np.random.Generator) -> Iterator[tuple[Ints, Tensor]]:
        """Batches of places in the stream, with the log probabilities of the words there."""
        previous = self.contexts(stream) if self.contexts else np.append(0, stream[:-1])[:, None]
        texts = np.split(np.arange(len(stream)), np.flatnonzero(stream[:-1] == 0) + 1)
        pieces = [text[cut : cut + _LONGEST] for text in texts for cut in range(0, len(text), _LONGEST)]
        for batch in plan_epoch(list(map(len, pieces)), _BATCH_WORDS, random):
            rows = [torch.from_numpy(pieces[index]) for index in batch]
            layout = nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).numpy()
            embedded = self.dropout(self.words(torch.from_numpy(previous[layout])).flatten(2))
            states = self.reader(embedded).tanh() if self.contexts else self.reader(embedded)[0]
            real = layout >= 0
            targets = torch.from_numpy(stream[layout[real]])
            yield layout[real], self.output(self.dropout(states[torch.from_numpy(real)]), targets).output
