"""Dropout that is cheap on a CPU, where drawing a fresh mask can cost as much as the layer."""

from functools import cache

import torch
from torch import Tensor, nn

_POOL_SIZE = 1 << 22


@cache
def _pool(rate: float, dtype: torch.dtype) -> Tensor:
    kept = torch.rand(_POOL_SIZE, generator=torch.Generator().manual_seed(0)) >= rate
    return (kept / (1 - rate)).to(dtype)


class Dropout(nn.Dropout):
    """Cuts each mask from one long random one, at a random place."""

    def forward(self, input: Tensor) -> Tensor:
        size = input.numel()
        if not self.training or not input.is_cpu or size > _POOL_SIZE // 2:
            return super().forward(input)
        start = int(torch.randint(_POOL_SIZE - size, ()))
        return input * _pool(self.p, input.dtype)[start : start + size].view(input.shape)
