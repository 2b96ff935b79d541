"""Rebuild the bundled model: python bundled/build.py DATA WORK. Run it again to resume."""

import argparse
import logging
import shutil
from collections import Counter
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from random import Random

import augment
import corpora
import onnx
import regex
from onnx import numpy_helper

from targetscope.formats.corpora import read_examples
from targetscope.runtime.folder import GRAPH
from targetscope.training.settings import Settings
from targetscope.training.train import save_as_int8, train
from targetscope.types import Example

TEACHER = Settings(
    encoder="FacebookAI/roberta-base",
    epochs=1,
    batch_words=400,
    learning_rate=7e-5,
    frozen_layers=4,
    int8=False,
)
TEACHER_PASSES = {
    "written": 1,
    "joined": 0.7,
    "restyled": 0.3,
    "mams": 1.5,
    "dmaste": 0.4,
    "tsa-md": 2,
    "finentity": 0.4,
    "sentfin": 0.2,
    "newsmtsc": 0.2,
    "names": 0.3,
}
STUDENT = Settings(
    encoder="sentence-transformers/all-MiniLM-L6-v2",
    epochs=3,
    batch_words=600,
    learning_rate=2.5e-4,
    language="en",
    int8=False,
)
STUDENT_PASSES = {
    "written": 2,
    "joined": 1,
    "restyled": 0.5,
    "mams": 2,
    "dmaste": 0.6,
    "tsa-md": 2,
    "finentity": 0.5,
    "sentfin": 0.3,
    "newsmtsc": 0.2,
    "names": 0.45,
}
FINISH = Settings(epochs=1, batch_words=600, learning_rate=1.5e-4, language="en", int8=False)
FINISH_PASSES = {
    "reviews": 2,
    "tweets": 1.5,
    "written": 0.7,
    "joined": 0.2,
    "restyled": 0.1,
    "mams": 1,
    "scopes": 0.15,
    "finentity": 0.15,
    "sentfin": 0.08,
    "newsmtsc": 0.04,
    "names": 0.1,
}
"""The student ends on fully marked real text, which undoes what the sparsely marked reviews taught it."""
FINISHED_SHARE = 0.8
"""Keeping a little of the earlier weights holds the restaurant scores up."""
PRONOUNS = ["it", "its", "this", "these", "that", "those", "they", "them", "he", "she", "her", "him", "one"]
DECODING = {
    # Both were chosen on held-out texts and the SemEval training sets. MAMS is built to be
    # rich in neutral aspects, and the bias takes that back out for targets that a user names.
    "threshold": 0.36,
    "given_bias": {"neutral": -1.5},
    # The review corpora mark pronouns. Capitals are left alone, for "IT".
    "never": (*PRONOUNS, *map(str.capitalize, PRONOUNS)),
}
UNLABELLED_PASSAGES = {
    "amazon-electronics": 5500,
    "amazon-grocery": 1200,
    "amazon-home": 800,
    "amazon-book": 400,
    "wnut17-tweets": 5000,
}


@dataclass
class Sources:
    """Training examples by corpus, held-out ones, and the letters of the texts that training must not see."""

    train: dict[str, list[Example]]
    dev: list[Example]
    final_dev: list[Example]
    barred: set[str]


def _letters(text: str) -> str:
    return regex.sub(r"\W", "", text.lower())


def read_sources(data: Path) -> Sources:
    root = data / "open"
    written = list(corpora.written())
    sources = {
        "written": [example for index, example in enumerate(written) if index % 15],
        "mams": corpora.mams(root / "mams/train.xml"),
        "dmaste": list(
            corpora.dmaste(sorted([*root.glob("dmaste/*-train.txt"), *root.glob("dmaste/*-dev.txt")]))
        ),
        "tsa-md": corpora.tsa_md(root / "tsa-md/TSA-MD.train.json"),
        "finentity": corpora.finentity(root / "finentity/FinEntity.json"),
        "sentfin": corpora.sentfin(root / "sentfin/SEntFiN.csv"),
        "newsmtsc": corpora.newsmtsc(root / "newsmtsc/train.jsonl"),
        "names": corpora.named_entities(sorted([*root.glob("btc/*.conll"), *root.glob("wnut17/*")])),
    }
    sources["scopes"] = corpora.scopes(sources["dmaste"], PRONOUNS)
    passages = [example.text for example in corpora.tsa_md(root / "tsa-md/TSA-MD.train.json")]
    passages += chain.from_iterable(map(corpora.unlabelled, data.glob("unlabelled/*")))
    by_key = {corpora.passage_key(text): text for text in passages}
    own = {name: list(corpora.labelled(name, by_key)) for name in ("reviews", "tweets")}
    sources |= {name: [e for index, e in enumerate(found) if index % 15] for name, found in own.items()}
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
    kept = {name: [e for e in found if _letters(e.text) not in barred] for name, found in sources.items()}
    return Sources(kept, dev, [*dev, *own["reviews"][::15], *own["tweets"][::15]], barred)


