"""`targetscope train` and `targetscope crossval`, which share their options."""

import inspect
import json
from collections.abc import Callable, Sequence
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from targetscope.cli import options
from targetscope.cli.console import print_table, progress_bar, say
from targetscope.errors import TargetscopeError, require_extra
from targetscope.types import Example

Files = Annotated[list[Path], Argument(help="Labelled data in any supported format.")]


def _shared(
    *,
    task: options.TaskName = "targets",
    recipe: Annotated[str, Option(help="The scorer, lattice and loss; see docs/training.md.")] = "default",
    encoder: Annotated[str | None, Option(help="A Hugging Face encoder, by id or folder.")] = None,
    vectors: Annotated[
        Path | None, Option(help="GloVe, word2vec or fastText text, for recipes with no encoder.")
    ] = None,
    vocabulary: Annotated[
        int | None,
        Option(min=1, help="How many of the first vectors to keep for unseen words. [default: 60000]"),
    ] = None,
    clusters: Annotated[Path | None, Option(help="Brown clusters, for recipes with sparse features.")] = None,
    start_from: Annotated[
        str | None, Option("--from", help="Continue from this model; 'default' is the bundled one.")
    ] = None,
    dev: Annotated[list[Path] | None, Option(help="Data to choose the epoch by. [default: a tenth]")] = None,
    teacher: Annotated[str | None, Option(help="A model whose posteriors are learned.")] = None,
    unlabelled: Annotated[list[Path] | None, Option(help="Texts for the teacher to label.")] = None,
    epochs: Annotated[int | None, Option(min=1)] = None,
    learning_rate: Annotated[float | None, Option(min=0)] = None,
    batch_words: Annotated[int | None, Option(min=1, help="Words in a batch.")] = None,
    loss: Annotated[str | None, Option(help="log, hinge or perceptron.")] = None,
    l2: Annotated[float | None, Option(min=0, help="The L2 penalty, or an encoder's weight decay.")] = None,
    width: Annotated[int | None, Option(min=2, help="A recurrent layer's units, in both directions.")] = None,
    frozen_layers: Annotated[
        int, Option("--freeze", min=0, help="Lowest encoder layers left untrained.")
    ] = 0,
    seed: options.Seed = 0,
    language: Annotated[str | None, Option(help="The model's one language, such as en.")] = None,
    int8: Annotated[bool, Option("--int8/--float", help="How the weights are saved.")] = True,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
) -> None:
    """Its parameters are the shared options."""


def _with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Typer has no groups of options, so the command's `**shared` is spelled out in its signature."""
    *own, _ = inspect.signature(command).parameters.values()

    @wraps(command)
    def extended(**arguments: Any) -> None:
        command(**arguments)

    extended.__signature__ = inspect.Signature([*own, *inspect.signature(_shared).parameters.values()])  # type: ignore[attr-defined]
    extended.__annotations__ = command.__annotations__ | _shared.__annotations__
    return extended


def _reader(shared: dict[str, Any]) -> Callable[[Sequence[Path]], list[Example]]:
    from targetscope.formats.corpora import Layout, read_examples

    return partial(
        read_examples, layout=Layout(shared["task"], shared["label_column"], shared["text_column"])
    )


def _arguments(dev: list[Path] | None, unlabelled: list[Path] | None, **settings: Any) -> dict[str, Any]:
    """Files are read before torch is imported, so that a fault in one is reported at once."""
    from targetscope.formats.corpora import read_texts

    held_out = _reader(settings)(dev) if dev else None
    texts = read_texts(unlabelled or (), settings.pop("text_column"))
    del settings["label_column"]
    require_extra("train", "torch", "transformers", "onnx", "safetensors")
    from targetscope.training.settings import Settings

    return {"settings": Settings(**settings), "dev": held_out, "unlabelled": texts}


@_with_shared_options
def train(files: Files, output: options.Output, overwrite: options.Overwrite = False, **shared: Any) -> None:
    """Train a model. After a kill, the same command resumes."""
    examples, arguments = _reader(shared)(files), _arguments(**shared)
    from targetscope.training import train as training

    with progress_bar() as advance:
        manifest = training.train(examples, output, overwrite=overwrite, progress=advance, **arguments)
    say(
        f"Saved {output}"
        + ("" if manifest.dev_f1 is None else f", dev {manifest.measure} {manifest.dev_f1:.2f}")
    )


@_with_shared_options
def crossval(
    files: Annotated[list[Path], Argument(help="A file for each fold, or one file to split.")],
    output: options.Output,
    folds: Annotated[int | None, Option(min=2, help="How many to split one file into. [default: 10]")] = None,
    first: Annotated[int | None, Option(min=1, help="Test on this many folds only.")] = None,
    also_train: Annotated[list[Path] | None, Option(help="Data that is never tested on.")] = None,
    as_json: options.Json = False,
    **shared: Any,
) -> None:
    """Cross-validate. After a kill, the same command resumes."""
    if folds and len(files) > 1:
        raise TargetscopeError("--folds splits one file; several files are folds already")
    read = _reader(shared)
    parts, extra = [read([file]) for file in files], read(also_train or ())
    arguments = _arguments(**shared)
    from targetscope.training.crossval import cross_validate
    from targetscope.training.held_out import split_folds

    parts = parts if len(parts) > 1 else split_folds(parts[0], folds or 10, shared["seed"])
    with progress_bar() as advance:
        scores = cross_validate(parts, output, extra=extra, first=first, progress=advance, **arguments)
    if as_json:
        print(json.dumps(scores, indent=2))
    else:
        rows = (
            [
                name.replace("_", " "),
                *(f"{mean:.2f} ± {scores['sd'][name][part]:.2f}" for part, mean in score.items()),
            ]
            for name, score in scores["mean"].items()
        )
        columns = ["precision", "recall", "F1"] if shared["task"] == "targets" else ["accuracy"]
        print_table([f"{len(scores['folds'])} folds, mean ± sd", *columns], rows)
