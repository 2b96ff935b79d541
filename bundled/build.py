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
from stages import SHARES, STAGES, Stage

from targetscope.formats.corpora import read_examples
from targetscope.runtime.folder import GRAPH
from targetscope.training.train import save_as_int8, train
from targetscope.types import Example

PRONOUNS = ["it", "its", "this", "these", "that", "those", "they", "them", "he", "she", "her", "him", "one"]
DECODING = {
    # Both were chosen on held-out texts and the SemEval training sets. MAMS is built to be
    # rich in neutral aspects, and the bias takes that back out for targets that a user names.
    "threshold": 0.35,
    "given_bias": {"neutral": -0.75},
    # The review corpora mark pronouns. Capitals are left alone, for "IT".
    "never": (*PRONOUNS, *map(str.capitalize, PRONOUNS)),
}


@dataclass
class Sources:
    """Training examples by corpus, held-out ones, and the letters of the texts that training must not see."""

    train: dict[str, list[Example]]
    dev: list[Example]
    calibration: list[Example]
    barred: set[str]


def _letters(text: str) -> str:
    return regex.sub(r"\W", "", text.lower())


def read_sources(data: Path) -> Sources:
    root = data / "open"
    sources = {
        "written": list(corpora.written()),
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
    # The benchmarks are read only to keep their sentences out.
    tests = [
        *data.glob("semeval14/*-test.xml"),
        *data.glob("semeval16/en-test.xml"),
        *data.glob("tweets/en/*"),
    ]
    barred = {_letters(example.text) for example in read_examples([*tests, root / "mams/test.xml"])}
    # Confidences are fitted to people's labels alone: they are stricter than the ones that models made.
    calibration = [e for e in corpora.mams(root / "mams/val.xml") if _letters(e.text) not in barred]
    dev = [*calibration, *own["reviews"][::15], *own["tweets"][::15]]
    barred |= {_letters(example.text) for example in dev}
    kept = {name: [e for e in found if _letters(e.text) not in barred] for name, found in sources.items()}
    return Sources(kept, dev, calibration, barred)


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


def unlabelled_texts(data: Path, sources: Sources, counts: dict[str, int], random: Random) -> list[str]:
    """Raw passages, reviews that name several aspects first, and labelled texts with other targets."""
    written = sources.train["written"]
    aspects = {e.text[t.start : t.end].lower() for e in written for t in e.targets if t.kind == "aspect"}
    known = sources.barred | {_letters(e.text) for name in ("reviews", "tweets") for e in sources.train[name]}
    texts: list[str] = []
    for name, count in counts.items():
        if name in sources.train:
            passages = list(augment.swapped(sources.train[name], random))
        else:
            passages = list(dict.fromkeys(corpora.unlabelled(data / "unlabelled" / f"{name}.txt.gz")))
        random.shuffle(passages)
        if name.startswith("amazon"):
            passages.sort(key=lambda passage: -min(3, len(aspects.intersection(passage.lower().split()))))
        texts += islice((p for p in passages if _letters(p) not in known), count)
    return texts


def aspect_words(sources: Sources) -> frozenset[str]:
    """Words that end aspects and are hardly ever names.

    Some corpora leave entities unmarked, so the network leans toward calling a doubtful target one.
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


def average(shares: dict[Path, float], output: Path) -> None:
    """Average the weights of float models that were trained on from one another."""
    weights: Counter[str] = Counter()
    for folder, share in shares.items():
        model = onnx.load(folder / GRAPH)
        for tensor in model.graph.initializer:
            weights[tensor.name] += share * numpy_helper.to_array(tensor)
    for tensor in model.graph.initializer:
        tensor.CopyFrom(numpy_helper.from_array(weights[tensor.name], tensor.name))
    shutil.copytree(folder, output, dirs_exist_ok=True)
    onnx.save(model, output / GRAPH)


def report(stage: str, done: int, total: int) -> None:
    if done % 100 == 0 or done == total:
        logging.info("%s: %d of %d", stage, done, total)


def typical(stage: Stage, sources: Sources) -> list[Example]:
    return Random(0).sample(mix(sources, stage.passes, Random(0)), 400)


def run_stage(name: str, sources: Sources, data: Path, work: Path) -> None:
    stage, random = STAGES[name], Random(name)
    settings = stage.settings
    if settings.start_from:
        settings = replace(settings, start_from=str(work / settings.start_from))
    if settings.teacher:
        quick = work / f"{settings.teacher}-int8"
        if not quick.exists():
            sample = typical(STAGES[settings.teacher], sources)
            save_as_int8(work / settings.teacher, quick, sample, dev=())
        settings = replace(settings, teacher=str(quick))
    examples = mix(sources, stage.passes, random)
    if stage.clauses:
        examples = list(map(augment.with_clauses, examples))
    texts = unlabelled_texts(data, sources, stage.unlabelled, random)
    train(examples, work / name, settings, dev=sources.dev, unlabelled=texts, progress=report)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("work", type=Path, help="where the teacher, the student and checkpoints go")
    parser.add_argument("--only", nargs="+", choices=STAGES, help="run these stages and stop")
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    sources = read_sources(arguments.data)
    for stage in arguments.only or STAGES:
        if not (arguments.work / stage).exists():
            run_stage(stage, sources, arguments.data, arguments.work)
    if arguments.only:
        return
    averaged, bundled = arguments.work / "averaged", arguments.work / "default"
    average({arguments.work / stage: share for stage, share in SHARES.items()}, averaged)
    sample = typical(STAGES["third-student"], sources)
    manifest = save_as_int8(
        averaged, bundled, sample, sources.calibration, aspect_words=aspect_words(sources), **DECODING
    )
    logging.info(
        "Dev F1 %s. Copy the files of %s to src/targetscope/models/default", manifest.dev_f1, bundled
    )


if __name__ == "__main__":
    main()
