"""From labelled examples to a model folder."""

import hashlib
import logging
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import msgspec
import numpy as np
import torch

from targetscope.errors import TargetscopeError
from targetscope.files import check_destination, replacing
from targetscope.metrics.calibration import fit_calibration
from targetscope.metrics.scores import MEASURES, Targets, judgeable, outcomes, score
from targetscope.runtime.analyzer import Analyzer
from targetscope.runtime.batching import available_cores
from targetscope.runtime.folder import (
    ENCODER,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Manifest,
    fingerprint,
    locate,
    write_manifest,
)
from targetscope.runtime.model import Model, open_model
from targetscope.text.language import known_languages
from targetscope.text.pieces import PieceEncoder, TextEncoder
from targetscope.training.encoders import load_pretrained, wrap_encoder
from targetscope.training.export import export_graph, import_scorer
from targetscope.training.instances import Instance, make_instances, sample_inputs
from targetscope.training.loop import Trainer
from targetscope.training.losses import LOSSES
from targetscope.training.networks import build_network
from targetscope.training.recipes import DEFAULT_ENCODER, RECIPES, Recipe
from targetscope.training.scorers import Scorer, TransformerScorer
from targetscope.training.teacher import add_teacher_scores
from targetscope.types import ANY, KINDS, Example

logger = logging.getLogger(__name__)
_DEV_SHARE, _LEAST_DEV, _MOST_DEV = 0.1, 50, 1000
_MAX_LABELS = 100

