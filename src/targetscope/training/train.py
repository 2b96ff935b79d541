"""From labelled examples to a model folder."""

import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from targetscope.errors import TargetscopeError
from targetscope.files import replacing
from targetscope.formats.classified import in_one_spelling
from targetscope.metrics.calibration import fit_calibration
from targetscope.metrics.scores import MEASURES, Targets, judgeable, outcomes, score
from targetscope.runtime.analyzer import Analyzer, analyzer_for, predict
from targetscope.runtime.batching import available_cores
from targetscope.runtime.folder import (
    ENCODER,
    GRAPH,
    TOKENIZER,
    Manifest,
    locate,
    read_manifest,
    write_manifest,
)
from targetscope.runtime.model import Model, open_model
from targetscope.text.pieces import PieceEncoder, TextEncoder
from targetscope.training.assembly import build_network
from targetscope.training.classical import HiddenMarkov
from targetscope.training.encoders import load_pretrained, wrap_encoder
from targetscope.training.export import export_graph, import_scorer
from targetscope.training.instances import (
    Instance,
    counted_batches,
    make_instances,
    make_tagged_instances,
    sample_inputs,
    task_words,
)
from targetscope.training.loop import Trainer
from targetscope.training.recipes import DEFAULT_ENCODER, Recipe
from targetscope.training.scorers import Counting, Scorer, TransformerScorer
from targetscope.training.settings import Settings, check, describe, run_digest
from targetscope.training.teacher import add_teacher_scores
from targetscope.types import ANY, Example

logger = logging.getLogger(__name__)
_DEV_SHARE, _LEAST_DEV, _MOST_DEV = 0.1, 50, 1000

Progress = Callable[[str, int, int], None]
"""Told a stage's name, its steps done and its steps in all."""


def train(
    examples: Sequence[Example],
    output: Path,
    settings: Settings,
    *,
    dev: Sequence[Example] | None = None,
    unlabelled: Sequence[str] = (),
    overwrite: bool = False,
    progress: Progress = lambda stage, done, total: None,
) -> Manifest:
    """Train and write a model folder. The same call after a kill resumes from the last checkpoint."""
    check(settings, output, bool(unlabelled), overwrite)
    if settings.task == "label":
        examples, held_out = in_one_spelling(examples, dev or ())
        dev = dev and held_out
    torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
    torch.manual_seed(settings.seed)
    teacher = open_model(locate(settings.teacher)) if settings.teacher else None
    manifest = describe(settings, [*examples, *(dev or ())], teacher)
    digest = run_digest(settings, examples, dev, unlabelled)
    scratch = output.resolve().with_name(f"{output.resolve().name}.checkpoint-{digest[:8]}")
    if dev is None:
        examples, dev = _split(examples, settings.seed)
    scorer, encoder, manifest = _starting_point(settings, manifest, examples)
    if isinstance(scorer, TransformerScorer) and settings.frozen_layers:
        scorer.encoder.freeze(settings.frozen_layers)
    lattice = manifest.build_lattice()
    open_texts = [Example(text, (), (ANY,)) for text in unlabelled]
    if settings.task == "targets":
        instances = make_instances([*examples, *open_texts], encoder, lattice)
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
    logger.info(
        "Training on %d passages (%s), with %d texts for dev", len(instances), trainer.device, len(dev)
    )

    def current() -> Model:
        learned = trainer.learned_transitions()
        transitions = None if learned is None else tuple(map(tuple, learned.tolist()))
        return Model(msgspec.structs.replace(manifest, transitions=transitions), encoder, trainer.score)

    trainer.fit(
        instances,
        seed=settings.seed,
        checkpoint=scratch / "checkpoint.safetensors",
        dev_f1=(lambda: _dev_f1(analyzer_for(current(), threads=1), dev)) if dev else None,
        on_step=partial(progress, "Training"),
    )
    with replacing(output) as draft:
        draft.mkdir()
        encoder.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        if isinstance(scorer, TransformerScorer):
            scorer.encoder.config.to_json_file(draft / ENCODER)
        export_graph(scorer, sample_inputs(instances, encoder), draft / GRAPH, int8=settings.int8)
        write_manifest(draft, current().manifest)
        manifest = msgspec.structs.replace(_calibrated(open_model(draft), dev), language=settings.language)
        if settings.start_from and not dev:
            # Few texts make a model overconfident, and leave none to measure by how much.
            inherited = read_manifest(locate(settings.start_from)).calibration
            manifest = msgspec.structs.replace(manifest, calibration=inherited)
        write_manifest(draft, manifest)
    shutil.rmtree(scratch, ignore_errors=True)
    return manifest


def save_as_int8(
    source: Path, output: Path, sample: Sequence[Example], dev: Sequence[Example], **changes: object
) -> Manifest:
    """Copy a float model folder to int8, with `changes` to its manifest.

    `sample` is typical text, and `dev` refits the confidences.
    """
    model = open_model(source)
    instances = make_instances(sample, model.encoder, model.manifest.build_lattice())
    with replacing(output) as draft:
        shutil.copytree(source, draft)
        export_graph(import_scorer(source), sample_inputs(instances, model.encoder), draft / GRAPH, int8=True)
        write_manifest(draft, msgspec.structs.replace(model.manifest, calibration=(1.0, 0.0), **changes))
        manifest = _calibrated(open_model(draft), dev)
        write_manifest(draft, manifest)
    return manifest


def _split(examples: Sequence[Example], seed: int) -> tuple[list[Example], list[Example]]:
    """Hold out a tenth of the texts, unless that is too few to choose an epoch by."""
    texts = list(dict.fromkeys(example.text for example in examples))
    size = min(round(len(texts) * _DEV_SHARE), _MOST_DEV)
    chosen = np.random.default_rng(seed).permutation(len(texts))[: size if size >= _LEAST_DEV else 0]
    held_out = {texts[index] for index in chosen}
    return [e for e in examples if e.text not in held_out], [e for e in examples if e.text in held_out]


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
        inherited = {name: getattr(start.manifest, name) for name in ("encoder", "aspect_words")}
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


def _predict(analyzer: Analyzer, dev: Sequence[Example]) -> tuple[list[Targets], list[Targets]]:
    return judgeable(dev, (result.targets for result in predict(analyzer, dev)))


def _dev_f1(analyzer: Analyzer, dev: Sequence[Example]) -> float:
    return score(MEASURES["sentiment"], *_predict(analyzer, dev)).f1


def _calibrated(model: Model, dev: Sequence[Example]) -> Manifest:
    """The manifest with confidences fitted to the dev set, and the exported model's score there."""
    if not dev:
        return model.manifest
    calibration = fit_calibration(*outcomes(*_predict(analyzer_for(model, threshold=0.15), dev)))
    manifest = msgspec.structs.replace(model.manifest, calibration=calibration)
    return msgspec.structs.replace(
        manifest, dev_f1=_dev_f1(analyzer_for(replace(model, manifest=manifest)), dev)
    )
