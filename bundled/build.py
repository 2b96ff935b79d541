"""Rebuild the bundled model: python bundled/build.py DATA WORK. Run it again to resume."""

import argparse
import logging
from dataclasses import dataclass
from pathlib import Path
from random import Random

import augment
import corpora
import regex

from targetscope.formats.corpora import read_examples
from targetscope.training.train import Settings, train
from targetscope.types import Example

TEACHER = Settings(encoder="FacebookAI/roberta-base", epochs=1, batch_words=500, int8=False)


@dataclass
class Sources:
    """Training examples by corpus, and held-out ones."""

    train: dict[str, list[Example]]
    dev: list[Example]


def _letters(text: str) -> str:
    return regex.sub(r"\W", "", text.lower())


def read_sources(data: Path) -> Sources:
    root = data / "open"
    written = list(corpora.written())
    sources = {
        "written": [example for index, example in enumerate(written) if index % 15],
        "mams": corpora.mams(root / "mams/train.xml"),
        "dmaste": corpora.dmaste(sorted([*root.glob("dmaste/*-train.txt"), *root.glob("dmaste/*-dev.txt")])),
        "tsa-md": corpora.tsa_md(root / "tsa-md/TSA-MD.train.json"),
        "finentity": corpora.finentity(root / "finentity/FinEntity.json"),
        "sentfin": corpora.sentfin(root / "sentfin/SEntFiN.csv"),
        "newsmtsc": corpora.newsmtsc(root / "newsmtsc/train.jsonl"),
        "names": corpora.named_entities(sorted([*root.glob("btc/*.conll"), *root.glob("wnut17/*")])),
    }
    dev = [*written[::15], *corpora.mams(root / "mams/val.xml")]
    # The benchmarks are read only to keep their sentences out.
    tests = [
        *data.glob("semeval14/*-test.xml"),
        *data.glob("semeval16/en-test.xml"),
        *data.glob("tweets/en/*"),
    ]
    barred = {_letters(example.text) for example in read_examples([*tests, root / "mams/test.xml"])}
    dev = [example for example in dev if _letters(example.text) not in barred]
    barred |= {_letters(example.text) for example in dev}
    return Sources(
        {n: [e for e in found if _letters(e.text) not in barred] for n, found in sources.items()}, dev
    )


def teacher_mix(sources: Sources) -> list[Example]:
    """One pass in which fully labelled sources repeat and narrow ones are thinned."""
    random = Random(0)
    passes = {"written": 2, "mams": 2.5, "tsa-md": 2, "sentfin": 0.4, "newsmtsc": 0.6, "names": 0.75}
    mix: list[Example] = []
    for name, examples in sources.train.items():
        whole, part = divmod(passes.get(name, 1), 1)
        mix += examples * int(whole) + random.sample(examples, int(part * len(examples)))
    written = sources.train["written"]
    mix += augment.joined(written, random)
    return mix + [augment.restyled(example, random) for example in written]


def report(stage: str, done: int, total: int) -> None:
    if done % 100 == 0 or done == total:
        logging.info("%s: %d of %d", stage, done, total)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("work", type=Path, help="where the teacher, the student and checkpoints go")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources = read_sources(arguments.data)
    teacher = arguments.work / "teacher"
    if not teacher.exists():
        train(teacher_mix(sources), teacher, TEACHER, dev=sources.dev, progress=report)


if __name__ == "__main__":
    main()
