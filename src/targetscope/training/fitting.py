"""One fit of a network to examples, from its starting weights to its best epoch."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from targetscope.errors import TargetscopeError
from targetscope.runtime.folder import Manifest, locate
from targetscope.runtime.model import Model, open_model
from targetscope.text.pieces import PieceEncoder, TextEncoder
from targetscope.training.assembly import build_network
from targetscope.training.classical import HiddenMarkov
from targetscope.training.encoders import load_pretrained, wrap_encoder
from targetscope.training.export import check_size, import_scorer
from targetscope.training.held_out import held_out_f1
from targetscope.training.instances import (
    Instance,
    counted_batches,
    make_instances,
    make_tagged_instances,
    task_words,
)
from targetscope.training.loop import Trainer
from targetscope.training.recipes import DEFAULT_ENCODER, Recipe
from targetscope.training.scorers import Counting, Scorer, TransformerScorer
from targetscope.training.settings import Settings
from targetscope.training.teacher import add_teacher_scores
from targetscope.types import Example

logger = logging.getLogger(__name__)
_INHERITED = ("encoder", "aspect_words", "calibration")

Progress = Callable[[str, int, int], None]
"""Told a stage's name, its steps done and its steps in all."""


@dataclass(frozen=True)
class Fitted:
    trainer: Trainer
    manifest: Manifest
    instances: Sequence[Instance]

    def model(self) -> Model:
        """With the trainer's weights as they now stand."""
        learned = self.trainer.learned_transitions()
        transitions = None if learned is None else tuple(map(tuple, learned.tolist()))
        manifest = msgspec.structs.replace(self.manifest, transitions=transitions)
        return Model(manifest, self.trainer.encoder, self.trainer.score)


def fit(
    examples: Sequence[Example],
    dev: Sequence[Example],
    settings: Settings,
    manifest: Manifest,
    *,
    teacher: Model | None,
    scratch: Path,
    progress: Progress,
    trial: bool = False,
) -> Fitted:
    """`scratch` keeps what a killed fit resumes from. A `trial` is on examples already warned about."""
    torch.manual_seed(settings.seed)
    scorer, encoder, manifest = _starting_point(settings, manifest, examples)
    check_size(scorer, int8=settings.int8)
    if isinstance(scorer, TransformerScorer) and settings.frozen_layers:
        scorer.encoder.freeze(settings.frozen_layers)
    lattice = manifest.build_lattice()
    if settings.task == "targets":
        instances = make_instances(examples, encoder, lattice, warn=not trial)
    else:
        instances = make_tagged_instances(examples, encoder, lattice, settings.task)
    if not instances:
        raise TargetscopeError("there is nothing to train on")
    if teacher:
        add_teacher_scores(instances, teacher, scratch, partial(progress, "Teacher"))
    for layer in [layer for layer in scorer.modules() if isinstance(layer, Counting)]:
        layer.count(counted_batches(instances, encoder))
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    trainer = Trainer(
        scorer, encoder, lattice, _complete(settings, instances, scorer), device, manifest.measure
    )
    fitted = Fitted(trainer, manifest, instances)
    logger.info("Training on %d passages (%s), with %d texts for dev", len(instances), device, len(dev))
    trainer.fit(
        instances,
        seed=settings.seed,
        checkpoint=scratch / "checkpoint.safetensors",
        dev_f1=(lambda: held_out_f1(fitted.model(), dev, threads=1)) if dev else None,
        on_step=partial(progress, "Calibrating" if trial else "Training"),
    )
    return fitted


def _starting_point(
    settings: Settings, manifest: Manifest, examples: Sequence[Example]
) -> tuple[Scorer, TextEncoder, Manifest]:
    if design := settings.chosen.design:
        design = replace(design, width=(settings.width or design.width) // 2 * 2)
        words = (word for example in examples for word in task_words(example, settings.task))
        network = build_network(
            design, manifest.build_lattice(), words, settings.vectors, settings.clusters, settings.vocabulary
        )
        return *network, msgspec.structs.replace(manifest, inputs="words")
    if settings.start_from:
        folder = locate(settings.start_from)
        start = open_model(folder)
        kinds = manifest.kinds if settings.teacher else manifest.kinds or start.manifest.kinds
        marked = {term for example in examples for term in example.terms}
        never = tuple(word for word in start.manifest.never if word not in marked)
        inherited = {name: getattr(start.manifest, name) for name in _INHERITED}
        manifest = msgspec.structs.replace(manifest, kinds=kinds, never=never, **inherited)
        return import_scorer(folder).relabelled(manifest.build_lattice()), start.encoder, manifest
    name = settings.encoder or DEFAULT_ENCODER
    model, tokenizer = load_pretrained(name)
    manifest = msgspec.structs.replace(manifest, encoder=Path(name).name if Path(name).exists() else name)
    return TransformerScorer(wrap_encoder(model), manifest.build_lattice()), PieceEncoder(tokenizer), manifest


def _complete(settings: Settings, instances: Sequence[Instance], scorer: Scorer) -> Recipe:
    recipe = settings.chosen
    batch_words = settings.batch_words or recipe.batch_words
    steps_an_epoch = sum(len(instance.forms) for instance in instances) / batch_words
    # Small data needs more passes to make enough steps; wide encoders need gentler ones.
    epochs = int(np.clip(round((50 if settings.start_from else 600) / steps_an_epoch), 3, 30))
    width = scorer.encoder.config.hidden_size if isinstance(scorer, TransformerScorer) else 0
    rate = 1.5e-4 if width <= 512 else 4e-5 if width <= 768 else 1.5e-5
    return replace(
        recipe,
        batch_words=batch_words,
        epochs=0 if isinstance(scorer, HiddenMarkov) else settings.epochs or recipe.epochs or epochs,
        learning_rate=settings.learning_rate or recipe.learning_rate or rate,
        loss=settings.loss or recipe.loss,
        l2=recipe.l2 if settings.l2 is None else settings.l2,
    )