def mix(sources: Sources, passes: dict[str, float], random: Random) -> list[Example]:
    """Each source the given number of times over; a fraction is a random share of it."""
    written = sources.train["written"]
    pools = sources.train | {
        "joined": list(augment.joined(written, random)),
        "restyled": [augment.restyled(example, random) for example in written],
    }
    mixed: list[Example] = []
    for name, count in passes.items():
        whole, part = divmod(count, 1)
        mixed += pools[name] * int(whole) + random.sample(pools[name], int(part * len(pools[name])))
    return mixed


def unlabelled_texts(data: Path, sources: Sources, random: Random) -> list[str]:
    """Raw passages, reviews that name several aspects first, and labelled texts with other targets."""
    written = sources.train["written"]
    aspects = {e.text[t.start : t.end].lower() for e in written for t in e.targets if t.kind == "aspect"}
    texts = list(augment.swapped([*written, *sources.train["mams"]], random))
    for name, count in UNLABELLED_PASSAGES.items():
        passages = list(dict.fromkeys(corpora.unlabelled(data / "unlabelled" / f"{name}.txt.gz")))
        random.shuffle(passages)
        if name.startswith("amazon"):
            passages.sort(key=lambda passage: -min(3, len(aspects.intersection(passage.lower().split()))))
        texts += islice((p for p in passages if _letters(p) not in sources.barred), count)
    return texts


def aspect_words(sources: Sources) -> frozenset[str]:
    """Words that end aspects and are hardly ever names.

    The product reviews mark no kinds, so the network leans toward calling any target in one an entity.
    """
    ordinary: Counter[str] = Counter()
    names: Counter[str] = Counter()
    for example in chain.from_iterable(sources.train.values()):
        for target in example.targets:
            term = example.text[target.start : target.end]
            if target.kind == "entity":
                names[term.lower()] += 1
            elif (head := term.split()[-1]).isalpha():
                mid_sentence = regex.search(r"\w $", example.text[: target.end - len(head)])
                ordinary[head] += head.islower()
                names[head.lower()] += bool(mid_sentence) and head.istitle()
    return frozenset(word for word, count in ordinary.items() if count >= 2 and count > 2 * names[word])


def blend(first: Path, second: Path, output: Path) -> None:
    """Average two float models' weights, where the second was trained on from the first."""
    earlier, later = (onnx.load(folder / GRAPH) for folder in (first, second))
    weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in earlier.graph.initializer}
    for tensor in later.graph.initializer:
        mean = FINISHED_SHARE * numpy_helper.to_array(tensor) + (1 - FINISHED_SHARE) * weights[tensor.name]
        tensor.CopyFrom(numpy_helper.from_array(mean, tensor.name))
    shutil.copytree(second, output, dirs_exist_ok=True)
    onnx.save(later, output / GRAPH)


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
    teacher, student = arguments.work / "teacher", arguments.work / "student"
    quick_teacher, bundled = arguments.work / "teacher-int8", arguments.work / "default"
    taught = mix(sources, TEACHER_PASSES, Random(0))
    if not teacher.exists():
        train(taught, teacher, TEACHER, dev=sources.dev, progress=report)
    if not quick_teacher.exists():
        logging.info("%s", save_as_int8(teacher, quick_teacher, Random(0).sample(taught, 400), sources.dev))
    learned = mix(sources, STUDENT_PASSES, Random(1))
    if not student.exists():
        settings = replace(STUDENT, teacher=str(quick_teacher))
        texts = unlabelled_texts(arguments.data, sources, Random(2))
        train(learned, student, settings, dev=sources.dev, unlabelled=texts, progress=report)
    finished, last = arguments.work / "finished", mix(sources, FINISH_PASSES, Random(3))
    if not finished.exists():
        train(
            last, finished, replace(FINISH, start_from=str(student)), dev=sources.final_dev, progress=report
        )
    blend(student, finished, blended := arguments.work / "blended")
    sample, words = Random(0).sample(last, 400), aspect_words(sources)
    manifest = save_as_int8(blended, bundled, sample, sources.dev, aspect_words=words, **DECODING)
    logging.info(
        "Dev F1 %s. Copy the files of %s to src/targetscope/models/default", manifest.dev_f1, bundled
    )


if __name__ == "__main__":
    main()
