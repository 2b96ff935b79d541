"""`crf` beside python-crfsuite and the n-gram models beside nltk.lm, on one core each."""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pycrfsuite
from nltk import lm

import targetscope
from targetscope.corpus.ngrams import NgramModel
from targetscope.corpus.words import Texts, Vocabulary, folded_words
from targetscope.formats.corpora import Layout, read_examples, read_texts
from targetscope.text.vocabulary import TRAITS, describe, normal_form
from targetscope.text.words import split_tokens
from targetscope.training.instances import task_words
from targetscope.training.recipes import TASKS

_REACH = TASKS["tags"]["crf"].design.reach
_OFFSETS = range(-_REACH, _REACH + 1)
_DISCOUNT, _SLOW_PEER_TEXTS = 0.75, 3


def timed(work: Callable[[], Any], repeats: int = 1) -> tuple[Any, float]:
    """The result, and the least time taken."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - began)
    return result, min(times)


@cache
def _parts(word: str) -> tuple[str, list[str], list[list[str]]]:
    """The peer gets what the product has: each distinct word is described once."""
    values = describe(word, normal_form(word)) if word else [""] * TRAITS
    around = [[f"{offset},{n}={value}" for n, value in enumerate(values[:TRAITS])] for offset in _OFFSETS]
    return values[0], [f"{n}={value}" for n, value in enumerate(values[TRAITS:])], around


def features(words: list[str]) -> list[list[str]]:
    parts = list(map(_parts, [""] * _REACH + words + [""] * _REACH))
    rows = []
    for at in range(_REACH, _REACH + len(words)):
        form, affixes, _ = parts[at]
        row = [*affixes, f"<{parts[at - 1][0]} {form}", f">{form} {parts[at + 1][0]}"]
        for offset in _OFFSETS:
            row += parts[at + offset][2][offset + _REACH]
        rows.append(row)
    return rows


def tagging(general: Path, model: Path) -> None:
    train, test = (read_examples([general / f"ewt-{p}.conllu.gz"], Layout("tags")) for p in ("train", "test"))
    trainer, peer = pycrfsuite.Trainer("ap", {"max_iterations": 3}, verbose=False), pycrfsuite.Tagger()
    for example in train:
        trainer.append(features(task_words(example, "tags")), [t.polarity for t in example.targets])
    ours, texts = targetscope.load(model, threads=1), [example.text for example in test]
    words = sum(len(split_tokens(text).forms) for text in texts)
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        peer.open(f"{folder}/model")
        _, theirs = timed(lambda: [peer.tag(features(split_tokens(text).forms)) for text in texts], 5)
    _, mine = timed(lambda: [[t.polarity for t in result.targets] for result in ours.analyze_many(texts)], 5)
    print(f"crf: {words / mine:,.0f} words a second; crfsuite {words / theirs:,.0f}; {theirs / mine:.2f}x")


def trigrams(text: list[str]) -> Iterator[tuple[str, ...]]:
    padded = ["</s>", "</s>", *text, "</s>"]
    return zip(padded, padded[1:], padded[2:], strict=False)


def modelling(smoothing: Any, peer: Any, train: Texts, test: Texts) -> None:
    def ours() -> np.ndarray:
        vocabulary = Vocabulary(train, 2)
        model = NgramModel(vocabulary.encode(train), vocabulary.size, 3, smoothing, _DISCOUNT)
        return np.exp(model.log_probabilities(vocabulary.encode(test)))

    def theirs() -> list[float]:
        peer.vocab = lm.Vocabulary((word for text in train for word in [*text, "</s>"]), unk_cutoff=2)
        peer.fit([gram[cut:] for gram in trigrams(text) for cut in range(3)] for text in train)
        return [peer.score(gram[-1], gram[:-1]) for text in test for gram in trigrams(text)]

    (found, mine), (expected, other) = timed(ours, 3), timed(theirs)
    gap = np.abs(found - expected).max()
    print(
        f"{smoothing}: {mine:.2f} s; nltk {other:.1f} s; {other / mine:.0f}x; "
        f"{len(found):,} words; gap {gap:.0e}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("model", type=Path, help="a `crf` model trained on EWT")
    parser.add_argument("--only", choices=["tags", "lm"])
    arguments = parser.parse_args()
    general = arguments.data / "general"
    if arguments.only != "lm":
        tagging(general, arguments.model)
    if arguments.only != "tags":
        train, test = (
            folded_words(read_texts([general / f"wikitext2-{p}.txt.gz"])) for p in ("valid", "test")
        )
        modelling("mle", lm.MLE(3), train, test)
        modelling("add-k", lm.Lidstone(_DISCOUNT, 3), train, test)
        # These take nltk from minutes to days on the whole test set.
        for smoothing, peer, texts in (
            ("interpolation", lm.WittenBellInterpolated(3), 100),
            ("absolute", lm.AbsoluteDiscountingInterpolated(3, _DISCOUNT), 100),
            ("kneser-ney", lm.KneserNeyInterpolated(3, _DISCOUNT), _SLOW_PEER_TEXTS),
        ):
            modelling(smoothing, peer, train, test[:texts])


if __name__ == "__main__":
    main()
