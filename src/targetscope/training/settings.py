"""The options of a training run, their checks, and the model that they describe."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from targetscope.errors import TargetscopeError
from targetscope.files import check_destination
from targetscope.runtime.folder import (
    ENCODER,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Manifest,
    fingerprint,
    locate,
)
from targetscope.runtime.model import Model
from targetscope.text.language import known_languages
from targetscope.training.losses import LOSSES
from targetscope.training.recipes import Recipe, find_recipe
from targetscope.types import KINDS, Example, Task

_MAX_LABELS: dict[Task, int] = {"targets": 100, "tags": 1000, "label": 1000}


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options of `targetscope train`. None leaves the choice to the recipe."""

    task: Task = "targets"
    recipe: str = "default"
    encoder: str | None = None
    vectors: Path | None = None
    vocabulary: int | None = None
    clusters: Path | None = None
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

    @property
    def chosen(self) -> Recipe:
        return find_recipe(self.task, self.recipe)[1]


def check(settings: Settings, output: Path, has_unlabelled: bool, overwrite: bool) -> None:
    recipe_name, recipe = find_recipe(settings.task, settings.recipe)
    if settings.loss and settings.loss not in LOSSES:
        raise TargetscopeError(f"unknown loss {settings.loss!r}; choose from {', '.join(LOSSES)}")
    for_encoders = {
        "encoder": settings.encoder,
        "from": settings.start_from,
        "teacher": settings.teacher,
        "freeze": settings.frozen_layers,
    }
    design = recipe.design
    unused: dict[str, object] = (
        {**for_encoders} if design else {"vectors": settings.vectors, "width": settings.width}
    )
    if not (design and design.sparse):
        unused["clusters"] = settings.clusters
    if design and not design.words and settings.task != "targets":
        unused["vectors"] = settings.vectors
    if design and design.head == "emissions":
        unused |= {"loss": settings.loss, "epochs": settings.epochs, "l2": settings.l2}
    if option := next((name for name, value in unused.items() if value), None):
        raise TargetscopeError(f"the recipe {recipe_name} has no use for --{option}")
    if settings.vocabulary and not settings.vectors:
        raise TargetscopeError("--vocabulary needs --vectors")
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


def describe(settings: Settings, examples: Sequence[Example], teacher: Model | None) -> Manifest:
    name, recipe = find_recipe(settings.task, settings.recipe)
    targets = [(example, target) for example in examples for target in example.targets]
    labels = tuple(sorted({target.polarity for _, target in targets if target.polarity}))
    kinds: tuple[str, ...] = KINDS if any(target.kind for _, target in targets) else ()
    if teacher:
        if teacher.manifest.lattice != recipe.lattice or teacher.manifest.transitions:
            raise TargetscopeError(f"the teacher was trained with another recipe, {teacher.manifest.recipe}")
        labels, kinds = teacher.manifest.labels, teacher.manifest.kinds
    if not 0 < len(labels) <= (most := _MAX_LABELS[settings.task]):
        raise TargetscopeError(f"the data has {len(labels)} polarity labels; training needs 1 to {most}")
    for example, target in targets:
        if target.polarity not in (None, *labels):
            raise TargetscopeError(
                f"{example.origin}: the teacher does not know the label {target.polarity!r}"
            )
        if target.kind not in (None, *KINDS):
            raise TargetscopeError(f"{example.origin}: kind is {' or '.join(KINDS)}, not {target.kind!r}")
    manifest = Manifest(
        task=settings.task,
        generative=bool(recipe.design and recipe.design.head == "emissions"),
        recipe=name,
        labels=labels,
        kinds=kinds,
        lattice=recipe.lattice,
        decoding=recipe.decoding,
    )
    return manifest if settings.task == "targets" else msgspec.structs.replace(manifest, threshold=0.0)


def run_digest(settings: Settings, *data: object) -> str:
    """Of everything that decides a run, so that only the same run resumes from its files."""
    models = [fingerprint(locate(model)) for model in (settings.start_from, settings.teacher) if model]
    sizes = [path.stat().st_size for path in (settings.vectors, settings.clusters) if path]
    return hashlib.sha256(repr((settings, models, sizes, data)).encode()).hexdigest()
