"""`targetscope train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from targetscope.cli import options
from targetscope.cli.console import progress_bar, say
from targetscope.errors import require_extra


def train(
    files: Annotated[list[Path], Argument(help="Labelled data in any supported format.")],
    output: options.Output,
    recipe: Annotated[str, Option(help="The scorer, lattice and loss; see docs/training.md.")] = "default",
    encoder: Annotated[str | None, Option(help="A Hugging Face encoder, by id or folder.")] = None,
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
    freeze: Annotated[int, Option(min=0, help="Leave this many of the lowest layers untrained.")] = 0,
    seed: Annotated[int, Option(min=0, max=2**32)] = 0,
    language: Annotated[
        str | None, Option(help="The model's one language, such as en; others are refused.")
    ] = None,
    keep_float: Annotated[bool, Option("--float", help="Save float weights, not int8.")] = False,
    overwrite: options.Overwrite = False,
) -> None:
    """Train a model. After a kill, the same command resumes."""
    from targetscope.formats.corpora import read_examples
    from targetscope.formats.tables import TableOptions, open_table

    examples, held_out = read_examples(files), read_examples(dev) if dev else None
    texts: list[str] = []
    for path in unlabelled or ():
        with open_table(path, TableOptions()) as rows:
            texts += (row.text for row in rows if not row.error)
    require_extra("train", "torch", "transformers", "onnx", "safetensors")
    from targetscope.training import train as training

    settings = training.Settings(
        recipe=recipe,
        encoder=encoder,
        start_from=start_from,
        teacher=teacher,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_words=batch_words,
        loss=loss,
        frozen_layers=freeze,
        seed=seed,
        language=language,
        int8=not keep_float,
    )
    with progress_bar() as advance:
        manifest = training.train(
            examples, output, settings, dev=held_out, unlabelled=texts, overwrite=overwrite, progress=advance
        )
    say(f"Saved {output}" + ("" if manifest.dev_f1 is None else f", dev F1 {manifest.dev_f1:.2f}"))
