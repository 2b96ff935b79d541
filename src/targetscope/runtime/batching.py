"""Sharing windows out among batches and cores."""

import math
import os
from collections.abc import Sequence
from pathlib import Path

BATCH_WORDS = 768
_SMALLEST_SHARED_BATCH = 64
_CGROUP = Path("/sys/fs/cgroup")


def available_cores(cgroup: Path = _CGROUP) -> int:
    """The cores that this process may use, within a container's CPU quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    files = (cgroup / name for name in ("cpu.max", "cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))
    limits = [number for file in files if file.exists() for number in file.read_text().split()]
    if len(limits) == 2 and limits[0].isdigit():
        return min(cores, math.ceil(int(limits[0]) / int(limits[1])))
    return cores


def plan_batches(lengths: Sequence[int], workers: int, most_words: int = BATCH_WORDS) -> list[list[int]]:
    """Indices grouped by length, longest first, in batches small enough to keep every worker busy."""
    budget = min(most_words, max(_SMALLEST_SHARED_BATCH, math.ceil(sum(lengths) / workers)))
    batches: list[list[int]] = []
    room = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        if room <= 0:
            batches.append([])
            room = budget
        batches[-1].append(index)
        room -= lengths[index]
    return batches