Progress = Callable[[str, int, int], None]
"""Told a stage's name, its steps done and its steps in all."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `targetscope train`. None leaves the choice to the recipe."""

    recipe: str = "default"
    encoder: str | None = None
    vectors: Path | None = None
    start_from: str | None = None
    teacher: str | None = None
    epochs: int | None = None
    learning_rate: float | None = None
    batch_words: int | None = None
    loss: str | None = None
    l2: float | None = None
    width: int | None = None
    frozen_layers: int = 0
    seed: int = 0
    language: str | None = None
    int8: bool = True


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
    _check(settings, output, bool(unlabelled), overwrite)
    torch.set_num_threads(min(torch.get_num_threads(), available_cores()))
    torch.manual_seed(settings.seed)
    teacher = open_model(locate(settings.teacher)) if settings.teacher else None
    manifest = _describe(settings, [*examples, *(dev or ())], teacher)
    digest = run_digest(settings, examples, dev, unlabelled)
    scratch = output.resolve().with_name(f"{output.resolve().name}.checkpoint-{digest[:8]}")
    if dev is None:
        examples, dev = _split(examples, settings.seed)
    scorer, encoder, manifest = _starting_point(settings, manifest, examples)
    if isinstance(scorer, TransformerScorer) and settings.frozen_layers:
        scorer.encoder.freeze(settings.frozen_layers)
    lattice = manifest.build_lattice()
    open_texts = [Example(text, (), (ANY,)) for text in unlabelled]
    instances = make_instances([*examples, *open_texts], encoder, lattice)
    if not instances:
        raise TargetscopeError("there is nothing to train on")
    if teacher:
        add_teacher_scores(instances, teacher, scratch, partial(progress, "Teacher"))
    recipe = _complete(settings, instances, scorer)
    trainer = Trainer(
        scorer, encoder, lattice, recipe, torch.device("cuda" if torch.cuda.is_available() else "cpu")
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
        dev_f1=(lambda: _dev_f1(Analyzer(current(), threads=1), dev)) if dev else None,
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


def _check(settings: Settings, output: Path, has_unlabelled: bool, overwrite: bool) -> None:
    for what, name, known in (("recipe", settings.recipe, RECIPES), ("loss", settings.loss or "log", LOSSES)):
        if name not in known:
            raise TargetscopeError(f"unknown {what} {name!r}; choose from {', '.join(known)}")
    for_encoders = {
        "encoder": settings.encoder,
        "from": settings.start_from,
        "teacher": settings.teacher,
        "freeze": settings.frozen_layers,
    }
    unused = (
        for_encoders
        if RECIPES[settings.recipe].design
        else {"vectors": settings.vectors, "width": settings.width}
    )
    if option := next((name for name, value in unused.items() if value), None):
        raise TargetscopeError(f"the recipe {settings.recipe} has no use for --{option}")
    if settings.encoder and settings.start_from:
        raise TargetscopeError("--from brings its own encoder; leave out --encoder")
    if settings.language and settings.language not in known_languages():
        raise TargetscopeError(f"unknown language {settings.language!r}; give a code such as en or es")
    if has_unlabelled and not settings.teacher:
        raise TargetscopeError("unlabelled text needs a --teacher to label it")
    if output.exists() and not (output.is_dir() and not any(output.iterdir())):
        own = {MANIFEST, GRAPH, TOKENIZER, ENCODER}
        if not output.is_dir() or not {path.name for path in output.iterdir()} <= own:
            raise TargetscopeError(f"{output} holds something other than a model; choose another folder")
        check_destination(output, overwrite=overwrite, folder=True)
    output.resolve().parent.mkdir(parents=True, exist_ok=True)


def _describe(settings: Settings, examples: Sequence[Example], teacher: Model | None) -> Manifest:
    recipe = RECIPES[settings.recipe]
    targets = [(example, target) for example in examples for target in example.targets]
    labels = tuple(sorted({target.polarity for _, target in targets if target.polarity}))
    kinds: tuple[str, ...] = KINDS if any(target.kind for _, target in targets) else ()
    if teacher:
        if teacher.manifest.lattice != recipe.lattice or teacher.manifest.transitions:
            raise TargetscopeError(f"the teacher was trained with another recipe, {teacher.manifest.recipe}")
        labels, kinds = teacher.manifest.labels, teacher.manifest.kinds
    if not 0 < len(labels) <= _MAX_LABELS:
        raise TargetscopeError(
            f"the data has {len(labels)} polarity labels; training needs 1 to {_MAX_LABELS}"
        )
    for example, target in targets:
        if target.polarity not in (None, *labels):
            raise TargetscopeError(
                f"{example.origin}: the teacher does not know the label {target.polarity!r}"
            )
        if target.kind not in (None, *KINDS):
            raise TargetscopeError(f"{example.origin}: kind is {' or '.join(KINDS)}, not {target.kind!r}")
    return Manifest(
        recipe=settings.recipe, labels=labels, kinds=kinds, lattice=recipe.lattice, decoding=recipe.decoding
    )


def run_digest(settings: Settings, *data: object) -> str:
    """Of everything that decides a run, so that only the same run resumes from its files."""
    models = [fingerprint(locate(model)) for model in (settings.start_from, settings.teacher) if model]
    vectors = settings.vectors and settings.vectors.stat().st_size
    return hashlib.sha256(repr((settings, models, vectors, data)).encode()).hexdigest()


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
    if design := RECIPES[settings.recipe].design:
        design = replace(design, width=(settings.width or design.width) // 2 * 2)
        texts = (example.text for example in examples)
        network = build_network(design, manifest.build_lattice(), texts, settings.vectors)
        return *network, msgspec.structs.replace(manifest, inputs="words")
    if settings.start_from:
        folder = locate(settings.start_from)
        start = open_model(folder)
        kinds = manifest.kinds if settings.teacher else manifest.kinds or start.manifest.kinds
        marked = {example.text[t.start : t.end] for example in examples for t in example.targets}
        never = tuple(word for word in start.manifest.never if word not in marked)
        inherited = {name: getattr(start.manifest, name) for name in ("encoder", "aspect_words")}
        manifest = msgspec.structs.replace(manifest, kinds=kinds, never=never, **inherited)
        return import_scorer(folder).relabelled(manifest.build_lattice()), start.encoder, manifest
    name = settings.encoder or DEFAULT_ENCODER
    model, tokenizer = load_pretrained(name)
    manifest = msgspec.structs.replace(manifest, encoder=Path(name).name if Path(name).exists() else name)
    return TransformerScorer(wrap_encoder(model), manifest.build_lattice()), PieceEncoder(tokenizer), manifest


def _complete(settings: Settings, instances: Sequence[Instance], scorer: Scorer) -> Recipe:
    recipe = RECIPES[settings.recipe]
    batch_words = settings.batch_words or recipe.batch_words
    steps_an_epoch = sum(len(instance.forms) for instance in instances) / batch_words
    # Small data needs more passes to make enough steps; wide encoders need gentler ones.
    epochs = int(np.clip(round((100 if settings.start_from else 600) / steps_an_epoch), 3, 30))
    width = scorer.encoder.config.hidden_size if isinstance(scorer, TransformerScorer) else 0
    rate = (1.5e-4 if width <= 512 else 4e-5 if width <= 768 else 1.5e-5) / (2 if settings.start_from else 1)
    return replace(
        recipe,
        batch_words=batch_words,
        epochs=settings.epochs or recipe.epochs or epochs,
        learning_rate=settings.learning_rate or recipe.learning_rate or rate,
        loss=settings.loss or recipe.loss,
        l2=recipe.l2 if settings.l2 is None else settings.l2,
    )


def _predict(analyzer: Analyzer, dev: Sequence[Example]) -> tuple[list[Targets], list[Targets]]:
    return judgeable(dev, (result.targets for result in analyzer.analyze_many(e.text for e in dev)))


def _dev_f1(analyzer: Analyzer, dev: Sequence[Example]) -> float:
    return score(MEASURES["sentiment"], *_predict(analyzer, dev)).f1


def _calibrated(model: Model, dev: Sequence[Example]) -> Manifest:
    """The manifest with confidences fitted to the dev set, and the exported model's score there."""
    if not dev:
        return model.manifest
    calibration = fit_calibration(*outcomes(*_predict(Analyzer(model, threshold=0.15), dev)))
    manifest = msgspec.structs.replace(model.manifest, calibration=calibration)
    return msgspec.structs.replace(manifest, dev_f1=_dev_f1(Analyzer(replace(model, manifest=manifest)), dev))
