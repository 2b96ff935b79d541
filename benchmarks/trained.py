"""Train and score the supervised benchmarks. Run it again to resume."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from measure import COMMAND, run, show

REVIEWS = "--from TEACHER --freeze 4 --epochs 3 --learning-rate 5e-5"
SMALL = "--encoder sentence-transformers/all-MiniLM-L6-v2 --epochs 3 --learning-rate 3e-4"
SMALL_MULTILINGUAL = (
    "--encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --epochs 2 --learning-rate 2e-4"
)


@dataclass(frozen=True)
class Benchmark:
    """`train` and `test` match files of the data folder. Without `test`, the files of `train` are folds."""

    options: str
    train: str
    test: str | None = None


TWEETS_EN, TWEETS_ES = "tweets/en/fold-*.coll", "tweets/es/fold-*.coll"
BENCHMARKS = {
    "tweets-en": Benchmark("--from TEACHER --freeze 6 --epochs 2 --learning-rate 7e-5", TWEETS_EN),
    "semeval14": Benchmark(REVIEWS, "semeval14/*-train.xml", "semeval14/*-test.xml"),
    "semeval16-en": Benchmark(REVIEWS, "semeval16/en-train.xml", "semeval16/en-test.xml"),
    "small-en-bio": Benchmark(f"{SMALL} --recipe bio", TWEETS_EN),
    "small-en": Benchmark(SMALL, TWEETS_EN),
    "small-es-bio": Benchmark(f"{SMALL_MULTILINGUAL} --recipe bio", TWEETS_ES),
}


def cross_validate(name: str, files: list[Path], options: list[object], output: Path) -> None:
    for extra in files[0].parent.glob("never-tested.coll"):
        options = [*options, "--also-train", extra]
    scores = json.loads(run(COMMAND, "crossval", *files, "-o", output, "--json", *options).output)
    target, sentiment = (scores["mean"][measure]["f1"] for measure in ("target", "sentiment"))
    spread = scores["sd"]["sentiment"]["f1"]
    show(f"{name}, {len(scores['folds'])} folds", f"{target:.1f} | {sentiment:.1f} ± {spread:.1f}")


def train_and_test(
    name: str, files: list[Path], tests: list[Path], options: list[object], model: Path
) -> None:
    if not model.exists():
        run(COMMAND, "train", *files, "-o", model, *options)
    for test in tests:
        scores = json.loads(run(COMMAND, "evaluate", test, "--model", model, "--json").output)
        show(f"{name}, {test.name}", f"{scores['target']['f1']:.1f} | {scores['sentiment']['f1']:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("work", type=Path)
    parser.add_argument("--teacher", type=Path, help="the float teacher that bundled/build.py leaves")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--first", type=int, default=10, help="test on this many folds only")
    arguments = parser.parse_args()
    if not arguments.teacher and any("TEACHER" in BENCHMARKS[name].options for name in arguments.only):
        parser.error("some of these benchmarks start from the --teacher")
    for name in arguments.only:
        benchmark, output = BENCHMARKS[name], arguments.work / name
        files = sorted(arguments.data.glob(benchmark.train))
        options = [{"TEACHER": arguments.teacher}.get(word, word) for word in benchmark.options.split()]
        if benchmark.test:
            train_and_test(name, files, sorted(arguments.data.glob(benchmark.test)), options, output)
        else:
            cross_validate(name, files, [*options, "--first", arguments.first], output)


if __name__ == "__main__":
    main()
