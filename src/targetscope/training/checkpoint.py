"""Checkpoints that a killed run resumes from."""

from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from targetscope.errors import TargetscopeError
from targetscope.files import replacing


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    dev_f1: list[float] = field(default_factory=list)


def learned_weights(scorer: nn.Module) -> dict[str, Tensor]:
    return {name: p.detach().cpu().clone() for name, p in scorer.named_parameters() if p.requires_grad}


def save_checkpoint(
    path: Path,
    scorer: nn.Module,
    optimizer: torch.optim.Optimizer,
    best: dict[str, Tensor],
    position: Position,
) -> None:
    tensors = {f"weights/{name}": tensor for name, tensor in learned_weights(scorer).items()}
    tensors |= {f"best/{name}": tensor for name, tensor in best.items()}
    for index, state in optimizer.state_dict()["state"].items():
        tensors |= {f"optimizer/{index}/{name}": tensor for name, tensor in state.items()}
    with replacing(path) as draft:
        save_file(tensors, draft, {"position": msgspec.json.encode(position).decode()})


def load_checkpoint(
    path: Path, scorer: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[dict[str, Tensor], Position]:
    """Restore the scorer and optimizer; return the best weights so far and the position."""
    sections: dict[str, dict[str, Tensor]] = {"weights": {}, "best": {}}
    try:
        with safe_open(path, "pt") as file:
            position = msgspec.json.decode(file.metadata()["position"], type=Position)
            for key in file.keys():  # noqa: SIM118 (not a mapping)
                section, _, name = key.rpartition("/")
                sections.setdefault(section, {})[name] = file.get_tensor(key).clone()
    except SafetensorError as error:
        raise TargetscopeError(f"{path}: broken checkpoint; delete it to start afresh") from error
    scorer.load_state_dict(sections.pop("weights"), strict=False)
    best = sections.pop("best")
    state = {int(section.removeprefix("optimizer/")): tensors for section, tensors in sections.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
    return best, position
