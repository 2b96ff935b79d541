"""The training loop."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from targetscope.errors import TargetscopeError
from targetscope.lattice.inference import pad, word_mask
from targetscope.lattice.structure import Floats, Lattice
from targetscope.runtime.model import Scores
from targetscope.text.pieces import Inputs, TextEncoder
from targetscope.training.checkpoint import Position, learned_weights, load_checkpoint, save_checkpoint
from targetscope.training.instances import Instance
from targetscope.training.losses import LOSSES, Batch, distillation_loss
from targetscope.training.recipes import Recipe
from targetscope.training.scorers import Scorer

logger = logging.getLogger(__name__)
CHECKPOINT_SECONDS = 60.0
_QUICK_SAVE_SECONDS = 1.5
"""A slower checkpoint, as of a large encoder, is saved that much less often."""
_SORTED_TOGETHER = 256
_WARM_UP_SHARE = 0.06
_FRESH_LAYER_BOOST = 5


def plan_epoch(lengths: Sequence[int], batch_words: int, random: np.random.Generator) -> list[list[int]]:
    """Shuffled batches of about `batch_words` words, each of similar lengths so that little is padding."""
    order = random.permutation(len(lengths)).tolist()
    batches: list[list[int]] = []
    room = 0
    for number, first in enumerate(range(0, len(order), _SORTED_TOGETHER)):
        # Alternate directions, so that a batch across two pools still has similar lengths.
        pool = sorted(
            order[first : first + _SORTED_TOGETHER], key=lengths.__getitem__, reverse=number % 2 == 1
        )
        for index in pool:
            if room < lengths[index] / 2:
                batches.append([])
                room = batch_words
            batches[-1].append(index)
            room -= lengths[index]
    return [batches[index] for index in random.permutation(len(batches))]


def rate_schedule(step: int, total: int) -> float:
    """The share of the peak learning rate, which rises briefly and then falls to nothing."""
    warm_up = max(1.0, _WARM_UP_SHARE * total)
    return min((step + 1) / warm_up, (total - step) / max(1.0, total - warm_up), 1.0)


@dataclass
class Trainer:
    scorer: Scorer
    encoder: TextEncoder
    lattice: Lattice
    recipe: Recipe
    device: torch.device
    measure: str = "F1"

    def score(self, inputs: Inputs) -> Scores:
        with torch.no_grad():
            return self._forward(inputs).cpu().numpy()

    def learned_transitions(self) -> Floats | None:
        learned = self.scorer.transitions
        return None if learned is None else learned.detach().cpu().double().numpy()

    def fit(
        self,
        instances: Sequence[Instance],
        *,
        seed: int,
        checkpoint: Path,
        dev_f1: Callable[[], float] | None,
        on_step: Callable[[int, int], None],
    ) -> None:
        """Train, and leave the scorer on the CPU with the weights of its best epoch."""
        random = np.random.default_rng(seed)
        lengths = [len(instance.forms) for instance in instances]
        epochs = [plan_epoch(lengths, self.recipe.batch_words, random) for _ in range(self.recipe.epochs)]
        steps = [(batch, batch is epoch[-1]) for epoch in epochs for batch in epoch]
        self.scorer.to(self.device)
        optimizer = self._optimizer()
        best: dict[str, Tensor] = {}
        position = Position()
        if checkpoint.exists():
            best, position = load_checkpoint(checkpoint, self.scorer, optimizer)
            logger.info("Resuming at step %d of %d", position.step, len(steps))
        save_at = time.monotonic() + CHECKPOINT_SECONDS
        loss = seen = 0.0
        for batch, ends_epoch in steps[position.step :]:
            # Seeded by step, so that a resumed run ends where an unbroken one would.
            torch.manual_seed(seed * 1_000_003 + position.step)
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * rate_schedule(position.step, len(steps))
            loss += self._step([instances[index] for index in batch], optimizer)
            seen += len(batch)
            position.step += 1
            if ends_epoch:
                self.scorer.eval()
                f1 = dev_f1() if dev_f1 else 0.0
                if dev_f1 and f1 >= max(position.dev_f1, default=0.0):
                    best = learned_weights(self.scorer)
                position.dev_f1.append(f1)
                scored = f", dev {self.measure} {f1:.2f}" if dev_f1 else ""
                logger.info(
                    "Epoch %d of %d: loss %.3f%s", len(position.dev_f1), len(epochs), loss / seen, scored
                )
                loss = seen = 0.0
            if (began := time.monotonic()) >= save_at:
                save_checkpoint(checkpoint, self.scorer, optimizer, best, position)
                now = time.monotonic()
                save_at = now + CHECKPOINT_SECONDS * max(1.0, (now - began) / _QUICK_SAVE_SECONDS)
            on_step(position.step, len(steps))
        self.scorer.load_state_dict(best, strict=False)
        self.scorer.cpu().eval()

    def _forward(self, inputs: Inputs) -> Tensor:
        cuda = self.device.type == "cuda"
        bf16 = torch.cuda.is_bf16_supported(False) if cuda else torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(self.device.type, torch.bfloat16, enabled=bf16 and not self.recipe.design):
            return self.scorer(
                {name: torch.from_numpy(a).to(self.device) for name, a in inputs.items()}
            ).float()

    def _step(self, instances: Sequence[Instance], optimizer: torch.optim.Optimizer) -> float:
        if not self.scorer.training:
            self.scorer.train()
        scores = self._forward(self.encoder.collate([instance.encoded for instance in instances]))
        lengths = np.array([len(instance.mask) for instance in instances])
        learned = self.learned_transitions()
        batch = Batch(
            scores=pad(scores.detach().cpu().numpy(), lengths),
            transitions=self.lattice.transitions(learned),
            lengths=lengths,
            mask=pad(np.concatenate([instance.mask for instance in instances]), lengths) > 0,
            learns_transitions=learned is not None,
            cost=self.recipe.hinge_cost,
        )
        if not np.isfinite(batch.scores).all():
            raise TargetscopeError("training diverged; try a lower --learning-rate")
        taught = [instance.teacher_scores for instance in instances if instance.teacher_scores is not None]
        if taught:
            loss = distillation_loss(batch, pad(np.concatenate(taught), lengths))
        else:
            loss = LOSSES[self.recipe.loss](batch)
        # The lattice has already worked out the gradient, so the backward pass starts from the scores.
        gradient = loss.states[word_mask(lengths)]
        gradient[np.abs(gradient) < 1e-12] = 0  # Denormal numbers would slow every product that follows.
        scores.backward(torch.from_numpy(gradient).to(scores))
        if self.scorer.transitions is not None:
            self.scorer.transitions.grad = torch.as_tensor(loss.transitions).to(scores)
        if self.recipe.max_gradient_norm:
            torch.nn.utils.clip_grad_norm_(
                self.scorer.parameters(), self.recipe.max_gradient_norm, foreach=True
            )
        optimizer.step()
        optimizer.zero_grad()
        return loss.value

    def _optimizer(self) -> torch.optim.Optimizer:
        pretrained: list[Tensor] = []
        fresh: list[Tensor] = []
        for name, parameter in self.scorer.named_parameters():
            if parameter.requires_grad:
                is_fresh = name.startswith(("head.", "encoder.shapes."))
                (fresh if is_fresh else pretrained).append(parameter)
        rate = self.recipe.learning_rate
        groups = [{"params": pretrained, "peak": rate}, {"params": fresh, "peak": rate * _FRESH_LAYER_BOOST}]
        if self.recipe.optimizer == "adamw":
            return torch.optim.AdamW(groups, weight_decay=self.recipe.l2, betas=(0.9, 0.98), fused=True)
        kind = torch.optim.Adam if self.recipe.optimizer == "adam" else torch.optim.Adagrad
        return kind(groups, weight_decay=self.recipe.l2, fused=self.device.type == "cpu")
