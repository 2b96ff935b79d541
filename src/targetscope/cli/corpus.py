"""`targetscope corpus`: statistics, word vectors, language models and choosing text."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

from targetscope.cli import options
from targetscope.cli.console import print_table, say
from targetscope.errors import TargetscopeError, require_extra
from targetscope.types import LanguageMethod, VectorMethod

corpus = Typer(help="Prepare a new domain or language.", no_args_is_help=True, rich_markup_mode=None)

Files = Annotated[list[Path], Argument(help="Texts, a line or a row each, or labelled data.")]
Method = Annotated[LanguageMethod, Option(help="The smoothing of an n-gram model, or a neural model.")]
Order = Annotated[int, Option(min=1, max=10, help="The n of the n-grams.")]
MinCount = Annotated[int, Option(min=1, help="Rarer words count as unknown.")]
Epochs = Annotated[int, Option(min=1, help="Passes, for the methods that make them.")]
_HELD_OUT_EVERY = 10


@corpus.command()
def stats(
    files: Annotated[list[Path], Argument(help="Each file after the first is compared with the first.")],
    language: Annotated[str, Option(help="For stems and lemmas.")] = "en",
    task: options.TaskName = None,
    text_column: options.TextColumn = None,
    label_column: options.LabelColumn = None,
    as_json: options.Json = False,
) -> None:
    """Count types, tokens and labels, and what test files share with the training file."""
    require_extra("corpus", "Stemmer")
    from targetscope.corpus.statistics import Counted
    from targetscope.formats.classified import has_label_column
    from targetscope.formats.corpora import Layout, apparent_task, read_examples, read_texts
    from targetscope.types import Example

    def count(path: Path) -> Counted:
        found = task or apparent_task(path)
        if found := found or ("label" if label_column or has_label_column(path, text_column) else None):
            return Counted(
                read_examples([path], Layout(found, label_column, text_column)), tagged=found == "tags"
            )
        return Counted([Example(text, ()) for text in read_texts([path], text_column)], tagged=False)

    first, *others = map(count, files)
    reports = [first.describe(language.lower())]
    reports += [other.describe(language.lower()) | {"overlap": other.overlap(first)} for other in others]
    _show(dict(zip(map(str, files), reports, strict=True)), as_json)


@corpus.command()
def vectors(
    files: Files,
    output: options.Output,
    method: Annotated[VectorMethod, Option()] = "skip-gram",
    size: Annotated[int, Option(min=2, max=1000, help="A vector's length, or the number of clusters.")] = 100,
    window: Annotated[int, Option(min=1, max=50, help="Words of context on each side.")] = 5,
    min_count: MinCount = 3,
    epochs: Epochs = 10,
    seed: options.Seed = 0,
    neighbours: Annotated[list[str] | None, Option(help="Show this word's nearest; may be repeated.")] = None,
    similarity: Annotated[list[Path] | None, Option(help="Score on `word word number` lines.")] = None,
    text_column: options.TextColumn = None,
    overwrite: options.Overwrite = False,
    as_json: options.Json = False,
) -> None:
    """Learn word vectors for `train --vectors`, or Brown clusters for `train --clusters`."""
    require_extra("corpus", "sklearn")
    from targetscope.corpus import vectors as learning
    from targetscope.files import check_destination

    check_destination(output, inputs=[*files, *(similarity or ())], overwrite=overwrite)
    pairs = {str(path): learning.read_pairs(path) for path in similarity or ()}
    learner = learning.Learner(
        method=method, size=size, window=window, min_count=min_count, epochs=epochs, seed=seed
    )
    learned = learner.learn(_words(files, text_column), output)
    report = {
        "words": len(learned.words),
        "neighbours": {word: learning.neighbours(learned, word) for word in neighbours or ()},
        "similarity": {name: learning.similarity(learned, given) for name, given in pairs.items()},
    }
    _show({str(output): report}, as_json, single=True)


@corpus.command()
def lm(
    files: Files,
    test: Annotated[list[Path] | None, Option(help="Held-out text. [default: every tenth text]")] = None,
    method: Method = "kneser-ney",
    order: Order = 3,
    amount: Annotated[float | None, Option(help="k, or the discount. [default: 0.01, or 0.75]")] = None,
    min_count: MinCount = 2,
    epochs: Epochs = 4,
    seed: options.Seed = 0,
    text_column: options.TextColumn = None,
    as_json: options.Json = False,
) -> None:
    """Train a language model and give its perplexity on held-out text."""
    from targetscope.corpus import modelling

    training = _words(files, text_column)
    if test:
        held_out = _words(test, text_column)
    elif len(training) < _HELD_OUT_EVERY:
        raise TargetscopeError(f"{len(training)} texts are too few to hold a tenth out; pass --test")
    else:
        held_out = training[::_HELD_OUT_EVERY]
        del training[::_HELD_OUT_EVERY]
    chosen = modelling.Method(
        name=method, order=order, amount=amount, min_count=min_count, epochs=epochs, seed=seed
    )
    fit = modelling.perplexity(chosen, training, held_out)
    if fit.perplexity is None:
        say("The perplexity is infinite: the held-out text has n-grams that training never saw.")
    _show({method: asdict(fit)}, as_json, single=True)


@corpus.command()
def select(
    pool: Files,
    like: Annotated[list[Path], Option("--like", "--sample", help="A sample of the text that is wanted.")],
    output: options.Output,
    top: Annotated[
        int | None, Option(min=1, help="How many texts to keep. [default: ten times the sample]")
    ] = None,
    method: Method = "add-k",
    order: Order = 1,
    seed: options.Seed = 0,
    text_column: options.TextColumn = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Pick the texts of a pool that are most like a sample, best first, for `train --unlabelled`."""
    from targetscope.corpus import modelling
    from targetscope.corpus.words import folded_words
    from targetscope.files import check_destination
    from targetscope.formats.corpora import read_texts
    from targetscope.formats.writers import texts_writer

    check_destination(output, inputs=[*pool, *like], overwrite=overwrite)
    write = texts_writer(output)
    sample, texts = _words(like, text_column), list(dict.fromkeys(read_texts(pool, text_column)))
    scores = modelling.likeness(
        modelling.Method(name=method, order=order, seed=seed), sample, folded_words(texts)
    )
    best = (-scores).argsort(kind="stable")[: top or min(10 * len(sample), 1 + len(texts) // 10)]
    write([texts[index] for index in best])
    say(f"Kept {len(best):,} of {len(texts):,} distinct texts")


def _words(files: list[Path], text_column: str | None) -> list[list[str]]:
    from targetscope.corpus.words import folded_words
    from targetscope.formats.corpora import read_texts

    return folded_words(read_texts(files, text_column))


def _flat(report: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in report.items():
        title = prefix + (name if prefix else name.replace("_", " "))
        if isinstance(value, dict):
            yield from _flat(value, f"{title}: ")
        elif isinstance(value, list):
            yield title, " ".join(value) or "(not in the vocabulary)"
        else:
            yield title, "-" if value is None else f"{value:,}"


def _show(reports: dict[str, dict[str, Any]], as_json: bool, *, single: bool = False) -> None:
    if as_json:
        print(json.dumps(next(iter(reports.values())) if single else reports, indent=2))
        return
    columns = [dict(_flat(report)) for report in reports.values()]
    titles = dict.fromkeys(title for column in columns for title in column)
    print_table(["", *reports], ([title, *(column.get(title, "") for column in columns)] for title in titles))
