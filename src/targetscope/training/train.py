"""From labelled examples to a model folder."""

import logging
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec
import torch

from targetscope.files import replacing
from targetscope.formats.classified import in_one_spelling
from targetscope.runtime.batching import available_cores
from targetscope.runtime.folder import ENCODER, GRAPH, TOKENIZER, Manifest, locate, write_manifest
from targetscope.runtime.model import Model, open_model
from targetscope.training.export import export_graph, import_scorer
from targetscope.training.fitting import Progress, fit
from targetscope.training.held_out import calibrated, calibrated_by_trials, split_dev, split_folds
from targetscope.training.instances import make_instances, sample_inputs
from targetscope.training.scorers import TransformerScorer
from targetscope.training.settings import Settings, check, describe, run_digest
from targetscope.types import ANY, Example

logger = logging.getLogger(__name__)
_LEAST_TO_HALVE = 40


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
    teacher = open_model(locate(settings.teacher)) if settings.teacher else None
    manifest = describe(settings, [*examples, *(dev or ())], teacher)
    digest = run_digest(settings, examples, dev, unlabelled)
    scratch = output.resolve().with_name(f"{output.resolve().name}.checkpoint-{digest[:8]}")
    if dev is None:
        examples, dev = split_dev(examples, settings.seed)
    fit_to = partial(fit, manifest=manifest, teacher=teacher, progress=progress)
    open_texts = [Example(text, (), (ANY,)) for text in unlabelled]
    fitted = fit_to([*examples, *open_texts], dev, settings, scratch=scratch)
    scorer, encoder = fitted.trainer.scorer, fitted.trainer.encoder
    manifest = fitted.model().manifest

    def trials() -> Iterator[tuple[Model, list[Example]]]:
        halves = split_folds(examples, 2, settings.seed)
        alike = replace(settings, epochs=fitted.trainer.recipe.epochs)
        for number, (seen, unseen) in enumerate((halves, halves[::-1]), 1):
            logger.info("Calibrating: training again on half %d of 2, to test on the other", number)
            half = fit_to(seen, (), alike, scratch=scratch / f"half-{number}", trial=True)
            yield half.model(), unseen

    # Few texts make an encoder overconfident, and leave none to spare for measuring by how much.
    too_few = not (dev or unlabelled) and settings.task == "targets" and not settings.chosen.design
    if too_few and len({example.text for example in examples}) >= _LEAST_TO_HALVE:
        manifest = calibrated_by_trials(manifest, trials())
    with replacing(output) as draft:
        draft.mkdir()
        encoder.tokenizer.save(str(draft / TOKENIZER), pretty=False)
        if isinstance(scorer, TransformerScorer):
            scorer.encoder.config.to_json_file(draft / ENCODER)
        export_graph(scorer, sample_inputs(fitted.instances, encoder), draft / GRAPH, int8=settings.int8)
        write_manifest(draft, manifest)
        manifest = msgspec.structs.replace(calibrated(open_model(draft), dev), language=settings.language)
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
        write_manifest(draft, msgspec.structs.replace(model.manifest, **changes))
        manifest = calibrated(open_model(draft), dev)
        write_manifest(draft, manifest)
    return manifest
