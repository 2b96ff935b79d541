"""The figures of docs/toolbox.md, through the commands that users run. Run it again to resume."""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from targetscope.formats.corpora import read_examples, read_texts
from targetscope.formats.writers import texts_writer
from targetscope.training.recipes import TASKS
from targetscope.types import LanguageMethod, VectorMethod

Figures = Iterator[tuple[str, Any]]
_SAMPLE = 200


class Bench:
    def __init__(self, data: Path, vectors: Path, work: Path) -> None:
        self.data, self.general, self.vectors, self.work = data, data / "general", vectors, work
        self.unlabelled = sorted(data.glob("unlabelled/*"))

    def run(self, name: str, *line: object) -> Any:
        """What the command prints, from an earlier run if there was one."""
        printed = self.work / f"{name}.json"
        if not printed.exists():
            command = [sys.executable, "-m", "targetscope", *map(str, line)]
            printed.write_bytes(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout or b"null")
        return json.loads(printed.read_bytes())

    def tested(self, name: str, training: list[object], test: list[object]) -> Any:
        self.run(f"{name}-train", "train", *training, "-o", self.work / name)
        return self.run(name, "evaluate", *test, "--model", self.work / name, "--json")

    def _task(self, task: str, pattern: str, extra: dict[str, list[str]]) -> Figures:
        train, dev, test = (self.general / pattern.format(part) for part in ("train", "dev", "test"))
        runs = {
            name: ["--recipe", name, *(["--vectors", self.vectors] if recipe.design.words else [])]
            for name, recipe in TASKS[task].items()
        }
        for name, options in (runs | extra).items():
            line = [train, "--task", task, "--dev", dev, *options]
            yield name, self.tested(f"{task}-{name}", line, [test])["accuracy"]

    def tags(self) -> Figures:
        return self._task("tags", "ewt-{}.conllu.gz", {"bilstm-no-vectors": ["--recipe", "bilstm"]})

    def label(self) -> Figures:
        return self._task(
            "label", "sst2-{}.txt", {loss: ["--loss", loss] for loss in ("hinge", "perceptron")}
        )

    def senses(self) -> Figures:
        import simplemma

        train, test = (self.general / f"streusle-{part}.conllulex.gz" for part in ("dev", "test"))
        line = [train, "--recipe", "hbi-gru", "--vectors", self.vectors, "--epochs", 15]
        yield "hbi-gru", self.tested("senses", line, [test, "--given-spans"])["polarity_accuracy"]
        seen, asked = (
            [
                (
                    tuple(simplemma.lemmatize(w, "en").lower() for w in e.text[t.start : t.end].split()),
                    t.polarity,
                )
                for e in read_examples([path])
                for t in e.targets
            ]
            for path in (train, test)
        )
        # The baseline is told the part of speech, which is a sense's first letter; the model is not.
        counts: dict[Any, Counter[str]] = defaultdict(Counter)
        for lemmas, sense in seen:
            for key in ((lemmas, sense[0]), sense[0]):
                counts[key][sense] += 1
        right = sum((counts[lemmas, s[0]] or counts[s[0]]).most_common(1)[0][0] == s for lemmas, s in asked)
        yield "most frequent sense", round(100 * right / len(asked), 2)

    def lm(self) -> Figures:
        train, test = (self.general / f"wikitext2-{part}.txt.gz" for part in ("valid", "test"))
        for method in get_args(LanguageMethod):
            line = ["corpus", "lm", train, "--test", test, "--method", method, "--json"]
            yield method, self.run(f"lm-{method}", *line)

    def select(self) -> Figures:
        sources = {path.name.partition(".")[0]: read_texts([path]) for path in self.unlabelled}
        for name in (name for name in sources if name.startswith("amazon")):
            sample = random.Random(1).sample(sources[name], _SAMPLE)
            wanted = set(sources[name]) - set(sample)
            pool = {text for texts in sources.values() for text in texts} - set(sample)
            files = [self.work / f"{name}-{part}.jsonl" for part in ("pool", "sample", "chosen")]
            for path, texts in zip(files, (sorted(pool), sample), strict=False):
                texts_writer(path)(texts)
            self.run(name, "corpus", "select", files[0], "--like", files[1], "-o", files[2], "--top", 8000)
            hits = [text in wanted for text in read_texts(files[2:])]
            yield name, {kept: round(100 * sum(hits[:kept]) / kept, 1) for kept in (2000, 5000, 8000)}

    def similarity(self) -> Figures:
        judged = [
            word
            for name in ("wordsim353", "men3k")
            for word in ("--similarity", self.general / f"{name}.txt")
        ]
        for method in get_args(VectorMethod):
            line = [
                "corpus",
                "vectors",
                *self.unlabelled,
                "--method",
                method,
                "--min-count",
                5,
                "--epochs",
                5,
            ]
            report = self.run(method, *line, *judged, "--json", "-o", self.work / f"{method}.txt")
            yield method, list(report["similarity"].values())

    def tweets(self) -> Figures:
        own, folds = self.work / "tweets.txt", sorted(self.data.glob("tweets/en/fold-*.coll"))
        self.run("tweets", "corpus", "vectors", self.unlabelled[-1], "-o", own, "--json")
        for name, options in {"ei-none": [], "ei-tweets": ["--vectors", own]}.items():
            line = ["crossval", *folds, "--recipe", "ei", "--first", 3, "-o", self.work / name, "--json"]
            mean = self.run(name, *line, *options)["mean"]
            yield name, [mean[measure]["f1"] for measure in ("target", "sentiment")]


def main() -> None:
    parts = ["tags", "label", "senses", "lm", "select", "similarity", "tweets"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("vectors", type=Path, help="English word vectors")
    parser.add_argument("work", type=Path)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    bench = Bench(arguments.data, arguments.vectors, arguments.work)
    for part in arguments.only:
        for name, figure in getattr(bench, part)():
            print(f"{part}, {name}: {figure}", flush=True)


if __name__ == "__main__":
    main()
