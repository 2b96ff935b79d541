"""Train and score the supervised benchmarks. Run it again to resume."""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, stdev

from measure import COMMAND, run, show

Scores = dict[str, dict[str, float]]

REVIEWS = "--from {teacher} --freeze 4 --epochs 3 --learning-rate 5e-5"
LARGE = "--freeze 10 --learning-rate 4e-5"
SMALL = "--encoder sentence-transformers/all-MiniLM-L6-v2 --epochs 3 --learning-rate 3e-4"
SMALL_MULTILINGUAL = (
    "--encoder sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2 --epochs 2 --learning-rate 2e-4"
)


@dataclass(frozen=True)
class Benchmark:
    """`train`, `also` and `test` match files of the data folder. Without `test`, those of `train` are folds.

    In `options`, {teacher} stands for that folder. To save time, one model may be tested on several
    folds `together`, and then trains on none of them.
    """

    options: str
    train: str
    test: str | None = None
    also: tuple[str, ...] = ()
    together: int = 1
    tested_folds: int = 10


TWEETS_EN, TWEETS_ES, NO_FOLD = "tweets/en/fold-*.coll", "tweets/es/fold-*.coll", "tweets/es/never-*.coll"
BENCHMARKS = {
    "tweets-en": Benchmark("--from {teacher} --freeze 6 --epochs 2 --learning-rate 7e-5", TWEETS_EN),
    "plain-tweets-en": Benchmark(
        "--encoder FacebookAI/roberta-base --epochs 4 --learning-rate 5e-5 --batch-words 250",
        TWEETS_EN,
        together=3,
        tested_folds=3,
    ),
    "semeval14": Benchmark(REVIEWS, "semeval14/*-train.xml", "semeval14/*-test.xml"),
    "large-semeval14": Benchmark(
        f"--encoder FacebookAI/roberta-large {LARGE} --epochs 2 --batch-words 250",
        "semeval14/*-train.xml",
        "semeval14/*-test.xml",
    ),
    "semeval16-en": Benchmark(REVIEWS, "semeval16/en-train.xml", "semeval16/en-test.xml"),
    "semeval16": Benchmark(
        f"--encoder FacebookAI/xlm-roberta-large {LARGE} --epochs 2",
        "semeval16/*-train.xml",
        "semeval16/*-test.xml",
    ),
    "tweets-es": Benchmark(
        f"--encoder FacebookAI/xlm-roberta-large {LARGE} --epochs 3",
        TWEETS_ES,
        also=(NO_FOLD,),
        together=3,
        tested_folds=3,
    ),
    "small-en-bio": Benchmark(f"{SMALL} --recipe bio", TWEETS_EN),
    "small-en": Benchmark(SMALL, TWEETS_EN),
    "small-es-bio": Benchmark(f"{SMALL_MULTILINGUAL} --recipe bio", TWEETS_ES, also=(NO_FOLD,)),
}


def show_folds(name: str, folds: list[Scores]) -> None:
    target, sentiment = ([fold[measure]["f1"] for fold in folds] for measure in ("target", "sentiment"))
    spread = stdev(sentiment) if len(folds) > 1 else 0.0
    show(f"{name}, {len(folds)} folds", f"{mean(target):.1f} | {mean(sentiment):.1f} ± {spread:.1f}")


def train_and_test(files: list[Path], tests: list[Path], options: list[object], model: Path) -> list[Scores]:
    if not model.exists():
        run(COMMAND, "train", *files, "-o", model, *options)
    found = []
    for test in tests:
        scores = json.loads(run(COMMAND, "evaluate", test, "--model", model, "--json").output)
        show(f"{model.name}, {test.name}", f"{scores['target']['f1']:.1f} | {scores['sentiment']['f1']:.1f}")
        found.append(scores)
    return found


def run_benchmark(name: str, arguments: argparse.Namespace) -> None:
    def matching(*patterns: str) -> list[Path]:
        return [path for pattern in patterns for path in sorted(arguments.data.glob(pattern))]

    benchmark, output = BENCHMARKS[name], arguments.work / name
    files, also = matching(benchmark.train), matching(*benchmark.also)
    options: list[object] = [word.format_map(vars(arguments)) for word in benchmark.options.split()]
    tested = min(arguments.first, benchmark.tested_folds)
    if benchmark.test:
        train_and_test(files + also, matching(benchmark.test), options, output)
    elif benchmark.together > 1:
        folds = []
        for first in range(0, tested, benchmark.together):
            tests = files[first : first + benchmark.together]
            others = [path for path in files if path not in tests]
            folds += train_and_test(others + also, tests, options, arguments.work / f"{name}-{first + 1}")
        show_folds(name, folds)
    else:
        options += [*(f"--also-train={path}" for path in also), "--first", tested, "--json"]
        show_folds(name, json.loads(run(COMMAND, "crossval", *files, "-o", output, *options).output)["folds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument("work", type=Path)
    parser.add_argument("--teacher", type=Path, help="the teacher that bundled/build.py makes")
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--first", type=int, default=10, help="test on this many folds only")
    arguments = parser.parse_args()
    if not arguments.teacher and any("{teacher}" in BENCHMARKS[name].options for name in arguments.only):
        parser.error("some of these benchmarks need --teacher")
    for name in arguments.only:
        run_benchmark(name, arguments)


if __name__ == "__main__":
    main()
