"""A teacher's scores for every instance, kept on disk because they are slow to make."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from targetscope.files import replacing
from targetscope.runtime.batching import available_cores, plan_batches
from targetscope.runtime.model import Model
from targetscope.training.instances import Instance

_BATCHES_A_FILE = 200


def add_teacher_scores(
    instances: Sequence[Instance], teacher: Model, cache: Path, on_step: Callable[[int, int], None]
) -> None:
    # An example that is listed twice, to give it more weight, is scored once.
    twins: dict[tuple[str, ...], list[Instance]] = {}
    for instance in instances:
        twins.setdefault(tuple(instance.forms), []).append(instance)
    passages = list(twins)

    def score(batch: list[int]) -> np.ndarray:
        return teacher.score(teacher.encoder.collate([teacher.encoder.encode(passages[i]) for i in batch]))

    batches = plan_batches([len(passage) for passage in passages], 1)
    with ThreadPoolExecutor(available_cores()) as workers:
        for first in range(0, len(batches), _BATCHES_A_FILE):
            group, path = batches[first : first + _BATCHES_A_FILE], cache / f"teacher-{first}.npy"
            if not path.exists():
                with replacing(path) as draft:
                    np.save(draft, np.concatenate(list(workers.map(score, group))).astype(np.float16))
            scores, offset = np.load(path), 0
            for passage in (passages[index] for batch in group for index in batch):
                for instance in twins[passage]:
                    instance.teacher_scores = scores[offset : offset + len(passage)]
                offset += len(passage)
            on_step(first + len(group), len(batches))
