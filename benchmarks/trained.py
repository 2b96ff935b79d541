"""Train and score the supervised benchmarks. Run it again to resume."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

from measure import COMMAND, run, show

REVIEWS = "--from {teacher} --freeze 4 --epochs 3 --learning-rate 5e-5"
XLM = "FacebookAI/xlm-roberta-base"
SPANISH_DEV, NO_FOLD = "tweets/es/fold-10.coll", "tweets/es/never-tested.coll"
UNTESTED_SPANISH = "tweets/es/fold-0[4-9].coll", NO_FOLD
SPANISH = f"--dev {{data}}/{SPANISH_DEV} --epochs 2 --batch-words 220"
SMALL = "--encoder sentence-transformers/all-MiniLM-L6-v2 --epochs 3 --learning-rate 3e-4"
SMALL_MULTILINGUAL = (
    "--encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --epochs 2 --learning-rate 2e-4"
)


@dataclass(frozen=True)
class Benchmark:
    """`train`, `also` and `test` match files of the data folder. Without `test`, those of `train` are folds.

    In `options`, {data}, {work} and {teacher} stand for those folders.
    """

    options: str
    train: str
    test: str | None = None
    also: tuple[str, ...] = ()


TWEETS_EN, TWEETS_ES = "tweets/en/fold-*.coll", "tweets/es/fold-*.coll"
BENCHMARKS = {
    "tweets-en": Benchmark("--from {teacher} --freeze 6 --epochs 2 --learning-rate 7e-5", TWEETS_EN),
    # The three tested folds share their first epochs, on tweets that none of them holds.
    "tweets-es-start": Benchmark(
        f"--encoder {XLM} {SPANISH} --learning-rate 6e-5 --float", TWEETS_EN, SPANISH_DEV, UNTESTED_SPANISH
    ),
    "tweets-es": Benchmark(
        f"--from {{work}}/tweets-es-start {SPANISH} --freeze 4 --learning-rate 5e-5",
        "tweets/es/fold-0[1-3].coll",
        also=UNTESTED_SPANISH,
    ),
    "semeval14": Benchmark(REVIEWS, "semeval14/*-train.xml", "semeval14/*-test.xml"),
    "semeval16-en": Benchmark(REVIEWS, "semeval16/en-train.xml", "semeval16/en-test.xml"),
    "semeval16": Benchmark(
        f"--encoder {XLM} --freeze 4 --epochs 4 --learning-rate 5e-5",
        "semeval16/*-train.xml",
        "semeval16/*-test.xml",
    ),
    "small-en-bio": Benchmark(f"{SMALL} --recipe bio", TWEETS_EN),
    "small-en": Benchmark(SMALL, TWEETS_EN),
    "small-es-bio": Benchmark(f"{SMALL_MULTILINGUAL} --recipe bio", TWEETS_ES, also=(NO_FOLD,)),
}


def cross_validate(name: str, files: list[Path], options: list[object], output: Path) -> None:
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
    if not arguments.teacher and any("{teacher}" in BENCHMARKS[name].options for name in arguments.only):
        parser.error("some of these benchmarks start from the --teacher")

    def matching(*patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(arguments.data.glob(pattern))]

    for name in arguments.only:
        benchmark, output = BENCHMARKS[name], arguments.work / name
        files, also = matching(benchmark.train), matching(*benchmark.also)
        options: list[object] = [word.format_map(vars(arguments)) for word in benchmark.options.split()]
        if benchmark.test:
            train_and_test(name, files + also, matching(benchmark.test), options, output)
        else:
            options += [f"--also-train={path}" for path in also]
            cross_validate(name, files, [*options, "--first", arguments.first], output)


if __name__ == "__main__":
    main()
