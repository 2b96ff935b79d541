"""Rerun Li and Lu (2019), and write its tables and plots into WORK. Run it again to resume."""

import argparse
import logging
from collections.abc import Iterable
from pathlib import Path

import published
import tables

from targetscope.files import replacing
from targetscope.formats.clusters import write_clusters
from targetscope.formats.conll import read_sentences, unescape
from targetscope.formats.corpora import read_examples
from targetscope.training.crossval import cross_validate
from targetscope.training.recipes import RECIPES
from targetscope.training.settings import Settings


def corpus_clusters(files: Iterable[Path], output: Path) -> Path | None:
    """The Brown clusters in the third column of `.coll` files, which the published baselines read."""
    lines = (line.columns for path in sorted(files) for sentence in read_sentences(path) for line in sentence)
    paths = {unescape(word): bits for word, _, bits, *_ in lines if bits and not bits.strip("01")}
    if not paths:  # The Russian files have none.
        return None
    with replacing(output) as draft:
        write_clusters(paths, dict.fromkeys(paths, 1), draft)
    return output


def run(arguments: argparse.Namespace, corpus: str, recipe: str) -> None:
    data, work, vectors, first = arguments.data, arguments.work, arguments.vectors, arguments.first
    name, _, language = corpus.partition("-")
    files = data.glob(
        f"tweets/{language}/*.coll" if name == "tweets" else f"semeval16-coll/{language}-*.coll"
    )
    sparse = RECIPES[recipe].design.sparse
    settings = Settings(
        recipe=recipe,
        epochs=arguments.epochs,
        clusters=corpus_clusters(files, work / f"{corpus}.clusters") if sparse else None,
        vectors=vectors / f"{language}.txt",
        vocabulary=150_000 if language == "es" else None,
        width=600 if language == "es" else None,
        l2=1e-3 if language == "es" and recipe.startswith("ss") else None,
    )
    if name == "tweets":
        folds = [read_examples([path]) for path in sorted(data.glob(f"tweets/{language}/fold-*.coll"))]
        extra = read_examples(data.glob(f"tweets/{language}/never-tested.coll"))
        cross_validate(folds, work / corpus / recipe, settings, extra=extra, first=first)
    elif recipe in published.RESTAURANTS:
        test, train = (
            read_examples([data / f"semeval16-coll/{language}-{part}.coll"]) for part in ("test", "train")
        )
        # As in the paper, sentences without a target are tested on but not trained on.
        cross_validate([test], work / corpus / recipe, settings, extra=[e for e in train if e.targets])


def main() -> None:
    corpora = ["tweets-en", "tweets-es", "restaurants-en", "restaurants-nl", "restaurants-ru"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("vectors", type=Path, help="a folder with en.txt, es.txt, nl.txt and ru.txt")
    parser.add_argument("work", type=Path)
    parser.add_argument("--recipes", nargs="*", choices=published.TWEETS, default=list(published.TWEETS))
    parser.add_argument("--corpora", nargs="*", choices=corpora, default=corpora)
    parser.add_argument("--first", type=int, help="test on this many folds only")
    parser.add_argument("--epochs", type=int, help="in place of each recipe's own; the paper has 6")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    data, work = arguments.data, arguments.work
    work.mkdir(parents=True, exist_ok=True)
    for recipe in arguments.recipes:
        for corpus in arguments.corpora:
            run(arguments, corpus, recipe)
    (work / "tables.md").write_text(
        "\n".join([*tables.corpus_tables(data), *tables.result_tables(data, work)])
    )
    tables.plot_lengths(work)
    logging.info("Wrote %s and %s", work / "tables.md", work / "lengths.png")


if __name__ == "__main__":
    main()
